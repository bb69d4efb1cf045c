//! HTTP as it is on the wire: bodies, pages, streams, encodings, connections and the `curl` line.

mod bodies;
mod connections;
#[cfg(unix)]
mod curl;
mod encodings;
mod pages;
mod routes;
mod statuses;
mod streams;
mod support;
mod tables;
