//! Which requests may be sent.

use super::Target;
use super::route::{Pattern, Readings};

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

#[derive(Debug, Default)]
pub(super) struct Policy {
    pub safe: Vec<Pattern>,
    pub deny: Vec<Pattern>,
    /// One list for each environment that has a say; a request must be on all of them.
    pub allow: Vec<Vec<Pattern>>,
    /// The base paths that a pattern may leave out.
    pub prefixes: Vec<String>,
}

impl Policy {
    pub(super) fn add_prefix(&mut self, prefix: &str) {
        if !prefix.trim_matches('/').is_empty() && !self.prefixes.iter().any(|known| known == prefix) {
            self.prefixes.push(prefix.to_owned());
        }
    }

    pub(super) fn access(&self, target: &Target, method: &str, path: &str) -> Access {
        let method = method.trim().to_uppercase();
        let mut reads = READS.contains(&method.as_str());
        if !(self.deny.is_empty() && self.allow.is_empty() && self.safe.is_empty()) {
            let path = path.split(['?', '#']).next().unwrap_or_default();
            let path = Readings::of(&format!("{}/{path}", target.base_url.path()), &self.prefixes);
            if let Some(pattern) = self.deny.iter().find(|pattern| pattern.may_match(&method, &path)) {
                return Access::Denied(format!("the project file's `deny` has \"{}\"", pattern.text));
            }
            let listed = |list: &[Pattern]| list.iter().any(|pattern| pattern.must_match(&method, &path));
            if !self.allow.iter().all(|list| listed(list)) {
                return Access::Denied("it is not in the project file's `allow` list".to_owned());
            }
            reads = reads || listed(&self.safe);
        }
        if reads {
            Access::Read
        } else if target.protected {
            let origin = target.base_url.origin().ascii_serialization();
            Access::Denied(format!("{origin} is protected in the project file, so it is read-only"))
        } else if target.writes {
            Access::Write
        } else {
            Access::NeedsPermission
        }
    }
}
