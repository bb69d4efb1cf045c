//! What a clause's checks look at: the slots of a made-up world, each with the ways to fill it.

use serde_json::{Value, json};

use super::samples::{SOME_ID, Source, is_time};
use super::world::{Fill, Slot};
use crate::audit::draft::{Draft, Entry};
use crate::audit::parts;
use crate::check::{Expr, Function, JsonPath, Segment, Subject, Test};
use crate::json;

pub(super) const LONGEST_LIST: u64 = 60;

/// The slots of a clause, each with its fills, the likeliest first.
#[derive(Default)]
pub(super) struct Candidates {
    pub slots: Vec<(Slot, Vec<Fill>)>,
    pub files: Vec<String>,
    /// What the filters ask for; each gets the element at its place here.
    picks: Vec<(String, Value)>,
}

impl Candidates {
    pub(super) fn of(draft: &Draft, clause: usize, entries: &[&Entry]) -> Self {
        let literals =
            draft.reading.clauses.get(clause).map(|clause| clause.cues.literals.as_slice()).unwrap_or_default();
        let mut candidates = Self::default();
        for entry in entries {
            let stated = literals.iter().filter(|literal| !literal.names_call).map(|literal| &literal.value);
            let constants = parts::constants(&entry.check);
            // A value that another of the checks has taken is no candidate for this one's field.
            let taken = |value: &Value| {
                entries.iter().flat_map(|other| parts::constants(&other.check)).any(|c| json::same(c, value))
            };
            let free: Vec<&Value> = stated.filter(|value| !taken(value)).collect();
            let borrowed = entries
                .iter()
                .flat_map(|other| other.check.variables())
                .filter(|_| !entry.check.variables().is_empty());
            let borrowed = borrowed.filter_map(|name| stand_in(draft, &name));
            let values = constants.into_iter().chain(free).cloned().chain(borrowed).collect();
            let source = Source { draft, check: &entry.check, values };
            candidates.add_check(&source, entry.step);
        }
        let rank = |slot: &Slot| if let Slot::Length(_, path) = slot { path.len() } else { usize::MAX };
        candidates.slots.sort_by_key(|(slot, _)| rank(slot));
        candidates
    }

    fn add_check(&mut self, source: &Source<'_>, step: usize) {
        let check = source.check;
        if check.test == Test::Conforms {
            return self.add(Slot::Conforms(step), [true, false].map(|b| Fill::All(b.into())));
        }
        let wrapper = |subject: &Subject| {
            check.expressions().into_iter().find_map(|expr| match expr {
                Expr::Call(function, inner) if matches!(&**inner, Expr::Subject(s) if s == subject) => Some(*function),
                _ => None,
            })
        };
        for subject in parts::subjects(check) {
            self.add_subject(source, step, subject, wrapper(subject));
        }
        for name in check.variables() {
            match source.draft.capture(&name) {
                _ if self.slots.iter().any(|(slot, _)| *slot == Slot::Variable(name.clone())) => {}
                // It stands for itself, as it does in the requests that the examiner sees.
                Some(_) if stand_in(source.draft, &name).is_some() => {}
                Some((from, capture)) if capture.regex.is_none() => capture
                    .from
                    .subjects()
                    .into_iter()
                    .for_each(|subject| self.add_subject(source, from, subject, None)),
                None if name == "unique"
                    || name.starts_with("identity.")
                    || source.draft.project.vars.contains_key(&name) => {}
                _ => {
                    self.add(Slot::Variable(name), [Fill::All(json!("A17")), Fill::All(json!(17))].into_iter().take(1))
                }
            }
        }
    }

    fn add_subject(&mut self, source: &Source<'_>, step: usize, subject: &Subject, wrapper: Option<Function>) {
        let values: Vec<Value> = match subject {
            Subject::Path(path) => return self.add_path(source, step, path, wrapper),
            Subject::File(name) => return self.files.push(name.clone()),
            Subject::HttpStatus => source.statuses(),
            Subject::Duration => source.durations(),
            Subject::Body => {
                source.texts().into_iter().chain([json!("some other text")]).chain(source.file_text()).collect()
            }
            Subject::Cookie { attribute: Some(_), .. } if !source.values.iter().any(Value::is_string) => {
                vec![true.into(), false.into()]
            }
            _ => source.texts().into_iter().chain(source.others()).collect(),
        };
        let absent =
            source.asks_presence() && !matches!(subject, Subject::HttpStatus | Subject::Duration | Subject::Body);
        self.add(
            Slot::Outside(step, subject.clone()),
            values.into_iter().map(Fill::All).chain(absent.then_some(Fill::Absent)),
        );
    }

    fn add_path(&mut self, source: &Source<'_>, step: usize, path: &JsonPath, wrapper: Option<Function>) {
        let mut segments = path.segments().unwrap_or_default();
        if let Some(pick) = parts::pick(path) {
            segments = self.add_pick(step, &pick);
            if pick.rest.is_empty() {
                return;
            }
        }
        let mut field = source.draft.field(step, path).unwrap_or_default();
        let check = source.check;
        let is_left = matches!(&check.left, Expr::Subject(Subject::Path(left)) if left == path);
        let counted = wrapper == Some(Function::Count) || wrapper == Some(Function::Length) && field.kind != "string";
        let over_list =
            matches!(wrapper, Some(Function::Sum | Function::Sorted | Function::SortedDesc | Function::Unique));
        let as_list = is_left
            && (check.quantifier.is_some() || field.kind == "array" && matches!(check.test, Test::Contains { .. }));
        if !segments.contains(&Segment::Wildcard) && path.segments().is_some() && (counted || over_list || as_list) {
            segments.push(Segment::Wildcard);
            field = source.draft.field(step, &JsonPath::from_segments(&segments)).unwrap_or_default();
        }
        let innermost = segments.iter().rposition(|segment| *segment == Segment::Wildcard);
        for (at, segment) in segments.iter().enumerate() {
            let lengths: Vec<u64> = match segment {
                Segment::Name(_) => continue,
                Segment::Wildcard if counted && Some(at) == innermost => source.lengths(),
                Segment::Wildcard => vec![3],
                Segment::Index(index) => vec![index.unsigned_abs() + u64::from(*index >= 0)],
            };
            let list = Slot::Length(step, segments.iter().take(at).cloned().collect());
            self.add(list, lengths.into_iter().filter(|&n| n <= LONGEST_LIST).map(|length| Fill::All(length.into())));
        }
        if counted && segments.last() == Some(&Segment::Wildcard) {
            return;
        }
        let values = source.scalars(&field, wrapper, &parts::names(path).pop().unwrap_or_default());
        let fills: Vec<Fill> = match wrapper {
            Some(Function::Count) => vec![Fill::Rising],
            Some(Function::Sum) => vec![Fill::Cycle(vec![json!(3), json!(2)])]
                .into_iter()
                .chain(values.into_iter().map(|v| Fill::Last(json!(0), v)))
                .collect(),
            Some(Function::Sorted | Function::SortedDesc) => vec![Fill::Falling, Fill::Rising],
            Some(Function::Unique) => vec![Fill::Falling, Fill::Repeating],
            // A list of both kinds tells `every` from `any`.
            _ if innermost.is_some() => {
                let mixed = values.iter().zip(values.iter().skip(1)).map(|(a, b)| Fill::Last(a.clone(), b.clone()));
                values.iter().cloned().map(Fill::All).chain(mixed).chain([Fill::Cycle(values.clone())]).collect()
            }
            _ => values.into_iter().map(Fill::All).collect(),
        };
        self.add(Slot::Leaf(step, segments), fills.into_iter().chain(source.asks_presence().then_some(Fill::Absent)));
    }

    /// Gives the list an element that the filter may keep, and the path to what is wanted of that element.
    fn add_pick(&mut self, step: usize, pick: &parts::Pick) -> Vec<Segment> {
        let asked = (pick.key.clone(), pick.value.clone());
        let place = self.picks.iter().position(|known| *known == asked).unwrap_or_else(|| {
            self.picks.push(asked);
            self.picks.len() - 1
        });
        let variable = pick.value.as_str().and_then(|text| text.strip_prefix("${")?.strip_suffix('}'));
        let value = variable.map_or_else(|| pick.value.clone(), |_| json!(SOME_ID));
        if let Some(name) = variable {
            self.add(Slot::Variable(name.to_owned()), [Fill::All(value.clone())]);
        }
        let other = if value.is_number() { json!(-1) } else { json!("something-else") };
        let element = [pick.list.clone(), vec![Segment::Index(place.try_into().unwrap_or_default())]].concat();
        self.add(Slot::Length(step, pick.list.clone()), [Fill::All((place + 1).into())]);
        self.add(
            Slot::Leaf(step, [element.clone(), vec![Segment::Name(pick.key.clone())]].concat()),
            [value, other].map(Fill::All),
        );
        [element, pick.rest.clone()].concat()
    }

    fn add(&mut self, slot: Slot, fills: impl IntoIterator<Item = Fill>) {
        if !self.slots.iter().any(|(known, _)| *known == slot) {
            self.slots.push((slot.clone(), Vec::new()));
        }
        let Some((_, known)) = self.slots.iter_mut().find(|(known, _)| *known == slot) else { return };
        for fill in fills {
            if !known.contains(&fill) {
                known.push(fill);
            }
        }
    }
}

/// For a variable that holds an id or other free text, which only needs to differ from the rest: its own name.
pub(super) fn stand_in(draft: &Draft, name: &str) -> Option<Value> {
    let (step, capture) = draft.capture(name)?;
    let Subject::Path(path) = capture.from.subject()? else { return None };
    let field = draft.field(step, path)?;
    (field.kind == "string" && field.values.is_empty() && !is_time(&field.name)).then(|| format!("${{{name}}}").into())
}
