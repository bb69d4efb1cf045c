//! `doctor`'s findings on whether each service answers, and serves its spec.

use url::Url;

use super::finding::{Finding, Health};
use super::probe::{self, Unanswered};
use super::{SAY, fetch_spec};
use crate::outcome::ErrorKind;
use crate::phrases::Lang;
use crate::project::{Project, Service};
use crate::runner::Runner;

/// Fetches the specs that the services serve, and gives a finding for each that could not be had.
pub(super) async fn fetch_specs(project: &mut Project, lang: Lang) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (name, url) in project.service_spec_urls() {
        let failure = match fetch_spec(project, &url).await {
            Ok(text) => project.add_service_spec(&name, &text).err().map(|error| error.to_string()),
            Err(error) => Some(error.to_string()),
        };
        let fix = SAY.say(lang, "fix_service_spec", &[("name", &name)]);
        findings.extend(failure.map(|why| Finding::problem(&format!("service.{name}"), why, fix)));
    }
    findings
}

pub(super) async fn examine(runner: &Runner, name: &str, service: &Service) -> Finding {
    let fix = SAY.say(runner.lang(), "fix_service", &[("name", &name)]);
    match &service.base_url {
        Ok(url) => try_out(runner, Some(name), url, service.is_protected(), fix).await.0,
        // Only runs that use a service need its URL.
        Err(why) => Finding::warning(&format!("service.{name}"), why.to_string(), fix),
    }
}

/// Whether a service answers a harmless read; and that read's path, if the spec has it and the service does not.
/// `fix` is for a service that cannot be reached.
pub(super) async fn try_out<'a>(
    runner: &'a Runner,
    service: Option<&str>,
    url: &Url,
    is_protected: bool,
    fix: String,
) -> (Finding, Option<&'a str>) {
    let (project, lang, url) = (runner.project(), runner.lang(), url.as_str().trim_end_matches('/'));
    let subject = &service.map_or("target".to_owned(), |name| format!("service.{name}"));
    let Some(path) = probe::plain_path(project, service) else {
        let message = SAY.say(lang, "target_unprobed", &[("url", &url)]);
        return (Finding { status: Health::Warning, ..Finding::ok(subject, message) }, None);
    };
    let answer = probe::get(runner, service, path, "anonymous").await.map(|answer| answer.treated_as());
    let unknown = (matches!(answer, Ok(404)) && path != "/").then_some(path);
    let finding = match answer {
        Ok(status @ 500..) => {
            let message = SAY.say(lang, "target_unwell", &[("url", &url), ("status", &status)]);
            let finding = if status == 500 { Finding::warning } else { Finding::problem };
            finding(subject, message, SAY.say(lang, "fix_gateway", &[]))
        }
        Ok(_) => {
            let policy = match (is_protected, project.target.writes) {
                (true, _) => "policy_protected",
                (_, true) => "policy_writes",
                _ => "policy_read_only",
            };
            let policy = SAY.say(lang, policy, &[]);
            Finding::ok(subject, SAY.say(lang, "target_answers", &[("url", &url), ("policy", &policy)]))
        }
        Err(Unanswered { kind, message }) => {
            let fix = match kind {
                Some(ErrorKind::Tls) => SAY.say(lang, "fix_tls", &[]),
                Some(ErrorKind::InvalidRequest) => SAY.say(lang, "fix_variable", &[]),
                _ => fix,
            };
            Finding::problem(subject, format!("{url}: {message}"), fix)
        }
    };
    (finding, unknown)
}
