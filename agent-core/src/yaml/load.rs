//! From the parser's events to a tree, within limits of depth and size.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle, ScanError, Span, StrInput, Tag};
use serde_json::Value;

use super::node::{Content, Faults, MappingEntry, Node, Scalar, YamlError};
use super::outline;
use super::traps::{self, Source};
use crate::json::{self, MAX_DEPTH};

/// Roughly the bytes that anchors and aliases may copy in one file.
const MAX_COPIED: usize = 32 << 20;
/// Roughly the bytes that a node takes, besides its text.
const NODE_SIZE: usize = 128;
const SCANNED_KEYS: usize = 16;

/// The documents of a file that a user wrote, without the empty ones. What is wrong goes to `faults`.
pub(crate) fn parse_strict(text: &str, faults: &mut Faults) -> Vec<Node> {
    if traps::refuse_control_characters(text, faults) {
        return Vec::new();
    }
    outline::read(text, read_inline).unwrap_or_else(|| parse_in_full(text, faults))
}

pub(super) fn read_inline(text: &str) -> Option<Node> {
    let mut faults = Faults::default();
    let mut documents = parse_in_full(text, &mut faults);
    faults.finish(documents.pop()).ok()?.filter(|_| documents.is_empty())
}

pub(super) fn parse_in_full(text: &str, faults: &mut Faults) -> Vec<Node> {
    let mut documents = Vec::new();
    let mut loader = Loader::new(text, Some(Strict { source: Source::new(text), faults }));
    loop {
        match loader.document() {
            Ok(Some(document)) => documents.push(document),
            Ok(None) => return documents,
            Err(error) => {
                faults.add(error.line, error.message);
                return documents;
            }
        }
    }
}

/// A spec: anchors (redefined too), merge keys and non-string keys are ordinary. Alias bombs are refused.
pub(crate) fn parse_lenient(text: &str) -> Result<Value, YamlError> {
    Ok(Loader::new(text, None).document()?.map_or(Value::Null, lenient_value))
}

fn lenient_value(node: Node) -> Value {
    match node.content {
        Content::Scalar(scalar) if scalar.plain => match scalar.text.as_str() {
            "" | "~" | "Null" | "NULL" => Value::Null,
            "True" | "TRUE" => Value::Bool(true),
            "False" | "FALSE" => Value::Bool(false),
            text => json::scalar(text).unwrap_or(Value::String(scalar.text)),
        },
        Content::Scalar(scalar) => Value::String(scalar.text),
        Content::List(items) => items.into_iter().map(lenient_value).collect(),
        Content::Map(entries) => entries.into_iter().map(|entry| (entry.key, lenient_value(entry.value))).collect(),
        Content::Refused => Value::Null,
    }
}

struct Strict<'a> {
    source: Source<'a>,
    faults: &'a mut Faults,
}

struct Anchor {
    node: Node,
    size: usize,
    height: usize,
}

struct Loader<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    strict: Option<Strict<'a>>,
    anchors: HashMap<usize, Anchor>,
    copied: usize,
}

impl<'a> Loader<'a> {
    fn new(text: &'a str, strict: Option<Strict<'a>>) -> Self {
        Self { text, parser: Parser::new_from_str(text), strict, anchors: HashMap::new(), copied: 0 }
    }

    fn next(&mut self) -> Result<(Event<'a>, Span), YamlError> {
        let event = self.parser.next_event().unwrap_or(Ok((Event::StreamEnd, Span::default())));
        event.map_err(|error: ScanError| traps::explain(&error, self.text))
    }

    fn fault(&mut self, line: usize, message: String) {
        if let Some(strict) = &mut self.strict {
            strict.faults.add(line, message);
        }
    }

    fn document(&mut self) -> Result<Option<Node>, YamlError> {
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Ok(None),
                (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd | Event::Nothing, _) => {}
                (Event::Scalar(text, ScalarStyle::Plain, ..), _) if text.is_empty() => {}
                (event, span) => return self.node(event, span, 0).map(Some),
            }
        }
    }

    fn node(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Node, YamlError> {
        let line = span.start.line();
        let (content, anchor, tag) = match event {
            Event::Alias(anchor) => return self.alias(anchor, line, depth),
            Event::Scalar(text, style, anchor, tag) => {
                let plain = style == ScalarStyle::Plain && !tag.as_deref().is_some_and(is_string_tag);
                let mut scalar = Scalar { text: text.into_owned(), plain, ..Scalar::default() };
                let trap = self.strict.as_mut().and_then(|strict| strict.source.inspect(&mut scalar, style, span));
                let content = if trap.is_some() { Content::Refused } else { Content::Scalar(scalar) };
                trap.into_iter().for_each(|trap| self.fault(line, trap));
                (content, anchor, tag)
            }
            _ if depth >= MAX_DEPTH => return Err(too_deep(line)),
            Event::SequenceStart(anchor, tag) => (self.list(line, depth + 1)?, anchor, tag),
            Event::MappingStart(anchor, tag) => (self.map(depth + 1)?, anchor, tag),
            _ => return Err(YamlError { line, message: "the document ends too early".into() }),
        };
        if tag.is_some_and(|tag| !is_string_tag(&tag)) {
            self.fault(line, "`!` starts a YAML tag, which would be dropped; put the value in quotes".into());
        }
        let node = Node { line, content };
        if anchor > 0 {
            let (size, height) = measure(&node);
            self.spend(size, line)?;
            self.anchors.insert(anchor, Anchor { node: node.clone(), size, height });
        }
        Ok(node)
    }

    fn alias(&mut self, anchor: usize, line: usize, depth: usize) -> Result<Node, YamlError> {
        let Some(Anchor { node, size, height }) = self.anchors.get(&anchor) else {
            return Err(YamlError { line, message: "an alias cannot stand inside its own anchor".into() });
        };
        if depth + height > MAX_DEPTH {
            return Err(too_deep(line));
        }
        let node = node.clone();
        self.spend(*size, line).map(|()| node)
    }

    fn spend(&mut self, size: usize, line: usize) -> Result<(), YamlError> {
        self.copied += size;
        if self.copied > MAX_COPIED {
            let message = format!("aliases expand beyond the limit of {} MiB; use fewer of them", MAX_COPIED >> 20);
            return Err(YamlError { line, message });
        }
        Ok(())
    }

    fn list(&mut self, line: usize, depth: usize) -> Result<Content, YamlError> {
        let mut items = Vec::new();
        loop {
            let (event, span) = self.next()?;
            if event == Event::SequenceEnd {
                return Ok(Content::List(items));
            }
            let mut item = self.node(event, span, depth)?;
            if self.strict.is_some() && is_implicit_null(&item) {
                let message = "an item of this list is empty; remove its `-`, or write `null` if you mean that";
                self.fault(item.line.max(line), message.into());
                item.content = Content::Refused;
            }
            items.push(item);
        }
    }

    fn map(&mut self, depth: usize) -> Result<Content, YamlError> {
        let mut entries = Entries::default();
        let mut merged = Vec::new();
        loop {
            let (event, span) = self.next()?;
            if event == Event::MappingEnd {
                break;
            }
            let Node { line, content: key } = self.node(event, span, depth)?;
            let (event, span) = self.next()?;
            let mut value = self.node(event, span, depth)?;
            let key = match key {
                Content::Scalar(key)
                    if key.plain && key.text == "<<" && value.one_or_many().iter().all(Node::is_map) =>
                {
                    merged.extend_from_slice(value.one_or_many());
                    continue;
                }
                Content::Scalar(key) => key.text,
                Content::Refused => continue,
                Content::List(_) | Content::Map(_) => {
                    self.fault(line, "a key must be text; a variable is written \"${name}\", in quotes".into());
                    continue;
                }
            };
            if self.strict.is_some() && is_implicit_null(&value) {
                self.fault(line, traps::implicit_null(&key));
                value.content = Content::Refused;
            }
            if let Some((first, repeated)) = entries.add(MappingEntry { key, line, value }) {
                self.fault(line, traps::repeated_key(&repeated.key, first.line));
                *first = repeated;
            }
        }
        for node in merged {
            let Content::Map(inherited) = node.content else { continue };
            inherited.into_iter().for_each(|entry| drop(entries.add(entry)));
        }
        Ok(Content::Map(entries.list))
    }
}

/// The entries of a mapping, each key once.
#[derive(Default)]
struct Entries {
    list: Vec<MappingEntry>,
    /// Where the keys after the first [`SCANNED_KEYS`] are. Most mappings are too small to be worth hashing.
    later: HashMap<String, usize>,
}

impl Entries {
    /// If the key is taken, adds nothing, and gives the entry that has it and the new one.
    fn add(&mut self, entry: MappingEntry) -> Option<(&mut MappingEntry, MappingEntry)> {
        let scanned = self.list.iter().take(SCANNED_KEYS).position(|known| known.key == entry.key);
        if let Some(at) = scanned.or_else(|| self.later.get(&entry.key).copied()) {
            return Some((self.list.get_mut(at)?, entry));
        }
        if self.list.len() >= SCANNED_KEYS {
            self.later.insert(entry.key.clone(), self.list.len());
        }
        self.list.push(entry);
        None
    }
}

fn is_string_tag(tag: &Tag) -> bool {
    tag.is_yaml_core_schema() && tag.suffix == "str"
}

fn is_implicit_null(node: &Node) -> bool {
    matches!(&node.content, Content::Scalar(scalar) if scalar.plain && scalar.text.is_empty())
}

fn too_deep(line: usize) -> YamlError {
    YamlError { line, message: format!("nesting is deeper than the limit of {MAX_DEPTH} levels") }
}

/// The size and the height of a tree.
fn measure(node: &Node) -> (usize, usize) {
    let add = |(size, height): (usize, usize), key: &str, child: &Node| {
        let (child_size, child_height) = measure(child);
        (size + key.len() + child_size, height.max(child_height + 1))
    };
    match &node.content {
        Content::Scalar(scalar) => (NODE_SIZE + scalar.text.len(), 0),
        Content::List(items) => items.iter().fold((NODE_SIZE, 1), |sum, item| add(sum, "", item)),
        Content::Map(entries) => entries.iter().fold((NODE_SIZE, 1), |sum, entry| add(sum, &entry.key, &entry.value)),
        Content::Refused => (NODE_SIZE, 0),
    }
}
