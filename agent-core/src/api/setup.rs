//! `init`, `doctor` and `operations`.

use std::path::Path;

use serde_json::Value;

use super::{Error, Planner, Settings, TaskOptions, Tester};
use crate::agent::{Agent, Models};
use crate::exit::Exit;
use crate::phrases::Lang;
use crate::project::Project;
use crate::runner::Runner;
use crate::secret::{Redacted, Redactor};
use crate::setup;

/// How many operations a search shows, unless told.
const SEARCH_RESULTS: usize = 15;

/// What a command that runs no test has to say.
#[derive(Debug, Clone)]
pub struct Printout {
    text: Redacted<String>,
    json: Redacted<Value>,
    exit: Exit,
}

impl Printout {
    pub(super) fn new(redactor: &Redactor, text: String, json: Value, exit: Exit) -> Self {
        Self { text: redactor.redact(text), json: redactor.redact(json), exit }
    }

    /// For people.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// For programs: one JSON document.
    pub fn json(&self) -> String {
        format!("{:#}", *self.json)
    }

    /// 0 when all is well.
    pub fn exit_code(&self) -> u8 {
        self.exit.code()
    }
}

impl Tester {
    /// Writes a project file for the settings' base URL and spec, and a first case. With no spec, it looks for one on
    /// the target. An existing project file is an error unless `replace` is set.
    pub async fn init(settings: &Settings, replace: bool) -> Result<Printout, Error> {
        let started = setup::initialise(settings, replace).await?;
        let lang = settings.lang.unwrap_or_default();
        let (text, json) = (started.printed(|started| started.text(lang)), started.printed(|started| started.json()));
        Ok(Printout { text, json, exit: Exit::Success })
    }

    /// [`Tester::init`], with a spec that the model drafts from an API document in Markdown or text. Beside an existing
    /// project file, only the spec is written unless `replace` is set.
    pub async fn init_from_docs(&self, document: &Path, replace: bool) -> Result<Printout, Error> {
        if self.settings.spec.is_some() {
            return Err(Error::usage("--docs drafts a spec; give either it or --spec"));
        }
        let lang = self.settings.lang.unwrap_or_default();
        let runner = Runner::unrecorded(self.project.clone(), lang, self.monitor.clone()).map_err(Error::usage)?;
        let agent =
            Agent::new(runner.clone(), Models::configured(&self.project, Planner::Auto)?, TaskOptions::default())?;
        let needs_model = "--docs needs a model: set LLM_BASE_URL and LLM_MODEL (and LLM_API_KEY), exported or in .env";
        let model = agent.model().ok_or_else(|| Error::usage(needs_model))?;
        let (text, json) = setup::initialise_from(document, &self.settings, replace, &runner, model).await?;
        Ok(Printout::new(&self.project.environment_redactor(), text, json, Exit::Success))
    }

    /// Tries the project file, the target, the spec, each identity and the model, and names the fix for each fault.
    pub async fn doctor(settings: &Settings) -> Printout {
        let found = setup::examine(settings).await;
        let lang = settings.lang.unwrap_or_default();
        let (text, json) = (found.printed(|found| found.text(lang)), found.printed(|found| found.json()));
        Printout { text, json, exit: found.exit() }
    }

    /// The operations that match `words`, best first, or all of them when it is empty.
    pub fn operations(&self, words: &str, limit: Option<usize>) -> Printout {
        let limit = limit.unwrap_or(if words.trim().is_empty() { usize::MAX } else { SEARCH_RESULTS });
        let listing = setup::Listing::new(&self.project, words, limit);
        let text = listing.text(self.settings.lang.unwrap_or_else(|| Lang::of(words)));
        Printout::new(&self.project.environment_redactor(), text, listing.json(), Exit::Success)
    }
}

/// Loads the project, fetching its spec from the target where it is a URL.
pub(super) async fn load_project(settings: &Settings) -> Result<Project, Error> {
    let mut project = Project::load(settings).map_err(Error::usage)?;
    if let Some(url) = project.spec_url() {
        let text = setup::fetch_spec(&project, &url).await.map_err(Error::environment)?;
        project.add_spec(&text).map_err(Error::usage)?;
    }
    for (service, url) in project.service_spec_urls() {
        let text = setup::fetch_spec(&project, &url).await.map_err(Error::environment)?;
        project.add_service_spec(&service, &text).map_err(Error::usage)?;
    }
    Ok(project)
}
