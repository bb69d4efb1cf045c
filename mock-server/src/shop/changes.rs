//! What happens to an order after it is placed.

use hyper::StatusCode;

use super::Shop;
use super::input::{Call, Fields};
use super::order::{MAX_NOTE_CHARS, MAX_QUANTITY, Order, Status};
use super::service::NOT_YOURS;
use crate::bugs::{Bug, CRASH};
use crate::reply::{Refusal, Reply};
use crate::route::Change;
use crate::samples::is_sample_order;

impl Shop {
    pub(crate) fn change(&self, call: &Call, id: &str, change: Change) -> Result<Reply, Refusal> {
        let user = self.caller(call)?;
        if is_sample_order(id) {
            return Err(Refusal::Forbidden("Sample orders cannot be changed"));
        }
        let cancel_bug = |bug| change == Change::Cancel && self.bugs.has(bug);
        self.once(call, user, |store| {
            let missing = if cancel_bug(Bug::CancelUnknownCrash) { CRASH } else { Refusal::NoSuchOrder };
            let order = store.find(id).ok_or(missing)?;
            if order.owner != user && !cancel_bug(Bug::CancelOthersOrder) {
                return Err(NOT_YOURS);
            }
            let reply = match change {
                Change::Update => self.update(call, order)?,
                Change::Pay => self.pay(order)?,
                Change::Cancel => self.cancel(order)?,
                Change::Refund => self.refund(call, order)?,
                Change::Delete => {
                    if !self.bugs.has(Bug::DeleteKeepsOrder) {
                        store.remove(id);
                    }
                    Reply::fixed(StatusCode::NO_CONTENT, "")
                }
            };
            Ok((id.to_owned(), reply))
        })
    }

    fn update(&self, call: &Call, order: &mut Order) -> Result<Reply, Refusal> {
        let body = call.json(&["quantity", "note"])?;
        let (quantity, note) = (body.integer("quantity", 1..=MAX_QUANTITY)?, body.text("note", MAX_NOTE_CHARS)?);
        require(order, Status::Created, "changed")?;
        if let Some(quantity) = quantity {
            order.set_quantity(quantity, self.bugs);
        }
        if let Some(note) = note {
            note.clone_into(&mut order.note);
        }
        Ok(Reply::data(StatusCode::OK, order.view(self.bugs)))
    }

    fn pay(&self, order: &mut Order) -> Result<Reply, Refusal> {
        match order.status {
            Status::Paying | Status::Paid if self.bugs.has(Bug::PayTwice) => {}
            Status::Cancelled if self.bugs.has(Bug::PayCancelled) => {}
            _ => require(order, Status::Created, "paid")?,
        }
        order.start_payment(self.bugs);
        Ok(Reply::data(StatusCode::ACCEPTED, order.view(self.bugs)))
    }

    fn cancel(&self, order: &mut Order) -> Result<Reply, Refusal> {
        if !(order.status == Status::Paid && self.bugs.has(Bug::CancelPaid)) {
            require(order, Status::Created, "cancelled")?;
        }
        order.status = Status::Cancelled;
        Ok(Reply::data(StatusCode::OK, order.view(self.bugs)))
    }

    fn refund(&self, call: &Call, order: &mut Order) -> Result<Reply, Refusal> {
        let body = if call.body.is_empty() { Fields::default() } else { call.json(&["amount"])? };
        let amount = body.money("amount")?.unwrap_or(order.amount);
        if !(order.status == Status::Created && self.bugs.has(Bug::RefundUnpaid)) {
            require(order, Status::Paid, "refunded")?;
        }
        if amount > order.amount && !self.bugs.has(Bug::RefundTooMuch) {
            return Err(Refusal::Conflict(format!("At most {} can be refunded", order.amount)));
        }
        order.status = Status::Refunded;
        order.refunded = amount;
        Ok(Reply::data(StatusCode::OK, order.view(self.bugs)))
    }
}

fn require(order: &Order, status: Status, done: &str) -> Result<(), Refusal> {
    if order.status == status {
        return Ok(());
    }
    let (wanted, actual) = (status.name(), order.status.name());
    Err(Refusal::Conflict(format!("Only a {wanted} order can be {done}, and this one is {actual}")))
}
