//! From a check to the text that parses back to it.

use std::fmt::{self, Display, Formatter, Write};

use serde_json::Value;

use super::ast::{Check, Expr, Subject, Test, Word};
use super::parse_value::is_member_char;
use crate::text::print_duration;

impl Display for Check {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(quantifier) = self.quantifier {
            write!(f, "{} ", quantifier.name())?;
        }
        write!(f, "{}{}", self.left, self.test)
    }
}

/// What follows the left side, with the space before it.
impl Display for Test {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let not = |negated: &bool| if *negated { "not " } else { "" };
        match self {
            Test::Compare(comparison, right) => write!(f, " {} {right}", comparison.name()),
            Test::In { negated, list } => write!(f, " {}in {list}", not(negated)),
            Test::Contains { negated, part } => write!(f, " {}contains {part}", not(negated)),
            Test::Matches { negated, pattern } => write!(f, " {}matches {pattern}", not(negated)),
            Test::Is(kind) => write!(f, " is {}", kind.name()),
            Test::IsNot(kind) => write!(f, " is not {}", kind.name()),
            Test::Or(own, other) => write!(f, "{own} or {other}"),
            Test::Exists => f.write_str(" exists"),
            Test::Missing => f.write_str(" missing"),
            Test::Conforms => f.write_str(" conforms"),
            Test::ConformsTo(schema) => write!(f, " conforms {schema}"),
            Test::Holds => Ok(()),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Subject(subject) => subject.fmt(f),
            Self::Literal(value) => Literal(value).fmt(f),
            Self::List(items) => write!(f, "[{}]", Joined(items.iter(), ", ")),
            Self::StatusClass(class) => write!(f, "{class}xx"),
            Self::Duration(duration) => f.write_str(&print_duration(*duration)),
            Self::Days(days) => write!(f, "{days}d"),
            Self::Make(builtin, arguments) => write!(f, "{}({})", builtin.name(), Joined(arguments.iter(), ", ")),
            Self::Variable(name) => write!(f, "${{{name}}}"),
            Self::Call(function, argument) => write!(f, "{}({argument})", function.name()),
            Self::Binary(left, operator, right) => {
                let tight = operator.binds_tightly();
                match &**left {
                    Self::Binary(_, inner, _) if tight && !inner.binds_tightly() => write!(f, "({left})")?,
                    _ => left.fmt(f)?,
                }
                write!(f, " {} ", operator.name())?;
                match &**right {
                    Self::Binary(_, inner, _) if tight || !inner.binds_tightly() => write!(f, "({right})"),
                    _ => right.fmt(f),
                }
            }
        }
    }
}

impl Display for Subject {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let member = |f: &mut Formatter<'_>, owner: &str, name: &str, dotted: bool| {
            if dotted && !name.is_empty() && name.chars().all(is_member_char) {
                write!(f, "{owner}.{name}")
            } else {
                write!(f, "{owner}[{}]", Quoted(name, '"'))
            }
        };
        match self {
            Self::HttpStatus => f.write_str("http_status"),
            Self::Outcome => f.write_str("outcome"),
            Self::Duration => f.write_str("duration"),
            Self::Body => f.write_str("body"),
            Self::Header(name) => member(f, "header", name, true),
            Self::Form(name) => member(f, "form", name, true),
            Self::Cookie { name, attribute: None } => member(f, "cookie", name, !name.contains('.')),
            Self::Cookie { name, attribute: Some(attribute) } => {
                member(f, "cookie", name, true).and_then(|()| write!(f, ".{attribute}"))
            }
            Self::File(name) => write!(f, "file({})", Quoted(name, '"')),
            Self::Path(path) => path.fmt(f),
        }
    }
}

/// JSON with a space after each `,` and `:`.
pub(super) struct Literal<'a>(pub &'a Value);

impl Display for Literal<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Value::String(text) => Quoted(text, '"').fmt(f),
            Value::Array(items) => write!(f, "[{}]", Joined(items.iter().map(Literal), ", ")),
            Value::Object(fields) => {
                let fields = fields.iter().map(|(key, field)| format!("{}: {}", Quoted(key, '"'), Literal(field)));
                write!(f, "{{{}}}", Joined(fields, ", "))
            }
            other => write!(f, "{other}"),
        }
    }
}

/// A string between the given quotes. It never uses `\b`, which a pattern reads as a word boundary.
pub(super) struct Quoted<'a>(pub &'a str, pub char);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(text, quote) = *self;
        f.write_char(quote)?;
        for c in text.chars() {
            match c {
                '\n' => f.write_str("\\n")?,
                '\r' => f.write_str("\\r")?,
                '\t' => f.write_str("\\t")?,
                _ if c == quote || c == '\\' => write!(f, "\\{c}")?,
                _ if c.is_control() => write!(f, "\\u{:04x}", u32::from(c))?,
                _ => f.write_char(c)?,
            }
        }
        f.write_char(quote)
    }
}

/// Items with a separator between them.
pub(super) struct Joined<I>(pub I, pub &'static str);

impl<I: Iterator<Item: Display> + Clone> Display for Joined<I> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.clone().enumerate().try_for_each(|(position, item)| {
            if position > 0 {
                f.write_str(self.1)?;
            }
            item.fmt(f)
        })
    }
}
