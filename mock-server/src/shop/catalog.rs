//! What is for sale, and what it costs.

use hyper::StatusCode;
use serde_json::{Value, json};

use super::Shop;
use super::money::Cents;
use crate::bugs::{Bug, Bugs};
use crate::reply::Reply;

#[derive(Clone, Copy)]
pub(super) struct Product {
    pub(super) sku: &'static str,
    name: &'static str,
    pub(super) unit_price: Cents,
}

pub(super) const TEA: Product = Product { sku: "TEA", name: "Longjing tea", unit_price: Cents(1990) };
pub(super) const PRODUCTS: [Product; 3] = [
    TEA,
    Product { sku: "COFFEE", name: "Yunnan coffee", unit_price: Cents(3235) },
    Product { sku: "MUG", name: "Stoneware mug", unit_price: Cents(4500) },
];

#[derive(Clone, Copy)]
pub(super) struct Coupon {
    pub(super) code: &'static str,
    percent_off: u64,
}

pub(super) const COUPONS: [Coupon; 1] = [Coupon { code: "SAVE10", percent_off: 10 }];

const FREE_SHIPPING_FROM: Cents = Cents(9000);

/// The amount to pay, with half a cent rounded up.
pub(super) fn price(product: Product, quantity: u32, coupon: Option<Coupon>, bugs: Bugs) -> Cents {
    let percent = 100 - coupon.map_or(0, |coupon| coupon.percent_off);
    let half = if bugs.has(Bug::DiscountRoundsDown) { 0 } else { 50 };
    Cents((product.unit_price.0 * u64::from(quantity) * percent + half) / 100)
}

pub(super) fn ships_free(amount: Cents, bugs: Bugs) -> bool {
    if bugs.has(Bug::FreeShippingEdge) { amount > FREE_SHIPPING_FROM } else { amount >= FREE_SHIPPING_FROM }
}

impl Shop {
    pub(crate) fn catalog() -> Reply {
        let view = |it: Product| json!({"sku": it.sku, "name": it.name, "unit_price": it.unit_price.to_json()});
        Reply::data(StatusCode::OK, json!({"items": PRODUCTS.into_iter().map(view).collect::<Value>()}))
    }
}
