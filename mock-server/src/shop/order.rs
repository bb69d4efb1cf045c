//! An order, and how it is shown.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::accounts::{ALICE, User};
use super::catalog::{self, Coupon, Product, TEA};
use super::money::Cents;
use crate::bugs::{Bug, Bugs};

pub(super) const MAX_QUANTITY: u32 = 99;
pub(super) const MAX_NOTE_CHARS: usize = 200;
const PAYMENT_TAKES: SignedDuration = SignedDuration::from_millis(200);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Status {
    Created,
    Paying,
    Paid,
    Cancelled,
    Refunded,
}

impl Status {
    pub(super) const ALL: [Self; 5] = [Self::Created, Self::Paying, Self::Paid, Self::Cancelled, Self::Refunded];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Paying => "paying",
            Self::Paid => "paid",
            Self::Cancelled => "cancelled",
            Self::Refunded => "refunded",
        }
    }
}

pub(super) struct Order {
    /// Given by the store.
    pub(super) id: String,
    pub(super) owner: User,
    pub(super) note: String,
    pub(super) amount: Cents,
    pub(super) refunded: Cents,
    pub(super) status: Status,
    product: Product,
    quantity: u32,
    coupon: Option<Coupon>,
    created_at: Timestamp,
    /// While the order is `Paying`, this lies in the future.
    paid_at: Option<Timestamp>,
}

impl Order {
    pub(super) fn new(owner: User, product: Product, quantity: u32, coupon: Option<Coupon>, bugs: Bugs) -> Self {
        Self {
            id: String::new(),
            owner,
            note: String::new(),
            amount: catalog::price(product, quantity, coupon, bugs),
            refunded: Cents(0),
            status: Status::Created,
            product,
            quantity,
            coupon,
            created_at: Timestamp::now(),
            paid_at: None,
        }
    }

    /// The shop opens with one paid order, so that a refund can be tried straight away.
    pub(super) fn opening(bugs: Bugs) -> Self {
        let order = Self::new(ALICE, TEA, 2, None, bugs);
        Self { status: Status::Paid, paid_at: Some(order.created_at), ..order }
    }

    pub(super) fn set_quantity(&mut self, quantity: u32, bugs: Bugs) {
        self.quantity = quantity;
        if !bugs.has(Bug::StaleAmount) {
            self.amount = catalog::price(self.product, quantity, self.coupon, bugs);
        }
    }

    pub(super) fn start_payment(&mut self, bugs: Bugs) {
        self.status = Status::Paying;
        self.paid_at = Timestamp::now().checked_add(PAYMENT_TAKES).ok().filter(|_| !bugs.has(Bug::PaymentStuck));
    }

    /// A payment completes when the order is next looked at, which spares the shop a background task.
    pub(super) fn settle(&mut self) {
        if self.status == Status::Paying && self.paid_at.is_some_and(|due| due <= Timestamp::now()) {
            self.status = Status::Paid;
        }
    }

    pub(super) fn view(&self, bugs: Bugs) -> Value {
        let time = |at: Timestamp| format!("{at:.3}");
        let misspelt = self.status == Status::Cancelled && bugs.has(Bug::StatusMisspelt);
        let mut view = json!({
            "order_id": self.id,
            "amount": self.shown_amount(bugs),
            "status": if misspelt { "canceled" } else { self.status.name() },
            "user_id": self.owner.id,
            "sku": self.product.sku,
            "quantity": self.quantity,
            "unit_price": self.product.unit_price.to_json(),
            "coupon": self.coupon.map(|coupon| coupon.code),
            "free_shipping": catalog::ships_free(self.amount, bugs),
            "refunded_amount": self.refunded.to_json(),
            "note": self.note,
            "created_at": time(self.created_at),
            "paid_at": self.paid_at.filter(|_| self.status != Status::Paying).map(time),
        });
        if let Some(fields) = view.as_object_mut().filter(|_| bugs.has(Bug::NoCreatedAt)) {
            fields.shift_remove("created_at");
        }
        view
    }

    fn shown_amount(&self, bugs: Bugs) -> Value {
        if bugs.has(Bug::AmountAsText) {
            self.amount.to_string().into()
        } else if bugs.has(Bug::FloatAmount) && self.coupon.is_none() {
            (self.product.unit_price.0 as f64 / 100.0 * f64::from(self.quantity)).into()
        } else {
            self.amount.to_json()
        }
    }
}
