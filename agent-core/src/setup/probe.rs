//! Harmless requests to try a service with.

use serde_json::{Map, Value, json};

use crate::case::{self, As, Case, Method, Step};
use crate::check::Reported;
use crate::generate::spec::is_misnamed;
use crate::outcome::ErrorKind;
use crate::project::{Access, Operation, Place, Project};
use crate::runner::{self, Runner};
use crate::template;

/// How many open operations, and how many secured ones, are asked to learn what answers look like.
const SAMPLES: usize = 3;
/// The last segments of paths that exist to be tried.
const LIVENESS: [&str; 7] = ["health", "healthz", "ping", "version", "status", "ready", "info"];
pub(super) const WHO_AM_I: [&str; 7] = ["me", "user", "whoami", "profile", "self", "account", "current"];

/// The GETs that need no input and that the policy allows: those ending in a `preferred` segment first, then the
/// shortest.
pub(super) fn plain_reads<'a>(project: &'a Project, service: Option<&str>, preferred: &[&str]) -> Vec<&'a Operation> {
    let mut reads: Vec<&Operation> = (project.catalogue.operations.iter())
        .filter(|operation| operation.service.as_deref() == service)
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

/// A path of the service's spec, or else its root.
pub(super) fn plain_path<'a>(project: &'a Project, service: Option<&str>) -> Option<&'a str> {
    let known = plain_reads(project, service, &LIVENESS).first().map(|read| read.path.as_str());
    known.or((project.access_on(service, Method::GET, "/") == Access::Read).then_some("/"))
}

fn is_harmless(project: &Project, operation: &Operation) -> bool {
    operation.method == Method::GET
        && !operation.deprecated
        && project.access_to(operation) == Access::Read
        && !is_misnamed(&project.catalogue, operation)
}

/// The GETs that can be sent as they stand or with the spec's examples, each with its path and query.
pub(super) fn ready_reads<'a>(project: &'a Project, service: Option<&str>) -> Vec<(&'a Operation, String)> {
    let has_input = |operation: &&Operation| operation.parameters.iter().any(|parameter| parameter.required);
    let own = project.catalogue.operations.iter().filter(|operation| operation.service.as_deref() == service);
    // A word after the id may be something that is done to that record.
    let is_plain = |path: &str| !path.contains('{') || path.trim_end_matches('/').ends_with('}');
    let others = own.filter(|operation| is_harmless(project, operation) && is_plain(&operation.path));
    let reads = plain_reads(project, service, &LIVENESS).into_iter().chain(others.filter(has_input));
    reads.filter_map(|operation| Some((operation, with_examples(operation)?))).collect()
}

fn with_examples(operation: &Operation) -> Option<String> {
    let (mut in_path, mut query) = (Map::new(), form_urlencoded::Serializer::new(String::new()));
    for parameter in operation.parameters.iter().filter(|parameter| parameter.required) {
        let in_schema = || parameter.schema.get("example").or_else(|| parameter.schema.get("examples")?.get(0));
        let example = parameter.example.as_ref().or_else(in_schema)?.clone();
        match parameter.place {
            Place::Path => drop(in_path.insert(parameter.name.clone(), example)),
            Place::Query if !example.is_array() && !example.is_object() => {
                query.append_pair(&parameter.name, &template::as_text(example));
            }
            _ => return None,
        }
    }
    let (path, query) = (template::fill_target(&operation.path.replace('{', "${"), &in_path).ok()?, query.finish());
    Some(if query.is_empty() { path } else { format!("{path}?{query}") })
}

pub(super) struct Answer {
    /// What was asked for, with its query.
    pub path: String,
    pub status: u16,
    pub body: Value,
    /// The failure that the project's envelope finds in it, and what the service said of that.
    pub reported: Option<(Reported, String)>,
}

impl Answer {
    pub(super) fn treated_as(&self) -> u16 {
        self.reported.as_ref().map_or(self.status, |(reported, _)| reported.status())
    }
}

/// Why a request got no status.
pub(super) struct Unanswered {
    pub kind: Option<ErrorKind>,
    pub message: String,
}

pub(super) async fn get(
    runner: &Runner,
    service: Option<&str>,
    path: &str,
    identity: &str,
) -> Result<Answer, Unanswered> {
    let unsent = |problems: Vec<case::Problem>| {
        let messages: Vec<String> = problems.into_iter().map(|problem| problem.message).collect();
        Unanswered { kind: Some(ErrorKind::InvalidRequest), message: messages.join("\n") }
    };
    let case = case(service, path, identity).map_err(unsent)?;
    let problems = runner::problems(runner.project(), &case);
    if !problems.is_empty() {
        return Err(unsent(problems));
    }
    let outcome = runner.run(&case, 0).await;
    let Some(step) = outcome.steps.into_iter().next() else {
        return Err(Unanswered { kind: None, message: outcome.reason });
    };
    match (step.http_status, step.error) {
        (Some(status), error) if error.as_ref().is_none_or(|error| error.kind != ErrorKind::Login) => {
            let body = step.response.body.unwrap_or_default();
            let envelope = runner.project().envelope_of(service);
            let reported = envelope.and_then(|envelope| envelope.reported_in(status, &step.response.headers, &body));
            Ok(Answer { path: path.to_owned(), status, body, reported: reported.zip(error.map(|error| error.message)) })
        }
        (_, Some(error)) => Err(Unanswered { kind: Some(error.kind), message: error.message }),
        _ => Err(Unanswered { kind: None, message: outcome.reason }),
    }
}

/// What a stranger gets from a few reads, or from the root where no read is known.
pub(super) async fn sample_answers(runner: &Runner, service: Option<&str>) -> Vec<Answer> {
    let project = runner.project();
    let (secured, open): (Vec<_>, Vec<_>) =
        ready_reads(project, service).into_iter().partition(|(read, _)| read.secured);
    let reads = open.into_iter().take(SAMPLES).chain(secured.into_iter().take(SAMPLES));
    let mut paths: Vec<String> = reads.map(|(_, path)| path).collect();
    if paths.is_empty() && project.access_on(service, Method::GET, "/") == Access::Read {
        paths.push("/".to_owned());
    }
    let answers =
        futures_util::future::join_all(paths.iter().map(|path| get(runner, service, path, "anonymous"))).await;
    answers.into_iter().flatten().collect()
}

/// A case of one GET that takes any status as an answer.
fn case(service: Option<&str>, path: &str, identity: &str) -> Result<Case, Vec<case::Problem>> {
    let request = format!("GET {}", template::escape(path));
    let mut step = Step::from_value(&json!({"request": request, "expect": ["http_status >= 100"]}))?;
    step.send_to(service);
    let identity = Some(As::Named(identity.to_owned()));
    Ok(Case { name: request, identity, steps: vec![step], ..Case::default() })
}
