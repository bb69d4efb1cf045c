//! What a reader makes of one file, in terms that no longer depend on the file's kind.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::{Map, Value};

use super::tasks::Task;
use crate::case::{Action, As, Case, Request, Step};
use crate::generate::output::file_stem;

#[derive(Default)]
pub(crate) struct Source {
    /// The file as the user named it.
    pub file: String,
    /// Names the folder of its cases, its identities and its secrets.
    pub stem: String,
    pub title: String,
    /// In the order in which they are sent.
    pub calls: Vec<Call>,
    /// Tests that are written in prose.
    pub tasks: Vec<Task>,
    /// What its calls leave uncovered is prose, which the reader may understand, and not code.
    pub is_prose: bool,
    /// Whatever its calls use and do not capture.
    pub variables: IndexMap<String, Variable>,
    /// The values of its [`Variable::Column`]s.
    pub rows: Vec<Map<String, Value>>,
    /// Its calls ran one after another, whatever each of them found. Otherwise they are tests of their own.
    pub is_sequence: bool,
    /// How many the file has, imported or not.
    pub requests: usize,
    pub assertions: usize,
    pub translated: usize,
    pub left: Vec<Left>,
    /// What works differently from before, and needs no action.
    pub notes: IndexSet<String>,
}

/// One request. Calls that pass variables to each other become one case, with all that stands between them.
pub(crate) struct Call {
    /// Where the user finds it in the file.
    pub place: String,
    /// Outermost first. They become tags, and the first names the file.
    pub folders: Vec<String>,
    pub description: Option<String>,
    pub host: Host,
    /// Its path is below the host's URL. Secrets may still stand in it, and a capture that nothing uses is dropped.
    pub step: Step,
    pub credentials: Credentials,
    pub uncovered: Vec<Uncovered>,
    pub omissions: Vec<Omission>,
    /// An example of a successful response, for the catalogue.
    pub returns: Option<Value>,
    /// Why it is not to be sent. It becomes a case of its own.
    pub skip: Option<String>,
    /// It needs the call before it in a way that no variable shows, as by a cookie.
    pub follows: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Host {
    /// What the source calls it, such as `userService`.
    pub name: Option<String>,
    /// A base URL, which may end in a path. With neither, a call goes to the default service.
    pub url: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Credentials {
    /// The source does not say. An `Authorization` header or the like is then taken from the step.
    #[default]
    Unstated,
    Anonymous,
    Given(As),
    /// The keys of `[identity.NAME]`, for what a step's `as` cannot hold, such as `oauth2`.
    Identity(Map<String, Value>),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Variable {
    /// The same for every case, so it belongs in the project file. The value is a template.
    Setting { value: Value, is_secret: bool },
    /// A setting that the source uses and does not define, with what is sent in its place.
    Undefined(Value),
    /// A template for the case's `vars`. The calls that share one which draws a value become one case.
    Computed(Value),
    /// From the source's `rows`.
    Column,
    /// It would have come from something that was not carried over, so no step that needs it is sent.
    Lost,
}

/// A part of a call that was not carried over, and that keeps its case from passing.
pub(crate) struct Uncovered {
    /// What the source calls it, if anything.
    pub name: Option<String>,
    /// Its words or its code.
    pub text: String,
    pub reason: String,
    /// For an assertion: all that a model needs to understand it, as a task would say it.
    pub task: Option<String>,
}

/// What a case says of a column or a row that was not read. The source lists that as left once, and not for each case.
#[derive(Clone)]
pub(crate) struct Omission {
    pub line: String,
    /// It keeps the case from passing. Any other is shown as background.
    pub may_matter: bool,
}

impl Omission {
    pub(crate) fn add_to(self, case: &mut Case) {
        let lines = if self.may_matter { &mut case.uncovered } else { &mut case.background };
        if !lines.contains(&self.line) {
            lines.push(self.line);
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct Left {
    pub place: String,
    pub reason: String,
}

impl Source {
    pub(crate) fn new(file: &Path) -> Self {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        // `shop.postman_collection.json` is `shop`, and `shop.v2.json` is `shop-v2`.
        let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem).trim_end_matches(".postman_collection");
        Self { file: file.display().to_string(), stem: file_stem(stem), title: stem.to_owned(), ..Self::default() }
    }

    pub(crate) fn leave(&mut self, place: &str, reason: String) {
        self.left.push(Left { place: format!("{}: {place}", self.file), reason });
    }
}

impl Call {
    pub(crate) fn new(place: String, host: Host, request: Request) -> Self {
        Self {
            place,
            folders: Vec::new(),
            description: None,
            host,
            step: Step::new(Action::Request(Box::new(request))),
            credentials: Credentials::Unstated,
            uncovered: Vec::new(),
            omissions: Vec::new(),
            returns: None,
            skip: None,
            follows: false,
        }
    }

    pub(crate) fn request_mut(&mut self) -> Option<&mut Request> {
        if let Action::Request(request) = &mut self.step.action { Some(request) } else { None }
    }

    pub(crate) fn name(&self) -> String {
        self.step.name.clone().unwrap_or_else(|| self.step.action.title())
    }

    pub(crate) fn is_read(&self) -> bool {
        self.step.request().is_some_and(|request| request.method.is_safe())
    }

    /// Whether its path says that it logs in. Sending such a call once more changes nothing that matters.
    pub(crate) fn is_login(&self) -> bool {
        let Some(request) = self.step.request().filter(|request| request.method == "POST") else { return false };
        let last = request.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let last = crate::words::split_words(last).concat();
        ["login", "logon", "signin", "authenticate"].iter().any(|word| last.contains(word))
            || ["auth", "token", "session", "sessions"].contains(&last.as_str())
    }

    /// The variables of its request and its credentials.
    pub(crate) fn inputs(&self) -> Vec<String> {
        let given = if let Credentials::Given(given) = &self.credentials { given.variables() } else { Vec::new() };
        [self.step.inputs(), given].concat()
    }

    /// Its inputs, and the variables of its checks and captures.
    pub(crate) fn variables(&self) -> Vec<String> {
        [self.inputs(), self.step.judged_with()].concat()
    }
}
