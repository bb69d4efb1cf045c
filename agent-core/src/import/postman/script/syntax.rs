//! A script as a tree that owns its text, so that a function can outlive the script that defined it.

use std::ops::Range;
use std::rc::Rc;

const MOST_DEPTH: usize = 150;
const MOST_BYTES: usize = 1 << 20;

pub(super) struct Node {
    /// As the grammar of tree-sitter-javascript names it.
    kind: String,
    /// Its role in its parent.
    field: Option<String>,
    /// Without comments and punctuation, but with operators.
    pub children: Vec<Rc<Node>>,
    script: Rc<str>,
    range: Range<usize>,
}

/// `None` for a script with a syntax error, or beyond the limits.
pub(super) fn parse(script: &str) -> Option<Rc<Node>> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_javascript::LANGUAGE.into()).ok().filter(|()| script.len() <= MOST_BYTES)?;
    let tree = parser.parse(script, None).filter(|tree| !tree.root_node().has_error())?;
    own(&mut tree.walk(), &script.into(), 0)
}

fn own(cursor: &mut tree_sitter::TreeCursor<'_>, script: &Rc<str>, depth: usize) -> Option<Rc<Node>> {
    let (node, field, mut children) = (cursor.node(), cursor.field_name(), Vec::new());
    let (kind, field) = (node.kind().to_owned(), field.map(str::to_owned));
    if cursor.goto_first_child() {
        loop {
            let child = cursor.node();
            if (child.is_named() || cursor.field_name().is_some()) && child.kind() != "comment" {
                children.push(own(cursor, script, Some(depth + 1).filter(|depth| *depth < MOST_DEPTH)?)?);
            }
            if !cursor.goto_next_sibling() {
                break;
            }
        }
        cursor.goto_parent();
    }
    Some(Rc::new(Node { kind, field, children, script: script.clone(), range: node.byte_range() }))
}

impl Node {
    pub(super) fn kind(&self) -> &str {
        &self.kind
    }

    pub(super) fn text(&self) -> &str {
        self.script.get(self.range.clone()).unwrap_or_default()
    }

    pub(super) fn script(&self) -> &str {
        &self.script
    }

    pub(super) fn get(&self, field: &str) -> Option<&Rc<Self>> {
        self.children.iter().find(|child| child.field.as_deref() == Some(field))
    }

    pub(super) fn text_of(&self, field: &str) -> &str {
        self.get(field).map_or("", |child| child.text())
    }

    pub(super) fn is_function(&self) -> bool {
        matches!(self.kind(), "arrow_function" | "function_expression" | "function_declaration")
    }

    /// The characters that a part of a string or a template stands for.
    pub(super) fn characters(&self) -> String {
        let Some(escape) = self.text().strip_prefix('\\').filter(|_| self.kind == "escape_sequence") else {
            return self.text().to_owned();
        };
        let code = escape.strip_prefix(['u', 'x']).map(|hex| u32::from_str_radix(hex.trim_matches(['{', '}']), 16));
        match (escape, code) {
            (_, Some(Ok(code))) => char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER).to_string(),
            ("n", _) => "\n".to_owned(),
            ("r", _) => "\r".to_owned(),
            ("t", _) => "\t".to_owned(),
            ("b", _) => "\u{8}".to_owned(),
            ("f", _) => "\u{c}".to_owned(),
            ("v", _) => "\u{b}".to_owned(),
            ("0", _) => "\0".to_owned(),
            ("\n" | "\r\n", _) => String::new(),
            _ => escape.to_owned(),
        }
    }
}

/// A JavaScript pattern in the syntax of our checks, if it has one there.
pub(super) fn pattern(source: &str, flags: &str) -> Option<String> {
    let kept: String = flags.chars().filter(|flag| "ims".contains(*flag)).collect();
    let mut pattern = if kept.is_empty() { kept } else { format!("(?{kept})") };
    let (mut characters, mut in_class) = (source.chars(), false);
    while let Some(c) = characters.next() {
        match c {
            // Ours would take `\w` for a letter of any language.
            '\\' => match characters.next()? {
                'w' => pattern.push_str(if in_class { "[:word:]" } else { "[[:word:]]" }),
                'W' => pattern.push_str(if in_class { "[:^word:]" } else { "[[:^word:]]" }),
                plain @ ('/' | '<' | '>') => pattern.push(plain),
                other => pattern.extend(['\\', other]),
            },
            '[' | '&' | '~' if in_class => pattern.extend(['\\', c]),
            _ => {
                in_class = c == '[' || (in_class && c != ']');
                pattern.push(c);
            }
        }
    }
    (!flags.contains(['y', 'v']) && crate::check::regex(&pattern).is_ok()).then_some(pattern)
}
