//! Translates Postman scripts without running them.
//!
//! A [`Machine`] goes through a script as JavaScript would, but with the response as an unknown: `json.id` is the path
//! `$.id`, and an `if` on it takes both branches, each under its condition. An assertion becomes checks, and setting
//! a variable becomes a capture. What it cannot follow is `Val::Unknown`, and whatever depends on that is reported.

mod assertions;
mod branches;
mod chai;
mod choice;
mod compare;
mod cond;
mod crypto;
mod dates;
mod expressions;
mod flow;
mod known_items;
mod library;
mod list_methods;
mod lists;
mod loops;
mod machine;
mod members;
mod moment;
mod operators;
mod random;
mod rewriting;
mod sandbox;
mod sending;
mod statements;
mod syntax;
mod tallies;
mod text;
mod variables;

pub(super) use assertions::count_tests;
pub(super) use chai::Chain;
pub(super) use choice::Choice;
pub(super) use cond::Cond;
pub(super) use flow::Jumps;
pub(super) use lists::List;
pub(super) use machine::{Closure, Machine};
pub(super) use moment::Moment;
pub(super) use sending::Sending;
