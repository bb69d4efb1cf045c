//! A check that many steps can hold. A suite repeats its checks, and each run of one puts its text on the record.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::Check;

/// Clones share the tree and its text.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct SharedCheck(Arc<(Check, String)>);

impl SharedCheck {
    pub(crate) fn text(&self) -> &str {
        &self.0.1
    }
}

impl From<Check> for SharedCheck {
    fn from(check: Check) -> Self {
        let text = check.to_string();
        Self(Arc::new((check, text)))
    }
}

impl Deref for SharedCheck {
    type Target = Check;

    fn deref(&self) -> &Check {
        &self.0.0
    }
}

impl fmt::Display for SharedCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}
