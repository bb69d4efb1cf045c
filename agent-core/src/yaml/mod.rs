//! YAML with line numbers and exact scalars. Strict for files that users write, lenient for specs.
//!
//! A strict file is read with [`parse_strict`] and taken apart with the helpers of [`Node`]. They record what is wrong
//! in one [`Faults`] and carry on, so that a user sees all the errors of a file at once.

mod fields;
mod load;
mod node;
mod outline;
mod print;
#[cfg(test)]
mod tests;
mod traps;

pub(crate) use fields::Fields;
pub(crate) use load::{parse_lenient, parse_strict};
pub(crate) use node::{Content, Faults, MappingEntry, Node, YamlError};
pub(crate) use print::{print, quoted};
