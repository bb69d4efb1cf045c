//! Cuts text into atoms: words, Chinese characters, numbers, quoted text, paths and signs.

use std::ops::Range;

use serde_json::Value;

use super::curl::{self, Curl};
use super::numbering::Numbering;
use crate::phrases::is_han;

/// A closing quote is looked for this far, so that many opening ones cannot make scanning quadratic.
const LONGEST_QUOTE: usize = 2000;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Form {
    Word,
    /// Written like an identifier and unlike a word: `A17`, `NOT_FOUND`, `a@b.c`, `2024-01-01`.
    Code,
    Number(Value),
    Quoted,
    /// `/a/b?c=d`, or a whole URL after a method.
    Path,
    /// `$.a.b`
    Query,
    Json(Value),
    /// A whole `curl` command.
    Curl(Box<Curl>),
    Sign,
    /// The end of a sentence or of a list item.
    Stop,
}

#[derive(Debug, Clone)]
pub(crate) struct Atom {
    /// In bytes of the task.
    pub span: Range<usize>,
    /// With full-width characters folded; for quoted text, what is between the quotes, untouched.
    pub text: String,
    pub form: Form,
}

/// The plain form of a full-width or typographic character.
pub(crate) fn fold(c: char) -> char {
    match c {
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        '\n' => c,
        '\u{2212}' | '\u{2010}' | '\u{2011}' => '-',
        '’' => '\'',
        '￥' => '¥',
        '〜' => '~',
        '⩾' | '≧' => '≥',
        '⩽' | '≦' => '≤',
        '\u{200b}' | '\u{feff}' => ' ',
        _ if c.is_whitespace() => ' ',
        _ => c,
    }
}

fn in_word(c: char) -> bool {
    c == '_' || (c.is_alphanumeric() && !is_han(c) && c != '〇' && (c.is_ascii() || c.is_alphabetic()))
}

pub(crate) fn scan(text: &str) -> Vec<Atom> {
    let (offsets, chars) = text.char_indices().map(|(offset, c)| (offset, fold(c))).unzip();
    let mut scanner = Scanner { text, offsets, chars, atoms: Vec::new(), in_list: false };
    let mut numbering = Numbering::default();
    let mut at = 0;
    while at < scanner.chars.len() {
        at = match numbering.marker(&scanner.chars, at) {
            Some(end) => {
                scanner.push(at, at, Form::Stop);
                end
            }
            None => scanner.atom(at),
        };
    }
    scanner.atoms
}

struct Scanner<'a> {
    text: &'a str,
    offsets: Vec<usize>,
    chars: Vec<char>,
    atoms: Vec<Atom>,
    /// Inside square brackets a comma parts values, not thousands.
    in_list: bool,
}

impl Scanner<'_> {
    fn char(&self, at: usize) -> char {
        self.chars.get(at).copied().unwrap_or('\n')
    }

    fn before(&self, at: usize) -> char {
        at.checked_sub(1).map_or('\n', |at| self.char(at))
    }

    fn offset(&self, at: usize) -> usize {
        self.offsets.get(at).copied().unwrap_or(self.text.len())
    }

    fn written(&self, start: usize, end: usize) -> &str {
        self.text.get(self.offset(start)..self.offset(end)).unwrap_or_default()
    }

    fn folded(&self, start: usize, end: usize) -> String {
        self.chars.get(start..end).unwrap_or_default().iter().collect()
    }

    fn run(&self, start: usize, keep: impl Fn(char) -> bool) -> usize {
        (start..self.chars.len()).find(|&at| !keep(self.char(at))).unwrap_or(self.chars.len())
    }

    fn push(&mut self, start: usize, end: usize, form: Form) -> usize {
        self.atoms.push(Atom { span: self.offset(start)..self.offset(end), text: self.folded(start, end), form });
        end
    }

    /// Reads what starts at `at`, and returns where it ends.
    fn atom(&mut self, at: usize) -> usize {
        let (c, next, attached) = (self.char(at), self.char(at + 1), in_word(self.before(at)));
        if let Some(end) = self.curl(at).or_else(|| self.quoted(at)).or_else(|| self.json(at)) {
            return end;
        }
        match c {
            '`' if next == '`' && self.char(at + 2) == '`' => self.run(at + 3, |c| c.is_ascii_lowercase()),
            ' ' | '`' => at + 1,
            '-' if self.atoms.last().is_some_and(|atom| atom.text.eq_ignore_ascii_case("non")) => at + 1,
            '\n' => self.line_end(at),
            '\'' if matches!(next, 's' | 'S') && !in_word(self.char(at + 2)) => self.push(at, at + 2, Form::Word),
            '\'' if self.before(at) == 's' => at + 1,
            '$' if matches!(next, '.' | '[') => self.push(at, self.address_end(at, true), Form::Query),
            '/' if self.starts_path(at) => self.path(at, self.address_end(at, false)),
            '.' if next == '.' && self.before(at).is_ascii_digit() && self.char(at + 2).is_ascii_digit() => {
                self.push(at, at + 2, Form::Sign)
            }
            '.' if next == '.' && !attached && self.before(at) != '.' && self.char(at + 2) != '.' => {
                self.push(at, self.run(at, |c| in_word(c) || "./-".contains(c)), Form::Code)
            }
            '!' if next == '=' || in_word(next) && !attached => self.push(at, at + 1, Form::Sign),
            '.' if !attached && next.is_ascii_digit() => self.push(at, self.run(at + 1, in_word), Form::Code),
            '.' | '!' | '?' | ';' | '。' | '…' => self.push(at, at + 1, Form::Stop),
            '-' if next.is_ascii_digit() && !attached => self.number(at),
            _ if c.is_ascii_digit() => self.number(at),
            _ if in_word(c) => self.word(at),
            _ if c.is_alphabetic() => self.push(at, at + 1, Form::Word),
            _ => {
                self.in_list = c == '[' || (self.in_list && c != ']');
                self.push(at, at + 1, Form::Sign)
            }
        }
    }

    /// A line that goes on in lower case may be the same sentence, wrapped.
    fn line_end(&mut self, at: usize) -> usize {
        let next = self.run(at + 1, |c| c == ' ');
        let lettered = matches!(self.char(next + 1), ')' | '.');
        match self.char(next) {
            '{' => at + 1,
            _ if self.folded(next, next + 5) == "curl " => self.push(at, at + 1, Form::Stop),
            c if c.is_ascii_lowercase() && !lettered => self.push(at, at + 1, Form::Sign),
            _ => self.push(at, at + 1, Form::Stop),
        }
    }

    fn quoted(&mut self, at: usize) -> Option<usize> {
        let close = match self.char(at) {
            '"' => '"',
            '“' => '”',
            '「' => '」',
            '『' => '』',
            '《' => '》',
            '`' if self.before(at) != '`' => '`',
            '‘' => '\'',
            '\'' if !(in_word(self.before(at)) || self.char(at + 1) == 's' && self.char(at + 2) == ' ') => '\'',
            _ => return None,
        };
        let closes = |&i: &usize| {
            self.char(i) == close && self.before(i) != '\\' && !(close == '\'' && in_word(self.char(i + 1)))
        };
        let end = (at + 1..at + LONGEST_QUOTE).take_while(|&i| self.char(i) != '\n').find(closes)?;
        let text = self.written(at + 1, end).replace(&format!("\\{close}"), &close.to_string());
        let is_code = text.is_empty()
            || text.starts_with("curl ")
            || text.contains(['=', '<', '>', '$', '/', '{'])
            || text.parse::<f64>().is_ok();
        if close == '`' && (is_code || matches!(text.as_str(), "true" | "false" | "null")) {
            return None;
        }
        self.atoms.push(Atom { span: self.offset(at)..self.offset(end + 1), text, form: Form::Quoted });
        Some(end + 1)
    }

    /// A command that cannot be repeated exactly is one unknown sign, so that no part of it is taken for a request.
    fn curl(&mut self, at: usize) -> Option<usize> {
        let rest = self.text.get(self.offset(at)..).filter(|_| !in_word(self.before(at)))?;
        let (command, length) = curl::read(rest)?;
        let form = command.map_or(Form::Sign, |command| Form::Curl(Box::new(command)));
        Some(self.push(at, at + rest.get(..length)?.chars().count(), form))
    }

    fn json(&mut self, at: usize) -> Option<usize> {
        let after_path = self.atoms.last().is_some_and(|atom| atom.form == Form::Path);
        if self.char(at) != '{' && !(self.char(at) == '[' && after_path) {
            return None;
        }
        let rest = self.text.get(self.offset(at)..)?;
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        values.next()?.ok()?;
        let written = rest.get(..values.byte_offset())?;
        let form = crate::json::parse(written).map_or(Form::Sign, Form::Json);
        Some(self.push(at, at + written.chars().count(), form))
    }

    fn starts_path(&self, at: usize) -> bool {
        let after_method = self.atoms.last().is_some_and(|atom| is_method(&atom.text));
        after_method || (!in_word(self.before(at)) && (in_word(self.char(at + 1)) || self.char(at + 1) == '{'))
    }

    /// A path that may go on after `end`, as `/a;v=1/b`, `/a(1)` and `/a/<id>` do, is one unknown sign. Its start alone
    /// would name another request.
    fn path(&mut self, start: usize, end: usize) -> usize {
        let rest_end = self.run(end, |c| c.is_ascii_graphic() && c != '`');
        let rest = self.written(end, rest_end);
        let has_more = rest.contains(|c: char| c.is_ascii_alphanumeric());
        let goes_on = match rest.chars().next() {
            Some('#' | '|' | '^' | '<' | '\\') => has_more,
            Some('(') => rest.contains(')'),
            Some(';') => rest.contains('/'),
            _ => false,
        };
        if goes_on { self.push(start, rest_end, Form::Sign) } else { self.push(start, end, Form::Path) }
    }

    /// Where a URL's path or a JSONPath ends: the punctuation of the sentence around it is not part of it.
    fn address_end(&self, start: usize, is_query: bool) -> usize {
        let (mut end, mut depth, mut in_value) = (start, 0_usize, false);
        while end < self.chars.len() {
            let (c, next) = (self.char(end), self.char(end + 1));
            let as_typed = self.written(end, end + 1).is_ascii();
            in_value = c == '=' || (in_value && is_han(c)) || (!is_query && c == '/' && is_han(next));
            let goes_on = match c {
                '\n' => false,
                '[' => true,
                _ if depth > 0 => true,
                _ if is_query => {
                    in_word(c) || "$*".contains(c) || (c == '.' && (in_word(next) || ".*[".contains(next)))
                }
                '.' => in_word(next) || "./".contains(next) || "./".contains(self.before(end)),
                ',' | ':' | '?' | '!' => as_typed && in_word(next),
                '#' => matches!(self.before(end), '/' | '=') && in_word(next),
                '{' => next != '"' && matches!(self.before(end), '/' | '$' | '='),
                _ => in_word(c) || in_value || "/-~%&+@$}*".contains(c),
            };
            if !goes_on {
                break;
            }
            depth = (depth + usize::from(c == '[')).saturating_sub(usize::from(c == ']'));
            end += 1;
        }
        end.max(start + 1)
    }

    fn number(&mut self, start: usize) -> usize {
        let digits = |from| self.run(from, |c| c.is_ascii_digit());
        let first = start + usize::from(self.char(start) == '-');
        let mut end = digits(first);
        let groups = end - first <= 3 && !self.in_list;
        while groups && self.written(end, end + 1) == "," && digits(end + 1) == end + 4 {
            end += 4;
        }
        if self.char(end) == '.' && self.char(end + 1).is_ascii_digit() {
            end = digits(end + 1);
        }
        let word_end = self.word_end(first).max(end);
        let rest = self.folded(end, word_end);
        let is_unit = rest.chars().all(|c| c.is_ascii_alphabetic()) && !rest.eq_ignore_ascii_case("xx");
        let is_range = rest.strip_prefix('-').is_some_and(|high| high.parse::<f64>().is_ok() && !high.starts_with('0'));
        // "200,404" is as likely two numbers as one.
        let is_list = digits(first) == first + 3 && self.char(first + 3) == ',' && end > first + 3;
        match self.folded(start, end).replace(',', "").parse() {
            _ if is_list => self.push(start, end, Form::Sign),
            Ok(number) if is_unit || is_range => self.push(start, end, Form::Number(Value::Number(number))),
            _ => self.push(start, word_end, Form::Code),
        }
    }

    fn word_end(&self, start: usize) -> usize {
        let mut end = self.run(start, in_word);
        let head = self.folded(start, end);
        loop {
            let next = self.char(end + 1);
            let joins = match self.char(end) {
                '-' => !head.eq_ignore_ascii_case("non"),
                '@' => true,
                '.' => !next.is_uppercase() || matches!(head.as_str(), "header" | "cookie"),
                ':' => self.before(end).is_ascii_digit() && next.is_ascii_digit() && self.char(start).is_ascii_digit(),
                '/' | '+' => matches!(head.as_str(), "application" | "text" | "image" | "multipart"),
                '\'' => !matches!(next, 's' | 'S') || in_word(self.char(end + 2)),
                _ => false,
            };
            if !joins || !in_word(next) {
                return end;
            }
            end = self.run(end + 1, in_word);
        }
    }

    fn word(&mut self, start: usize) -> usize {
        if ["http://", "https://"].iter().any(|scheme| self.folded(start, start + scheme.len()) == *scheme) {
            let host_end = self.run(start + "http://".len() + 1, |c| in_word(c) || ".:-@[]".contains(c));
            let end = if self.char(host_end) == '/' { self.address_end(host_end, false) } else { host_end };
            let is_request = self.atoms.last().is_some_and(|atom| is_method(&atom.text));
            return if is_request { self.path(start, end) } else { self.push(start, end, Form::Code) };
        }
        let end = self.word_end(start);
        let text = self.folded(start, end);
        let is_constant = text.contains('_') && !text.chars().any(char::is_lowercase);
        let is_code = is_constant || text.chars().any(|c| c.is_ascii_digit() || c == '@' || c == '/');
        self.push(start, end, if is_code { Form::Code } else { Form::Word })
    }
}

/// A pattern that finds `text`. The variable of a typed secret stays one, and the check escapes its value.
pub(crate) fn as_pattern(text: &str) -> String {
    let restore = |pattern: String, variable: &String| pattern.replace(&regex::escape(variable), variable);
    typed_placeholders(text).iter().fold(regex::escape(text), restore)
}

/// Whether `text` is a regular expression, once the variables of typed secrets are filled in.
pub(crate) fn is_pattern(text: &str) -> bool {
    let fill = |pattern: String, variable: &String| pattern.replace(variable, "x");
    regex::Regex::new(&typed_placeholders(text).iter().fold(text.to_owned(), fill)).is_ok()
}

fn typed_placeholders(text: &str) -> Vec<String> {
    crate::project::typed_variables(text).iter().map(|name| format!("${{{name}}}")).collect()
}

pub(crate) fn is_method(word: &str) -> bool {
    ["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"].iter().any(|method| method.eq_ignore_ascii_case(word))
}
