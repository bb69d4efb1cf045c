//! Measures a planner and a model on labelled tasks.
