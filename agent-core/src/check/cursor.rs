//! Walking through the text of a check: the pieces that checks and paths share.

use super::ast::{Comparison, Word};
use crate::json;
use crate::template::{self, Piece};

/// Bounds the recursion of everything that walks a check.
const MAX_NESTING: usize = 48;

/// Says what is wrong and suggests the fix.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct ParseError {
    pub message: String,
}

pub(super) type Parsed<T> = Result<T, ParseError>;

/// How a backslash in a string is read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Escapes {
    Json,
    /// `\d` and `\b` reach the regular expression as written.
    Pattern,
}

/// Where the text stands, which decides what a bare name is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Context {
    /// A check or a capture: a bare name is a part of the response.
    Response,
    /// A step's `when`: there is no response, and a bare name is a variable.
    Condition,
    /// Inside `${…}`: as in a condition, and no other expression may be nested in it.
    Template,
}

/// Cheap to copy, which is how the parsers look ahead.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub rest: &'a str,
    pub context: Context,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { rest: text, context: Context::Response, depth: 0 }
    }

    pub(super) fn fail<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(ParseError { message: message.into() })
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Whether there were any.
    pub(super) fn skip_spaces(&mut self) -> bool {
        !self.take_while(|c| matches!(c, ' ' | '\t' | '\n' | '\r')).is_empty()
    }

    /// Takes `token` with the spaces around it, or nothing.
    pub(super) fn eat_spaced(&mut self, token: &str) -> bool {
        let mut ahead = *self;
        ahead.skip_spaces();
        let found = ahead.eat(token);
        if found {
            ahead.skip_spaces();
            *self = ahead;
        }
        found
    }

    /// Takes the spaces before `token`, and `token`.
    pub(super) fn close(&mut self, token: &str) -> Parsed<()> {
        self.skip_spaces();
        if self.eat(token) { Ok(()) } else { self.fail(format!("expected `{token}` {}", self.whereabouts())) }
    }

    /// "at the end" or "before `…`", for a message.
    pub(super) fn whereabouts(&self) -> String {
        match self.rest.trim() {
            "" => "at the end".to_owned(),
            rest => format!("before `{}`", crate::text::shorten(rest, 20)),
        }
    }

    pub(super) fn word(&mut self) -> &'a str {
        self.take_while(|c| c.is_alphanumeric() || c == '_')
    }

    pub(super) fn comparison(&mut self) -> Option<Comparison> {
        Comparison::ALL.iter().find(|(token, _)| self.eat_spaced(token)).map(|(_, comparison)| *comparison)
    }

    /// Runs `parse` one level deeper.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let parsed = self.deepen().and_then(|()| parse(self));
        self.depth = depth;
        parsed
    }

    /// Counts one more level, until the enclosing [`Cursor::nested`] ends.
    pub(super) fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return self.fail(format!("brackets and operators go beyond the limit of {MAX_NESTING} levels"));
        }
        Ok(())
    }

    /// The characters of a number, with any letters that cling to it.
    pub(super) fn numeral(&mut self) -> &'a str {
        let start = self.rest;
        self.eat("-");
        while self.take_while(|c| c.is_ascii_alphanumeric() || c == '.').ends_with(['e', 'E']) {
            if !self.eat("+") && !self.eat("-") {
                break;
            }
        }
        start.strip_suffix(self.rest).unwrap_or_default()
    }

    /// `${name}` or `${expression}`, as a template.
    pub(super) fn variable(&mut self) -> Parsed<&'a str> {
        self.placeholder().map(|(written, _)| written)
    }

    /// [`Cursor::variable`], and what it holds.
    pub(super) fn placeholder(&mut self) -> Parsed<(&'a str, Piece<'a>)> {
        let inside = self.rest.strip_prefix("${").unwrap_or(self.rest);
        let (piece, rest) = template::placeholder(inside, self.context != Context::Template)
            .or_else(|error| self.fail(error.to_string()))?;
        let written = self.rest.strip_suffix(rest).unwrap_or_default();
        self.rest = rest;
        Ok((written, piece))
    }

    /// A string in double or single quotes, as a template.
    pub(super) fn string(&mut self, escapes: Escapes) -> Parsed<String> {
        let start = *self;
        let quote = if self.eat("'") { '\'' } else { self.close("\"").map(|()| '"')? };
        let mut string = String::new();
        loop {
            string.push_str(self.take_while(|c| c != quote && c != '\\' && c >= ' '));
            if self.eat("\\") {
                string.push(self.escape(quote, escapes)?);
            } else if let Some(rest) = self.rest.strip_prefix(quote) {
                self.rest = rest;
                template::split(&string, self.context != Context::Template)
                    .or_else(|error| start.fail(error.to_string()))?;
                return Ok(string);
            } else if let Some(code) = self.peek().map(u32::from) {
                return self.fail(format!("a string holds the control character U+{code:04X}; write \\u{code:04x}"));
            } else {
                return start.fail(format!("an unclosed quote; end the string with {quote}"));
            }
        }
    }

    fn escape(&mut self, quote: char, escapes: Escapes) -> Parsed<char> {
        let decoded = match self.peek() {
            Some('"' | '\'') => self.rest.strip_prefix(quote).map(|rest| (quote, rest)),
            Some('b') if escapes == Escapes::Pattern => None,
            _ => json::unescape(self.rest),
        };
        match decoded {
            Some((c, rest)) => {
                self.rest = rest;
                Ok(c)
            }
            None if escapes == Escapes::Pattern => Ok('\\'),
            None => self.fail("not an escape that JSON knows; write `\\\\` for a backslash"),
        }
    }
}
