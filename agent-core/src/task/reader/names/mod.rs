//! The words that the project adds: its things, their fields and values, its verbs, rules and identities.

pub(super) mod fields;
pub(super) mod subjects;
pub(super) mod vocabulary;
