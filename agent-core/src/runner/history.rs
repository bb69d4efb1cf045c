//! How each case has fared lately: for `--failed`, and for the note on a failure.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::SAY;
use crate::outcome::{CaseOutcome, RunOutcome, Verdict};
use crate::phrases::Lang;
use crate::project::Project;
use crate::secret::{MASK, Redact, Redactor};

const FORMAT: u32 = 1;
const RESULTS_KEPT: usize = 10;
const PASSED: char = '.';
const PASSED_ON_RETRY: char = '~';
const FAILED: char = 'x';

/// Only cases that failed in their last runs are in it, so a healthy suite keeps no file.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct History {
    format: u32,
    cases: BTreeMap<String, Record>,
    /// The keys with a hidden secret in them.
    #[serde(skip)]
    masked: OnceLock<Vec<String>>,
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// One character a run, the latest last.
    results: String,
    /// When the present streak of failures began, and its length.
    since: String,
    streak: usize,
}

impl History {
    /// History only adds notes, so one that cannot be read is begun again.
    pub(super) fn load(project: &Project) -> Self {
        let read = fs::read(path(project)).ok().and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        read.filter(|history| history.format == FORMAT).unwrap_or(Self { format: FORMAT, ..Self::default() })
    }

    pub(super) fn failed_last(&self, key: &str) -> bool {
        // The record has `***` where the case's name holds a secret, and a password can be a word such as "admin".
        let masked = self.masked.get_or_init(|| self.cases.keys().filter(|key| key.contains(MASK)).cloned().collect());
        let mut keys = masked.iter().map(String::as_str).filter(|masked| could_be(masked, key)).chain([key]);
        keys.any(|key| self.cases.get(key).is_some_and(|record| record.streak > 0))
    }
}

/// Whether hiding some parts of `plain` could give `masked`.
fn could_be(masked: &str, plain: &str) -> bool {
    let Some((before, last)) = masked.rsplit_once(MASK) else { return false };
    let mut pieces = before.split(MASK);
    let first = pieces.next().unwrap_or_default();
    let middle = plain.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle.and_then(|middle| pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}

/// Only the names of cases: the environment and the file must stay, for `--failed` to find them.
impl Redact for History {
    fn hide_secrets(&mut self, redactor: &Redactor) {
        let hide = |(key, record): (String, Record)| {
            let mut parts: Vec<String> = key.splitn(3, '|').map(str::to_owned).collect();
            parts.last_mut().into_iter().for_each(|name| name.hide_secrets(redactor));
            (parts.join("|"), record)
        };
        self.cases = std::mem::take(&mut self.cases).into_iter().map(hide).collect();
    }
}

impl Record {
    /// Adds a result, and gives the note for a failure.
    fn add(&mut self, result: char, when: &str, lang: Lang) -> Option<String> {
        self.results = self.results.chars().skip((self.results.len() + 1).saturating_sub(RESULTS_KEPT)).collect();
        self.results.push(result);
        self.streak = if result == FAILED { self.streak + 1 } else { 0 };
        if self.streak == 1 {
            when.clone_into(&mut self.since);
        }
        let has_recovered_before = self.results.trim_end_matches(FAILED).contains([FAILED, PASSED_ON_RETRY]);
        let (failures, runs) = (self.results.matches(FAILED).count(), self.results.len());
        match self.streak {
            0 => None,
            1 | 2 if has_recovered_before => {
                Some(SAY.say(lang, "history_flaky", &[("n", &failures), ("count", &runs)]))
            }
            1 => Some(SAY.say(lang, "history_new", &[])),
            streak => Some(SAY.say(lang, "history_since", &[("when", &self.since), ("n", &streak)])),
        }
    }
}

/// The same from whichever folder the case is run. Each environment has its own history.
pub(super) fn key(project: &Project, file: Option<&Path>, name: &str) -> String {
    let file = file.and_then(|file| file.canonicalize().ok()).unwrap_or_default();
    // On Windows a resolved path begins with `\\?\`, and the root does not.
    let from_resolved_root = || file.strip_prefix(project.root.canonicalize().ok()?).ok();
    let file = file.strip_prefix(&project.root).ok().or_else(from_resolved_root).unwrap_or(&file);
    let name = crate::case::without_cells(name);
    format!("{}|{}|{name}", project.target.name.as_deref().unwrap_or_default(), crate::text::portable(file))
}

/// Notes on each failure how it has fared, and keeps the results of the run.
pub(super) fn update(project: &Project, redactor: &Redactor, run: &mut RunOutcome) {
    let result = |case: &CaseOutcome| match case.verdict {
        Verdict::Skipped => None,
        Verdict::Pass => Some(if case.flaky { PASSED_ON_RETRY } else { PASSED }),
        _ => Some(FAILED),
    };
    let path = path(project);
    if run.cases.iter().filter_map(result).all(|result| result == PASSED) && !path.exists() {
        return;
    }
    // Two runs in one folder take turns, so that neither loses the other's results.
    let _turn = File::create(path.with_extension("lock")).inspect(|file| drop(file.lock()));
    let mut history = History::load(project);
    let when = jiff::ZonedDateTime::now().strftime("%Y-%m-%d %H:%M %:z").to_string();
    // Two cases of one name in one file share a record, which the one that did worse decides.
    let mut results: BTreeMap<String, Vec<&mut CaseOutcome>> = BTreeMap::new();
    // A client's case of the MCP server runs from a file that is gone afterwards.
    let is_lasting = |file: &str| !Path::new(file).iter().any(|part| part == ".test-agent");
    for case in run.cases.iter_mut().filter(|case| case.file.as_deref().is_none_or(is_lasting)) {
        results.entry(key(project, case.file.as_deref().map(Path::new), &case.name)).or_default().push(case);
    }
    // A pass matters only to a case that has a record.
    let mut packed_passes = BTreeSet::new();
    for case in run.packed.cases().take_while(|_| !history.cases.is_empty()) {
        let key = key(project, case.file.as_deref().map(Path::new), &case.name);
        if history.cases.contains_key(&key) {
            results.entry(key.clone()).or_default();
            packed_passes.insert(key);
        }
    }
    for (key, cases) in results {
        let has = |r| cases.iter().any(|case| result(case) == Some(r)) || (r == PASSED && packed_passes.contains(&key));
        let Some(worst) = [FAILED, PASSED_ON_RETRY, PASSED].into_iter().find(|r| has(*r)) else { continue };
        let note = history.cases.entry(key).or_default().add(worst, &when, run.lang);
        for case in cases.into_iter().filter(|case| matches!(case.verdict, Verdict::Fail | Verdict::Error)) {
            case.history.clone_from(&note);
        }
    }
    history.cases.retain(|_, record| record.results.contains([FAILED, PASSED_ON_RETRY]));
    let saved = if history.cases.is_empty() {
        fs::remove_file(&path)
    } else {
        let content = redactor.redact(history).printed(|history| serde_json::json!(history).to_string());
        crate::text::write_atomically(&path, &content)
    };
    if let Err(error) = saved {
        run.warnings.push(SAY.say(run.lang, "history_lost", &[("detail", &error)]));
    }
}

fn path(project: &Project) -> PathBuf {
    project.root.join(".test-agent").join("history.json")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn note_after(results: &str) -> Option<String> {
        let mut record = Record::default();
        results.chars().enumerate().map(|(day, result)| record.add(result, &format!("day {day}"), Lang::En)).last()?
    }

    #[test]
    fn a_failure_is_new_or_steady_or_flaky() {
        assert_eq!(note_after("..x").unwrap(), "new");
        assert_eq!(note_after(".xxx").unwrap(), "failing since day 1 (3 runs)");
        assert_eq!(note_after("x..x").unwrap(), "flaky: failed 2 of the last 4 runs");
        assert_eq!(note_after("x..........x").unwrap(), "new");
        assert_eq!(note_after("xx."), None);
    }
}
