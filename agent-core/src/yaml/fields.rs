//! Taking a strict document apart. Each helper gives `None` only after a fault has been recorded.
//!
//! `what` names the node in a message: a key such as `timeout`, or a phrase with a space in it such as "a step".

use std::time::Duration;

use serde_json::{Map, Value};

use super::node::{Content, Faults, MappingEntry, Node, Scalar};
use super::print::quoted;
use crate::text::{nearest, parse_duration, shorten};

/// A mapping whose keys have been held against the known ones.
pub(crate) struct Fields<'a> {
    node: &'a Node,
    what: &'a str,
    /// Known keys that were probably misspelt, and need no second message for being absent.
    misspelt: Vec<&'a str>,
}

impl<'a> Fields<'a> {
    pub(crate) fn get(&self, key: &str) -> Option<&'a Node> {
        self.node.get(key)
    }

    /// Whether `key` is there, rightly spelt or not.
    pub(crate) fn mentions(&self, key: &str) -> bool {
        self.get(key).is_some() || self.misspelt.contains(&key)
    }

    pub(crate) fn require(&self, key: &str, faults: &mut Faults) -> Option<&'a Node> {
        if !self.mentions(key) {
            faults.add(self.node.line, format!("{} needs `{key}`", named(self.what)));
        }
        self.get(key)
    }

    /// The key's value through a helper of [`Node`], when the key is there: `fields.read("name", faults, Node::label)`.
    pub(crate) fn read<T>(
        &self,
        key: &str,
        faults: &mut Faults,
        read: impl FnOnce(&'a Node, &str, &mut Faults) -> Option<T>,
    ) -> Option<T> {
        read(self.get(key)?, key, faults)
    }
}

fn named(what: &str) -> String {
    if what.contains(' ') { what.to_owned() } else { format!("`{what}`") }
}

impl Node {
    /// Records that this is not what was `wanted`.
    pub(crate) fn mismatch<T>(&self, what: &str, wanted: &str, faults: &mut Faults) -> Option<T> {
        let found = match &self.content {
            Content::Refused => return None,
            Content::Scalar(scalar) if scalar.plain => format!("`{}`", shorten(&scalar.text, 40)),
            Content::Scalar(scalar) => format!("the text {:?}", shorten(&scalar.text, 40)),
            Content::List(_) => "a list".to_owned(),
            Content::Map(_) => "a mapping".to_owned(),
        };
        faults.refuse(self.line, format!("{} must be {wanted}, not {found}", named(what)))
    }

    /// A mapping with any keys.
    pub(crate) fn entries(&self, what: &str, faults: &mut Faults) -> Option<&[MappingEntry]> {
        match &self.content {
            Content::Map(entries) => Some(entries),
            _ => self.mismatch(what, "a mapping (`key: value`)", faults),
        }
    }

    /// A mapping with only `known` keys. Any other key is a fault, with the key that was probably meant.
    pub(crate) fn fields<'a>(&'a self, what: &'a str, known: &[&'a str], faults: &mut Faults) -> Option<Fields<'a>> {
        self.fields_with_hints(what, known, &[], faults)
    }

    /// Like [`Node::fields`]. `hints` pairs words that people bring from other tools with the known key for them.
    pub(crate) fn fields_with_hints<'a>(
        &'a self,
        what: &'a str,
        known: &[&'a str],
        hints: &[(&str, &'a str)],
        faults: &mut Faults,
    ) -> Option<Fields<'a>> {
        let mut misspelt = Vec::new();
        for entry in self.entries(what, faults)?.iter().filter(|entry| !known.contains(&entry.key.as_str())) {
            let hinted = hints.iter().find(|(word, _)| *word == entry.key).map(|(_, key)| *key);
            let meant = hinted.or_else(|| nearest(&entry.key, known.iter().copied()));
            misspelt.extend(meant);
            let fix = match meant {
                _ if entry.value.content == Content::Refused && entry.key.contains([':', '：']) => continue,
                Some(key) => format!("did you mean `{key}`?"),
                None => format!("check its indentation; the keys here are {}", known.join(", ")),
            };
            faults.add(entry.line, format!("unknown key `{}` in {}; {fix}", shorten(&entry.key, 60), named(what)));
        }
        Some(Fields { node: self, what, misspelt })
    }

    pub(crate) fn list(&self, what: &str, faults: &mut Faults) -> Option<&[Self]> {
        match &self.content {
            Content::List(items) => Some(items),
            _ => self.mismatch(what, "a list (each item after `- `)", faults),
        }
    }

    fn scalar(&self, what: &str, wanted: &str, faults: &mut Faults) -> Option<&Scalar> {
        match &self.content {
            Content::Scalar(scalar) if !(scalar.plain && scalar.text == "null") => Some(scalar),
            _ => self.mismatch(what, wanted, faults),
        }
    }

    /// Text that only people read, such as a name. A number or a boolean counts, as written.
    pub(crate) fn label(&self, what: &str, faults: &mut Faults) -> Option<String> {
        self.scalar(what, "text", faults).map(|scalar| scalar.text.clone())
    }

    /// Text that is sent or compared. Unlike a label, it is refused when a ` #` seems to have cut it short.
    pub(crate) fn text(&self, what: &str, faults: &mut Faults) -> Option<String> {
        let scalar = self.scalar(what, "text", faults)?;
        self.refuse_if_cut(scalar, faults);
        Some(scalar.text.clone())
    }

    /// One text, or a list of them.
    pub(crate) fn texts(&self, what: &str, faults: &mut Faults) -> Option<Vec<String>> {
        Some(self.one_or_many().iter().filter_map(|item| item.text(what, faults)).collect())
    }

    /// A setting that is on or off. Data follows JSON's rules, but here `False` or `no` can mean only one thing.
    pub(crate) fn switch(&self) -> Option<bool> {
        let Content::Scalar(Scalar { text, plain: true, .. }) = &self.content else { return None };
        match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    pub(crate) fn boolean(&self, what: &str, faults: &mut Faults) -> Option<bool> {
        self.switch().or_else(|| self.mismatch(what, "`true` or `false`", faults))
    }

    /// A whole number from 0.
    pub(crate) fn count(&self, what: &str, faults: &mut Faults) -> Option<usize> {
        let wanted = "a whole number";
        let number = self.scalar(what, wanted, faults)?.typed().and_then(|value| value.as_u64());
        number.and_then(|number| usize::try_from(number).ok()).or_else(|| self.mismatch(what, wanted, faults))
    }

    /// A duration above zero.
    pub(crate) fn duration(&self, what: &str, faults: &mut Faults) -> Option<Duration> {
        match parse_duration(&self.scalar(what, "a duration such as 2s", faults)?.text) {
            Ok(Duration::ZERO) => self.mismatch(what, "longer than zero", faults),
            Ok(duration) => Some(duration),
            Err(error) => faults.refuse(self.line, format!("{}: {error}", named(what))),
        }
    }

    /// Any value, with scalars read by JSON's rules.
    pub(crate) fn value(&self, faults: &mut Faults) -> Value {
        match &self.content {
            Content::Scalar(scalar) => scalar.typed().unwrap_or_else(|| {
                self.refuse_if_cut(scalar, faults);
                Value::String(scalar.text.clone())
            }),
            Content::List(items) => items.iter().map(|item| item.value(faults)).collect(),
            Content::Map(entries) => Value::Object(values(entries, faults)),
            Content::Refused => Value::Null,
        }
    }

    /// A mapping of any values.
    pub(crate) fn object(&self, what: &str, faults: &mut Faults) -> Option<Map<String, Value>> {
        Some(values(self.entries(what, faults)?, faults))
    }

    /// `issue #12` and `colour #fff` are text; `issue # why` and `issue  #why` are comments.
    fn refuse_if_cut(&self, scalar: &Scalar, faults: &mut Faults) {
        let Some(comment) = &scalar.comment else { return };
        let word = comment.strip_prefix(" #").and_then(|rest| rest.split(' ').next()).unwrap_or_default();
        let is_colour = matches!(word.len(), 3 | 6) && word.chars().all(|c| c.is_ascii_hexdigit());
        if is_colour || word.starts_with(|c: char| c.is_ascii_digit()) {
            let whole = quoted(&format!("{}{comment}", scalar.text));
            let fix = format!("write {whole}, or put a space after `#` if it is a comment");
            faults.add(self.line, format!("` #` starts a comment, which cuts this value short; {fix}"));
        }
    }
}

fn values(entries: &[MappingEntry], faults: &mut Faults) -> Map<String, Value> {
    entries.iter().map(|entry| (entry.key.clone(), entry.value.value(faults))).collect()
}
