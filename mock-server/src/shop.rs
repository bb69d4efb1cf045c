//! The shop behind the API: accounts, products, and orders that change.

mod accounts;
mod catalog;
mod changes;
mod create;
mod input;
mod listing;
mod money;
mod order;
mod partner;
mod service;
mod store;

pub(crate) use input::Call;
pub(crate) use service::Shop;
