//! JSONPath (RFC 9535) with exact numbers and `${variable}`s.
//!
//! The crates for it compare numbers as floats, and cannot say where a path broke off, which `missing`, `every` and the
//! suggestions all need.

mod ast;
mod bind;
mod near_miss;
mod parse;
mod print;
mod select;

pub(crate) use ast::{JsonPath, Segment};
pub(super) use ast::{Step, is_singular};
pub(super) use near_miss::{Slip, locate, near_miss, slip_in_filter};
pub(super) use select::{Gap, Selection, walk};
