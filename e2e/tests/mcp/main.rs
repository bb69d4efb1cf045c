//! `test-agent mcp` through the real binary.

mod official;
mod protocol;
mod rules;
mod support;
mod tools;
