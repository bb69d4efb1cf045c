//! The case that `init` writes: one read, chosen so that the first run passes on a healthy service.

use serde_json::{Value, json};

use super::envelope::Draft;
use super::probe::{self, Answer};
use crate::check::Suspicion;
use crate::project::{Operation, Project};
use crate::{template, yaml};

/// What a read is good for, the best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Prospect {
    /// It worked without credentials.
    Worked,
    /// It asks for credentials, and the identity has them.
    SignedIn,
    /// It turned a stranger away, as this check says.
    Refused(String),
    /// It was not tried, and the spec asks for no credentials.
    Open,
    /// It was not tried, and should turn a stranger away.
    Secured(String),
    /// It went wrong for another reason, which the user will want to see.
    Failed,
}

/// `answers` are those that a stranger got. While no identity is on, a read that needs one is tested for its refusal.
pub(super) fn draft(
    project: &Project,
    answers: &[Answer],
    envelope: Option<&Draft>,
    has_identity: bool,
) -> Option<String> {
    let reads = probe::ready_reads(project, None).into_iter().filter_map(|(operation, path)| {
        let answer = answers.iter().find(|answer| answer.path == path);
        Some((prospect(operation, answer, envelope, has_identity)?, operation, path))
    });
    let (prospect, operation, path) = reads.min_by(|one, other| one.0.cmp(&other.0))?;
    let request = format!("GET {}", project.naming_secrets(&template::escape(&path)));
    let (name, step): (_, Value) = match prospect {
        Prospect::Refused(check) | Prospect::Secured(check) => (
            "The service turns away a caller with no credentials",
            json!({"request": request, "as": "anonymous", "expect": [check]}),
        ),
        _ => {
            let mut statuses = operation.responses.iter().filter_map(|response| response.status.parse().ok());
            let status: u16 = statuses.find(|status| (200..300).contains(status)).unwrap_or(200);
            ("The service answers", json!({"request": request, "http_status": status, "expect": ["outcome == \"ok\""]}))
        }
    };
    Some(yaml::print(&json!({"name": name, "tags": ["smoke"], "steps": [step]})))
}

/// `None` for a read that cannot pass until there is an identity.
fn prospect(
    operation: &Operation,
    answer: Option<&Answer>,
    envelope: Option<&Draft>,
    has_identity: bool,
) -> Option<Prospect> {
    let rejected = || "outcome == \"rejected\"".to_owned();
    let without_identity = match answer {
        None if !operation.secured => return Some(Prospect::Open),
        None => Some(Prospect::Secured(envelope.map_or("http_status in [401, 403]".to_owned(), |_| rejected()))),
        Some(answer) => match answer.status {
            200..300 if Suspicion::of(&answer.body).is_none() => return Some(Prospect::Worked),
            status @ (401 | 403) => Some(Prospect::Refused(format!("http_status == {status}"))),
            200..300 if operation.secured || envelope.is_some_and(|draft| draft.expiry_in(answer).is_some()) => {
                envelope.map(|draft| Prospect::Refused(draft.expiry_in(answer).unwrap_or_else(rejected)))
            }
            _ if operation.secured => None,
            _ => return Some(Prospect::Failed),
        },
    };
    if has_identity { Some(Prospect::SignedIn) } else { without_identity }
}
