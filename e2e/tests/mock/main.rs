//! The mock, over real HTTP.

mod fixed;
mod logs;
mod spec;
