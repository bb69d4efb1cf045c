//! Back ends of several services, with signed requests and sessions that expire.

mod example;
mod planning;
mod services;
mod sessions;
mod signing;
mod support;
