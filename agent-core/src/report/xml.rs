//! Writing XML for JUnit. Markup can only be a literal and every value is escaped, so text cannot become markup.

use std::fmt::Display;

use crate::text::printable;

#[derive(Default)]
pub(super) struct Xml(String);

impl Xml {
    /// Each `{}` of `markup` takes the next value, in an element or in a double-quoted attribute.
    pub(super) fn put(&mut self, markup: &'static str, values: &[&dyn Display]) {
        debug_assert_eq!(markup.matches("{}").count(), values.len(), "{markup}");
        let mut values = values.iter();
        for piece in markup.split("{}") {
            self.0 += piece;
            if let Some(value) = values.next() {
                self.escape(&value.to_string());
            }
        }
    }

    pub(super) fn literal(&mut self, markup: &'static str) {
        self.0 += markup;
    }

    pub(super) fn finish(self) -> String {
        self.0
    }

    fn escape(&mut self, text: &str) {
        for c in printable(text).chars() {
            match c {
                '&' => self.0 += "&amp;",
                '<' => self.0 += "&lt;",
                '>' => self.0 += "&gt;",
                '"' => self.0 += "&quot;",
                // XML has no way to write these two, not even as references.
                '\u{fffe}' | '\u{ffff}' => self.0.push(char::REPLACEMENT_CHARACTER),
                _ => self.0.push(c),
            }
        }
    }
}
