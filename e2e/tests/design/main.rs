//! Designed cases on services of many shapes: what they find, what they only note, and what they leave alone.

mod findings;
mod reach;
mod regenerating;
mod safety;
mod set_up;
mod shapes;
mod store;
mod values;
mod weights;
