//! Designs cases from a spec or from requirements.

pub(crate) mod output;
