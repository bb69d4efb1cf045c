//! Writes a project file, and a first case, from a base URL and a spec.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};
use url::Url;

use super::envelope::{self, Draft};
use super::probe::{self, Answer};
use super::sign_in::{self, SignIn, quoted};
use super::{SAY, fetch_spec, first_case, reading_posts};
use crate::error::Error;
use crate::monitor::Monitor;
use crate::options::Settings;
use crate::phrases::Lang;
use crate::project::{BASE_URL, FILE_NAME, Project, SpecPlace, is_web_url};
use crate::runner::Runner;
use crate::secret::{Redact, Redacted, Redactor};
use crate::{template, text};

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
    /// Those that must hold the secrets of the spec's URL.
    unset_for_spec: Vec<String>,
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
        let Self { spec, proposals: _, files: _, operations: _, unset: _, unset_for_spec: _ } = self;
        spec.hide_secrets(redactor);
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
    let has_identity = sign_in.is_some() && unset.is_empty();

    project.target.retries = 0;
    let (redactor, project) = (project.environment_redactor(), Arc::new(project));
    let answers = sample_answers(&project).await?;
    let operations: Vec<_> = project.catalogue.operations.iter().collect();
    let envelope = Draft::best(stated, envelope::draft(&project.catalogue, &operations, &answers));
    let case = first_case::draft(&project, &answers, envelope.as_ref(), has_identity);
    let proposals = Proposals { envelope, safe: reading_posts::line(&project) };
    let (spec, unset_for_spec) = spec.map(|SpecPlace { text, unset }| (text, unset)).unzip();
    let unset_for_spec = unset_for_spec.unwrap_or_default();
    let text = project_file(&project, settings, spec.as_deref(), sign_in.as_ref(), has_identity, &proposals);
    let mut files = vec![(file.clone(), text)];
    let others = [(FIRST_CASE, case), (".gitignore", Some(".env\n".to_owned()))].into_iter();
    files.extend(others.filter_map(|(name, text)| Some((folder.join(name), text?))).filter(|(path, _)| !path.exists()));
    for (path, text) in &files {
        text::write_atomically(path, &redactor.redact(text.clone()))
            .map_err(|error| Error::environment(format!("cannot write {}: {error}", path.display())))?;
    }
    let files = files.into_iter().map(|(path, _)| path).collect();
    Ok(redactor.redact(Started { files, spec, operations: operations.len(), unset, unset_for_spec, proposals }))
}

/// The default address is nobody's choice, so nothing is sent there.
async fn sample_answers(project: &Arc<Project>) -> Result<Vec<Answer>, Error> {
    let runner = Runner::unrecorded(project.clone(), Lang::En, Monitor::default()).map_err(Error::usage)?;
    Ok(if project.target.explicit { probe::sample_answers(&runner, None).await } else { Vec::new() })
}

/// The project that the flags alone describe, and its spec as the project file should name it.
async fn survey(settings: &Settings, folder: &Path) -> Result<(Project, Option<SpecPlace>), Error> {
    let mut settings = Settings { env: None, ..settings.clone() };
    let spec_url = settings.spec.as_deref().filter(|place| is_web_url(place)).and_then(|url| Url::parse(url).ok());
    settings.base_url = settings.base_url.or(spec_url.map(|url| url.origin().ascii_serialization()));
    let mut project = Project::without_file(&settings, folder).map_err(Error::usage)?;
    let base = project.target.base_url.as_str().trim_end_matches('/').to_owned();
    // Below `/api` lies `/api/docs`, and not `/api-docs`.
    let named = |url: &Url| {
        let path = url.as_str().strip_prefix(&base).filter(|path| path.starts_with('/'));
        path.map_or(url.to_string(), |path| format!("{BASE_URL}{path}"))
    };
    let plain = |text| SpecPlace { text, unset: Vec::new() };

    if let Some(url) = project.spec_url() {
        let text = fetch_spec(&project, &url).await.map_err(Error::environment)?;
        project.add_spec(&text).map_err(Error::usage)?;
        let place = project.spec_place(&named(&url));
        return Ok((project, Some(place)));
    }
    if let Some(file) = &settings.spec {
        return Ok((project, Some(plain(seen_from(folder, Path::new(file))))));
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
    Ok((project, found.map(|(url, _)| plain(named(url)))))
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
    crate::text::portable(&path)
}

fn project_file(
    project: &Project,
    settings: &Settings,
    spec: Option<&str>,
    sign_in: Option<&SignIn>,
    has_identity: bool,
    proposals: &Proposals,
) -> String {
    let env = settings.env.as_deref().unwrap_or("test");
    let key = if env.chars().all(|c| c.is_ascii_alphanumeric()) { env.to_owned() } else { quoted(env) };
    let base_url = template::escape(project.target.base_url.as_str().trim_end_matches('/'));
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
        format!("base_url = {}", toml::Value::from(project.naming_secrets(&base_url))),
        format!("writes = {} # true lets tests create, change and delete data here", settings.allow_writes),
    ]);
    lines.push(match sign_in {
        Some(sign_in) => {
            let (off, variables) = (if has_identity { "" } else { "# " }, sign_in.variables.join(" and "));
            format!(
                "{off}identity = \"tester\" # needs {variables}, exported or in .env\n\n[identity.tester]\n{}",
                sign_in.lines
            )
        }
        None => "# identity = \"tester\"\n\n# [identity.tester]\n# bearer = \"${env.API_TOKEN}\"".to_owned(),
    });
    format!("{}\n{}", lines.join("\n"), include_str!("../../data/starter.toml"))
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
        if !self.unset_for_spec.is_empty() {
            let variables = self.unset_for_spec.join(", ");
            lines.push(format!("  {}", SAY.say(lang, "init_spec_secrets", &[("variables", &variables)])));
        }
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
        let unset: Value = self.unset_for_spec.iter().map(String::as_str).chain(self.unset.iter().copied()).collect();
        json!({
            "format": 1,
            "files": files,
            "spec": self.spec,
            "operations": self.operations,
            "unset": unset,
            "envelope": self.proposals.envelope.as_ref().map(|draft| draft.lines("envelope")),
            "safe": self.proposals.safe,
        })
    }
}
