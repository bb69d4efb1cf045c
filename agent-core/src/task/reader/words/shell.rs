//! Cuts a pasted command into its words, as bash or the Windows command prompt would.

use std::iter::Peekable;
use std::str::CharIndices;

/// Outside quotes these end the command, since they start a pipe, a redirection or the sentence around it.
const ENDS: &str = "\n|;<>`，。；：、？！（";

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Word {
    pub text: String,
    /// Where it ends, in bytes.
    pub end: usize,
    /// The shell would put something else in its place (`$TOKEN`, `%TOKEN%`), or a quote is never closed.
    pub is_unknown: bool,
}

/// The words of the command that `text` starts with, one at a time, since prose may follow it on the same line.
pub(crate) struct Words<'a> {
    text: &'a str,
    chars: Peekable<CharIndices<'a>>,
    is_cmd: bool,
}

impl<'a> Words<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let line = text.lines().next().unwrap_or_default().trim_end();
        let is_cmd = line.ends_with(" ^") || line.split('\'').next().is_some_and(|start| start.contains(" ^\""));
        Self { text, chars: text.char_indices().peekable(), is_cmd }
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.chars.next_if(|&(_, c)| c == wanted).is_some()
    }

    fn take(&mut self) -> Option<char> {
        self.chars.next().map(|(_, c)| c)
    }

    fn rest(&mut self) -> &'a str {
        let at = self.chars.peek().map_or(self.text.len(), |&(at, _)| at);
        self.text.get(at..).unwrap_or_default()
    }

    /// Passes over spaces, and over a line break that the line before it escapes.
    fn pass_blanks(&mut self) {
        let escape = if self.is_cmd { '^' } else { '\\' };
        loop {
            while self.chars.next_if(|&(_, c)| c != '\n' && c.is_whitespace()).is_some() {}
            let after = self.rest().strip_prefix(escape);
            if !after.is_some_and(|after| after.trim_start_matches([' ', '\r']).starts_with('\n')) {
                return;
            }
            while self.take().is_some_and(|c| c != '\n') {}
        }
    }

    /// The next character, unless it ends a word that is outside quotes.
    fn take_plain(&mut self) -> Option<char> {
        let rest = self.rest();
        let is_comma = rest
            .strip_prefix([',', '.'])
            .is_some_and(|after| after.is_empty() || after.starts_with(char::is_whitespace));
        let ends = is_comma || rest.starts_with("->") || rest.starts_with("=>") || rest.starts_with("&&");
        self.chars.next_if(|&(_, c)| !ends && !c.is_whitespace() && !ENDS.contains(c)).map(|(_, c)| c)
    }

    fn bash(&mut self, word: &mut Word) -> Option<()> {
        while let Some(c) = self.take_plain() {
            match c {
                '\\' => word.text.extend(self.take().filter(|&c| c != '\n')),
                '\'' => loop {
                    match self.take()? {
                        '\'' => break,
                        c => word.text.push(c),
                    }
                },
                '"' => self.double_quoted(word)?,
                '$' if self.eat('\'') => self.escaped(word)?,
                c => self.push_unless_variable(c, word),
            }
        }
        Some(())
    }

    fn double_quoted(&mut self, word: &mut Word) -> Option<()> {
        loop {
            match self.take()? {
                '"' => return Some(()),
                '\\' => match self.chars.next_if(|&(_, c)| "\"\\$`\n".contains(c)) {
                    Some((_, '\n')) => {}
                    Some((_, c)) => word.text.push(c),
                    None => word.text.push('\\'),
                },
                c => self.push_unless_variable(c, word),
            }
        }
    }

    /// The rest of `$'a\nb'`.
    fn escaped(&mut self, word: &mut Word) -> Option<()> {
        loop {
            let c = match self.take()? {
                '\'' => return Some(()),
                '\\' => match self.take()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'x' => self.code(2).filter(char::is_ascii)?,
                    'u' => self.code(4)?,
                    c => Some(c).filter(|&c| "\\'\"".contains(c))?,
                },
                c => c,
            };
            word.text.push(c);
        }
    }

    fn code(&mut self, digits: usize) -> Option<char> {
        char::from_u32((0..digits).try_fold(0, |code, _| Some(code * 16 + self.take()?.to_digit(16)?))?)
    }

    fn push_unless_variable(&mut self, c: char, word: &mut Word) {
        let rest = self.rest();
        let starts_name = |c: char| c.is_ascii_alphanumeric() || "_{(".contains(c);
        word.is_unknown |= c == '`'
            || (c == '$' && rest.starts_with(starts_name) && !rest.starts_with("{typed_"))
            || (c == '%' && names_variable(rest));
        word.text.push(c);
    }

    /// The prompt takes out the carets that are outside its quotes, and the program then reads quotes and backslashes.
    fn cmd(&mut self, word: &mut Word) -> Option<()> {
        let (mut prompt_quotes, mut quoted, mut backslashes) = (false, false, 0);
        while let Some(mut c) = if quoted { Some(self.take()?) } else { self.take_plain() } {
            match c {
                '^' if !prompt_quotes => {
                    self.eat('\r');
                    self.eat('\n');
                    self.eat('\r');
                    c = self.take()?;
                }
                '"' => prompt_quotes = !prompt_quotes,
                '%' => word.is_unknown |= names_variable(self.rest()),
                _ => {}
            }
            if c != '"' {
                word.text.push(c);
            } else {
                word.text.truncate(word.text.len() - backslashes + backslashes / 2);
                match backslashes % 2 == 1 || (quoted && self.eat('"')) {
                    true => word.text.push('"'),
                    false => quoted = !quoted,
                }
            }
            backslashes = if c == '\\' { backslashes + 1 } else { 0 };
        }
        Some(())
    }
}

/// Whether what follows a `%` is `NAME%`, rather than the two digits of `%E4%B8`.
fn names_variable(rest: &str) -> bool {
    let after = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let is_encoded = rest.bytes().take(2).all(|byte| byte.is_ascii_hexdigit());
    after.starts_with('%') && after.len() < rest.len() && !is_encoded
}

impl Iterator for Words<'_> {
    type Item = Word;

    fn next(&mut self) -> Option<Word> {
        self.pass_blanks();
        let (left, mut word) = (self.rest().len(), Word::default());
        let closed = if self.is_cmd { self.cmd(&mut word) } else { self.bash(&mut word) };
        word.is_unknown |= closed.is_none();
        word.end = self.text.len() - self.rest().len();
        (self.rest().len() < left).then_some(word)
    }
}
