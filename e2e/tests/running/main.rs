//! Case files through the real binary: what is sent, what is refused, and what survives a crash.

mod cleanup;
mod conditions;
mod data_rows;
mod envelope;
mod flows;
mod identities;
mod network;
mod policy;
mod responses;
mod resume;
mod retries;
mod secrets;
mod shared_flows;
mod suites;
mod support;
mod values;
