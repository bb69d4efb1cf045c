//! Reading an `[agent.NAME]` table.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::template::{self, Variables};

pub(super) fn read<T: DeserializeOwned>(table: &Value) -> Result<T, String> {
    serde_json::from_value(table.clone()).map_err(|error| error.to_string())
}

pub(super) fn fill(text: &str, variables: &dyn Variables) -> Result<String, String> {
    template::fill_text(text, variables).map_err(|error| error.to_string())
}
