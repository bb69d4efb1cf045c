//! A journal, read back.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};

use serde_json::Value;

use super::entry::{FORMAT, Header, JournalLine, Next};
use super::store::{Claim, Folder};
use super::trail::Trail;
use crate::outcome::{CaseOutcome, Packed, RunKind, RunOutcome};
use crate::runner::{RunnerError, SAY};

pub(crate) struct Past {
    pub header: Header,
    pub folder: Folder,
    /// Held from before the journal was read, when the run is to be resumed.
    pub(super) claim: Option<Claim>,
    pub notes: Vec<(String, Value)>,
    pub(super) cases: BTreeMap<usize, (Next, CaseOutcome)>,
    /// Only in a suite that is to be shown: a resumed run looks its cases up one by one.
    packed: Packed,
    pub(super) trails: BTreeMap<usize, Trail>,
    end: Option<RunOutcome>,
    /// The length of its whole lines, when a part of another follows them.
    pub(super) torn_at: Option<u64>,
}

impl Past {
    pub(crate) fn read(folder: Folder, claim: Option<Claim>) -> Result<Self, RunnerError> {
        let path = folder.journal();
        let fault = |cause: &dyn std::fmt::Display| RunnerError(format!("cannot read {}: {cause}", path.display()));
        let mut reader = BufReader::new(File::open(&path).map_err(|error| fault(&error))?);
        let mut line = Vec::new();
        let mut length = reader.read_until(b'\n', &mut line).map_err(|error| fault(&error))? as u64;
        let mut header = header(&line).map_err(|cause| fault(&cause))?;
        if claim.is_none() {
            // It names every case of a suite, and only `resume` reads it.
            header.request = Value::Null;
        }
        let (notes, cases, packed, trails) = Default::default();
        let mut past = Self { header, folder, claim, notes, cases, packed, trails, end: None, torn_at: None };
        for number in 2_u64.. {
            line.clear();
            length += match reader.read_until(b'\n', &mut line).map_err(|error| fault(&error))? {
                0 => break,
                read if line.ends_with(b"\n") => read as u64,
                _ => {
                    past.torn_at = Some(length);
                    break;
                }
            };
            // It may have recorded a write, so going on without it could send that twice.
            past.add(parse(&line).map_err(|error| fault(&format!("line {number} is damaged ({error})")))?);
        }
        if past.folder.is_broken() {
            past.trails.values_mut().for_each(Trail::distrust);
        }
        Ok(past)
    }

    fn add(&mut self, entry: JournalLine<'_>) {
        match entry {
            JournalLine::Run(_) => {}
            JournalLine::Resumed { .. } => self.end = None,
            JournalLine::Note { kind, data } => self.notes.push((kind.into_owned(), data)),
            JournalLine::Sending { spot, request } => {
                self.trails.entry(spot.position).or_default().add_sending(spot, request.into_owned());
            }
            JournalLine::Round { spot, amended, saved } => {
                self.trails.entry(spot.position).or_default().add_round(spot, *saved, amended);
            }
            JournalLine::Case { next, outcome } => {
                match next {
                    Next::Restart => drop(self.trails.insert(outcome.position, Trail::restart())),
                    // A task goes through its steps again even so, to come to the same end.
                    Next::Finished if self.header.kind == RunKind::Suite => drop(self.trails.remove(&outcome.position)),
                    Next::Finished | Next::Continue => {}
                }
                let (position, outcome) = (outcome.position, outcome.into_owned());
                let may_pack = next == Next::Finished && self.header.kind == RunKind::Suite && self.claim.is_none();
                match if may_pack { self.packed.offer(outcome) } else { Some(outcome) } {
                    Some(outcome) => self.cases.insert(position, (next, outcome)),
                    None => self.cases.remove(&position),
                };
            }
            JournalLine::End { run, cases } => {
                let cases = cases.into_iter().map(std::borrow::Cow::into_owned).collect();
                self.end = Some(RunOutcome { cases, ..run.into_owned() });
            }
        }
    }

    /// The run as it ended, or as far as it got.
    pub(crate) fn outcome(&self) -> RunOutcome {
        let lang = self.header.lang;
        let mut run = self.end.clone().unwrap_or_else(|| RunOutcome { interrupted: true, ..self.header.outcome() });
        if self.end.is_none() || self.header.kind == RunKind::Suite {
            let mut cases: BTreeMap<_, _> = self.cases.iter().map(|(at, (_, case))| (*at, case.clone())).collect();
            cases.extend(run.cases.drain(..).map(|case| (case.position, case)));
            for (position, trail) in self.trails.iter().filter(|(_, trail)| !trail.is_empty()) {
                cases.entry(*position).or_insert_with(|| self.unfinished(*position, trail));
            }
            run.cases = cases.into_values().collect();
            run.packed = self.packed.clone();
        }
        run.warnings.extend(self.torn_at.map(|_| SAY.say(lang, "torn_line", &[])));
        run
    }

    fn unfinished(&self, position: usize, trail: &Trail) -> CaseOutcome {
        let lang = self.header.lang;
        let task = self.notes.iter().find(|(kind, _)| kind == "task").and_then(|(_, data)| data.get("task")?.as_str());
        let mut case = CaseOutcome {
            name: task.map_or_else(|| format!("#{}", position + 1), str::to_owned),
            position,
            steps: trail.steps().cloned().collect(),
            stopped: Some(SAY.say(lang, "interrupted", &[])),
            warnings: trail
                .requests_in_flight()
                .map(|sent| SAY.say(lang, "in_flight", &[("request", &sent)]))
                .collect(),
            left_behind: trail.unreached_cleanups(),
            ..CaseOutcome::default()
        };
        case.decide(lang);
        case
    }

    pub(crate) fn is_claimed(&self) -> bool {
        self.claim.is_some()
    }

    /// The clean-up that the run still owes.
    pub(crate) fn owed(&self) -> Vec<String> {
        self.trails.values().flat_map(Trail::unreached_cleanups).collect()
    }
}

/// Why the first line of a journal cannot be read.
#[derive(Debug, thiserror::Error)]
enum HeaderError {
    #[error("the run was cut off before it had begun, and sent nothing")]
    CutOff,
    #[error("it has format {0}, which needs a newer test-agent")]
    LaterFormat(u64),
    #[error("it is not a journal")]
    NoJournal,
}

fn header(line: &[u8]) -> Result<Header, HeaderError> {
    let first = serde_json::from_slice::<Value>(line).ok().filter(|_| line.ends_with(b"\n"));
    let mut first = first.ok_or(HeaderError::CutOff)?;
    let mut header = first.get_mut("run").map(Value::take).unwrap_or_default();
    // It can be large, so it is moved across and not built a second time.
    let request = header.get_mut("request").map(Value::take).unwrap_or_default();
    match header.get("format").and_then(Value::as_u64) {
        Some(format) if format > FORMAT.into() => Err(HeaderError::LaterFormat(format)),
        _ => serde_json::from_value(header)
            .map(|header| Header { request, ..header })
            .map_err(|_| HeaderError::NoJournal),
    }
}

fn parse(line: &[u8]) -> serde_json::Result<JournalLine<'static>> {
    serde_json::from_slice(line)
}
