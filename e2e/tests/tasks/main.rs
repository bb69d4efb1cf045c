//! Plain-language tasks through the real binary.

mod agent;
mod bodies;
mod chat;
mod flows;
mod library;
mod lying;
mod open;
mod orders;
mod qualification;
mod review;
mod secrets;
mod secrets_in_settings;
mod shared_flows;
mod support;
