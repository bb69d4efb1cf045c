//! Designs cases from a spec or from requirements.
