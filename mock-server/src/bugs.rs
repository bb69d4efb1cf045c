//! Faults that can be switched on, to measure what a test suite catches. Whoever writes a suite or a generator that is
//! measured against them should not read this module, nor the code under `shop` that acts on it.

mod catalogue;
#[cfg(test)]
mod tests;

pub(crate) use catalogue::{Bug, Bugs, CRASH};
pub use catalogue::{SeededBug, seeded_bugs};
