//! Placing an order.

use hyper::StatusCode;
use hyper::header::LOCATION;

use super::Shop;
use super::catalog::{COUPONS, PRODUCTS};
use super::input::{Call, Fields, required};
use super::order::{MAX_NOTE_CHARS, MAX_QUANTITY, Order};
use crate::bugs::{Bug, CRASH};
use crate::reply::{Refusal, Reply};

impl Shop {
    pub(crate) fn create(&self, call: &Call) -> Result<Reply, Refusal> {
        let bugs = self.bugs;
        let user = self.caller(call)?;
        let body = call.json(&["sku", "quantity", "note", "coupon"])?;
        let product = body.choice("sku", PRODUCTS, |product| product.sku);
        let product = product.map_err(|refusal| if bugs.has(Bug::UnknownSkuCrash) { CRASH } else { refusal })?;
        let coupon = body.choice("coupon", COUPONS, |coupon| coupon.code)?;
        let mut order = Order::new(user, required("sku", product)?, self.quantity(&body)?, coupon, bugs);
        order.note = self.note(&body)?;

        self.once(call, user, |store| {
            let order = store.insert(order);
            let status = if bugs.has(Bug::CreateAnswers200) { StatusCode::OK } else { StatusCode::CREATED };
            let reply = Reply::data(status, order.view(bugs)).header(LOCATION, &format!("/api/orders/{}", order.id));
            Ok((order.id.clone(), reply))
        })
    }

    fn quantity(&self, body: &Fields) -> Result<u32, Refusal> {
        let one_if = |bug| u32::from(self.bugs.has(bug));
        if self.bugs.has(Bug::QuantityTypeCrash) && body.get("quantity").is_some_and(|value| !value.is_number()) {
            return Err(CRASH);
        }
        let most = MAX_QUANTITY + one_if(Bug::QuantityOverLimit) - one_if(Bug::QuantityAtLimit);
        let quantity = body.integer("quantity", 1 - one_if(Bug::QuantityZero)..=most)?;
        required("quantity", quantity.or(self.bugs.has(Bug::QuantityOptional).then_some(1)))
    }

    fn note(&self, body: &Fields) -> Result<String, Refusal> {
        let limit = if self.bugs.has(Bug::LongNote) { usize::MAX } else { MAX_NOTE_CHARS };
        let note = body.text("note", limit)?.unwrap_or_default();
        Ok(if self.bugs.has(Bug::NoteMangled) { note.replace(|c: char| !c.is_ascii(), "?") } else { note.to_owned() })
    }
}
