//! Tests of an agent over many turns.
