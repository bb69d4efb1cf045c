//! The check language: parse, print, evaluate.

mod alternatives;
mod arithmetic;
mod ast;
mod builtin;
mod compute;
mod cursor;
mod embedded;
mod envelope;
mod failure;
mod hints;
mod html;
mod inspect;
mod judge;
mod make;
mod numbers;
mod observe;
mod operand;
mod parse;
mod parse_value;
mod parts;
mod path;
mod pattern;
mod print;
mod quantify;
mod rejection;
pub(crate) mod schema;
mod scope;
mod shared;
mod suspicion;
#[cfg(test)]
mod tests;
mod time;

pub(crate) use ast::{Check, Comparison, Expr, Function, Kind, Quantifier, Subject, Test};
pub(crate) use builtin::Builtin;
pub(crate) use cursor::ParseError;
pub(crate) use envelope::{Envelope, Reported, mistyped_note};
pub(crate) use make::uuid;
pub(crate) use path::{JsonPath, Segment};
pub(crate) use pattern::regex;
pub(crate) use rejection::Rejection;
pub(crate) use scope::{Judgement, NoSchema, NotJson, Observation, Scope, Unreadable};
pub(crate) use shared::SharedCheck;
pub(crate) use suspicion::{Suspicion, Wrapping};
