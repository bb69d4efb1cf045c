//! The fields of one response, and the words that name them and their values.

use std::collections::HashMap;

use serde_json::Value;

use crate::check::{Comparison, Expr, JsonPath, Segment, Subject, Test};
use crate::json::JsonKind;
use crate::phrases::is_han;
use crate::project::{Field, Project};
use crate::task::reader::words::class::Class;
use crate::task::reader::words::lexicon::{LEXICON, key, name_key};
use crate::task::reader::words::scan::{Form, scan};
use crate::words::split_words;

/// How directly a word names a field. Of the fields that a word could mean, only the most direct ones count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Name,
    ProjectWord,
    Description,
    Glossary,
    /// "user" for `user_id`.
    Stem,
    StemGlossary,
}

#[derive(Debug)]
pub(crate) struct Slot {
    pub field: Field,
    pub path: JsonPath,
    pub segments: Vec<Segment>,
    /// The spec declares it; otherwise its type is only what one response happened to have.
    pub declared: bool,
    names: HashMap<String, Rank>,
    values: Vec<(String, Value)>,
}

impl Slot {
    /// It is a field of each element of an array.
    pub(crate) fn is_repeated(&self) -> bool {
        self.segments.contains(&Segment::Wildcard)
    }

    /// It holds an identifier of something.
    pub(crate) fn is_key(&self) -> bool {
        split_words(&self.field.name).last().is_some_and(|word| LEXICON.phrases.has(word, Class::Key))
    }

    /// Its name or description has a word of this class. The 分 of 单位:分 is a word, and that of 评分 is not.
    pub(crate) fn speaks_of(&self, class: Class) -> bool {
        let description = self.field.about().replace(['位', '为', '以'], " ");
        let described = description.split(|c: char| !c.is_alphanumeric()).map(key);
        split_words(&self.field.name).into_iter().chain(described).any(|word| LEXICON.phrases.has(&word, class))
    }

    /// The path of the object or array that it is, or else of the one that it is in, unless that is the whole subject.
    pub(crate) fn holder(&self) -> Option<&[Segment]> {
        match self.field.kind {
            JsonKind::Object | JsonKind::Array if !LEXICON.phrases.has(&key(&self.field.name), Class::Wrapper) => {
                Some(&self.segments)
            }
            _ => self.segments.split_last().filter(|_| self.depth() > 0).map(|(_, holder)| holder),
        }
    }

    pub(crate) fn is_named(&self, word: &str) -> bool {
        self.names.contains_key(word)
    }

    /// The one value of its enum that `word` stands for.
    pub(crate) fn value(&self, word: &str) -> Option<&Value> {
        let spelt = self.field.values.iter().find(|value| value.as_str().is_some_and(|text| key(text) == word));
        let mut found = self.values.iter().filter(|(known, _)| known == word).map(|(_, value)| value);
        spelt.or_else(|| found.next().filter(|first| found.all(|other| other == *first)))
    }

    /// Nothing holds it but wrappers and the thing that the response is about.
    pub(crate) fn is_at_top_of(&self, things: &[String]) -> bool {
        let is_thing = |segment: &&Segment| matches!(segment, Segment::Name(name) if things.contains(&name_key(name)));
        self.depth() <= self.segments.iter().rev().skip(1).filter(is_thing).count()
    }

    fn depth(&self) -> usize {
        let wraps = |segment: &Segment| matches!(segment, Segment::Name(name) if LEXICON.phrases.has(&key(name), Class::Wrapper));
        self.segments.iter().rev().skip(1).filter(|segment| !wraps(segment)).count()
    }

    fn is_inside(&self, outer: &Self) -> bool {
        self.segments.starts_with(&outer.segments)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Fields {
    pub slots: Vec<Slot>,
    /// The whole body is an array.
    pub is_list: bool,
}

impl Fields {
    /// `things` are the words for what the response describes, so that "order status" may be said of `status`.
    pub(crate) fn new(declared: Vec<Field>, seen: &[Field], things: &[String], project: &Project) -> Self {
        let unheard_of: Vec<_> = seen.iter().filter(|new| declared.iter().all(|old| old.path != new.path)).collect();
        let all =
            declared.into_iter().map(|field| (field, true)).chain(unheard_of.into_iter().map(|f| (f.clone(), false)));
        let mut fields = Self::default();
        for (mut field, declared) in all {
            let Ok(path) = JsonPath::parse(&field.path) else { continue };
            let segments = path.segments().unwrap_or_default();
            fields.is_list |=
                segments.first() == Some(&Segment::Wildcard) || (segments.is_empty() && field.kind == JsonKind::Array);
            let Some(Segment::Name(name)) = segments.last() else { continue };
            field.name.clone_from(name);
            if let Some(shown) = seen.iter().find(|shown| field.kind == JsonKind::Unknown && shown.path == field.path) {
                field.kind = shown.kind;
            }
            if field.values.is_empty() {
                field.values = values_in_rules(&path, project);
            }
            let (names, values) = (names(&field, things, project), values(&field, project));
            fields.slots.push(Slot { field, path, segments, declared, names, values });
        }
        fields
    }

    pub(crate) fn phrases(&self) -> impl Iterator<Item = (&str, Class)> {
        self.slots.iter().flat_map(|slot| {
            let names = slot.names.keys().map(|name| (name.as_str(), Class::Name));
            names.chain(slot.values.iter().map(|(word, _)| (word.as_str(), Class::Value)))
        })
    }

    /// The fields that these words together fit best: one word names the field, and the others name it or what holds it.
    pub(crate) fn named(&self, words: &[&str], repeated: bool) -> Vec<&Slot> {
        let fits =
            |slot: &Slot, word: &str| self.slots.iter().any(|outer| outer.is_named(word) && slot.is_inside(outer));
        let ranked = self.slots.iter().filter(|slot| slot.is_repeated() == repeated).filter_map(|slot| {
            let rank = words.iter().filter_map(|word| slot.names.get(*word)).min()?;
            // A field at the top beats one deep inside some other object, however well the deep one is named.
            words.iter().all(|word| fits(slot, word)).then(|| ((slot.depth(), *rank), slot))
        });
        let ranked: Vec<_> = ranked.collect();
        let best = ranked.iter().map(|(rank, _)| *rank).min();
        let is_best = |(rank, slot): &((usize, Rank), &Slot)| {
            Some(*rank) == best && (rank.1 <= Rank::ProjectWord || !self.has_rival(slot, words, rank.1))
        };
        ranked.into_iter().filter(is_best).map(|(_, slot)| slot).collect()
    }

    /// A synonym is a guess if it fits another field anywhere in the response: "price" for `amount`, beside `unit_price`.
    fn has_rival(&self, slot: &Slot, words: &[&str], rank: Rank) -> bool {
        let fits = |other: &Slot, word: &&str| {
            let is_part = rank >= Rank::Glossary && split_words(&other.field.name).iter().any(|part| part == word);
            slot.is_named(word) && (is_part || other.names.get(*word).is_some_and(|theirs| *theirs <= rank))
        };
        let mut others =
            self.slots.iter().filter(|other| other.field.name != slot.field.name && !slot.is_inside(other));
        others.any(|other| words.iter().any(|word| fits(other, word)))
    }

    pub(crate) fn has_name(&self, word: &str) -> bool {
        self.slots.iter().any(|slot| slot.is_named(word))
    }

    /// The outermost fields that have a value for which `word` stands.
    pub(crate) fn holding(&self, word: &str, repeated: bool) -> Vec<&Slot> {
        let holders = || self.slots.iter().filter(|slot| slot.is_repeated() == repeated && slot.value(word).is_some());
        let least = holders().map(Slot::depth).min().filter(|&depth| repeated || depth == 0);
        holders().filter(|slot| Some(slot.depth()) == least).collect()
    }

    pub(crate) fn at(&self, path: &JsonPath) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.path == *path)
    }
}

/// A name's key, in the singular and the plural.
pub(crate) fn inflections(name: &str) -> Vec<String> {
    let word = name_key(name);
    let mut forms = vec![format!("{word}s")];
    forms.extend(word.strip_suffix('y').map(|stem| format!("{stem}ies")));
    forms.extend(word.strip_suffix("ies").map(|stem| format!("{stem}y")));
    if ["sses", "xes", "ches"].iter().any(|end| word.ends_with(end)) {
        forms.extend(word.strip_suffix("es").map(str::to_owned));
    } else if word.ends_with("ss") {
        forms.push(format!("{word}es"));
    } else if !word.ends_with("us") && word.len() > 3 {
        forms.extend(word.strip_suffix('s').map(str::to_owned));
    }
    forms.push(word);
    forms
}

pub(crate) fn project_words(name: &str, project: &Project) -> Vec<String> {
    project.words.get(name).into_iter().flatten().map(|word| key(word)).collect()
}

fn glossary(name: &str) -> Vec<String> {
    inflections(name).iter().flat_map(|form| LEXICON.names.words(form)).cloned().collect()
}

fn names(field: &Field, things: &[String], project: &Project) -> HashMap<String, Rank> {
    let mut names = HashMap::new();
    let mut add = |words: Vec<String>, rank: Rank| {
        for word in words.into_iter().filter(|word| !word.is_empty()) {
            names.entry(word).or_insert(rank);
        }
    };
    let dotted = key(field.path.trim_start_matches("$."));
    add(vec![key(&field.name), name_key(&field.name), dotted], Rank::Name);
    add(project_words(&field.name, project), Rank::ProjectWord);
    add(inflections(&field.name), Rank::ProjectWord);
    add([&field.description, &field.title].map(|words| described(words, things)).concat(), Rank::Description);
    add(glossary(&field.name), Rank::Glossary);
    let stem = match split_words(&field.name).as_slice() {
        [first, second] => {
            let choices = |word: &String| [vec![word.clone()], project_words(word, project), glossary(word)].concat();
            let ends = choices(second);
            let pairs =
                choices(first).into_iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")));
            add(pairs.filter(|pair| pair.chars().any(is_han)).collect(), Rank::Glossary);
            let is_prefix = matches!(first.as_str(), "is" | "has") || things.contains(first);
            let is_suffix = second == "id" && !things.contains(first);
            is_prefix.then(|| second.clone()).or_else(|| is_suffix.then(|| first.clone()))
        }
        _ => None,
    };
    if let Some(stem) = stem {
        add([inflections(&stem), project_words(&stem, project)].concat(), Rank::Stem);
        add(glossary(&stem), Rank::StemGlossary);
    }
    names
}

/// The start of a description, when it is short enough to be a name: "Loan period, in days", "订单状态（…）".
fn described(description: &str, things: &[String]) -> Vec<String> {
    let start = description.split(|c: char| !c.is_alphanumeric() && !" -_".contains(c)).next().unwrap_or_default();
    let words: Vec<_> = start.split(' ').map(key).skip_while(|word| LEXICON.phrases.has(word, Class::Filler)).collect();
    let phrase = words.concat();
    if words.len() > 4 || phrase.chars().filter(|&c| is_han(c)).count() > 8 {
        return Vec::new();
    }
    let shorter = things.iter().filter_map(|thing| phrase.strip_prefix(thing.as_str()));
    let asked = phrase.char_indices().skip(1).filter_map(|(at, _)| phrase.split_at_checked(at));
    let asked = asked.filter(|(start, _)| LEXICON.phrases.has(start, Class::Whether)).map(|(_, rest)| rest);
    let is_free = |name: &&str| name.chars().count() > 1 && LEXICON.phrases.probe(name).is_none_or(<[Class]>::is_empty);
    shorter.chain(asked).chain([phrase.as_str()]).filter(is_free).map(str::to_owned).collect()
}

fn values(field: &Field, project: &Project) -> Vec<(String, Value)> {
    let mut words = labels(&field.description);
    for value in &field.values {
        let Some(text) = value.as_str() else { continue };
        let forms =
            [vec![key(text), name_key(text)], project_words(text, project), LEXICON.values.words(text).to_vec()];
        words.extend(forms.concat().into_iter().map(|word| (word, value.clone())));
    }
    words.retain(|(word, value)| {
        let fits = field.values.contains(value)
            || (field.values.is_empty() && value.is_number() && field.kind == JsonKind::Number);
        fits && !word.is_empty()
    });
    words
}

/// The legend in a description such as "状态：0-待支付，1-已支付" or "1: active, 2: locked".
fn labels(description: &str) -> Vec<(String, Value)> {
    let entries = description.split([',', '，', ';', '；', '、', '\n', '(', '（', ')', '）']).filter_map(|entry| {
        let atoms = scan(&entry.replace('-', "="));
        let sign = atoms.iter().rposition(|atom| matches!(atom.text.as_str(), "=" | ":"))?;
        let (code, label) = (atoms.get(sign.checked_sub(1)?)?, atoms.get(sign + 1..)?);
        let value = match &code.form {
            Form::Number(number) => number.clone(),
            _ => Value::String(code.text.clone()),
        };
        label.iter().all(|atom| atom.form == Form::Word).then(|| (label.iter().map(|a| key(&a.text)).collect(), value))
    });
    let entries: Vec<_> = entries.collect();
    if entries.len() > 1 { entries } else { Vec::new() }
}

/// A rule that lists a field's values stands in for an enum.
fn values_in_rules(path: &JsonPath, project: &Project) -> Vec<Value> {
    let about = project.rules.values().filter(|rule| rule.check.left == Expr::Subject(Subject::Path(path.clone())));
    let listed = about.flat_map(|rule| match &rule.check.test {
        Test::In { list: Expr::Literal(Value::Array(values)), .. } => values.clone(),
        Test::Compare(Comparison::Eq | Comparison::Ne, Expr::Literal(value @ Value::String(_))) => vec![value.clone()],
        _ => Vec::new(),
    });
    listed.collect()
}
