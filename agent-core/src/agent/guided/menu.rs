//! The checks on offer for one clause, narrowed by types, by the spec's values and by what the reader recognised.

use indexmap::IndexSet;
use serde_json::Value;

use super::forms::{self, Form, SIGNS};
use crate::agent::session::Proposal;
use crate::audit::{CheckProposal, Draft};
use crate::case::Capture;
use crate::check::{Check, Comparison, Expr, JsonPath, Subject, Test};
use crate::json;
use crate::project::{Field, Project};
use crate::task::{Clause, Literal};

/// Beyond this many options the model first chooses the fields.
const LONG: usize = 120;
const MOST_OPTIONS: usize = 400;
const MOST_VALUES: usize = 8;
const MOST_STEPS: usize = 4;
pub(super) const STATUS: &str = "http_status";

pub(super) struct Menu {
    items: Vec<Item>,
    /// What the clause expects, as opposed to the ids that it names.
    pub values: Vec<Literal>,
    most: usize,
}

struct Item {
    field: String,
    label: String,
    step: usize,
    checks: Vec<Check>,
    from_rule: bool,
    /// What an earlier step must capture for the checks.
    borrow: Option<(usize, Capture)>,
}

/// A step, and what stands before a field's name to tell it from the same field of another step.
struct Source {
    step: usize,
    prefix: String,
    fields: Vec<(String, Field)>,
}

impl Menu {
    pub(super) fn new(project: &Project, draft: &Draft, clause: &Clause, steps: &[usize]) -> Self {
        let mut steps = steps.to_vec();
        steps.sort_unstable();
        let literals = values(draft, clause, &steps);
        let values: Vec<&Value> = literals.iter().map(|literal| &literal.value).collect();
        let most = (values.len().max(clause.cues.fields.len()) + 2) * steps.len().max(1);
        let mut menu = Self { items: Vec::new(), values: literals.clone(), most };
        if values.len() > MOST_VALUES || steps.len() > MOST_STEPS {
            return menu;
        }
        let source = |&step: &usize| Source {
            step,
            prefix: if steps.len() > 1 { format!("{}.", subject_name(draft, step)) } else { String::new() },
            fields: named(fields(project, draft, clause, step)),
        };
        let sources: Vec<Source> = steps.iter().map(source).collect();
        for (at, source) in sources.iter().enumerate() {
            menu.add_status(source, clause, &values);
            menu.add_fields(source, clause, &values);
            if values.is_empty() {
                menu.add_rules(project, source, clause);
                menu.add_restatements(draft, source);
                sources.iter().take(at).for_each(|earlier| menu.add_comparisons(earlier, source, clause));
            }
        }
        menu
    }

    /// How many options the clause could need at once.
    pub(super) fn most(&self) -> usize {
        self.most
    }

    pub(super) fn is_long(&self) -> bool {
        self.items.len() > LONG
    }

    pub(super) fn field_names(&self) -> Vec<String> {
        let names: IndexSet<&String> = self.items.iter().map(|item| &item.field).collect();
        names.into_iter().cloned().collect()
    }

    /// The options that are nothing but this comparison of one field with this value, each with its field.
    pub(super) fn comparing(&self, comparison: Comparison, value: &Value) -> Vec<(usize, &str)> {
        let test = Test::Compare(comparison, Expr::Literal(value.clone()));
        let is_it =
            |check: &Check| check.test == test && check.quantifier.is_none() && matches!(check.left, Expr::Subject(_));
        let items =
            self.items.iter().enumerate().filter(|(_, item)| matches!(item.checks.as_slice(), [only] if is_it(only)));
        items.map(|(at, item)| (at, item.field.as_str())).collect()
    }

    pub(super) fn keep_fields(&mut self, names: &[&String]) {
        self.items.retain(|item| names.contains(&&item.field));
        self.items.truncate(MOST_OPTIONS);
    }

    pub(super) fn labels(&self) -> Vec<String> {
        self.items.iter().map(|item| item.label.clone()).collect()
    }

    /// `None` if any choice is beyond the menu: a part of the clause that has no check leaves all of it open.
    pub(super) fn proposals(&self, draft: &Draft, clause: usize, chosen: &[usize]) -> Option<Vec<Proposal>> {
        let items = chosen.iter().map(|&at| self.items.get(at)).collect::<Option<Vec<&Item>>>()?;
        let name = |step: usize| Some(draft.step_name(step).to_owned());
        let mut borrows: Vec<&(usize, Capture)> = items.iter().filter_map(|item| item.borrow.as_ref()).collect();
        borrows.dedup();
        let captures = borrows.into_iter().filter(|(_, capture)| !draft.has_variable(&capture.name));
        let mut proposals: Vec<Proposal> =
            captures.map(|(step, capture)| Proposal::Capture(name(*step), capture.clone())).collect();
        for item in items {
            proposals.extend(item.checks.iter().map(|check| {
                let (check, step, from_rule) = (check.clone(), name(item.step), item.from_rule);
                Proposal::Check(CheckProposal { check, step, clause: Some(clause), from_rule })
            }));
        }
        Some(proposals)
    }

    fn add_status(&mut self, source: &Source, clause: &Clause, values: &[&Value]) {
        let is_code = |value: &&Value| value.as_u64().is_some_and(|code| (100..600).contains(&code));
        let codes: Vec<&Value> = values.iter().copied().filter(is_code).collect();
        // Without a word for it, a number is offered as a status only if it is one that people expect.
        let is_likely = !codes.is_empty() && codes.iter().all(|code| forms::is_well_known_status(code));
        if clause.cues.status || is_likely && clause.cues.fields.is_empty() {
            self.add(source, STATUS, (STATUS, STATUS), forms::of_status(&codes));
        }
    }

    fn add_fields(&mut self, source: &Source, clause: &Clause, values: &[&Value]) {
        let is_named = |field: &Field| clause.cues.fields.contains(&field.name);
        let numbers: Vec<&Value> = values.iter().copied().filter(|value| value.is_number()).collect();
        let homes: Vec<Vec<&str>> = values.iter().map(|value| homes(value, values, source, clause)).collect();
        for (name, field) in &source.fields {
            let own = values.iter().zip(&homes).filter(|(_, homes)| homes.contains(&field.path.as_str()));
            let own: Vec<&Value> = own.map(|(value, _)| *value).collect();
            let is_bare = own.is_empty() && (is_named(field) || values.is_empty() && clause.cues.fields.is_empty());
            if field.kind == "array" && (is_bare || !numbers.is_empty()) {
                let (label, subject) = (format!("count({{}}{name})"), format!("count({})", field.path));
                self.add(source, name, (&label, &subject), forms::of_count(&numbers));
            }
            let forms =
                || if is_bare { forms::without_values(field, &clause.text) } else { forms::with_values(field, &own) };
            let quantifiers = if field.path.contains("[*]") { ["every ", "any "].as_slice() } else { &[""] };
            for word in quantifiers {
                self.add(source, name, (&format!("{word}{{}}{name}"), &format!("{word}{}", field.path)), forms());
            }
        }
    }

    fn add_rules(&mut self, project: &Project, source: &Source, clause: &Clause) {
        for (rule_name, rule) in &project.rules {
            let on = source.fields.iter().find(|(_, field)| looks_at(&rule.check, field));
            let is_apt = |field: &Field| clause.cues.fields.is_empty() || clause.cues.fields.contains(&field.name);
            let Some((name, _)) = on.filter(|(_, field)| is_apt(field)) else { continue };
            let plain = format!("{}{name} is valid", source.prefix);
            let is_taken = self.items.iter().any(|item| item.label == plain);
            let label = if is_taken { format!("{plain} by {rule_name}") } else { plain };
            let checks = vec![rule.check.clone()];
            self.items.push(Item {
                field: name.clone(),
                label,
                step: source.step,
                checks,
                from_rule: true,
                borrow: None,
            });
        }
    }

    /// An afterthought ("not a cent more") may only say again what another clause has said.
    fn add_restatements(&mut self, draft: &Draft, source: &Source) {
        for placed in draft.step(source.step).map(|step| step.checks).unwrap_or_default() {
            let Some((name, _)) = source.fields.iter().find(|(_, field)| looks_at(&placed.check, field)) else {
                continue;
            };
            let label = format!("{}{}", source.prefix, placed.check).replace('"', "'");
            if self.items.iter().all(|item| item.step != source.step || item.checks != [placed.check.clone()]) {
                let (field, checks) = (name.clone(), vec![placed.check]);
                self.items.push(Item { field, label, step: source.step, checks, from_rule: false, borrow: None });
            }
        }
    }

    /// The same field of two subjects. The check is on the later step, which alone can see both.
    fn add_comparisons(&mut self, earlier: &Source, later: &Source, clause: &Clause) {
        for (name, field) in &later.fields {
            let is_apt = clause.cues.fields.is_empty() || clause.cues.fields.contains(&field.name);
            let is_shared = earlier.fields.iter().any(|(_, other)| other.path == field.path);
            let path = JsonPath::parse(&field.path).ok().filter(|path| path.is_singular() && is_apt && is_shared);
            let Some(path) = path else { continue };
            let variable =
                format!("of_step{}_{}", earlier.step + 1, name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
            let capture =
                Capture { name: variable.clone(), from: Subject::Path(path).into(), regex: None, secret: false };
            for sign in SIGNS.iter().take(if field.kind == "number" { SIGNS.len() } else { 2 }) {
                let Ok(check) = Check::parse(&format!("{} {sign} ${{{variable}}}", field.path)) else { continue };
                let mirrored: String = sign
                    .chars()
                    .map(|c| match c {
                        '<' => '>',
                        '>' => '<',
                        other => other,
                    })
                    .collect();
                let (first, second) = (format!("{}{name}", earlier.prefix), format!("{}{name}", later.prefix));
                // Either way round, so that the model can follow the order of the clause.
                for label in [format!("{first} {mirrored} {second}"), format!("{second} {sign} {first}")] {
                    let (checks, borrow) = (vec![check.clone()], Some((earlier.step, capture.clone())));
                    self.items.push(Item {
                        field: name.clone(),
                        label,
                        step: later.step,
                        checks,
                        from_rule: false,
                        borrow,
                    });
                }
            }
        }
    }

    /// `label` has `{}` where the subject's name goes, if that is not at its start.
    fn add(&mut self, source: &Source, field: &str, (label, subject): (&str, &str), forms: Vec<Form>) {
        let label = if label.contains("{}") {
            label.replacen("{}", &source.prefix, 1)
        } else {
            format!("{}{label}", source.prefix)
        };
        for form in forms {
            let checks = form.tests.iter().map(|test| Check::parse(&format!("{subject} {test}")).ok());
            let Some(checks) = checks.collect() else { continue };
            let (field, label) = (field.to_owned(), format!("{label} {}", form.label));
            self.items.push(Item { field, label, step: source.step, checks, from_rule: false, borrow: None });
        }
    }
}

/// The clause's expected values: its literals, less those that say which thing is meant.
fn values(draft: &Draft, clause: &Clause, steps: &[usize]) -> Vec<Literal> {
    let targets: Vec<String> = steps.iter().filter_map(|&at| Some(draft.step(at)?.request()?.target.clone())).collect();
    let is_sent = |text: &str| clause.calls.is_empty() && targets.iter().any(|t| t.split('/').any(|part| part == text));
    let mut values: Vec<Literal> = Vec::new();
    for literal in clause.cues.literals.iter().filter(|literal| !literal.names_call && !is_sent(&literal.text)) {
        if !values.iter().any(|known| json::same(&known.value, &literal.value)) {
            values.push(literal.clone());
        }
    }
    values
}

/// The paths of the fields that `value` may be meant for.
fn homes<'a>(value: &Value, values: &[&Value], source: &'a Source, clause: &Clause) -> Vec<&'a str> {
    let fields = || source.fields.iter().map(|(_, field)| field);
    let is_kind = |field: &&Field| field.kind == json::type_name(value) || ["", "null"].contains(&field.kind.as_str());
    let is_named = |field: &&Field| clause.cues.fields.contains(&field.name);
    let listing: Vec<&Field> = fields().filter(|field| field.values.iter().any(|one| json::same(one, value))).collect();
    let named: Vec<&Field> = fields().filter(is_kind).filter(is_named).collect();
    let is_alone = values.iter().filter(|other| json::type_name(other) == json::type_name(value)).count() == 1;
    let homes = match (listing.is_empty(), named.is_empty()) {
        (false, _) => listing.into_iter().chain(named).collect(),
        (true, false) if is_alone => named,
        _ => fields().filter(is_kind).filter(|field| field.values.is_empty() || is_named(field)).collect(),
    };
    homes.into_iter().map(|field| field.path.as_str()).collect()
}

/// The step's fields, less those that the project checks on every response anyway, unless the clause names them.
fn fields(project: &Project, draft: &Draft, clause: &Clause, step: usize) -> Vec<Field> {
    let request = draft.step(step).and_then(|step| step.request().cloned());
    let operation = request.and_then(|request| Some(project.catalogue.find(&request.method, &request.target)?.0));
    let always: Vec<&Check> = project.always.iter().chain(operation.iter().flat_map(|op| &op.always)).collect();
    let mut fields = draft.fields(step);
    fields.retain(|field| {
        clause.cues.fields.contains(&field.name)
            || field.kind != "object" && !always.iter().any(|check| looks_at(check, field))
    });
    fields
}

/// Each field under its last name, or under its path where two share one.
fn named(fields: Vec<Field>) -> Vec<(String, Field)> {
    let name = |field: &Field| {
        let is_unique = !field.name.is_empty() && fields.iter().filter(|other| other.name == field.name).count() == 1;
        if is_unique && !field.path.contains("[*]") {
            field.name.clone()
        } else {
            field.path.trim_start_matches("$.").to_owned()
        }
    };
    fields.iter().map(|field| (name(field), field.clone())).collect()
}

fn looks_at(check: &Check, field: &Field) -> bool {
    let is_field = |expr: &Expr| matches!(expr, Expr::Subject(Subject::Path(path)) if path.to_string() == field.path);
    check.expressions().into_iter().any(is_field)
}

/// The last segment of the step's target that no other step's has, which is usually its id.
fn subject_name(draft: &Draft, step: usize) -> String {
    let target = |at: usize| draft.step(at).and_then(|step| Some(step.request()?.target.clone())).unwrap_or_default();
    let others: Vec<String> = (0..draft.step_count()).filter(|&at| at != step).map(target).collect();
    let is_own = |segment: &&str| !others.iter().flat_map(|other| other.split('/')).any(|one| one == *segment);
    target(step).rsplit('/').find(is_own).unwrap_or(draft.step_name(step)).to_owned()
}
