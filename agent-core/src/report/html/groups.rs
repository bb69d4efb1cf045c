//! The result of each module and each tag.

use std::cmp::Reverse;

use indexmap::IndexMap;
use maud::{Markup, html};

use super::{fold, plain, top};
use crate::outcome::{CaseOutcome, RunOutcome, Summary};
use crate::report::words::{self, Words};

const ROWS_UNFOLDED: usize = 8;

/// The ways to divide a run that tell something about it.
pub(super) struct Groups<'a>(Vec<Division<'a>>);

struct Division<'a> {
    /// The key of its heading.
    name: &'static str,
    groups_of: fn(&CaseOutcome) -> Vec<&str>,
    groups: IndexMap<&'a str, Vec<&'a CaseOutcome>>,
}

impl<'a> Groups<'a> {
    /// A module is a folder of cases or, where they are all in one, a file of several.
    pub(super) fn of(run: &'a RunOutcome) -> Self {
        let divide = |name, groups_of: fn(&CaseOutcome) -> Vec<&str>| {
            let mut groups: IndexMap<&str, Vec<&CaseOutcome>> = IndexMap::new();
            for case in &run.cases {
                groups_of(case).into_iter().for_each(|group| groups.entry(group).or_default().push(case));
            }
            (groups.len() > 1 && run.cases.len() > 1).then_some(Division { name, groups_of, groups })
        };
        let by_file = || divide("by_file", file).filter(|files| files.groups.len() < run.cases.len());
        Self([divide("by_folder", folder).or_else(by_file), divide("by_tag", tags)].into_iter().flatten().collect())
    }

    /// The filters that choose this case.
    pub(super) fn filters(&self, case: &CaseOutcome) -> Vec<String> {
        let of = |division: &Division<'_>| -> Vec<String> {
            (division.groups_of)(case).into_iter().map(|group| division.filter(group)).collect()
        };
        self.0.iter().flat_map(of).collect()
    }

    pub(super) fn render(&self, words: Words) -> Markup {
        html! {
            @if !self.0.is_empty() {
                div id="groups" {
                    @for division in &self.0 {
                        section.panel { h2 { (words.get(division.name)) } (division.rows(words)) }
                    }
                }
            }
        }
    }
}

impl Division<'_> {
    fn filter(&self, group: &str) -> String {
        format!("{}-{}", self.name, self.groups.get_index_of(group).unwrap_or_default())
    }

    fn rows(&self, words: Words) -> Markup {
        let mut groups: Vec<_> =
            self.groups.iter().map(|(name, cases)| (*name, Summary::of(cases.iter().copied()))).collect();
        groups.sort_by_key(|(name, summary)| (Reverse((summary.fail + summary.error, summary.inconclusive)), *name));
        let row = |(group, summary): &(&str, Summary)| {
            let name = if group.is_empty() { words.get("untagged").into() } else { plain(group) };
            html! {
                button.group data-filter=(self.filter(group)) data-name=(name) {
                    b { (name) } " " span.faint { (words.parts(summary, [0, 0], 0).join(&words.get("comma"))) }
                    (top::bar(&words::counts(summary)))
                }
            }
        };
        fold::rows(&groups.iter().map(row).collect::<Vec<_>>(), ROWS_UNFOLDED, words)
    }
}

fn file(case: &CaseOutcome) -> Vec<&str> {
    vec![case.file.as_deref().unwrap_or(".")]
}

fn folder(case: &CaseOutcome) -> Vec<&str> {
    let folder = case.file.as_ref().and_then(|file| file.rsplit_once(['/', '\\'])).map(|(folder, _)| folder);
    vec![folder.filter(|folder| !folder.is_empty()).unwrap_or(".")]
}

fn tags(case: &CaseOutcome) -> Vec<&str> {
    let tags: indexmap::IndexSet<&str> = case.tags.iter().map(String::as_str).collect();
    if tags.is_empty() { vec![""] } else { tags.into_iter().collect() }
}
