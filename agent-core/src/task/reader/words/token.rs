//! Groups atoms into the phrases that the lexicon and the project know.

use std::ops::Range;

use serde_json::Value;

use super::class::Class;
use super::lexicon::{LEXICON, Phrasebook, key};
use super::numeral;
use super::scan::{Atom, Form};
use crate::phrases::is_han;

/// An unknown atom costs as much as this many known phrases.
const UNKNOWN_COST: usize = 4;

/// The classes of a word that names something, and plays no part in the grammar.
const DATA: [Class; 6] = [Class::Value, Class::State, Class::Status, Class::Identity, Class::Name, Class::Resource];

#[derive(Debug, Clone)]
pub(crate) struct Token {
    pub span: Range<usize>,
    pub text: String,
    pub key: String,
    pub form: Form,
    /// Every part that it could play; the grammar chooses.
    pub classes: Vec<Class>,
}

impl Token {
    pub(crate) fn is(&self, class: Class) -> bool {
        self.classes.contains(&class)
    }

    pub(crate) fn is_any(&self, classes: &[Class]) -> bool {
        classes.iter().any(|&class| self.is(class))
    }

    pub(crate) fn is_chinese(&self) -> bool {
        self.form != Form::Quoted && self.text.chars().any(is_han)
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self.form, Form::Word | Form::Sign) && self.classes.is_empty()
    }

    /// Politeness or an article, wherever it may stand.
    pub(crate) fn is_idle(&self) -> bool {
        self.is_any(&[Class::Filler, Class::Lead, Class::Tail])
    }

    /// An unknown word in capitals, which is written so because it is data.
    pub(crate) fn is_capitals(&self) -> bool {
        self.is_unknown() && self.text.len() > 1 && self.text.chars().all(|c| c.is_ascii_uppercase() || c == '-')
    }

    /// Data by its very form, whatever stands around it.
    pub(crate) fn is_literal(&self) -> bool {
        !matches!(self.form, Form::Word | Form::Sign | Form::Stop) || self.is_capitals()
    }

    pub(crate) fn number(&self) -> Option<&Value> {
        match &self.form {
            Form::Number(value) => Some(value),
            _ => None,
        }
    }
}

/// One way to go on from an atom.
struct Edge {
    length: usize,
    form: Form,
    classes: Vec<Class>,
    /// Of the best cut of everything from here on.
    cost: usize,
}

/// The cut with the fewest unknown atoms and then the fewest phrases, so that 不超过 is one comparison.
pub(crate) fn tokens(atoms: &[Atom], project: &Phrasebook) -> Vec<Token> {
    let keys: Vec<String> = atoms.iter().map(|atom| key(&atom.text)).collect();
    // Built from the end, so the edge that starts `n` atoms further on is `n` from the back.
    let mut best: Vec<Edge> = Vec::with_capacity(atoms.len());
    for at in (0..atoms.len()).rev() {
        let mut choices = edges(atoms.get(at..).unwrap_or_default(), keys.get(at..).unwrap_or_default(), project);
        for edge in &mut choices {
            edge.cost += best.len().checked_sub(edge.length).and_then(|i| best.get(i)).map_or(0, |next| next.cost);
        }
        best.extend(choices.into_iter().rev().min_by_key(|edge| edge.cost));
    }
    let mut tokens: Vec<Token> = Vec::new();
    let mut next = 0;
    for (at, edge) in best.into_iter().rev().enumerate() {
        let Some(group) = atoms.get(at..at + edge.length).filter(|_| at == next) else { continue };
        next += edge.length;
        let mut token = join(group, edge);
        // In "the title is Not Empty" and "the name is Test", the capital marks data.
        if is_capitalised(&token.text)
            && tokens.last().is_some_and(|last| last.is_any(&[Class::Copula, Class::Be, Class::Eq]))
        {
            token.classes.retain(|class| DATA.contains(class));
        }
        match tokens.last_mut() {
            Some(last) if [&*last, &token].iter().all(|t| t.is_unknown() && t.is_chinese()) => {
                last.span.end = token.span.end;
                last.text.push_str(&token.text);
                last.key.push_str(&token.key);
            }
            _ => tokens.push(token),
        }
    }
    tokens
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase()) && word.chars().nth(1).is_some_and(|c| c.is_ascii_lowercase())
}

fn join(atoms: &[Atom], edge: Edge) -> Token {
    let start = atoms.first().map_or(0, |atom| atom.span.start);
    let (mut text, mut end) = (String::new(), start);
    for atom in atoms {
        text.extend((atom.span.start > end).then_some(' '));
        text.push_str(&atom.text);
        end = atom.span.end;
    }
    Token { span: start..end, key: key(&text), text, form: edge.form, classes: edge.classes }
}

/// Later edges win ties.
fn edges(atoms: &[Atom], keys: &[String], project: &Phrasebook) -> Vec<Edge> {
    let Some(first) = atoms.first() else { return Vec::new() };
    let is_wording = |atom: &Atom| matches!(atom.form, Form::Word | Form::Sign);
    let cost = if is_wording(first) { UNKNOWN_COST } else { 1 };
    let mut edges = vec![Edge { length: 1, form: first.form.clone(), classes: Vec::new(), cost }];
    if let Some((value, length)) = numeral::read(atoms) {
        // A doubtful numeral stays whole and unknown; cut in two, it would be read as other numbers.
        edges = vec![Edge { length, form: value.map_or(Form::Word, Form::Number), classes: Vec::new(), cost: 1 }];
    }
    let mut phrase = String::new();
    for (length, (atom, key)) in (1..).zip(atoms.iter().zip(keys)) {
        let alone = matches!(atom.form, Form::Quoted | Form::Code) && length == 1;
        if !is_wording(atom) && !alone {
            break;
        }
        phrase.push_str(key);
        let general = LEXICON.phrases.probe(&phrase).filter(|_| !alone);
        let (general, own) = match (general, project.probe(&phrase)) {
            (None, None) => break,
            (general, own) => (general.unwrap_or_default(), own.unwrap_or_default()),
        };
        if !general.is_empty() || !own.is_empty() {
            let form = if length == 1 { first.form.clone() } else { Form::Word };
            edges.push(Edge { length, form, classes: [general, own].concat(), cost: 1 });
        }
        if alone {
            break;
        }
    }
    edges
}
