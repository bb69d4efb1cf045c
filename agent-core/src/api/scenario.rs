//! `scenario`.
