//! From the calls of a source to its cases.

use std::collections::HashSet;

use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::secrets::Secrets;
use super::source::{Call, Credentials, Source, Uncovered, Variable};
use super::{SAY, chains};
use crate::case::{As, Case, Expectation, Step};
use crate::check::Check;
use crate::generate::output::slug;
use crate::phrases::Lang;
use crate::text::{one_line, printable, shorten};

const LONGEST_DESCRIPTION: usize = 600;
const LONGEST_SOURCE: usize = 600;

pub(super) struct Imported {
    pub case: Case,
    /// The outermost folder of its first call.
    pub folder: Option<String>,
    pub rows: Vec<Map<String, Value>>,
}

pub(super) struct Builder<'a> {
    pub secrets: &'a Secrets,
    /// The variables that the project file holds.
    pub shared: &'a [String],
    /// Some call has credentials, so those that have none must say so.
    pub marks_anonymous: bool,
    pub lang: Lang,
}

impl Builder<'_> {
    /// Takes the source's calls, and adds to its `left` what they do not cover.
    pub(super) fn cases(&self, source: &mut Source) -> Vec<Imported> {
        let (skipped, mut calls): (Vec<Call>, Vec<Call>) =
            std::mem::take(&mut source.calls).into_iter().partition(|call| call.skip.is_some());
        chains::drop_unused_captures(&mut calls);
        // What one case writes, another may read, so they keep their order.
        let serial = source.is_sequence && !calls.iter().all(Call::is_read);
        let lengths: Vec<usize> = chains::of(source, &calls).iter().map(ExactSizeIterator::len).collect();
        let mut calls = calls.into_iter().chain(skipped);
        let chains = lengths.into_iter().chain(std::iter::repeat(1));
        let chains = chains.map(|length| calls.by_ref().take(length).collect::<Vec<_>>());
        chains.take_while(|chain| !chain.is_empty()).map(|chain| self.case(source, chain, serial)).collect()
    }

    fn case(&self, source: &mut Source, mut calls: Vec<Call>, serial: bool) -> Imported {
        let mut case =
            Case { serial, keep_going: source.is_sequence && calls.len() > 1, ..self.heading(source, &calls) };
        let columns = self.define_variables(source, &mut calls, &mut case);
        let has_checks = calls.iter().any(|call| !call.step.checks.is_empty());
        let folder = calls.first().and_then(|call| call.folders.first().cloned());
        let is_alone = calls.len() == 1;
        for mut call in calls {
            for gap in std::mem::take(&mut call.uncovered) {
                let text = self.secrets.masked(&gap.text);
                let text = shorten(&one_line(&text), LONGEST_SOURCE).into_owned();
                let owner = Some(call.name()).filter(|_| !is_alone);
                case.uncovered.push(
                    [owner, gap.name.clone(), Some(text.clone())].into_iter().flatten().collect::<Vec<_>>().join(": "),
                );
                let place = gap.name.map_or(call.place.clone(), |name| format!("{} › {name}", call.place));
                source.leave(&place, format!("{}: {}", gap.reason, shorten(&text, 100)));
            }
            call.omissions.into_iter().for_each(|omission| omission.add_to(&mut case));
            if source.is_sequence && has_checks {
                self.allow_refusals(&mut call.step);
            }
            let identity = match call.credentials {
                Credentials::Given(given) => Some(given),
                Credentials::Unstated if !self.marks_anonymous => None,
                _ => Some(As::Named("anonymous".to_owned())),
            };
            case.steps.push(Step { identity, name: call.step.name.clone().filter(|_| !is_alone), ..call.step });
        }
        share_identity(&mut case);
        let cells = |row: &Map<String, Value>| {
            columns.iter().map(|name| (name.clone(), row.get(name).cloned().unwrap_or_default())).collect()
        };
        let rows = source.rows.iter().filter(|_| !columns.is_empty()).map(cells).collect();
        Imported { case, folder, rows }
    }

    fn heading(&self, source: &Source, calls: &[Call]) -> Case {
        let tags = calls.iter().flat_map(|call| &call.folders).filter(|folder| folder.contains(char::is_alphanumeric));
        let tags: IndexSet<String> = tags.map(|folder| slug(folder)).collect();
        let heading = Case { tags: tags.into_iter().collect(), ..Case::default() };
        match calls {
            [only] => {
                let description =
                    only.description.as_deref().map(str::trim).filter(|text| !text.is_empty() && *text != only.name());
                let description = description.map(|text| self.secrets.masked(&printable(text)));
                let description = description.map(|text| shorten(&text, LONGEST_DESCRIPTION).into_owned());
                Case { name: only.name(), description, skip: only.skip.clone(), ..heading }
            }
            [first, .., last] => {
                let common = first.folders.iter().zip(&last.folders).take_while(|(a, b)| a == b).last();
                let owner = common.map_or(&source.title, |(folder, _)| folder);
                Case { name: one_line(&format!("{owner}: {} → {}", first.name(), last.name())), ..heading }
            }
            [] => heading,
        }
    }

    /// Fills the case's `vars`, holds back each step that lacks a value, and gives the columns that are used.
    fn define_variables(&self, source: &mut Source, calls: &mut [Call], case: &mut Case) -> Vec<String> {
        let (mut captured, mut wanted) = (HashSet::new(), Vec::new());
        for call in calls {
            let is_open = |name: &String| !captured.contains(name) && !name.starts_with("env.") && name != "unique";
            let open: Vec<String> = call.variables().into_iter().filter(is_open).collect();
            let is_lost = |name: &&String| matches!(source.variables.get(*name), None | Some(Variable::Lost));
            if let Some(name) = open.iter().find(is_lost).filter(|_| call.skip.is_none()) {
                call.step.when = Check::parse_condition(&format!("${{{name}}} != null")).ok();
                let (text, reason) =
                    (SAY.say(self.lang, "held", &[("name", name)]), SAY.say(self.lang, "not_sent", &[]));
                call.uncovered.push(Uncovered { name: None, text, reason, task: None });
            }
            wanted.extend(open);
            // One that may not happen can have a value to start from.
            let has_start = |name: &&String| matches!(source.variables.get(*name), Some(Variable::Computed(_)));
            captured.extend(
                call.step.captures.iter().map(|capture| &capture.name).filter(|name| !has_start(name)).cloned(),
            );
        }
        let mut columns = Vec::new();
        for name in chains::with_ingredients(source, wanted) {
            let variable = source.variables.get(&name).cloned().unwrap_or(Variable::Lost);
            if matches!(variable, Variable::Undefined(_)) {
                let reason = SAY.say(self.lang, "undefined", &[("name", &name)]);
                if source.left.iter().all(|left| left.reason != reason) {
                    source.leave(&case.name, reason);
                }
            }
            match variable {
                Variable::Column => columns.push(name),
                Variable::Setting { .. } | Variable::Undefined(_) if self.shared.contains(&name) => {}
                Variable::Setting { value, .. } | Variable::Undefined(value) | Variable::Computed(value) => {
                    case.vars.insert(name, value);
                }
                Variable::Lost if name.starts_with("env.") => {}
                Variable::Lost => drop(case.vars.insert(name, Value::Null)),
            }
        }
        columns
    }

    /// Where it came from, a step that names no status was judged by its other assertions, whatever it got.
    fn allow_refusals(&self, step: &mut Step) {
        let names_status = |own: &Expectation| own.check.sides().iter().all(Check::names_status);
        if let Ok(check) = Check::parse("http_status < 500")
            && !step.checks.iter().any(names_status)
        {
            let clause = Some(SAY.say(self.lang, "any_status", &[]));
            step.checks.insert(0, Expectation { clause, ..Expectation::new(check) });
        }
    }
}

/// The name that most steps are sent under goes to the top.
fn share_identity(case: &mut Case) {
    let count = |who: &As| case.steps.iter().filter(|step| step.identity.as_ref() == Some(who)).count();
    let named = case.steps.iter().filter_map(|step| step.identity.as_ref()).filter(|who| matches!(who, As::Named(_)));
    let usual = named.max_by_key(|who| count(who)).filter(|_| case.steps.iter().all(|step| step.identity.is_some()));
    case.identity = usual.cloned();
    case.steps.iter_mut().filter(|step| step.identity == case.identity).for_each(|step| step.identity = None);
}
