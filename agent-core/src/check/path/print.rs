//! The normal form of a path.

use std::fmt::{self, Display, Formatter};

use super::ast::{Filter, JsonPath, Query, Selector, Step, Term};
use crate::check::ast::Word;
use crate::check::parse_value::is_member_char;
use crate::check::print::{Joined, Literal, Quoted};
use crate::template::{self, Piece};

impl Display for JsonPath {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("$")?;
        self.steps.iter().try_for_each(|step| step.fmt(f))
    }
}

impl Display for Query {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.relative { '@' } else { '$' }, Joined(self.steps.iter(), ""))
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_word = |name: &str| {
            name.starts_with(|c: char| !c.is_ascii_digit())
                && name.chars().all(|c| is_member_char(c) && !matches!(c, '.' | '-'))
        };
        let dots = if self.descendant { ".." } else { "" };
        match self.selectors.as_slice() {
            [Selector::Name(name)] if is_word(name) => {
                f.write_str(if self.descendant { ".." } else { "." })?;
                f.write_str(name)
            }
            selectors => write!(f, "{dots}[{}]", Joined(selectors.iter(), ", ")),
        }
    }
}

impl Display for Selector {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => Quoted(&template::escape(name), '\'').fmt(f),
            Self::Index(index) => write!(f, "{index}"),
            Self::Template(text) => write_template(f, text, '\''),
            Self::Wildcard => f.write_str("*"),
            Self::Slice { start, end, step } => {
                write!(f, "{}:{}", Joined(start.iter(), ""), Joined(end.iter(), ""))?;
                if *step == 1 { Ok(()) } else { write!(f, ":{step}") }
            }
            Self::Filter(filter) => write!(f, "?{filter}"),
        }
    }
}

impl Display for Filter {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let part = |inner: &Self| match (self, inner) {
            (_, Self::Exists(_) | Self::Pattern { .. })
            | (Self::Or(_) | Self::And(_), Self::Compare(..) | Self::Not(_))
            | (Self::Or(_), Self::And(_)) => inner.to_string(),
            _ => format!("({inner})"),
        };
        match self {
            Self::Or(filters) => Joined(filters.iter().map(part), " || ").fmt(f),
            Self::And(filters) => Joined(filters.iter().map(part), " && ").fmt(f),
            Self::Not(inner) => write!(f, "!{}", part(inner)),
            Self::Exists(query) => query.fmt(f),
            Self::Compare(left, comparison, right) => write!(f, "{left} {} {right}", comparison.name()),
            Self::Pattern { whole, text, pattern } => {
                write!(f, "{}({text}, {pattern})", if *whole { "match" } else { "search" })
            }
        }
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(value) => Literal(&template::escape_value(value)).fmt(f),
            Self::Template(text) => write_template(f, text, '"'),
            Self::Singular(query) => query.fmt(f),
            Self::Length(term) => write!(f, "length({term})"),
            Self::Count(query) => write!(f, "count({query})"),
            Self::Value(query) => write!(f, "value({query})"),
        }
    }
}

fn write_template(f: &mut Formatter<'_>, text: &str, quote: char) -> fmt::Result {
    match template::pieces(text).as_deref() {
        Ok([Piece::Variable(..) | Piece::Expression(..)]) => f.write_str(text),
        _ => Quoted(text, quote).fmt(f),
    }
}
