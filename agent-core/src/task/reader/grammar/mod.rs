//! From tokens to statements. Every token must have a place, and every parse that gives each one a place is kept.
//!
//! ```text
//! task      = sentence*                       parted by . ; ? ! a line break or list numbering      (cut)
//! sentence  = run (joint run)*                joint: a comma, a colon, "and", "but", "with"
//! run       = remark | written check | statement                                                   (remark)
//! statement = opening* (subject | identity | verb | topic | framing)* [not] [predicate] closing*   (statement)
//!
//! opening   = "please" | "then" | "check that" | "look up"                                         (frame)
//! framing   = article | "is" | "should" | "has" | "returns" | "of" | "every" | "both" | …
//! closing   = topic | "for" subject | identity | deadline | "now" | 吗
//!
//! subject   = request | thing id | id         "order 7", "BK-12"                                   (mention)
//! request   = [METHOD] path [JSON] header* | curl command                                          (request)
//! topic     = field name+ | JSONPath | "status code" | header name | "response time"
//!
//! predicate = [comparison] value | "between" value "and" value | "one of" list                     (predicate)
//!           | "starts with" value | "contains" list | type | "empty" | "exists" | "valid" | …
//! value     = number [unit] | quoted text | word | another subject's field                         (operand)
//! ```
//!
//! English and Chinese order the parts before the predicate differently, so their order is free, with these limits:
//! there is one negation, and it follows the subject; a preposition needs its object; and an unquoted word that no enum
//! lists follows its verb directly and ends the statement.

pub(super) mod cursor;
pub(super) mod cut;
mod frame;
pub(super) mod mention;
mod operand;
mod predicate;
pub(super) mod remark;
pub(super) mod request;
pub(super) mod statement;
pub(super) mod syntax;
