//! The list of seeded bugs.

use crate::Error;
use crate::incident::Incident;
use crate::reply::Refusal;

/// A fault that [`Options::bugs`](crate::Options::bugs) can switch on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SeededBug {
    pub name: &'static str,
    /// Whether it breaks a schema, a constraint, a status or a security rule of the OpenAPI document. The others break
    /// only what the requirements say in prose.
    pub in_spec: bool,
    pub about: &'static str,
}

/// Every fault that can be switched on.
pub fn seeded_bugs() -> impl Iterator<Item = SeededBug> {
    ALL.iter().copied()
}

const SPEC: bool = true;
const HIDDEN: bool = false;

macro_rules! bugs {
    ($($bug:ident $name:literal $in_spec:ident $about:literal,)*) => {
        #[derive(Clone, Copy)]
        pub(crate) enum Bug { $($bug,)* }

        const ALL: &[SeededBug] = &[$(SeededBug { name: $name, in_spec: $in_spec, about: $about },)*];
    };
}

bugs! {
    QuantityOverLimit "quantity-over-limit" SPEC "An order of 100 units is accepted",
    QuantityAtLimit "quantity-at-limit" SPEC "An order of 99 units is refused",
    QuantityZero "quantity-zero" SPEC "An order of 0 units is accepted",
    QuantityOptional "quantity-optional" SPEC "An order without a quantity is taken as one unit",
    QuantityTypeCrash "quantity-type-crash" SPEC "A quantity that is not a number gives a 500",
    UnknownSkuCrash "unknown-sku-crash" SPEC "An unknown product gives a 500",
    LongNote "long-note" SPEC "The length of a new order's note is not checked",
    CreateAnswers200 "create-answers-200" SPEC "Creating an order answers 200 instead of 201",
    AmountAsText "amount-as-text" SPEC "The amount is a string",
    NoCreatedAt "no-created-at" SPEC "Orders lack created_at",
    StatusMisspelt "status-misspelt" SPEC "A cancelled order has the status `canceled`",
    CancelUnknownCrash "cancel-unknown-crash" SPEC "Cancelling an unknown order gives a 500",
    PageSizeOverLimit "page-size-over-limit" SPEC "The upper limit of page_size is not checked",
    PageZeroCrash "page-zero-crash" SPEC "Page 0 gives a 500",
    UnknownStatusFilter "unknown-status-filter" SPEC "Filtering by an unknown status lists every order",
    AnonymousList "anonymous-list" SPEC "Orders can be listed without logging in",
    ForgedToken "forged-token" SPEC "Any token is taken as alice's",
    WrongPassword "wrong-password" HIDDEN "Any password logs a known user in",
    ExpiredToken "expired-token" HIDDEN "Tokens never expire",
    DiscountRoundsDown "discount-rounds-down" HIDDEN "A discounted amount is cut to the cent instead of rounded",
    FloatAmount "float-amount" HIDDEN "Amounts are worked out in floating point, as in 59.699999999999996",
    FreeShippingEdge "free-shipping-edge" HIDDEN "An order of exactly 90.00 does not ship free",
    NoteMangled "note-mangled" HIDDEN "Characters outside ASCII in a note become question marks",
    IdempotencyIgnored "idempotency-ignored" HIDDEN "A repeated Idempotency-Key creates a second order",
    StaleAmount "stale-amount" HIDDEN "Changing the quantity leaves the amount as it was",
    PayTwice "pay-twice" HIDDEN "An order can be paid twice",
    PayCancelled "pay-cancelled" HIDDEN "A cancelled order can be paid",
    PaymentStuck "payment-stuck" HIDDEN "A payment is accepted but never completes",
    CancelPaid "cancel-paid" HIDDEN "A paid order can be cancelled",
    RefundUnpaid "refund-unpaid" HIDDEN "An unpaid order can be refunded",
    RefundTooMuch "refund-too-much" HIDDEN "More than the order's amount can be refunded",
    DeleteKeepsOrder "delete-keeps-order" HIDDEN "Deleting answers 204 and keeps the order",
    ReadOthersOrder "read-others-order" HIDDEN "A user can read another user's order",
    CancelOthersOrder "cancel-others-order" HIDDEN "A user can cancel another user's order",
    RepeatedRow "repeated-row" HIDDEN "Each later page starts with the last row of the page before",
    LastPageUncounted "last-page-uncounted" HIDDEN "total_pages leaves out a last page that is not full",
    StatusFilterIgnored "status-filter-ignored" HIDDEN "Filtering by status has no effect",
}

/// How the bugs that end in a 500 do so.
pub(crate) const CRASH: Refusal = Refusal::Broke(&Incident::unhandled(
    "Unhandled NoSuchElementException while handling the request",
    &[
        "java.util.NoSuchElementException: No value present",
        "\tat java.base/java.util.Optional.get(Optional.java:143)",
        "\tat com.example.shop.web.RequestBinder.bind(RequestBinder.java:73)",
        "\tat org.springframework.web.servlet.DispatcherServlet.doDispatch(DispatcherServlet.java:1089)",
    ],
));

/// The bugs that are switched on, one bit each.
#[derive(Clone, Copy)]
pub(crate) struct Bugs(u64);

const _: () = assert!(ALL.len() <= u64::BITS as usize);

impl Bugs {
    pub(crate) fn named(names: &[String]) -> Result<Self, Error> {
        names.iter().try_fold(Self(0), |bugs, name| {
            let index = ALL.iter().position(|bug| bug.name == name).ok_or_else(|| Error::UnknownBug(name.clone()))?;
            Ok(Self(bugs.0 | 1 << index))
        })
    }

    pub(crate) fn has(self, bug: Bug) -> bool {
        self.0 & 1 << bug as usize != 0
    }
}
