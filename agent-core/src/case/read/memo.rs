//! A suite repeats its checks, such as `http_status == 200`, which are then parsed and kept once.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::check::{Check, ParseError, SharedCheck};

const MOST_CHECKS: usize = 512;
const LONGEST_CHECK: usize = 256;

thread_local! {
    static PARSED: RefCell<HashMap<String, SharedCheck>> = RefCell::default();
}

/// [`Check::parse`], remembering the latest results.
pub(super) fn parse(text: &str) -> Result<SharedCheck, ParseError> {
    PARSED.with_borrow_mut(|parsed| {
        if let Some(check) = parsed.get(text) {
            return Ok(check.clone());
        }
        let check = SharedCheck::from(Check::parse(text)?);
        if parsed.len() == MOST_CHECKS {
            parsed.clear();
        }
        if text.len() <= LONGEST_CHECK {
            parsed.insert(text.to_owned(), check.clone());
        }
        Ok(check)
    })
}
