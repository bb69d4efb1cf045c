//! Flows: steps that several cases share, and that a step runs with `use`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::find::{near, yaml_files};
use super::{Action, Case, Problem, Repetition, Step};
use crate::check::Check;
use crate::template;
use crate::text::nearest;

/// With those of the flows that it uses.
const MOST_STEPS: usize = 1000;
const MOST_NESTED: usize = 32;

/// `use: NAME` and its `with`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct FlowStep {
    pub name: String,
    pub with: Map<String, Value>,
}

/// A flow that can run: all the flows that it uses exist, and none leads back to it.
#[derive(Debug)]
pub(crate) struct Flow {
    pub name: String,
    /// Its `vars` are the inputs that have a default.
    pub case: Case,
    /// The variables that it uses and does not define: the inputs with no default.
    pub needs: Vec<String>,
    /// With those of the flows that it uses.
    pub captures: Vec<String>,
    size: usize,
}

#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum FlowError {
    #[error("there is no flow `{name}`; {hint}")]
    Unknown { name: String, hint: String },
    #[error("two flows are called `{0}`, at {1} and {2}; rename one")]
    Twice(String, String, String),
    #[error("the flow `{}` uses itself: {}; remove one `use`", .0.first().map_or("", String::as_str), .0.join(" → "))]
    Cycle(Vec<String>),
    #[error("the flow `{0}` has over {MOST_STEPS} steps, or flows nested over {MOST_NESTED} deep; split it")]
    TooLarge(String),
    #[error("the flow `{flow}` has no input `{name}`; {hint}")]
    UnknownInput { flow: String, name: String, hint: String },
    #[error("the flow `{flow}` needs the input `{name}`; give it in `with`, or a default in the flow's `vars`")]
    MissingInput { flow: String, name: String },
    #[error("`{name}` is both an input and a capture of the flow `{flow}`; rename one")]
    Recaptured { flow: String, name: String },
    /// The fault lies in a flow that this one uses.
    #[error("{1} (at {0})")]
    At(String, Box<FlowError>),
}

/// The flows of a project, by name.
#[derive(Debug, Default)]
pub(crate) struct Flows {
    all: HashMap<String, Result<Flow, FlowError>>,
    /// Files that were meant as flows.
    unreadable: Vec<Problem>,
}

impl Flows {
    /// The flows in `folder`, which holds little else, and in the files and folders of `cases`.
    pub(crate) fn find(folder: &Path, cases: &[PathBuf]) -> Self {
        let folder = near(folder);
        let places: Vec<_> = cases.iter().map(|path| near(path)).chain([folder.clone()]).collect();
        let (mut written, mut unreadable, mut seen) = (Vec::new(), Vec::new(), std::collections::HashSet::new());
        for path in yaml_files(&places).0.into_iter().map(|found| found.path) {
            let is_meant = path.starts_with(&folder);
            let text = super::read_text(&path);
            let has_key = text.as_ref().is_ok_and(|text| has_flow_key(text));
            if !(is_meant || has_key) || !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
                continue;
            }
            let is_meant = is_meant || text.iter().flat_map(|text| text.lines()).any(|line| line.starts_with("flow"));
            match text.and_then(|text| super::parse_file(&path, &text)) {
                Ok(cases) => written.extend(cases),
                Err(problems) => unreadable.extend(problems.into_iter().filter(|_| is_meant)),
            }
        }
        Self::of(written, unreadable)
    }

    fn of(cases: Vec<Case>, unreadable: Vec<Problem>) -> Self {
        let mut flows = Self { all: HashMap::new(), unreadable };
        let mut written = indexmap::IndexMap::<String, Case>::new();
        for (name, case) in cases.into_iter().filter_map(|case| Some((case.flow.clone()?, case))) {
            if let Some(first) = written.get(&name) {
                let twice = FlowError::Twice(name.clone(), place(first, first.line), place(&case, case.line));
                flows.all.insert(name, Err(twice));
            } else {
                written.insert(name, case);
            }
        }
        written.keys().for_each(|name| flows.resolve(name, &written, &mut Vec::new()));
        flows
    }

    pub(crate) fn get(&self, name: &str) -> Result<&Flow, FlowError> {
        let found = self.all.get(name).ok_or_else(|| self.unknown(name, self.all.keys()))?;
        found.as_ref().map_err(FlowError::clone)
    }

    /// Those that can run, by name.
    pub(crate) fn usable(&self) -> Vec<&Flow> {
        let mut usable: Vec<_> = self.all.values().flatten().collect();
        usable.sort_by_key(|flow| &flow.name);
        usable
    }

    /// Why the others cannot.
    pub(crate) fn faults(&self) -> std::collections::BTreeSet<String> {
        let errors = self.all.values().filter_map(|flow| flow.as_ref().err()).map(FlowError::to_string);
        errors.chain(self.unreadable.iter().map(Problem::to_string)).collect()
    }

    fn unknown<'a>(&self, name: &str, known: impl Iterator<Item = &'a String>) -> FlowError {
        let mut known: Vec<&str> = known.map(String::as_str).collect();
        known.sort_unstable();
        let hint = match (self.unreadable.first(), nearest(name, known.iter().copied())) {
            (Some(problem), _) => format!("it may be in a file that cannot be read: {problem}"),
            (None, Some(meant)) => format!("did you mean `{meant}`?"),
            (None, None) if known.is_empty() => format!("write a file in flows/ that says `flow: {name}`"),
            (None, None) => format!("the flows are {}", known.join(", ")),
        };
        FlowError::Unknown { name: name.to_owned(), hint }
    }

    /// `users` are the flows that lead to this one.
    fn resolve(&mut self, name: &str, written: &indexmap::IndexMap<String, Case>, users: &mut Vec<String>) {
        let Some(case) = written.get(name).filter(|_| !self.all.contains_key(name)) else { return };
        users.push(name.to_owned());
        let uses = case.steps.iter().filter_map(|step| Some((&step.flow()?.name, step.line)));
        let used = uses.into_iter().try_for_each(|(inner, line)| {
            let here = |error| FlowError::At(place(case, line), Box::new(error));
            if let Some(start) = users.iter().position(|user| user == inner) {
                return Err(here(FlowError::Cycle(users.iter().skip(start).chain([inner]).cloned().collect())));
            } else if users.len() > MOST_NESTED {
                return Err(FlowError::TooLarge(name.to_owned()));
            } else if !written.contains_key(inner) {
                return Err(here(self.unknown(inner, written.keys())));
            }
            self.resolve(inner, written, users);
            self.get(inner).map(drop)
        });
        users.pop();
        let flow = used.and_then(|()| self.outline(name, case));
        self.all.insert(name.to_owned(), flow);
    }

    /// The flows that it uses have been resolved.
    fn outline(&self, name: &str, case: &Case) -> Result<Flow, FlowError> {
        let mut flow =
            Flow { name: name.to_owned(), case: case.clone(), needs: Vec::new(), captures: Vec::new(), size: 0 };
        flow.need(case.vars.values().flat_map(|value| template::names_in(value).unwrap_or_default()));
        flow.need(case.identity.iter().flat_map(super::As::variables));
        for step in &case.steps {
            flow.size += 1;
            if let Some(call) = step.flow() {
                let inner = self.get(&call.name)?;
                flow.need(step.inputs());
                flow.need(inner.needs.iter().filter(|name| !call.with.contains_key(*name)).cloned());
                flow.capture(inner.captures.iter());
                flow.size += inner.size;
            }
            flow.need(variables(step, step));
            flow.capture(step.captures.iter().map(|capture| &capture.name));
        }
        flow.need(case.steps.iter().flat_map(|step| step.cleanup.iter().flat_map(|cleanup| variables(cleanup, step))));
        if flow.size > MOST_STEPS { Err(FlowError::TooLarge(flow.name)) } else { Ok(flow) }
    }
}

impl Flow {
    fn need(&mut self, names: impl IntoIterator<Item = String>) {
        for name in names {
            let is_known = self.captures.contains(&name) || self.inputs().any(|input| *input == name);
            self.needs.extend((!template::is_built_in(&name) && !is_known).then_some(name));
        }
    }

    fn capture<'a>(&mut self, names: impl Iterator<Item = &'a String>) {
        for name in names {
            if !self.captures.contains(name) {
                self.captures.push(name.clone());
            }
        }
    }

    /// Those with no default first.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = &String> {
        self.needs.iter().chain(self.case.vars.keys())
    }

    /// One of its steps, sent by whoever that step names, or else the step `user` that uses the flow, or else the flow.
    pub(crate) fn step_for(&self, user: &Step, inner: &Step) -> Step {
        let identity = inner.identity.as_ref().or(user.identity.as_ref()).or(self.case.identity.as_ref());
        Step { identity: identity.filter(|_| !matches!(inner.action, Action::Tool(_))).cloned(), ..inner.clone() }
    }

    /// What is wrong with these inputs. `is_defined` tells the variables of the place where the flow is used.
    pub(crate) fn objections(&self, with: &Map<String, Value>, is_defined: impl Fn(&str) -> bool) -> Vec<FlowError> {
        let flow = || self.name.clone();
        let inputs: Vec<&str> = self.inputs().map(String::as_str).collect();
        let unknown = with.keys().filter(|name| !inputs.contains(&name.as_str())).map(|name| {
            let hint = match nearest(name, inputs.iter().copied()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None if inputs.is_empty() => "it takes none".to_owned(),
                None => format!("its inputs are {}", inputs.join(", ")),
            };
            FlowError::UnknownInput { flow: flow(), name: name.clone(), hint }
        });
        let missing = self.needs.iter().filter(|name| !with.contains_key(*name) && !is_defined(name));
        // The input would hide the capture, and a clean-up would then act on the wrong thing.
        let is_set = |name: &&String| with.contains_key(*name) || self.case.vars.contains_key(*name);
        let recaptured = self.inputs().filter(is_set).filter(|name| self.captures.contains(name));
        unknown
            .chain(missing.map(|name| FlowError::MissingInput { flow: flow(), name: name.clone() }))
            .chain(recaptured.map(|name| FlowError::Recaptured { flow: flow(), name: name.clone() }))
            .collect()
    }
}

impl Step {
    pub(crate) fn flow(&self) -> Option<&FlowStep> {
        if let Action::Flow(call) = &self.action { Some(call) } else { None }
    }
}

/// All that `step` reads, bar its clean-up, and bar the variables of its own loop and of that of `owner`.
fn variables(step: &Step, owner: &Step) -> Vec<String> {
    let sent = Step { name: None, checks: Vec::new(), captures: Vec::new(), cleanup: None, ..step.clone() };
    let mut names = step.inputs();
    names.extend(template::names_in(&sent.to_value()).unwrap_or_default());
    names.extend(step.checks.iter().flat_map(|expectation| expectation.check.variables()));
    names.extend(step.captures.iter().flat_map(|capture| capture.from.variables()));
    let conditions = step.captures.iter().flat_map(|capture| &capture.when).flat_map(Check::variables);
    names.extend(conditions.filter(|name| step.captures.iter().all(|capture| capture.name != *name)));
    for repetition in step.repetition.iter().chain(&owner.repetition) {
        names.retain(|name| match repetition {
            Repetition::Repeat(_) => name != "index",
            Repetition::Each(lists) => name != "index" && lists.iter().all(|(own, _)| own != name),
            _ => true,
        });
    }
    names
}

/// Spares parsing the many files that are no flows.
fn has_flow_key(text: &str) -> bool {
    text.split("flow").skip(1).any(|after| after.trim_start_matches(['"', '\'', ' ']).starts_with([':', '：']))
}

fn place(case: &Case, line: Option<usize>) -> String {
    let file = case.file.as_deref().unwrap_or(Path::new("")).display();
    line.map_or_else(|| file.to_string(), |line| format!("{file}:{line}"))
}
