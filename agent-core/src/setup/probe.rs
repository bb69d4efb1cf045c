//! Harmless requests to try a service with.

use serde_json::json;

use crate::case::Method;
use crate::case::{self, As, Case, Step};
use crate::project::{Access, Operation, Project};
use crate::template;

/// The last segments of paths that exist to be tried.
pub(super) const LIVENESS: [&str; 7] = ["health", "healthz", "ping", "version", "status", "ready", "info"];
pub(super) const WHO_AM_I: [&str; 7] = ["me", "user", "whoami", "profile", "self", "account", "current"];

/// The GETs that need no input and that the policy allows: those ending in a `preferred` segment first, then the
/// shortest.
pub(super) fn plain_reads<'a>(project: &'a Project, preferred: &[&str]) -> Vec<&'a Operation> {
    let mut reads: Vec<&Operation> = (project.catalogue.operations.iter())
        .filter(|operation| is_harmless(project, operation))
        .filter(|operation| !operation.parameters.iter().any(|parameter| parameter.required))
        .collect();
    reads.sort_by_key(|operation| {
        let last = operation.path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let rank = preferred.iter().position(|name| *name == last).unwrap_or(preferred.len());
        (rank, operation.path.matches('/').count())
    });
    reads
}

pub(super) fn is_harmless(project: &Project, operation: &Operation) -> bool {
    operation.method == Method::GET
        && !operation.deprecated
        && project.access(Method::GET, &operation.path) == Access::Read
        && !operation.sounds_like_a_write()
}

/// A case of one GET that takes any status as an answer.
pub(super) fn case(path: &str, identity: &str) -> Result<Case, Vec<case::Problem>> {
    let request = format!("GET {}", template::escape(path));
    let step = Step::from_value(&json!({"request": request, "expect": ["http_status >= 100"]}))?;
    let identity = Some(As::Named(identity.to_owned()));
    Ok(Case { name: request, identity, steps: vec![step], ..Case::default() })
}
