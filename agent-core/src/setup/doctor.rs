//! Tries each part of the set-up for real, and names the fix for what does not work.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use super::finding::{Examination, Finding, Health};
use super::probe::{self, Unanswered};
use super::{SAY, envelope, fetch_spec, model_probe, reading_posts, services};
use crate::error::Error;
use crate::monitor::Monitor;
use crate::options::Settings;
use crate::outcome::ErrorKind;
use crate::phrases::Lang;
use crate::project::{Identity, LogSource, Operation, Project, ignores_env};
use crate::runner::Runner;
use crate::secret::{Redacted, Redactor};

/// How many operations are tried in search of one that turns strangers away.
const GUARDS_TRIED: usize = 3;

pub(crate) async fn examine(settings: &Settings) -> Redacted<Examination> {
    let lang = settings.lang.unwrap_or_default();
    let (findings, redactor) = match Doctor::open(settings, lang).await {
        Ok(doctor) => (doctor.findings().await, doctor.runner.redactor().clone()),
        Err(why) => {
            (vec![Finding::problem("project", why.to_string(), SAY.say(lang, "fix_project", &[]))], Redactor::default())
        }
    };
    redactor.redact(Examination { findings })
}

struct Doctor {
    runner: Runner,
    lang: Lang,
    /// Why the spec could not be had from the target.
    spec_failure: Option<String>,
    /// The same for the other services.
    service_specs: Vec<Finding>,
}

impl Doctor {
    async fn open(settings: &Settings, lang: Lang) -> Result<Self, Error> {
        let mut project = Project::load(settings).map_err(Error::usage)?;
        let spec_failure = match project.spec_url() {
            Some(url) => match fetch_spec(&project, &url).await {
                Ok(text) => project.add_spec(&text).err().map(|error| error.to_string()),
                Err(error) => Some(error.to_string()),
            },
            None => None,
        };
        let service_specs = services::fetch_specs(&mut project, lang).await;
        project.target.retries = 0;
        let runner = Runner::unrecorded(Arc::new(project), lang, Monitor::default()).map_err(Error::usage)?;
        Ok(Self { runner, lang, spec_failure, service_specs })
    }

    fn project(&self) -> &Project {
        self.runner.project()
    }

    fn say(&self, key: &str, values: &[(&str, &dyn Display)]) -> String {
        SAY.say(self.lang, key, values)
    }

    async fn findings(&self) -> Vec<Finding> {
        let mut findings = self.project_file();
        let (target, misplaced) = self.target().await;
        let reachable = target.status != Health::Problem;
        findings.push(target);
        for (name, service) in &self.project().services {
            findings.push(services::examine(&self.runner, name, service).await);
        }
        findings.extend(self.service_specs.iter().cloned());
        findings.extend(self.spec().into_iter().chain(misplaced));
        findings.extend(self.proposals(reachable).await);
        let identities = &self.project().identities;
        let guarded = if reachable && !identities.is_empty() { self.guarded_read().await } else { None };
        for (name, identity) in identities {
            findings.push(self.identity(name, identity, reachable, guarded).await);
        }
        findings.extend(self.evidence());
        findings.extend(model_probe::examine(&self.runner, self.lang).await);
        findings
    }

    fn project_file(&self) -> Vec<Finding> {
        let project = self.project();
        let message = match (&project.file, &project.target.name) {
            (Some(file), Some(env)) => self.say("project_file", &[("file", &file.display()), ("env", env)]),
            (Some(file), None) => file.display().to_string(),
            (None, _) => self.say(if project.builtin { "project_builtin" } else { "project_spec_only" }, &[]),
        };
        let of_agents = project.agents.values().filter_map(|agent| Some(agent.as_ref().err()?.to_string()));
        let warnings = project.warnings.iter().cloned().chain(of_agents);
        let warning = |text| Finding::warning("project", text, self.say("fix_project", &[]));
        let insecure = (project.target.connection.insecure)
            .then(|| Finding::warning("project", self.say("insecure", &[]), self.say("fix_insecure", &[])));
        let exposed = may_commit_env(&project.root)
            .then(|| Finding::warning("project", self.say("env_not_ignored", &[]), self.say("fix_ignore_env", &[])));
        std::iter::once(Finding::ok("project", message))
            .chain(warnings.map(warning))
            .chain(insecure)
            .chain(exposed)
            .collect()
    }

    async fn get(&self, service: Option<&str>, path: &str, identity: &str) -> Result<u16, Unanswered> {
        probe::get(&self.runner, service, path, identity).await.map(|answer| answer.treated_as())
    }

    /// The lines that the project file seems to lack.
    async fn proposals(&self, reachable: bool) -> Vec<Finding> {
        let project = self.project();
        let mut findings = Vec::new();
        let others = project.services.iter().filter(|(_, own)| !own.own_envelope && own.base_url.is_ok());
        let services = std::iter::once(None).chain(others.map(|(name, _)| Some(name.as_str())));
        for service in services.filter(|_| reachable && !project.builtin) {
            // With an envelope, only an answer that it passes by can show that it is the wrong one.
            let given = project.envelope_of(service);
            let own = project.catalogue.operations.iter().filter(|operation| operation.service.as_deref() == service);
            let operations: Vec<_> = own.filter(|_| given.is_none()).collect();
            let mut answers = probe::sample_answers(&self.runner, service).await;
            answers.retain(|answer| !given.is_some_and(|envelope| envelope.applies_to(&answer.body)));
            let draft = envelope::draft(&project.catalogue, &operations, &answers);
            let table =
                service.map_or("envelope".to_owned(), |name| format!("service.{}.envelope", toml::Value::from(name)));
            findings.extend(draft.map(|draft| {
                let message = format!(
                    "{}\n{}",
                    self.say(if given.is_some() { "envelope_misses" } else { "envelope_missing" }, &[]),
                    draft.lines(&table)
                );
                Finding::warning("envelope", message, self.say("fix_envelope", &[]))
            }));
        }
        findings.extend(reading_posts::line(project).map(|line| {
            let message = format!("{}\n{line}", self.say("safe_missing", &[]));
            Finding::warning("safe", message, self.say("fix_safe", &[]))
        }));
        findings
    }

    /// The finding on the target, and one on the spec when the target does not know its paths.
    async fn target(&self) -> (Finding, Option<Finding>) {
        let target = &self.project().target;
        let fix = self.say("fix_target", &[]);
        let (finding, unknown) = services::try_out(&self.runner, None, &target.base_url, target.protected, fix).await;
        let misplaced = unknown.map(|path| {
            let message = self.say("spec_misplaced", &[("request", &format!("GET {path}"))]);
            Finding::warning("spec", message, self.say("fix_base_path", &[]))
        });
        (finding, misplaced)
    }

    fn spec(&self) -> Vec<Finding> {
        let catalogue = &self.project().catalogue;
        let fix = self.say("fix_spec", &[]);
        let title = if catalogue.title.is_empty() { String::new() } else { format!("{}, ", catalogue.title) };
        let mut findings = vec![match (&self.spec_failure, catalogue.operations.len()) {
            (Some(why), _) => Finding::problem("spec", why.clone(), fix),
            (None, 0) => {
                Finding::warning("spec", self.say(if title.is_empty() { "spec_none" } else { "spec_empty" }, &[]), fix)
            }
            (None, count) => Finding::ok("spec", self.say("spec_read", &[("title", &title), ("count", &count)])),
        }];
        let dangling = catalogue.dangling_references();
        findings.extend(dangling.first().map(|first| {
            let message = self.say("spec_dangling", &[("count", &dangling.len()), ("first", first)]);
            Finding::warning("spec", message, self.say("fix_dangling", &[]))
        }));
        let unused = catalogue.unused_keywords().summary(self.lang);
        findings.extend(unused.into_iter().map(|line| Finding::warning("spec", line, self.say("fix_unused", &[]))));
        findings
    }

    /// A read that turns strangers away, so that getting in proves the credentials.
    async fn guarded_read(&self) -> Option<&Operation> {
        let project = self.project();
        let reads = project.base_urls().flat_map(|(service, _)| probe::plain_reads(project, service, &probe::WHO_AM_I));
        let mut reads: Vec<&Operation> = reads.collect();
        reads.sort_by_key(|operation| !operation.secured);
        for operation in reads.into_iter().take(GUARDS_TRIED) {
            if matches!(self.get(operation.service.as_deref(), &operation.path, "anonymous").await, Ok(401 | 403)) {
                return Some(operation);
            }
        }
        None
    }

    async fn identity(&self, name: &str, identity: &Identity, reachable: bool, guarded: Option<&Operation>) -> Finding {
        let subject = &format!("identity.{name}");
        let fix = self.say(if identity.login.is_some() { "fix_login" } else { "fix_credentials" }, &[("name", &name)]);
        // A signature opens only the operations that ask for one, and the spec does not say which those are.
        let only_signs = identity.signer.is_some() && identity.login.is_none() && identity.oauth2.is_none();
        let guarded = guarded.filter(|_| !only_signs);
        let service = guarded.and_then(|read| read.service.as_deref());
        let path = guarded.map(|read| read.path.as_str()).or(probe::plain_path(self.project(), None));
        if !reachable {
            return Finding::warning(subject, self.say("identity_untried", &[]), self.say("fix_target", &[]));
        }
        let Some(path) = path else { return Finding::ok(subject, self.say("identity_unproven", &[])) };
        let request = crate::case::on_service(service, format!("GET {path}"));
        let answer = probe::get(&self.runner, service, path, name).await;
        let said = answer.as_ref().ok().and_then(|answer| Some(format!("{request}: {}", answer.reported.as_ref()?.1)));
        let refused = |status: u16| {
            said.unwrap_or_else(|| self.say("identity_refused", &[("request", &request), ("status", &status)]))
        };
        match answer.map(|answer| answer.treated_as()) {
            Ok(401) if !only_signs => Finding::problem(subject, refused(401), fix),
            Ok(200..300) if guarded.is_some() => {
                Finding::ok(subject, self.say("identity_accepted", &[("request", &request)]))
            }
            Ok(_) if identity.login.is_some() || identity.oauth2.is_some() => {
                Finding::ok(subject, self.say("identity_logged_in", &[]))
            }
            Ok(status) if guarded.is_some() => Finding::warning(subject, refused(status), fix),
            Ok(_) => Finding::ok(subject, self.say("identity_unproven", &[])),
            Err(Unanswered { kind: Some(ErrorKind::InvalidRequest), message }) => {
                // Only runs that use an identity need its variables.
                let is_default = self.project().target.identity.as_deref() == Some(name);
                let finding = if is_default { Finding::problem } else { Finding::warning };
                finding(subject, message, self.say("fix_variable", &[]))
            }
            Err(Unanswered { message, .. }) => Finding::problem(subject, message, fix),
        }
    }

    /// Log files that cannot be found, and databases whose URL is not set.
    fn evidence(&self) -> Vec<Finding> {
        let project = self.project();
        let mut findings = Vec::new();
        for (name, source) in &project.logs {
            let LogSource::Files(patterns) = source else { continue };
            let root = std::path::PathBuf::from(glob::Pattern::escape(&project.root.to_string_lossy()));
            let matches = |pattern: &String| glob::glob(root.join(project.fill(pattern).ok()?).to_str()?).ok();
            let subject = &format!("logs.{name}");
            findings.push(match patterns.iter().filter_map(matches).flatten().flatten().count() {
                0 => {
                    let message = self.say("logs_missing", &[("pattern", &patterns.join(", "))]);
                    Finding::warning(subject, message, self.say("fix_logs", &[]))
                }
                count => Finding::ok(subject, self.say("logs_found", &[("count", &count)])),
            });
        }
        findings.extend(project.databases.iter().filter_map(|(name, url)| {
            Some(Finding::warning(
                &format!("database.{name}"),
                project.fill(url.expose()).err()?.to_string(),
                self.say("fix_variable", &[]),
            ))
        }));
        findings
    }
}

/// Whether `root` has a `.env`, in a Git repository that no `.gitignore` keeps it out of.
fn may_commit_env(root: &Path) -> bool {
    let Ok(file) = std::path::absolute(root.join(".env")) else { return false };
    let top = file.ancestors().position(|folder| folder.join(".git").exists());
    file.is_file() && top.is_some_and(|top| !file.ancestors().take(top + 1).any(ignores_env))
}
