//! Which requests may be sent.

use std::borrow::Cow;

use url::Url;

use super::pattern::{Pattern, Readings};

const READS: [&str; 4] = ["GET", "HEAD", "OPTIONS", "QUERY"];

/// What the policy says of a request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Access {
    /// Safe to send, and to send again.
    Read,
    Write,
    /// A write that `--allow-writes`, `writes = true` or the user's yes would allow.
    NeedsPermission,
    /// With the reason.
    Denied(String),
}

/// The rules for one service.
#[derive(Debug, Clone, Default)]
pub(super) struct Policy {
    origin: String,
    base_path: String,
    pub protected: bool,
    pub writes: bool,
    pub safe: Vec<Pattern>,
    pub deny: Vec<Pattern>,
    /// One list for each environment that has a say; a request must be on all of them.
    pub allow: Vec<Vec<Pattern>>,
    /// The base paths that a pattern may leave out.
    pub prefixes: Vec<String>,
}

impl Policy {
    /// One that allows every read below `base_url`.
    pub(super) fn at(base_url: &Url) -> Self {
        let origin = base_url.origin().ascii_serialization();
        let mut policy = Self { origin, base_path: base_url.path().to_owned(), ..Self::default() };
        policy.add_prefix(base_url.path());
        policy
    }

    /// `prefix` is the spec's base path, below the base URL.
    pub(super) fn add_spec_prefix(&mut self, prefix: &str) {
        self.add_prefix(&format!("{}{prefix}", self.base_path));
    }

    pub(super) fn add_prefix(&mut self, prefix: &str) {
        if !prefix.trim_matches('/').is_empty() && !self.prefixes.iter().any(|known| known == prefix) {
            self.prefixes.push(prefix.to_owned());
        }
    }

    /// Why `allow` or `deny` refuses the request, if one does.
    pub(super) fn refusal(&self, method: &str, path: &str) -> Option<String> {
        if self.deny.is_empty() && self.allow.is_empty() {
            return None;
        }
        let path = self.readings(path);
        if let Some(pattern) = self.deny.iter().find(|pattern| pattern.may_match(method, &path)) {
            return Some(format!("the project file's `deny` has \"{}\"", pattern.text));
        }
        let allowed = self.allow.iter().all(|list| list.iter().any(|pattern| pattern.must_match(method, &path)));
        (!allowed).then(|| "it is not in the project file's `allow` list".to_owned())
    }

    fn readings(&self, path: &str) -> Readings {
        let path = path.split(['?', '#']).next().unwrap_or_default();
        Readings::of(&format!("{}/{path}", self.base_path), &self.prefixes)
    }

    pub(super) fn access(&self, method: &str, path: &str) -> Access {
        let method = if READS.contains(&method) { Cow::from(method) } else { method.trim().to_uppercase().into() };
        let is_safe = || {
            let path = self.readings(path);
            self.safe.iter().any(|pattern| pattern.must_match(&method, &path))
        };
        if let Some(reason) = self.refusal(&method, path) {
            Access::Denied(reason)
        } else if READS.contains(&&*method) || (!self.safe.is_empty() && is_safe()) {
            Access::Read
        } else if self.protected {
            Access::Denied(format!("{} is protected in the project file, so it is read-only", self.origin))
        } else if self.writes {
            Access::Write
        } else {
            Access::NeedsPermission
        }
    }
}
