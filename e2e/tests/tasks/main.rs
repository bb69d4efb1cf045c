//! Plain-language tasks through the real binary.

mod agent;
mod audit;
mod chat;
mod flows;
mod library;
mod orders;
mod support;
