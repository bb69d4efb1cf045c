//! Questions about a check, and filling in its variables.

use serde_json::Value;

use super::JsonPath;
use super::ast::{Check, Comparison, Expr, Subject, Test};
use super::builtin::Builtin;
use super::envelope::recorded;
use crate::template::{self, Form, Piece};

impl Check {
    /// Every expression of the check, nested ones too, left to right.
    pub(crate) fn expressions(&self) -> Vec<&Expr> {
        let (own, other) = match &self.test {
            Test::Or(own, other) => (&**own, Some(other)),
            own => (own, None),
        };
        let mut found = Vec::new();
        [&self.left].into_iter().chain(own.right()).for_each(|side| side.add_to(&mut found));
        other.into_iter().for_each(|other| found.extend(other.expressions()));
        found
    }

    /// Every part of a response that it reads, on all its sides.
    pub(crate) fn subjects(&self) -> Vec<&Subject> {
        self.expressions().into_iter().filter_map(Expr::subject).collect()
    }

    /// Those of its subjects that are fields of the body.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &JsonPath> {
        self.subjects().into_iter().filter_map(|subject| match subject {
            Subject::Path(path) => Some(path),
            _ => None,
        })
    }

    /// Variables used anywhere: bare, in strings and in paths.
    pub(crate) fn variables(&self) -> Vec<String> {
        let mut names = Vec::new();
        for name in self.expressions().into_iter().flat_map(Expr::own_variables) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// The check with the variable `name` replaced by the literal `value`.
    pub(crate) fn with(&self, name: &str, value: &Value) -> Self {
        Self { quantifier: self.quantifier, left: self.left.with(name, value), test: self.test.with(name, value) }
    }

    /// Whether this says which status is expected (`==`, `in`, an ordering; `!=` and `not in` name none).
    pub(crate) fn names_status(&self) -> bool {
        let is_status = |expr: &Expr| matches!(expr, Expr::Subject(Subject::HttpStatus));
        match &self.test {
            Test::Or(..) => self.sides().iter().any(Self::names_status),
            Test::Compare(Comparison::Ne, _) => false,
            // A status that is compared with the response's own body is whatever the server says it is.
            Test::Compare(_, right) if is_status(right) => self.left.is_fixed(),
            Test::Compare(_, right) | Test::In { negated: false, list: right } => {
                is_status(&self.left) && right.is_fixed()
            }
            _ => false,
        }
    }

    /// Whether this says that the status is not a success, as `http_status != 200` does. `!= 500` does not.
    pub(crate) fn rules_out_success(&self) -> bool {
        let is_2xx = |value: &Value| matches!(value.as_u64(), Some(200..300));
        let is_success = |expr: &Expr| match expr {
            Expr::StatusClass(class) => *class == 2,
            Expr::Literal(Value::Array(codes)) => codes.iter().any(is_2xx),
            Expr::Literal(code) => is_2xx(code),
            _ => false,
        };
        let is_status = |expr: &Expr| matches!(expr, Expr::Subject(Subject::HttpStatus));
        match &self.test {
            Test::Or(..) => self.sides().iter().any(Self::rules_out_success),
            Test::Compare(Comparison::Ne, right) if is_status(right) => is_success(&self.left),
            Test::Compare(Comparison::Ne, _) | Test::In { negated: true, .. } => {
                is_status(&self.left) && self.expressions().into_iter().any(is_success)
            }
            _ => false,
        }
    }

    /// Whether it reads the status alone, and holds for each that a response can have.
    pub(crate) fn takes_any_status(&self) -> bool {
        let holds =
            |status| recorded(status, &[], &Value::Null, |scope| self.evaluate(scope).is_ok_and(|own| own.passed));
        matches!(self.subjects().as_slice(), all @ [_, ..] if all.iter().all(|own| **own == Subject::HttpStatus))
            && (200..600).all(holds)
    }

    /// Whether this says which `outcome` is expected.
    pub(crate) fn names_outcome(&self) -> bool {
        self.subjects().contains(&&Subject::Outcome)
    }
}

impl Test {
    fn with(&self, name: &str, value: &Value) -> Self {
        let fill = |expr: &Expr| expr.with(name, value);
        match self {
            Self::Or(own, other) => Self::Or(Box::new(own.with(name, value)), Box::new(other.with(name, value))),
            Self::Compare(comparison, right) => Self::Compare(*comparison, fill(right)),
            Self::In { negated, list } => Self::In { negated: *negated, list: fill(list) },
            Self::Contains { negated, part } => Self::Contains { negated: *negated, part: fill(part) },
            Self::Matches { negated, pattern: Expr::Literal(Value::String(pattern)) } => Self::Matches {
                negated: *negated,
                pattern: Expr::Literal(substitute(pattern, name, value, regex::escape)),
            },
            Self::Matches { negated, pattern } => Self::Matches { negated: *negated, pattern: fill(pattern) },
            Self::ConformsTo(schema) => Self::ConformsTo(fill(schema)),
            other => other.clone(),
        }
    }

    /// What the left side is held against. `None` for `or`, whose [`Check::sides`] each have their own.
    pub(crate) fn right(&self) -> Option<&Expr> {
        match self {
            Self::Compare(_, right)
            | Self::ConformsTo(right)
            | Self::In { list: right, .. }
            | Self::Contains { part: right, .. }
            | Self::Matches { pattern: right, .. } => Some(right),
            _ => None,
        }
    }
}

impl Expr {
    /// Itself and every expression inside it, left to right.
    pub(crate) fn expressions(&self) -> Vec<&Self> {
        let mut found = Vec::new();
        self.add_to(&mut found);
        found
    }

    fn add_to<'a>(&'a self, found: &mut Vec<&'a Self>) {
        found.push(self);
        self.children().into_iter().for_each(|child| child.add_to(found));
    }

    /// The part of a response that it is, if it is no more than that.
    pub(crate) fn subject(&self) -> Option<&Subject> {
        if let Self::Subject(subject) = self { Some(subject) } else { None }
    }

    /// Every part of a response that it reads.
    pub(crate) fn subjects(&self) -> Vec<&Subject> {
        self.expressions().into_iter().filter_map(Self::subject).collect()
    }

    /// Variables used anywhere: bare, in strings and in paths.
    pub(crate) fn variables(&self) -> Vec<String> {
        self.expressions().into_iter().flat_map(Self::own_variables).collect()
    }

    /// A list in its one form: a literal when all its items are.
    pub(super) fn list(items: Vec<Self>) -> Self {
        let literal = |item: &Self| if let Self::Literal(value) = item { Some(value.clone()) } else { None };
        items.iter().map(literal).collect::<Option<Value>>().map_or(Self::List(items), Self::Literal)
    }

    pub(super) fn children(&self) -> Vec<&Self> {
        match self {
            Self::List(items) | Self::Make(_, items) => items.iter().collect(),
            Self::Call(_, argument) => vec![argument],
            Self::Binary(left, _, right) => vec![left, right],
            _ => Vec::new(),
        }
    }

    /// Whether `exists` and `missing` can be said of it.
    pub(super) fn may_be_absent(&self) -> bool {
        match self {
            Self::Make(Builtin::Split, arguments) => arguments.len() == 3,
            other => matches!(other, Self::Subject(_) | Self::Variable(_) | Self::Make(Builtin::At, _)),
        }
    }

    /// Whether it is known before the response comes.
    fn is_fixed(&self) -> bool {
        !matches!(self, Self::Subject(_)) && self.children().into_iter().all(Self::is_fixed)
    }

    fn own_variables(&self) -> Vec<String> {
        match self {
            Self::Variable(name) => vec![name.clone()],
            Self::Literal(value) => template::names_in(value).unwrap_or_default(),
            Self::Subject(subject) => subject.variables(),
            _ => Vec::new(),
        }
    }

    fn with(&self, name: &str, value: &Value) -> Self {
        let fill = |expr: &Self| Box::new(expr.with(name, value));
        match self {
            Self::Variable(own) if own == name => Self::Literal(template::escape_value(value)),
            Self::Literal(literal) => Self::Literal(substitute_in(literal, name, value)),
            Self::Subject(subject) => Self::Subject(subject.with(name, value)),
            Self::List(items) => Self::list(items.iter().map(|item| item.with(name, value)).collect()),
            Self::Call(function, argument) => Self::Call(*function, fill(argument)),
            Self::Make(builtin, all) => Self::Make(*builtin, all.iter().map(|one| one.with(name, value)).collect()),
            Self::Binary(left, operator, right) => Self::Binary(fill(left), *operator, fill(right)),
            other => other.clone(),
        }
    }
}

impl Subject {
    /// The variables in its name or its path.
    pub(crate) fn variables(&self) -> Vec<String> {
        match self {
            Self::Path(path) => path.variables(),
            Self::Header(name) | Self::Form(name) | Self::File(name) | Self::Cookie { name, .. } => {
                template::names(name).unwrap_or_default()
            }
            Self::HttpStatus | Self::Outcome | Self::Duration | Self::Body => Vec::new(),
        }
    }

    fn with(&self, name: &str, value: &Value) -> Self {
        let mut filled = self.clone();
        match &mut filled {
            Self::Path(path) => path.fill(name, value),
            Self::Header(own) | Self::Form(own) | Self::File(own) | Self::Cookie { name: own, .. } => {
                *own = template::as_text(substitute(own, name, value, str::to_owned));
            }
            Self::HttpStatus | Self::Outcome | Self::Duration | Self::Body => {}
        }
        filled
    }
}

/// The template `text` with one variable filled and the others kept. Inside other text, it goes through `encode`.
pub(super) fn substitute(text: &str, name: &str, value: &Value, encode: fn(&str) -> String) -> Value {
    let Ok(pieces) = template::pieces(text) else { return text.into() };
    if pieces == [Piece::Variable(name, Form::Natural)] {
        return template::escape_value(value);
    }
    let suffix = |form| if form == Form::Natural { "" } else { ":string" };
    let (mut filled, mut literal) = (String::new(), String::new());
    for piece in pieces {
        match piece {
            Piece::Text(text) => literal.push_str(text),
            Piece::Variable(own, _) if own == name => literal.push_str(&encode(&template::as_text(value.clone()))),
            Piece::Variable(other, form) => {
                filled.extend([&template::escape(&std::mem::take(&mut literal)), "${", other, suffix(form), "}"]);
            }
            Piece::Expression(source, form) => {
                let Ok(expr) = Expr::parse_embedded(source) else { return text.into() };
                // The brackets keep a lone number from being read as a name.
                let source = format!("({})", expr.with(name, value));
                filled.extend([&template::escape(&std::mem::take(&mut literal)), "${", &source, suffix(form), "}"]);
            }
        }
    }
    Value::String(filled + &template::escape(&literal))
}

fn substitute_in(literal: &Value, name: &str, value: &Value) -> Value {
    let fill = |text: &str| substitute(text, name, value, str::to_owned);
    match literal {
        Value::String(text) => fill(text),
        Value::Array(items) => items.iter().map(|item| substitute_in(item, name, value)).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| (template::as_text(fill(key)), substitute_in(field, name, value)))
            .collect(),
        other => other.clone(),
    }
}
