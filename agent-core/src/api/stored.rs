//! Runs on disk: `show` and `resume`.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Error, Report, Settings, Tester};
use crate::outcome::RunKind;
use crate::phrases::Lang;
use crate::project::{Project, is_web_url};
use crate::runner::journal::Past;
use crate::runner::journal::store::Folder;
use crate::runner::{Runner, show};
use crate::secret::is_secret_variable;

const SETTINGS_NOTE: &str = "settings";

/// A run as its journal tells it.
pub struct StoredRun {
    past: Past,
}

/// The [`Settings`] of a run, less its secrets.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredSettings {
    config: Option<PathBuf>,
    env: Option<String>,
    base_url: Option<String>,
    spec: Option<String>,
    allow_writes: bool,
    /// A secret one has no value.
    vars: Vec<(String, Option<String>)>,
}

impl StoredRun {
    /// The run whose name is or begins with `name`, or else the latest, of the project that `settings` lead to.
    pub fn open(settings: &Settings, name: Option<&str>) -> Result<Self, Error> {
        let root = root(settings)?;
        let folder = match name {
            Some(name) => Folder::named(&root, name),
            None => Folder::all(&root).into_iter().next().ok_or_else(|| Folder::none(&root)),
        };
        Ok(Self { past: folder.and_then(|folder| Past::read(folder, None)).map_err(Error::usage)? })
    }

    /// Takes over the interrupted run of that name, or else the latest, for [`Tester::resume`].
    pub fn interrupted(settings: &Settings, name: Option<&str>) -> Result<Self, Error> {
        let root = root(settings)?;
        let take = |folder: Folder| folder.claim().and_then(|claim| Past::read(folder, Some(claim)));
        let past = match name {
            Some(name) => Folder::named(&root, name).and_then(take).map_err(Error::usage)?,
            None => {
                let all = Folder::all(&root);
                let waiting = all.iter().filter(|folder| !folder.is_finished() && !folder.is_live()).cloned();
                let is_scenario = |past: &Past| past.header.kind == RunKind::Scenario;
                let latest = waiting.map(take).find(|past| !past.as_ref().is_ok_and(is_scenario));
                latest.ok_or_else(|| nothing_to_resume(&root, &all))?.map_err(Error::usage)?
            }
        };
        if past.header.kind == RunKind::Scenario {
            return Err(Error::usage("scenarios cannot be resumed, because their agent has ended; run them again"));
        }
        Ok(Self { past })
    }

    /// What was asked, which tools were chosen, what was sent and what came back.
    pub fn trace(&self) -> String {
        show::trace(&self.past, &self.past.outcome())
    }

    /// The result, as far as the run got.
    pub fn report(&self) -> Report {
        Report::stored(self.past.outcome())
    }

    /// The settings that the run began with. The journal keeps no secret variable, so `given` must hold those again.
    pub fn settings(&self, given: &Settings) -> Result<Settings, Error> {
        let note = self.past.notes.iter().find(|(kind, _)| kind == SETTINGS_NOTE);
        let stored = note.and_then(|(_, data)| StoredSettings::deserialize(data).ok());
        let stored = stored.ok_or_else(|| Error::usage("the run was cut off before it had begun, and sent nothing"))?;
        let is_given = |name: &String| given.vars.iter().any(|(given, _)| given == name);
        let missing = stored.vars.iter().filter(|(name, value)| value.is_none() && !is_given(name));
        let flags: Vec<_> = missing.map(|(name, _)| format!("--var {name}=…")).collect();
        if !flags.is_empty() {
            return Err(Error::usage(format!("the journal keeps no secrets; give {} again", flags.join(" "))));
        }
        let kept = stored.vars.into_iter().filter(|(name, _)| !is_given(name));
        Ok(Settings {
            config: stored.config,
            env: stored.env,
            base_url: given.base_url.clone().or(stored.base_url),
            spec: given.spec.clone().or(stored.spec),
            allow_writes: stored.allow_writes || given.allow_writes,
            vars: kept.filter_map(|(name, value)| Some((name, value?))).chain(given.vars.iter().cloned()).collect(),
            lang: Some(self.past.header.lang),
        })
    }
}

impl Tester {
    /// Begins a run that `resume` can continue.
    pub(crate) fn begin(&self, kind: RunKind, request: Value, lang: Lang) -> Result<Runner, Error> {
        let runner = Runner::begin(self.project.clone(), kind, request, lang, self.monitor.clone());
        let runner = runner.map_err(Error::usage)?.given(self.given());
        let (project, settings) = (&self.project, &self.settings);
        let is_plain = |value: &&String| runner.redactor().string(value) == **value;
        let variable = |(name, value): &(String, String)| {
            (name.clone(), Some(value).filter(is_plain).filter(|_| !is_secret_variable(name)).cloned())
        };
        let absolute = |path: &PathBuf| std::path::absolute(path).unwrap_or_else(|_| path.clone());
        let spec = settings.spec.as_ref().map(|spec| match !is_web_url(spec) && PathBuf::from(spec).exists() {
            true => absolute(&spec.into()).to_string_lossy().into_owned(),
            false => runner.redactor().text(&project.spec_place(spec).text),
        });
        let stored = StoredSettings {
            config: project.file.as_ref().map(absolute),
            env: project.target.name.clone().filter(|_| project.file.is_some()),
            base_url: Some(project.target.base_url.to_string()).filter(|url| project.naming_secrets(url) == *url),
            spec,
            allow_writes: settings.allow_writes,
            vars: settings.vars.iter().map(variable).collect(),
        };
        runner.journal().note_as_is(SETTINGS_NOTE, serde_json::to_value(stored).unwrap_or_default());
        Ok(runner)
    }

    /// Continues a run from [`StoredRun::interrupted`]. Open this tester with [`StoredRun::settings`].
    pub async fn resume(&self, run: StoredRun) -> Result<Report, Error> {
        let StoredRun { past } = run;
        let header = past.header.clone();
        let owed = past.owed();
        if !past.is_claimed() {
            return Err(Error::usage("only a run from `StoredRun::interrupted` can be resumed"));
        }
        if let Some(address) = header.moved_service(&self.project) {
            return Err(Error::usage(format!("run {} was against {address}, and can go on only there", header.run)));
        }
        let reopen = |tester: &Self| {
            let runner = Runner::resume(tester.project.clone(), past, self.monitor.clone());
            Ok(runner.map_err(Error::environment)?.given(self.given()))
        };
        let resumed = match header.kind {
            RunKind::Suite => self.resume_suite(header.request, reopen).await,
            _ => match self.with_secrets_of(&header.request) {
                Ok(tester) => tester.resume_task(reopen(&tester)?, &header.request).await,
                Err(error) => Err(error),
            },
        };
        resumed.map_err(|error| match owed.is_empty() || error.kind() != crate::error::ErrorKind::Usage {
            true => error,
            false => Error::usage(format!("{error}\nThe run still owes this clean-up:\n  {}", owed.join("\n  "))),
        })
    }

    fn given(&self) -> impl Iterator<Item = String> {
        self.settings.vars.iter().map(|(name, _)| name.clone())
    }
}

fn root(settings: &Settings) -> Result<PathBuf, Error> {
    Ok(Project::load(settings).map_err(Error::usage)?.root)
}

fn nothing_to_resume(root: &Path, all: &[Folder]) -> Error {
    let Some(latest) = all.first() else { return Error::usage(Folder::none(root)) };
    let state = match (latest.is_finished(), latest.is_live()) {
        (true, _) => "has finished",
        (false, true) => "is still running",
        (false, false) => "is of scenarios, which cannot be resumed",
    };
    Error::usage(format!("there is no interrupted run to resume; the latest, {}, {state}", latest.name()))
}
