//! What a suite covers and what it leaves out: for the terminal, for programs, and as a page beside the cases.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::SAY;
use super::suite::{OperationCases, Suite};
use crate::generate::coverage::{Reach, reach};
use crate::generate::output::cell;
use crate::outcome::{RunOutcome, Verdict};
use crate::project::{Project, UnusedKeywords};
use crate::text;

const REASONS_SHOWN: usize = 12;
const OPERATIONS_SHOWN: usize = 5;

pub(crate) struct Summary<'a> {
    suite: &'a Suite,
    reach: Vec<Reach>,
    unused: UnusedKeywords,
}

impl<'a> Summary<'a> {
    pub(crate) fn of(suite: &'a Suite, project: &Project) -> Self {
        let reach = reach(&project.catalogue, suite.cases());
        Self { suite, reach, unused: project.catalogue.unused_keywords() }
    }

    fn rows(&self) -> impl Iterator<Item = (&OperationCases, &Reach)> {
        self.suite.entries.iter().zip(&self.reach)
    }

    /// The number of cases that are not skipped.
    fn cases(&self) -> usize {
        self.suite.cases().filter(|case| case.skip.is_none()).count()
    }

    fn tested(&self) -> usize {
        self.suite.entries.iter().filter(|entry| entry.obstacle.is_none()).count()
    }

    fn totals(&self) -> String {
        let statuses: usize = self.reach.iter().map(|entry| entry.unreached_statuses.len()).sum();
        SAY.say(
            self.suite.lang,
            "totals",
            &[
                ("cases", &self.cases()),
                ("tested", &self.tested()),
                ("operations", &self.reach.len()),
                ("unreached", &self.reach.iter().filter(|entry| !entry.reached).count()),
                ("statuses", &statuses),
            ],
        )
    }

    /// The totals, then the operations that cannot be tested, grouped by reason. `page` has the rest.
    pub(crate) fn text(&self, page: &std::path::Path) -> String {
        let lang = self.suite.lang;
        let mut groups = IndexMap::<_, Vec<&str>>::new();
        for gap in self.suite.gaps() {
            groups.entry((gap.reason, gap.remedy)).or_default().push(gap.request);
        }
        groups.sort_by_cached_key(|_, requests| std::cmp::Reverse(requests.len()));
        let more = |count: usize| (count > 0).then(|| SAY.say(lang, "more", &[("count", &count)]));
        let mut lines = vec![self.totals()];
        for ((reason, remedy), requests) in groups.iter().take(REASONS_SHOWN) {
            lines.push(format!("\n{}", SAY.say(lang, "untestable", &[("reason", reason), ("remedy", remedy)])));
            let shown = requests.iter().take(OPERATIONS_SHOWN).map(|request| (*request).to_owned());
            let hidden = more(requests.len().saturating_sub(OPERATIONS_SHOWN));
            lines.extend(shown.chain(hidden).map(|line| format!("  {line}")));
        }
        let hidden: usize = groups.values().skip(REASONS_SHOWN).map(Vec::len).sum();
        lines.extend((hidden > 0).then(|| format!("\n{}", SAY.say(lang, "more_reasons", &[("count", &hidden)]))));
        let unused = self.unused.summary(lang);
        lines.extend(unused.first().map(|_| format!("\n{}:", SAY.say(lang, "unused_keywords", &[]))));
        lines.extend(unused.iter().map(|line| format!("  {line}")));
        lines.push(format!("\n{}", SAY.say(lang, "see_page", &[("file", &page.display())])));
        text::printable(&lines.join("\n")).into_owned()
    }

    pub(crate) fn json(&self) -> Value {
        let lang = self.suite.lang;
        let operation = |(entry, reach): (&OperationCases, &Reach)| {
            let cases = entry.cases.iter().map(|case| json!({"name": case.name, "tags": case.tags, "skip": case.skip}));
            json!({
                "id": reach.operation,
                "request": reach.request,
                "file": (!entry.cases.is_empty()).then_some(&entry.file),
                "cases": cases.collect::<Value>(),
                "reached": reach.reached,
                "unreached_statuses": reach.unreached_statuses,
                "untestable": entry.obstacle.as_ref().map(|obstacle| {
                    json!({"kind": obstacle.kind(), "reason": obstacle.reason(lang), "fix": obstacle.remedy(lang)})
                }),
            })
        };
        let untestable = self.reach.len() - self.tested();
        json!({
            "format": 1,
            "summary": {"cases": self.cases(), "operations": self.reach.len(), "tested": self.tested(), "untestable": untestable},
            "operations": self.rows().map(operation).collect::<Value>(),
            "unused_keywords": self.unused.json(),
        })
    }

    /// One row for each operation, with the verdicts of `run` when there was one.
    pub(crate) fn markdown(&self, run: Option<&RunOutcome>) -> String {
        let lang = self.suite.lang;
        let verdicts: HashMap<&str, Verdict> =
            run.iter().flat_map(|run| &run.cases).map(|case| (case.name.as_str(), case.verdict)).collect();
        let mut lines = vec![SAY.say(lang, "page_heading", &[]), String::new(), self.totals(), String::new()];
        lines.extend([SAY.say(lang, "page_columns", &[]), "| --- | --- | --- | --- | --- |".to_owned()]);
        for (entry, reach) in self.rows() {
            let mut counts = IndexMap::<_, usize>::new();
            for verdict in entry.cases.iter().filter_map(|case| verdicts.get(case.name.as_str())) {
                *counts.entry(verdict.label()).or_default() += 1;
            }
            let counts: Vec<String> = counts.iter().map(|(verdict, count)| format!("{count} {verdict}")).collect();
            let cases = match entry.cases.len() {
                0 => "0".to_owned(),
                count => format!("[{count}]({})", entry.file),
            };
            let why = entry.obstacle.as_ref().map(|why| format!("{}; {}", why.reason(lang), why.remedy(lang)));
            let [request, statuses, why] =
                [reach.request.clone(), reach.unreached_statuses.join(", "), why.unwrap_or_default()]
                    .map(|text| cell(&text));
            lines.push(format!("| {request} | {cases} | {} | {statuses} | {why} |", counts.join(", ")));
        }
        let unused = self.unused.lines(lang);
        lines.extend(unused.first().map(|_| format!("\n## {}\n", SAY.say(lang, "unused_keywords", &[]))));
        lines.extend(unused.iter().map(|line| format!("- {}", cell(line))));
        lines.join("\n") + "\n"
    }
}
