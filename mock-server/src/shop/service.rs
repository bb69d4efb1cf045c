//! The shop's state, and the rules that all its operations share.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hyper::StatusCode;
use hyper::header::HeaderName;

use super::accounts::{Tokens, User};
use super::input::Call;
use super::order::Order;
use super::store::{Receipt, Store};
use crate::bugs::{Bug, Bugs};
use crate::reply::{Refusal, Reply};

pub(super) const NOT_YOURS: Refusal = Refusal::Forbidden("This order belongs to another user");

pub(crate) struct Shop {
    pub(super) bugs: Bugs,
    pub(super) tokens: Tokens,
    /// Those of the latest signed requests.
    pub(super) nonces: Mutex<VecDeque<String>>,
    store: Mutex<Store>,
}

impl Shop {
    pub(crate) fn new(bugs: Bugs) -> Self {
        let mut store = Store::default();
        store.insert(Order::opening(bugs));
        Self { bugs, tokens: Tokens::default(), nonces: Mutex::default(), store: Mutex::new(store) }
    }

    pub(super) fn store(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The order is looked for first, so that an unknown id is a 404 to everybody.
    pub(crate) fn detail(&self, call: &Call, id: &str) -> Result<Reply, Refusal> {
        let mut store = self.store();
        let order = store.find(id).ok_or(Refusal::NoSuchOrder)?;
        if self.caller(call)? != order.owner && !self.bugs.has(Bug::ReadOthersOrder) {
            return Err(NOT_YOURS);
        }
        Ok(Reply::data(StatusCode::OK, order.view(self.bugs)))
    }

    /// Does a write once for each `Idempotency-Key`. The write gives the id of its order, and its reply.
    pub(super) fn once(
        &self,
        call: &Call,
        user: User,
        write: impl FnOnce(&mut Store) -> Result<(String, Reply), Refusal>,
    ) -> Result<Reply, Refusal> {
        let mut store = self.store();
        let Some(key) = call.idempotency_key()?.filter(|_| !self.bugs.has(Bug::IdempotencyIgnored)) else {
            return write(&mut store).map(|(_, reply)| reply);
        };
        let request = call.fingerprint();
        match store.receipt(user, key) {
            Some(receipt) if receipt.request == request => {
                Ok(receipt.reply.clone().header(HeaderName::from_static("idempotent-replayed"), "true"))
            }
            Some(_) => Err(Refusal::Conflict("This Idempotency-Key was used for a different request".into())),
            None => {
                let (order_id, reply) = write(&mut store)?;
                store.keep(Receipt { user, key: key.to_vec(), request, order_id, reply: reply.clone() });
                Ok(reply)
            }
        }
    }
}
