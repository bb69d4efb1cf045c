//! The lines of a journal. All that they hold is already redacted.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::outcome::{CaseOutcome, RunKind, RunOutcome, StepOutcome};
use crate::phrases::Lang;
use crate::project::Project;
use crate::secret::{Redact, Redactor};
use crate::shape::Shape;

pub(super) const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum JournalLine<'a> {
    /// The first line.
    Run(Cow<'a, Header>),
    Resumed {
        at: String,
    },
    Note {
        kind: Cow<'a, str>,
        data: Value,
    },
    /// A write is about to leave.
    Sending {
        spot: Spot,
        request: Cow<'a, str>,
    },
    Round {
        spot: Spot,
        amended: bool,
        saved: Box<Saved>,
    },
    Case {
        next: Next,
        #[serde(serialize_with = "crate::outcome::sparse::case")]
        outcome: Cow<'a, CaseOutcome>,
    },
    /// `run` has no cases. In a suite, `cases` leaves out the passing ones, which have their own entries.
    End {
        run: Cow<'a, RunOutcome>,
        cases: Vec<Cow<'a, CaseOutcome>>,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Header {
    pub format: u32,
    /// The name of the run's folder. Names sort by time.
    pub run: String,
    pub kind: RunKind,
    pub lang: Lang,
    pub started: String,
    pub base_url: String,
    /// The base URLs of the other services, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub services: BTreeMap<String, String>,
    pub request: Value,
}

impl Header {
    pub(in crate::runner) fn new(project: &Project, kind: RunKind, request: Value, lang: Lang) -> Self {
        let now = jiff::Timestamp::now();
        let time = now.strftime("%Y%m%d-%H%M%S");
        Self {
            format: FORMAT,
            run: format!("{time}-{:03}{:04x}", now.subsec_millisecond(), fastrand::u16(..)),
            kind,
            lang,
            started: format!("{now:.3}"),
            base_url: address(project, &project.target.base_url),
            services: project
                .base_urls()
                .filter_map(|(name, url)| Some((name?.to_owned(), address(project, url))))
                .collect(),
            request,
        }
    }

    /// Where the run had a service that `project` has elsewhere or lacks, if there is one.
    pub(crate) fn moved_service(&self, project: &Project) -> Option<String> {
        let named = self.services.iter().map(|(name, url)| (Some(name.as_str()), url));
        let mut all = std::iter::once((None, &self.base_url)).chain(named);
        let (name, url) = all.find(|(name, url)| {
            !project.base_url(*name).is_ok_and(|now| address(project, now) == **url || plain(now) == **url)
        })?;
        Some(crate::case::on_service(name, url.clone()))
    }

    /// A run with no cases yet.
    pub(in crate::runner) fn outcome(&self) -> RunOutcome {
        let Self { run, kind, lang, started, base_url, .. } = self;
        let (run, started, base_url) = (run.clone(), started.clone(), base_url.clone());
        RunOutcome { run, kind: *kind, lang: *lang, started, base_url, ..RunOutcome::default() }
    }
}

/// A base URL may have a token in its path.
fn address(project: &Project, url: &url::Url) -> String {
    project.naming_secrets(&plain(url))
}

fn plain(url: &url::Url) -> String {
    url.origin().ascii_serialization() + url.path().trim_end_matches('/')
}

/// A round of a step, or a round of that round's clean-up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place {
    pub step: usize,
    pub round: usize,
    pub cleanup: Option<usize>,
}

/// A place in one execution of one case.
#[derive(Serialize, Deserialize)]
pub(crate) struct Spot {
    pub position: usize,
    /// The execution's `${unique}`.
    pub unique: String,
    pub place: Place,
    /// A digest of the step.
    pub key: String,
    /// The case's variables that came from the clock or from chance.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub vars: Drawn,
    /// The same of the round's loop.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub locals: Drawn,
}

/// Values that could not be computed again, by name. A secret one is not kept, and is `null` here.
pub(crate) type Drawn = Map<String, Value>;

/// What a resumed run needs of a round so as not to send it again.
#[derive(Serialize, Deserialize)]
pub(crate) struct Saved {
    pub outcome: StepOutcome,
    pub captured: Map<String, Value>,
    /// The names of captures that are secret.
    pub lost: Vec<String>,
    pub opened_session: bool,
    pub effect: bool,
    pub wrote: bool,
    pub shape: Option<Shape>,
    /// The clean-up that it registered, as a reader would do it by hand.
    pub cleanup: Option<String>,
}

/// `captured` holds no secret: those are in `lost`, by name.
impl Redact for Saved {
    fn hide_secrets(&mut self, redactor: &Redactor) {
        self.outcome.hide_secrets(redactor);
        self.cleanup.hide_secrets(redactor);
    }
}

/// What a resumed run does with a case that has ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Next {
    Finished,
    Continue,
    Restart,
}
