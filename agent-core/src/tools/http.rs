//! HTTP calls to the target.
