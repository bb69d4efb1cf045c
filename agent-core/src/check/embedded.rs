//! The check language where there is no response: inside `${…}`, and in a step's `when`.

use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use super::ast::{Check, Expr, Test};
use super::compute::Evaluator;
use super::cursor::{Context, Cursor, Parsed};
use super::failure::Stop;
use super::parse_value::expression;
use super::scope::{NotJson, Observation, Scope, Unreadable};
use crate::phrases::Lang;
use crate::template::Variables;

impl Expr {
    /// The expression that `text` starts with, and the text after it.
    pub(crate) fn read_embedded(text: &str) -> Parsed<(Self, &str)> {
        let mut cursor = Cursor::new(text);
        cursor.context = Context::Template;
        let expr = expression(&mut cursor, false)?;
        Ok((expr, cursor.rest))
    }

    /// The source of a `template::Piece::Expression`.
    pub(crate) fn parse_embedded(source: &str) -> Parsed<Self> {
        Self::read_embedded(source).map(|(expr, _)| expr)
    }

    /// Its value, when it reads only variables. An error never quotes a value.
    pub(crate) fn compute(&self, variables: &dyn Variables) -> Result<Value, Unreadable> {
        without_response(variables, |scope| match Evaluator::new(scope, Lang::En).value(self) {
            Ok(value) => Ok(value.shown()),
            Err(Stop::Unreadable(why)) => Err(why),
            Err(Stop::Fail(failure)) => Err(Unreadable::Other(failure.note.unwrap_or_default())),
        })
    }

    /// Whether it reads the clock or draws a random value.
    pub(crate) fn is_volatile(&self) -> bool {
        self.expressions().into_iter().any(|expr| matches!(expr, Self::Make(builtin, _) if builtin.is_volatile()))
    }
}

impl Check {
    /// Whether a `when` holds. Values that cannot be compared are an error: `"1" == 1` must not skip a step for ever.
    pub(crate) fn decide(&self, variables: &dyn Variables, lang: Lang) -> Result<bool, Unreadable> {
        without_response(variables, |scope| {
            if self.evaluate_in(scope, lang)?.passed {
                return Ok(true);
            }
            let compares = |side: &&Self| !matches!(side.test, Test::Is(_) | Test::Holds);
            let groups = self.groups();
            for side in groups.iter().filter(|group| group.quantifier.is_none()).filter(compares) {
                side.evaluate_in(scope, lang)?.note.map_or(Ok(()), |note| Err(Unreadable::Other(note)))?;
            }
            Ok(false)
        })
    }
}

fn without_response<T>(variables: &dyn Variables, evaluate: impl FnOnce(&Scope<'_>) -> T) -> T {
    let nothing = || NotJson::because("there is no response here");
    let observation = Observation {
        status: None,
        headers: Vec::new(),
        duration: Duration::ZERO,
        bytes: bytes::Bytes::new(),
        text: String::new(),
        json: Err(nothing()),
    };
    let conformance = || Err(super::NoSchema::NoJson(nothing()));
    evaluate(&Scope {
        observation: &observation,
        variables,
        root: Path::new(""),
        conformance: &conformance,
        envelope: None,
    })
}
