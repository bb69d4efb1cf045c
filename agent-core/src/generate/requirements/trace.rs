//! Traceability: what became of each requirement, and what of the API no case reaches.

use serde::Serialize;
use serde_json::{Value, json};

use super::SAY;
use super::document::{Document, Requirement};
use super::points::{Design, Note, Point};
use crate::agent::{Attempt, CaseFile, Saving};
use crate::case::Case;
use crate::generate::coverage::{self, Reach};
use crate::generate::output::{self, FileNames, GeneratedFile, cell};
use crate::guard;
use crate::outcome::{RunOutcome, Verdict};
use crate::phrases::Lang;
use crate::project::Project;
use crate::text::{self, one_line};

const LONGEST_NAME: usize = 60;
const STANDINGS: [&str; 5] = ["tested", "partly_tested", "untested", "ambiguous", "at_odds"];

pub(crate) struct Trace {
    lang: Lang,
    document: Document,
    notes: Vec<Note>,
    points: Vec<Traced>,
    reach: Vec<Reach>,
    /// Cases with no steps, each with its file, for what should have had a case and has none.
    placeholders: Vec<(String, Case)>,
}

/// What [`Trace::take_unfit`] dropped.
pub(crate) struct Unfit {
    /// Why each point was dropped, and what the model could not test.
    pub reasons: Vec<String>,
    /// The places of the items that should have a case, and are left with none.
    pub unserved: Vec<String>,
}

#[derive(Serialize)]
struct Traced {
    #[serde(flatten)]
    point: Point,
    /// `None` when no case could be made.
    file: Option<String>,
    /// Why there is no case, or what the case leaves out.
    shortfall: Vec<String>,
    disagreements: Vec<String>,
    verdict: Option<Verdict>,
    #[serde(skip)]
    case: Option<Case>,
}

impl Trace {
    /// `attempts` has one for each of the design's points.
    pub(crate) fn new(
        project: &Project,
        document: Document,
        design: Design,
        attempts: Vec<Attempt>,
        lang: Lang,
    ) -> Self {
        let (mut points, mut placeholders, mut names) = (Vec::<Traced>::new(), Vec::new(), FileNames::default());
        let mut file_for = |ids: &[String], title: &str| {
            names.take(&format!("{}.yaml", output::file_stem(&format!("{} {title}", ids.join(" ")))))
        };
        for (point, attempt) in design.points.into_iter().zip(attempts) {
            let has_check = attempt.case.steps.iter().any(|step| !step.checks.is_empty());
            let name = file_for(&point.requirements, &point.title);
            let empty = || placeholder(&point.requirements, &point.title, &point.task, lang);
            placeholders.extend((!has_check).then(|| (name.clone(), empty())));
            let file = has_check.then_some(name);
            let left_out = attempt.case.uncovered.iter().map(|clause| SAY.say(lang, "left_out", &[("clause", clause)]));
            let mut shortfall: Vec<String> = attempt.outcome.stopped.into_iter().chain(left_out).collect();
            shortfall.extend((!has_check && shortfall.is_empty()).then(|| SAY.say(lang, "no_check", &[])));
            let case = has_check.then(|| Case {
                name: one_line(&point.title),
                description: Some(text::printable(&point.quote).into_owned()),
                tags: vec!["requirements".to_owned(), point.kind.clone()],
                covers: point.requirements.clone(),
                // Half a plan may lack the very check that makes a refusal expected, and raise a false alarm.
                skip: (!attempt.case.uncovered.is_empty()).then(|| SAY.say(lang, "unfinished", &[])),
                ..attempt.case
            });
            points.push(Traced { point, file, shortfall, disagreements: attempt.disagreements, verdict: None, case });
        }
        let is_dealt_with = |item: &&Requirement| {
            design.notes.iter().any(|note| note.excuses(item))
                || points.iter().any(|traced| traced.point.requirements.contains(&item.id))
        };
        for item in document.requirements.iter().filter(|item| !is_dealt_with(item)) {
            let (ids, title) = (std::slice::from_ref(&item.id), text::shorten(&item.text, LONGEST_NAME));
            placeholders.push((file_for(ids, "unfinished"), placeholder(ids, &title, &item.text, lang)));
        }
        points.extend(design.refused.into_iter().map(|(point, fault)| Traced {
            point,
            file: None,
            shortfall: vec![fault],
            disagreements: Vec::new(),
            verdict: None,
            case: None,
        }));
        let reach = coverage::reach(&project.catalogue, points.iter().filter_map(|traced| traced.case.as_ref()));
        Self { lang, document, notes: design.notes, points, reach, placeholders }
    }

    /// For points that no person asked for: drops those that are unfinished or may change what exists.
    pub(crate) fn take_unfit(&mut self, project: &Project) -> Unfit {
        self.placeholders.clear();
        let needs_a_case = |item: &&Requirement| {
            self.points_of(item).next().is_some() || !self.notes.iter().any(|note| note.excuses(item))
        };
        let mut unserved: Vec<Requirement> = self.document.requirements.iter().filter(needs_a_case).cloned().collect();
        let mut reasons = Vec::new();
        self.points.retain(|traced| {
            let case = traced.case.as_ref().filter(|case| case.skip.is_none());
            let why = match case.map(|case| guard::foreign_write(project, &case.steps)) {
                Some(None) => return true,
                Some(Some(request)) => SAY.say(self.lang, "open_foreign_write", &[("request", &request)]),
                None => traced.shortfall.join(" "),
            };
            reasons.push(one_line(&format!("{}: {why}", traced.point.title)));
            false
        });
        let notes = self.notes.iter().filter(|note| note.standing != "background");
        reasons.extend(notes.map(|note| one_line(&note.reason)));
        unserved.retain(|item| self.points_of(item).next().is_none());
        Unfit { reasons, unserved: unserved.into_iter().map(|item| item.place).collect() }
    }

    /// How many cases have checks.
    pub(crate) fn cases(&self) -> usize {
        self.points.iter().filter(|traced| traced.file.is_some()).count()
    }

    pub(crate) fn files(&self, saving: &mut Saving<'_>) -> Vec<GeneratedFile> {
        let designed = self.points.iter().filter_map(|traced| traced.file.as_ref().zip(traced.case.as_ref()));
        let all = designed.chain(self.placeholders.iter().map(|(name, case)| (name, case)));
        all.map(|(name, case)| GeneratedFile { name: name.clone(), text: saving.file([case]).printed(CaseFile::text) })
            .collect()
    }

    pub(crate) fn add_verdicts(&mut self, outcome: &RunOutcome) {
        for traced in &mut self.points {
            let is_its_file =
                |file: &str| traced.file.as_ref().is_some_and(|name| std::path::Path::new(file).ends_with(name));
            traced.verdict = outcome
                .cases
                .iter()
                .find(|case| case.file.as_deref().is_some_and(is_its_file))
                .map(|case| case.verdict);
        }
    }

    pub(crate) fn json(&self) -> Value {
        let requirement = |item: &Requirement| {
            let files: Vec<&String> = self.points_of(item).filter_map(|traced| traced.file.as_ref()).collect();
            let Requirement { id, text, place, .. } = item;
            json!({"id": id, "text": text, "place": place, "standing": self.standings(item), "cases": files, "reasons": self.reasons(item)})
        };
        let requirements: Vec<Value> = self.document.requirements.iter().map(requirement).collect();
        json!({"format": 1, "requirements": requirements, "points": self.points, "operations": self.reach, "skipped_sheets": self.document.skipped_sheets, "skipped_rows": self.document.skipped_rows})
    }

    /// The counts, and each requirement that needs a person's eye.
    pub(crate) fn text(&self) -> String {
        let mut lines = vec![self.counts()];
        for item in &self.document.requirements {
            if !matches!(self.standings(item).as_slice(), ["tested" | "background"]) {
                lines.push(format!(
                    "  {} ({}): {}",
                    item.id,
                    self.standing_words(item),
                    one_line(&self.reasons(item).join(" "))
                ));
            }
        }
        lines.extend(self.skipped());
        lines.join("\n")
    }

    pub(crate) fn markdown(&self) -> String {
        let say = |key: &str| SAY.say(self.lang, key, &[]);
        let mut lines = vec![format!("# {}\n", say("title")), format!("{}\n", self.counts())];
        lines.extend(self.skipped().map(|line| format!("{}\n", cell(&line))));
        lines.extend([say("requirement_columns"), "| --- | --- | --- | --- | --- |".to_owned()]);
        for item in &self.document.requirements {
            let case = |traced: &Traced| {
                let verdict = traced.verdict.map(|verdict| format!(" **{}**", verdict.label()));
                Some(format!(
                    "[{}](<{}>) ({}){}",
                    cell(&traced.point.title),
                    traced.file.as_ref()?,
                    traced.point.kind,
                    verdict.unwrap_or_default()
                ))
            };
            let cases: Vec<String> = self.points_of(item).filter_map(case).collect();
            let (words, why) = (cell(&text::shorten(&item.text, 300)), cell(&self.reasons(item).join(" ")));
            lines.push(format!(
                "| {} | {words} | {} | {} | {why} |",
                cell(&item.id),
                self.standing_words(item),
                cases.join("<br>")
            ));
        }
        let gaps: Vec<&Reach> =
            self.reach.iter().filter(|reach| !reach.reached || !reach.unreached_statuses.is_empty()).collect();
        if !gaps.is_empty() {
            lines.extend([
                format!("\n## {}\n", say("unreached")),
                say("unreached_columns"),
                "| --- | --- |".to_owned(),
            ]);
        }
        for reach in gaps {
            let missing = if reach.reached { reach.unreached_statuses.join(", ") } else { say("never_called") };
            lines.push(format!("| {} | {} |", cell(&reach.request), cell(&missing)));
        }
        lines.join("\n") + "\n"
    }

    fn points_of<'a>(&'a self, item: &'a Requirement) -> impl Iterator<Item = &'a Traced> {
        self.points.iter().filter(|traced| traced.point.requirements.contains(&item.id))
    }

    /// How far it is tested, then what else is to be said of it.
    fn standings(&self, item: &Requirement) -> Vec<&'static str> {
        let noted =
            |standing: &str| self.notes.iter().any(|note| note.requirement == item.id && note.standing == standing);
        let points: Vec<&Traced> = self.points_of(item).collect();
        let is_whole = points.iter().all(|traced| traced.shortfall.is_empty()) && !noted("untestable");
        let extent = match points.iter().any(|traced| traced.file.is_some()) {
            true if is_whole => "tested",
            true => "partly_tested",
            false if points.is_empty() && noted("background") => "background",
            false => "untested",
        };
        let at_odds = noted("at_odds") || points.iter().any(|traced| !traced.disagreements.is_empty());
        std::iter::once(extent)
            .chain(noted("ambiguous").then_some("ambiguous"))
            .chain(at_odds.then_some("at_odds"))
            .collect()
    }

    fn standing_words(&self, item: &Requirement) -> String {
        self.standings(item).into_iter().map(|key| SAY.say(self.lang, key, &[])).collect::<Vec<_>>().join(", ")
    }

    fn reasons(&self, item: &Requirement) -> Vec<String> {
        let notes = self.notes.iter().filter(|note| note.requirement == item.id && note.standing != "background");
        let of_point = |traced: &Traced| {
            let all: Vec<&str> = traced.shortfall.iter().chain(&traced.disagreements).map(String::as_str).collect();
            (!all.is_empty()).then(|| format!("{}: {}", traced.point.title, all.join("; ")))
        };
        let mut reasons: Vec<String> =
            notes.map(|note| note.reason.clone()).chain(self.points_of(item).filter_map(of_point)).collect();
        if reasons.is_empty() && self.standings(item) == ["untested"] {
            reasons.push(SAY.say(self.lang, "no_point", &[]));
        }
        reasons
    }

    fn counts(&self) -> String {
        let count = |standing: &&str| {
            self.document.requirements.iter().filter(|item| self.standings(item).contains(standing)).count()
        };
        let counts: Vec<String> =
            STANDINGS.iter().map(|key| format!("{} {}", count(key), SAY.say(self.lang, key, &[]))).collect();
        let is_skipped = |traced: &&Traced| traced.case.as_ref().is_some_and(|case| case.skip.is_some());
        let unfinished = self.points.iter().filter(is_skipped).count() + self.placeholders.len();
        let total = self.document.requirements.len() - count(&"background");
        let line = SAY.say(
            self.lang,
            "counts",
            &[("cases", &self.cases()), ("total", &total), ("counts", &counts.join(", "))],
        );
        if unfinished == 0 {
            line
        } else {
            SAY.say(self.lang, "with_unfinished", &[("counts", &line), ("n", &unfinished)])
        }
    }

    fn skipped(&self) -> impl Iterator<Item = String> {
        let Document { skipped_sheets, skipped_rows, .. } = &self.document;
        let sheets =
            skipped_sheets.iter().map(|sheet| SAY.say(self.lang, "skipped_sheet", &[("sheet", &one_line(sheet))]));
        let rows = || SAY.say(self.lang, "skipped_rows", &[("rows", &one_line(&skipped_rows.join(", ")))]);
        sheets.chain((!skipped_rows.is_empty()).then(rows))
    }
}

/// Without it the folder would hold no sign of the missing case, and a later run of the rest would pass.
fn placeholder(covers: &[String], title: &str, untested: &str, lang: Lang) -> Case {
    Case {
        name: one_line(title),
        tags: vec!["requirements".to_owned()],
        covers: covers.to_vec(),
        uncovered: vec![one_line(untested)],
        skip: Some(SAY.say(lang, "unfinished", &[])),
        ..Case::default()
    }
}
