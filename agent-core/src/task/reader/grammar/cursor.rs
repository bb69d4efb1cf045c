//! A place in a run of tokens. It is `Copy`, so trying another reading costs nothing.

use crate::task::reader::words::class::Class;
use crate::task::reader::words::token::Token;

/// Filler is looked past this far, which keeps a long run of it from costing quadratic time.
const MOST_FILLER: usize = 10;

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub rest: &'a [Token],
}

impl<'a> Cursor<'a> {
    pub(crate) fn next(&mut self) -> Option<&'a Token> {
        let (first, rest) = self.rest.split_first()?;
        self.rest = rest;
        Some(first)
    }

    /// Takes the next token that `read` accepts, passing over filler on the way to it.
    pub(crate) fn take<T>(&mut self, read: impl Fn(&'a Token) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        for _ in 0..MOST_FILLER {
            let token = ahead.next()?;
            if let Some(found) = read(token) {
                *self = ahead;
                return Some(found);
            }
            if !token.is(Class::Filler) || token.is(Class::Name) {
                return None;
            }
        }
        None
    }

    pub(crate) fn token(&mut self, class: Class) -> Option<&'a Token> {
        self.take(|token| token.is(class).then_some(token))
    }

    pub(crate) fn eat(&mut self, class: Class) -> bool {
        self.token(class).is_some()
    }

    pub(crate) fn eat_any(&mut self, classes: &[Class]) -> bool {
        self.take(|token| token.is_any(classes).then_some(())).is_some()
    }

    /// Takes a token of one of the table's classes, and gives what the table has for it.
    pub(crate) fn choose<T: Copy>(&mut self, table: &[(Class, T)]) -> Option<T> {
        self.take(|token| table.iter().find(|(class, _)| token.is(*class)).map(|(_, value)| *value))
    }

    pub(crate) fn pass_filler(&mut self) {
        while self.rest.first().is_some_and(|token| token.is(Class::Filler) && !token.is(Class::Name)) {
            self.next();
        }
    }

    /// The tokens between this place and a later one.
    pub(crate) fn until(self, later: Self) -> &'a [Token] {
        self.rest.get(..self.rest.len().saturating_sub(later.rest.len())).unwrap_or_default()
    }

    pub(crate) fn sees(mut self, class: Class) -> bool {
        self.eat(class)
    }

    /// Runs `read`, and stays where it was if that finds nothing.
    pub(crate) fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = read(&mut ahead)?;
        *self = ahead;
        Some(found)
    }
}
