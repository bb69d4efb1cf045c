//! Regular expressions, each compiled once.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use regex::Regex;

/// Patterns can come from variables and responses, so the cache must not grow without end.
const MAX_CACHED: usize = 512;

static CACHE: LazyLock<Mutex<HashMap<String, Arc<Regex>>>> = LazyLock::new(Mutex::default);

#[derive(Debug, thiserror::Error)]
#[error("not a valid regular expression: {0}")]
pub(crate) struct PatternError(String);

pub(crate) fn regex(pattern: &str) -> Result<Arc<Regex>, PatternError> {
    let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(compiled) = cache().get(pattern) {
        return Ok(Arc::clone(compiled));
    }
    let compiled = Arc::new(Regex::new(pattern).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        PatternError(cause.to_owned())
    })?);
    let mut cache = cache();
    if cache.len() >= MAX_CACHED {
        cache.clear();
    }
    cache.insert(pattern.to_owned(), Arc::clone(&compiled));
    Ok(compiled)
}

/// A pattern of JSONPath's `match` (`whole`) or `search`, where `.` also stops at a carriage return (RFC 9485).
pub(super) fn interoperable(pattern: &str, whole: bool) -> Result<Arc<Regex>, PatternError> {
    regex(&if whole { format!("\\A(?R:{pattern})\\z") } else { format!("(?R:{pattern})") })
}
