//! Writes a project file, and a first case, from a base URL and a spec.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use url::Url;

use super::envelope::{self, Draft};
use super::sign_in::{self, SignIn, quoted};
use super::{SAY, fetch_spec, probe, reading_posts};
use crate::error::Error;
use crate::monitor::Monitor;
use crate::options::Settings;
use crate::phrases::Lang;
use crate::project::{BASE_URL, FILE_NAME, Project, is_web_url};
use crate::runner::Runner;
use crate::secret::{Redact, Redacted, Redactor};
use crate::{template, text, yaml};

/// Where frameworks serve their spec.
const USUAL_PLACES: [&str; 24] = [
    "/openapi.json",
    "/v3/api-docs",
    "/swagger.json",
    "/swagger.v1.json",
    "/v2/api-docs",
    "/swagger/v1/swagger.json",
    "/swagger/doc.json",
    "/api-json",
    "/openapi.yaml",
    "/api/openapi.json",
    "/api/schema/",
    "/api/v1/openapi.json",
    "/api/swagger.json",
    "/api/docs.json",
    "/api/docs-json",
    "/api-docs",
    "/apispec_1.json",
    "/docs/json",
    "/documentation/json",
    "/openapi/v1.json",
    "/q/openapi",
    "/schema/openapi.json",
    "/swagger.yaml",
    "/swagger/?format=openapi",
];
const FIRST_CASE: &str = "cases/smoke.yaml";

pub(crate) struct Started {
    files: Vec<PathBuf>,
    spec: Option<String>,
    operations: usize,
    /// The variables that the drafted identity still lacks.
    unset: Vec<&'static str>,
    proposals: Proposals,
}

/// What was guessed from the spec and from real answers, for the user to check.
struct Proposals {
    envelope: Option<Draft>,
    safe: Option<String>,
}

impl Redact for Started {
    fn hide_secrets(&mut self, redactor: &Redactor) {
        // Proposals hold paths and business codes, and no other value of an answer.
        let Self { spec, proposals: _, files: _, operations: _, unset: _ } = self;
        *spec = spec.as_deref().map(|place| redactor.text(place));
    }
}

/// Nothing but the project file is ever replaced, and that only when `replace` says so.
pub(crate) async fn initialise(settings: &Settings, replace: bool) -> Result<Redacted<Started>, Error> {
    write_project(settings, replace, None).await
}

pub(super) fn project_file_of(settings: &Settings) -> PathBuf {
    match &settings.config {
        Some(folder) if folder.is_dir() => folder.join(FILE_NAME),
        file => file.clone().unwrap_or_else(|| FILE_NAME.into()),
    }
}

/// `stated` is the envelope that a document gives.
pub(super) async fn write_project(
    settings: &Settings,
    replace: bool,
    stated: Option<Draft>,
) -> Result<Redacted<Started>, Error> {
    let file = project_file_of(settings);
    if file.exists() && !replace {
        return Err(Error::usage(format!("{} exists already; edit it, or replace it with --force", file.display())));
    }
    let folder = file.parent().unwrap_or(Path::new(""));
    let (mut project, spec) = survey(settings, folder).await?;
    let sign_in = sign_in::draft(&project.catalogue);
    let mut unset: Vec<&str> = sign_in.iter().flat_map(|sign_in| sign_in.variables).copied().collect();
    unset.retain(|name| !project.environment.contains_key(*name));

    project.target.retries = 0;
    let project = Arc::new(project);
    let envelope = Draft::best(stated, draft_envelope(&project).await?);
    let proposals = Proposals { envelope, safe: reading_posts::line(&project) };
    let text = project_file(&project, settings, spec.as_deref(), sign_in.as_ref(), unset.is_empty(), &proposals);
    let mut files = vec![(file.clone(), text)];
    files.extend(first_case(&project).map(|case| (folder.join(FIRST_CASE), case)).filter(|(path, _)| !path.exists()));
    let ignore = folder.join(".gitignore");
    if sign_in.is_some() && !ignore.exists() {
        files.push((ignore, ".env\n".to_owned()));
    }
    for (path, text) in &files {
        text::write_atomically(path, text.as_bytes())
            .map_err(|error| Error::environment(format!("cannot write {}: {error}", path.display())))?;
    }
    let files = files.into_iter().map(|(path, _)| path).collect();
    let started = Started { files, spec, operations: project.catalogue.operations.len(), unset, proposals };
    Ok(project.environment_redactor().redact(started))
}

async fn draft_envelope(project: &Arc<Project>) -> Result<Option<Draft>, Error> {
    let runner = Runner::unrecorded(project.clone(), Lang::En, Monitor::default()).map_err(Error::usage)?;
    // The default address is nobody's choice, so nothing is sent there.
    let answers = if project.target.explicit { probe::sample_answers(&runner, None).await } else { Vec::new() };
    let operations: Vec<_> = project.catalogue.operations.iter().collect();
    Ok(envelope::draft(&project.catalogue, &operations, &answers))
}

/// The project that the flags alone describe, and its spec as the project file should name it.
async fn survey(settings: &Settings, folder: &Path) -> Result<(Project, Option<String>), Error> {
    let mut settings = Settings { env: None, ..settings.clone() };
    let spec_url = settings.spec.as_deref().filter(|place| is_web_url(place)).and_then(|url| Url::parse(url).ok());
    settings.base_url = settings.base_url.or(spec_url.map(|url| url.origin().ascii_serialization()));
    let mut project = Project::without_file(&settings, folder).map_err(Error::usage)?;
    let base = project.target.base_url.as_str().trim_end_matches('/').to_owned();
    let named =
        |url: &Url| url.as_str().strip_prefix(&base).map_or(url.to_string(), |path| format!("{BASE_URL}{path}"));

    if let Some(url) = project.spec_url() {
        let text = fetch_spec(&project, &url).await.map_err(Error::environment)?;
        project.add_spec(&text).map_err(Error::usage)?;
        return Ok((project, Some(named(&url))));
    }
    if let Some(file) = &settings.spec {
        return Ok((project, Some(seen_from(folder, Path::new(file)))));
    }
    // The default address is nobody's choice, so nothing is sent there.
    let mut bases = vec![base.clone(), project.target.base_url.origin().ascii_serialization()];
    bases.dedup();
    bases.retain(|_| project.target.explicit);
    let urls: Vec<Url> = bases
        .iter()
        .flat_map(|base| USUAL_PLACES.map(|place| Url::parse(&format!("{base}{place}"))))
        .flatten()
        .collect();
    let answers = futures_util::future::join_all(urls.iter().map(|url| fetch_spec(&project, url))).await;
    let found =
        urls.iter().zip(answers).find(|(_, text)| text.as_ref().is_ok_and(|text| project.add_spec(text).is_ok()));
    Ok((project, found.map(|(url, _)| named(url))))
}

/// `file`, which was given from the current folder, as a path from `folder`.
fn seen_from(folder: &Path, file: &Path) -> String {
    let whole =
        |path: &Path| std::path::absolute(Path::new(".").join(path)).ok().map(|p| p.canonicalize().unwrap_or(p));
    let path = match whole(folder).zip(whole(file)) {
        Some((folder, whole_file)) if file.is_relative() || whole_file.starts_with(&folder) => {
            let shared = folder.components().zip(whole_file.components()).take_while(|(a, b)| a == b).count();
            let up = folder.components().skip(shared).map(|_| Component::ParentDir);
            up.chain(whole_file.components().skip(shared)).collect()
        }
        _ => file.to_owned(),
    };
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn project_file(
    project: &Project,
    settings: &Settings,
    spec: Option<&str>,
    sign_in: Option<&SignIn>,
    ready: bool,
    proposals: &Proposals,
) -> String {
    let env = settings.env.as_deref().unwrap_or("test");
    let key = if env.chars().all(|c| c.is_ascii_alphanumeric()) { env.to_owned() } else { quoted(env) };
    let mut lines = vec![
        "format = 1".to_owned(),
        spec.map_or("# spec = \"openapi.json\"".to_owned(), |spec| format!("spec = {}", toml::Value::from(spec))),
        format!("default_env = {}\n", quoted(env)),
    ];
    lines.extend(
        proposals.safe.iter().map(|line| format!("# POSTs that seem only to read. Uncomment if they do.\n# {line}\n")),
    );
    let about = "# The service reports failure inside a 200.";
    lines.extend(proposals.envelope.iter().map(|draft| format!("{about}\n{}\n", draft.lines("envelope"))));
    lines.extend([
        format!("[env.{key}]"),
        format!("base_url = {}", quoted(project.target.base_url.as_str().trim_end_matches('/'))),
        format!("writes = {} # true lets tests create, change and delete data here", settings.allow_writes),
    ]);
    lines.push(match sign_in {
        Some(sign_in) => {
            let (off, variables) = (if ready { "" } else { "# " }, sign_in.variables.join(" and "));
            format!(
                "{off}identity = \"tester\" # needs {variables}, exported or in .env\n\n[identity.tester]\n{}",
                sign_in.lines
            )
        }
        None => "# identity = \"tester\"\n\n# [identity.tester]\n# bearer = \"${env.API_TOKEN}\"".to_owned(),
    });
    format!("{}\n{}", lines.join("\n"), include_str!("../../data/starter.toml"))
}

/// A read that is likely to pass as it stands.
fn first_case(project: &Project) -> Option<String> {
    let (operation, path) =
        probe::ready_reads(project, None).into_iter().min_by_key(|(operation, _)| operation.secured)?;
    let status = operation.responses.iter().find_map(|r| r.status.parse().ok().filter(|s| (200..300).contains(s)));
    let request = format!("GET {}", template::escape(&path));
    let step = json!({"request": request, "http_status": status.unwrap_or(200_u16), "expect": ["outcome == \"ok\""]});
    Some(yaml::print(&json!({"name": "The service answers", "tags": ["smoke"], "steps": [step]})))
}

impl Started {
    pub(crate) fn text(&self, lang: Lang) -> String {
        let wrote = |file: &PathBuf| SAY.say(lang, "init_wrote", &[("file", &file.display())]);
        let mut lines: Vec<String> = self.files.iter().map(wrote).collect();
        lines.push(match &self.spec {
            Some(spec) => SAY.say(lang, "init_spec", &[("spec", spec), ("count", &self.operations)]),
            None => SAY.say(lang, "init_no_spec", &[]),
        });
        lines.push(format!("\n{}", SAY.say(lang, "init_next", &[])));
        if let Some(file) = self.files.first().filter(|_| !self.unset.is_empty()) {
            let values: [(_, &dyn std::fmt::Display); 2] =
                [("variables", &self.unset.join(", ")), ("file", &file.display())];
            lines.push(format!("  {}", SAY.say(lang, "init_secrets", &values)));
        }
        let proposed =
            [("init_envelope", self.proposals.envelope.is_some()), ("init_safe", self.proposals.safe.is_some())];
        lines.extend(proposed.iter().filter(|(_, is)| *is).map(|(key, _)| format!("  {}", SAY.say(lang, key, &[]))));
        lines.push("  test-agent doctor".to_owned());
        if self.files.iter().any(|file| file.ends_with(FIRST_CASE)) {
            lines.push("  test-agent test cases".to_owned());
        }
        lines.push(match self.spec {
            Some(_) => "  test-agent generate --out cases/spec".to_owned(),
            None => "  test-agent run \"GET /health should answer 200\"".to_owned(),
        });
        lines.join("\n")
    }

    pub(crate) fn json(&self) -> Value {
        let files: Value = self.files.iter().map(|file| file.display().to_string()).collect();
        json!({
            "format": 1,
            "files": files,
            "spec": self.spec,
            "operations": self.operations,
            "unset": self.unset,
            "envelope": self.proposals.envelope.as_ref().map(|draft| draft.lines("envelope")),
            "safe": self.proposals.safe,
        })
    }
}
