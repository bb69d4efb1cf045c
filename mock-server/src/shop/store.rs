//! The orders and the idempotency receipts. Both are bounded: the oldest makes way for the newest.

use std::collections::{BTreeMap, VecDeque};

use super::accounts::User;
use super::order::Order;
use crate::reply::Reply;

const MAX_ORDERS: usize = 10_000;
const MAX_RECEIPTS: usize = 1_000;
const ID_PREFIX: &str = "ORDER";
/// Far from the ids that people make up when they want one that does not exist.
const FIRST_NUMBER: u64 = 500_001;

#[derive(Default)]
pub(super) struct Store {
    orders: BTreeMap<u64, Order>,
    created: u64,
    receipts: VecDeque<Receipt>,
}

/// The record of a write that carried an `Idempotency-Key`.
pub(super) struct Receipt {
    pub(super) user: User,
    pub(super) key: Vec<u8>,
    pub(super) request: u64,
    pub(super) order_id: String,
    pub(super) reply: Reply,
}

impl Store {
    pub(super) fn insert(&mut self, order: Order) -> &Order {
        if self.orders.len() >= MAX_ORDERS {
            self.orders.pop_first();
        }
        let number = FIRST_NUMBER + self.created;
        self.created += 1;
        let order = self.orders.entry(number).or_insert(order);
        order.id = format!("{ID_PREFIX}{number}");
        order
    }

    pub(super) fn find(&mut self, id: &str) -> Option<&mut Order> {
        let order = self.orders.get_mut(&number_of(id)?).filter(|order| order.id == id)?;
        order.settle();
        Some(order)
    }

    /// Its receipts go too, or a repeated key would answer with an order that is gone.
    pub(super) fn remove(&mut self, id: &str) {
        number_of(id).and_then(|number| self.orders.remove(&number));
        self.receipts.retain(|receipt| receipt.order_id != id);
    }

    pub(super) fn newest_first(&mut self) -> impl Iterator<Item = &Order> {
        self.orders.values_mut().rev().map(|order| {
            order.settle();
            &*order
        })
    }

    pub(super) fn receipt(&self, user: User, key: &[u8]) -> Option<&Receipt> {
        self.receipts.iter().find(|receipt| receipt.key == key && receipt.user == user)
    }

    pub(super) fn keep(&mut self, receipt: Receipt) {
        self.receipts.truncate(MAX_RECEIPTS - 1);
        self.receipts.push_front(receipt);
    }
}

fn number_of(id: &str) -> Option<u64> {
    id.strip_prefix(ID_PREFIX)?.parse().ok()
}

#[cfg(test)]
mod tests {
    use hyper::StatusCode;

    use super::super::accounts::ALICE;
    use super::*;
    use crate::bugs::Bugs;

    #[test]
    fn the_oldest_orders_and_receipts_make_way() {
        let mut store = Store::default();
        for _ in 0..=MAX_ORDERS {
            let order_id = store.insert(Order::opening(Bugs::named(&[]).unwrap())).id.clone();
            let (key, reply) = (order_id.clone().into_bytes(), Reply::fixed(StatusCode::OK, ""));
            store.keep(Receipt { user: ALICE, key, request: 0, order_id, reply });
        }
        assert_eq!((store.orders.len(), store.receipts.len()), (MAX_ORDERS, MAX_RECEIPTS));
        assert!(store.find("ORDER500001").is_none() && store.receipt(ALICE, b"ORDER500001").is_none());
        assert!(store.find("ORDER510001").is_some() && store.receipt(ALICE, b"ORDER510001").is_some());
    }

    #[test]
    fn an_id_has_one_spelling() {
        let mut store = Store::default();
        store.insert(Order::opening(Bugs::named(&[]).unwrap()));
        assert!(store.find("ORDER500001").is_some());
        assert!(store.find("ORDER0500001").is_none() && store.find("ORDER+500001").is_none());
    }
}
