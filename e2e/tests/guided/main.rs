//! The guided planner, through the real binary: with scripted models, and with recordings of a real small one.

mod choices;
mod recorded;
mod safety;
mod support;
