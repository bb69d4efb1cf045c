//! A quick way through the YAML that nearly all case files are: indented keys and items, each value on its own line.
//!
//! The general parser takes a fifth of a suite's work. This reader reports nothing, and gives up on whatever it is not
//! sure of. A test holds it to the very tree that the parser makes.

use super::node::{Content, MappingEntry, Node, Scalar};

/// Far below the parser's limits, so that only the parser ever meets one.
const MOST_LEVELS: usize = 32;
const MOST_KEYS: usize = 64;
const LONGEST_KEY: usize = 128;

/// Reads a value in quotes or brackets that is the rest of a line. `None` if anything is wrong with it.
pub(super) type Inline = fn(&str) -> Option<Node>;

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    indent: usize,
    /// With no space around it.
    text: &'a str,
}

/// The documents of `text`, which holds no stray control character.
pub(super) fn read(text: &str, inline: Inline) -> Option<Vec<Node>> {
    if text.contains('\u{feff}') {
        return None;
    }
    let mut lines = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let indent = line.bytes().take_while(|byte| *byte == b' ').count();
        let text = line.get(indent..)?.trim_end_matches(' ');
        if memchr::memchr2(b'\t', b'\r', text.as_bytes()).is_some() {
            return None;
        }
        if !text.is_empty() && !text.starts_with('#') {
            lines.push(Line { number, indent, text });
        }
    }
    let documents = lines.split_mut(|line| line.indent == 0 && line.text == "---").filter(|lines| !lines.is_empty());
    let document = |lines| {
        let mut outline = Outline { lines, at: 0, inline };
        outline.block(0).filter(|_| outline.peek().is_none())
    };
    documents.map(document).collect()
}

struct Outline<'a, 'b> {
    lines: &'b mut [Line<'a>],
    at: usize,
    inline: Inline,
}

impl<'a> Outline<'a, '_> {
    fn peek(&self) -> Option<Line<'a>> {
        self.lines.get(self.at).copied()
    }

    /// It ends before the first line that is not its own. One that is nobody's is left over, and so spoils the whole.
    fn block(&mut self, level: usize) -> Option<Node> {
        let Line { number, indent, text } = self.peek().filter(|_| level < MOST_LEVELS)?;
        let content = if is_item(text) { self.list(indent, level)? } else { self.map(indent, level)? };
        Some(Node { line: number, content })
    }

    fn list(&mut self, indent: usize, level: usize) -> Option<Content> {
        let mut items = Vec::new();
        while let Some(line) = self.peek().filter(|line| line.indent == indent && is_item(line.text)) {
            let text = line.text.get(2..)?.trim_start_matches(' ');
            items.push(if key_and_value(text).is_some() {
                *self.lines.get_mut(self.at)? = Line { indent: indent + line.text.len() - text.len(), text, ..line };
                self.block(level + 1)?
            } else {
                self.at += 1;
                self.value(text, line.number)?
            });
        }
        Some(Content::List(items))
    }

    fn map(&mut self, indent: usize, level: usize) -> Option<Content> {
        let mut entries: Vec<MappingEntry> = Vec::new();
        while let Some(line) = self.peek().filter(|line| line.indent == indent) {
            let (key, text) = key_and_value(line.text)?;
            if entries.len() == MOST_KEYS || entries.iter().any(|entry| entry.key == key) {
                return None;
            }
            self.at += 1;
            let value = if text.is_empty() || text.starts_with('#') {
                self.peek().filter(|next| next.indent > indent || (next.indent == indent && is_item(next.text)))?;
                self.block(level + 1)?
            } else {
                self.value(text, line.number)?
            };
            entries.push(MappingEntry { key: key.to_owned(), line: line.number, value });
        }
        Some(Content::Map(entries))
    }

    fn value(&self, text: &str, line: usize) -> Option<Node> {
        match text.as_bytes() {
            [first @ (b'"' | b'\'' | b'[' | b'{'), ..] => {
                let levels = memchr::memchr2_iter(b'[', b'{', text.as_bytes()).count();
                // Alone, `"a": b` would be a mapping.
                let mut node =
                    (self.inline)(text).filter(|node| levels < MOST_LEVELS && node.is_map() == (*first == b'{'))?;
                move_to(&mut node, line);
                Some(node)
            }
            [b'-', b'0'..=b'9', ..] => plain(text, line),
            [first, ..] if !b"-?:,]}#&*!|>%@`".contains(first) => plain(text, line),
            _ => None,
        }
    }
}

fn is_item(text: &str) -> bool {
    text.starts_with("- ")
}

fn key_and_value(text: &str) -> Option<(&str, &str)> {
    let length = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')).count();
    let (key, rest) = text.split_at_checked(length)?;
    let value = rest.strip_prefix(':').filter(|value| value.is_empty() || value.starts_with(' '))?;
    ((1..LONGEST_KEY).contains(&length) && !key.starts_with('-')).then(|| (key, value.trim_start_matches(' ')))
}

fn plain(written: &str, line: usize) -> Option<Node> {
    let bytes = written.as_bytes();
    let mut text = written;
    for at in memchr::memchr2_iter(b':', b'#', bytes) {
        match (at.checked_sub(1).and_then(|before| bytes.get(before)), bytes.get(at), bytes.get(at + 1)) {
            (_, Some(b':'), None | Some(b' ')) => return None,
            (Some(b' '), Some(b'#'), _) => {
                text = written.get(..at)?.trim_end_matches(' ');
                break;
            }
            _ => {}
        }
    }
    let comment = written.get(text.len()..).filter(|rest| !rest.is_empty()).map(|rest| rest.trim_end().to_owned());
    Some(Node {
        line,
        content: Content::Scalar(Scalar { text: text.to_owned(), plain: true, wrapped: false, comment }),
    })
}

fn move_to(node: &mut Node, line: usize) {
    node.line = line;
    match &mut node.content {
        Content::List(items) => items.iter_mut().for_each(|item| move_to(item, line)),
        Content::Map(entries) => entries.iter_mut().for_each(|entry| {
            entry.line = line;
            move_to(&mut entry.value, line);
        }),
        Content::Scalar(_) | Content::Refused => {}
    }
}

#[cfg(test)]
mod tests {
    use super::super::load::{parse_in_full, read_inline};
    use super::super::node::Faults;

    const STARTS: [&str; 16] = [
        "a: ", "b: ", "c:  ", "x-y: ", "1: ", "d:", "e:", "f: # c", "- ", "- ", "-   ", "- a: ", "- b:", "-  g: ", "",
        "- - ",
    ];
    const VALUES: [&str; 12] = [
        "1",
        "GET /a?b=1#c",
        "$.a == \"已\"",
        "-5",
        "'q'",
        "\"q: #\"",
        "[1, a b]",
        "{k: v, l: ['${m}']}",
        "a:b",
        "null",
        "x # y",
        "[]",
    ];
    const ODDITIES: [&str; 40] = [
        " ", "  ", ":", ": ", " #", "#", "-", "- ", "---", "...", "?", "? ", "'", "\"", "\\", "[", "]", "{", "}", ",",
        "&a ", "*a", "!", "!!str ", "|", ">", "%", "@", "`", "<<: ", "\t", "\r", "\n", "\n\n", "\u{a0}", "\u{3000}",
        "\u{feff}", "\u{2028}", "~", "\n# c\n",
    ];

    /// Whether the quick reader took it.
    fn agrees(text: &str) -> bool {
        let Some(quick) = super::read(text, read_inline) else { return false };
        let mut faults = Faults::default();
        let full = parse_in_full(text, &mut faults);
        assert_eq!(Ok(quick), faults.finish(full), "{text:?}");
        true
    }

    #[test]
    fn whatever_it_reads_the_parser_reads_alike() {
        let (mut random, mut taken) = (fastrand::Rng::with_seed(7), 0);
        let rounds = 100_000;
        for _ in 0..rounds {
            let (mut text, mut indent) = (String::new(), random.usize(..8) / 7);
            for _ in 0..random.usize(1..6) {
                let start = random.choice(STARTS).unwrap();
                let opens = start.ends_with([':', 'c']);
                let value = if opens { "" } else { random.choice(VALUES).unwrap() };
                text += &[&" ".repeat(indent), start, value, random.choice(["\n", "\n", "\n", "\r\n", " \n"]).unwrap()]
                    .concat();
                indent = [indent + 2 * usize::from(opens || start.len() > 3), indent, indent + 1, 0]
                    [random.usize(..6).saturating_sub(2)];
            }
            for _ in 0..random.usize(..3) {
                text.insert_str(
                    text.floor_char_boundary(random.usize(..=text.len())),
                    random.choice(ODDITIES).unwrap(),
                );
            }
            text.truncate(text.len() - usize::from(text.ends_with('\n') && random.bool()));
            taken += usize::from(agrees(&text));
        }
        assert!(taken > rounds / 30, "{taken}");
    }

    #[test]
    fn it_reads_most_of_the_examples() {
        let files = glob::glob(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/examples/**/*.yaml")).unwrap();
        let taken: Vec<_> = files.map(|file| agrees(&std::fs::read_to_string(file.unwrap()).unwrap())).collect();
        assert!(taken.iter().filter(|taken| **taken).count() * 2 > taken.len(), "{taken:?}");
    }
}
