//! A check that many steps can hold. A suite repeats its checks, and each run of one puts its text on the record.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::Check;

/// Clones share the tree, and what is worked out from it.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct SharedCheck(Arc<Known>);

#[derive(Debug, PartialEq)]
struct Known {
    check: Check,
    text: String,
    variables: Vec<String>,
}

impl SharedCheck {
    pub(crate) fn text(&self) -> &str {
        &self.0.text
    }

    pub(crate) fn variables(&self) -> Vec<String> {
        self.0.variables.clone()
    }
}

impl From<Check> for SharedCheck {
    fn from(check: Check) -> Self {
        Self(Arc::new(Known { text: check.to_string(), variables: check.variables(), check }))
    }
}

impl Deref for SharedCheck {
    type Target = Check;

    fn deref(&self) -> &Check {
        &self.0.check
    }
}

impl fmt::Display for SharedCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}
