//! `test`, `show` and `resume`.
