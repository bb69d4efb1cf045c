//! The `logs:` step of a case.

use std::ops::ControlFlow;
use std::time::Duration;

use serde_json::{Map, Value, json};
use tokio::time::Instant;

use super::entry::{Level, LogEntry};
use super::marks::Marks;
use super::scan::has_word;
use super::source::{Log, LogError, Reach};
use super::stamp::now_ms;
use crate::outcome::{ErrorKind, StepError};
use crate::project::Project;
use crate::secret::Redactor;
use crate::text;
use crate::tools::named::{self, NameError};

const MAX_ENTRIES: usize = 1000;
const DEFAULT_WAIT: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(150);

#[derive(Debug, thiserror::Error)]
enum SearchError {
    #[error(transparent)]
    Name(#[from] NameError),
    #[error("`{0}` must be {1}")]
    Option(&'static str, &'static str),
    #[error(transparent)]
    Log(#[from] LogError),
    #[error("no entry carries the id of one of this case's requests; if the service logs no ids, add `scope: run`")]
    NoIds,
    #[error("nothing is known to have been written to it during the run; `scope: all` searches older entries too")]
    Silent,
    #[error("no entry has a level that is recognised, so `level` could find nothing; search with `contains`")]
    NoLevels,
    #[error("it is empty")]
    Empty,
    #[error("more than {MAX_ENTRIES} entries match; narrow the search with `contains` or `level`")]
    TooMany,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Scope {
    Case,
    Run,
    All,
}

#[derive(Clone)]
struct Search {
    scope: Scope,
    /// No scope was named, and `contains` can tell the case's entries apart in a log without ids.
    may_widen: bool,
    contains: Vec<String>,
    level: Option<Level>,
    wait: Duration,
    ids: Vec<String>,
    began_ms: u64,
}

#[derive(Default)]
struct Found {
    entries: Vec<LogEntry>,
    /// The scope holds an entry, wanted or not. Only then does finding none say something about the service.
    alive: bool,
}

/// The result of a case's step, unredacted, for its checks. `with` is already filled in. Dropping the future stops the work.
pub(crate) async fn step(
    project: &Project,
    redactor: &Redactor,
    name: &str,
    with: &Map<String, Value>,
    marks: &Marks,
    trace_ids: &[String],
) -> Result<Value, StepError> {
    let searched = async {
        let search = Search::read(with, trace_ids, marks)?;
        let reach = if search.scope == Scope::All { Reach::All } else { Reach::Run };
        search.settle(|| Log::open(project, redactor, name, marks, reach)).await
    };
    searched.await.map_err(|error| {
        let unusable = matches!(error, SearchError::Name(_) | SearchError::Option(..));
        let kind = if unusable { ErrorKind::InvalidRequest } else { ErrorKind::Logs };
        let passing = matches!(error, SearchError::NoIds | SearchError::Silent);
        named::step_error(redactor, kind, passing, format!("log `{name}`: {error}"))
    })
}

impl Search {
    fn read(with: &Map<String, Value>, ids: &[String], marks: &Marks) -> Result<Self, SearchError> {
        named::refuse_unknown(with, &["contains", "level", "scope", "wait"])?;
        let contains = match with.get("contains") {
            None => Some(Vec::new()),
            Some(Value::Array(items)) if !items.is_empty() => items.iter().map(needle).collect(),
            Some(one) => needle(one).map(|text| vec![text]),
        };
        let contains = contains.ok_or(SearchError::Option("contains", "some text, or a list of texts"))?;
        let scope = option(with, "scope", "case, run or all", |text| match text {
            "case" => Some(Scope::Case),
            "run" => Some(Scope::Run),
            "all" => Some(Scope::All),
            _ => None,
        })?;
        let wait = option(with, "wait", "a time such as 5s", |text| text::parse_duration(text).ok())?;
        Ok(Self {
            scope: scope.unwrap_or(if ids.is_empty() { Scope::Run } else { Scope::Case }),
            may_widen: scope.is_none() && !contains.is_empty(),
            contains,
            level: option(with, "level", "debug, info, warn or error", Level::named)?,
            wait: wait.unwrap_or(if scope == Some(Scope::All) { Duration::ZERO } else { DEFAULT_WAIT }),
            ids: ids.to_vec(),
            began_ms: marks.taken_ms,
        })
    }

    /// Searches until it has found something and a pause brings no more, or the wait is over.
    async fn settle<Opening>(mut self, open: impl Fn() -> Opening) -> Result<Value, SearchError>
    where
        Opening: Future<Output = Result<Log, LogError>>,
    {
        let began = Instant::now();
        let mut count = 0;
        let (log, mut found) = loop {
            let log = open().await?;
            let found = self.once(&log).await?;
            if began.elapsed() >= self.wait || (count > 0 && found.entries.len() == count) {
                break (log, found);
            }
            count = found.entries.len();
            tokio::time::sleep(PAUSE.max(began.elapsed() / 2).min(self.wait.saturating_sub(began.elapsed()))).await;
        };
        if !found.alive && self.may_widen && self.scope == Scope::Case {
            self.scope = Scope::Run;
            found = self.once(&log).await?;
        }
        if found.alive
            && found.entries.is_empty()
            && self.level.is_some()
            && !has_any(&log, |entry| entry.level.is_some()).await
        {
            return Err(SearchError::NoLevels);
        }
        match self.scope {
            _ if found.alive => Ok(result(self.scope, &found.entries)),
            Scope::Case => Err(SearchError::NoIds),
            Scope::Run => Err(SearchError::Silent),
            Scope::All => Err(SearchError::Empty),
        }
    }

    async fn once(&self, log: &Log) -> Result<Found, SearchError> {
        // JSON escapes, colours and GBK change the bytes of all but plain words, so only those can be looked for raw.
        let words = self.contains.iter().flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric()));
        let longest = words.filter(|word| !word.is_empty()).max_by_key(|word| word.len());
        let needles = match self.scope {
            Scope::Case => self.ids.clone(),
            _ => longest.map(String::from).into_iter().collect(),
        };
        let search = self.clone();
        let (mut found, ended) =
            log.search(needles, Found::default(), move |found, entry| search.keep(found, entry)).await;
        ended?;
        if !found.alive && self.scope != Scope::Case {
            let search = self.clone();
            found.alive = has_any(log, move |entry| search.covers(entry)).await;
        }
        if found.entries.len() > MAX_ENTRIES { Err(SearchError::TooMany) } else { Ok(found) }
    }

    fn covers(&self, entry: &LogEntry) -> bool {
        match self.scope {
            Scope::Case => self.ids.iter().any(|id| has_word(&entry.text, id)),
            Scope::Run => entry.recent || entry.stamp.is_some_and(|stamp| stamp.within(self.began_ms, now_ms(), false)),
            Scope::All => true,
        }
    }

    fn keep(&self, found: &mut Found, entry: LogEntry) -> ControlFlow<()> {
        if self.covers(&entry) {
            found.alive = true;
            let holds =
                |text: &String| entry.text.contains(text) || (entry.fields.is_some() && entry.wording().contains(text));
            if entry.level >= self.level && self.contains.iter().all(holds) {
                found.entries.push(entry);
            }
        }
        if found.entries.len() > MAX_ENTRIES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

async fn has_any(log: &Log, is_wanted: impl Fn(&LogEntry) -> bool + Send + 'static) -> bool {
    let first = move |found: &mut bool, entry: LogEntry| {
        *found = is_wanted(&entry);
        if *found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    log.search(Vec::new(), false, first).await.0
}

fn needle(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn option<T>(
    with: &Map<String, Value>,
    key: &'static str,
    expected: &'static str,
    read: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, SearchError> {
    with.get(key).map(|value| value.as_str().and_then(read).ok_or(SearchError::Option(key, expected))).transpose()
}

fn result(scope: Scope, entries: &[LogEntry]) -> Value {
    let line = |entry: &LogEntry| {
        let level = entry.level.map(Level::name);
        json!({ "source": &*entry.source, "line": entry.line, "level": level, "text": entry.text, "fields": entry.fields })
    };
    let mut result = Map::new();
    result.insert("count".into(), entries.len().into());
    result.insert("scope".into(), format!("{scope:?}").to_lowercase().into());
    result.insert("lines".into(), entries.iter().map(line).collect());
    // Absent when there is none, so that `$.text not contains …` cannot hold of nothing.
    if !entries.is_empty() {
        result.insert(
            "text".into(),
            entries.iter().map(|entry| entry.text.as_str()).collect::<Vec<_>>().join("\n").into(),
        );
    }
    Value::Object(result)
}
