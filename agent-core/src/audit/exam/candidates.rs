//! What a clause's checks look at, and the values worth trying there: each side of every boundary.

use bigdecimal::BigDecimal;
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::{Value, json};

use super::world::{FILE_CONTENT, Fill, Slot};
use crate::audit::draft::{Draft, Entry};
use crate::audit::parts;
use crate::check::{Check, Expr, Function, JsonPath, Segment, Subject, Test};
use crate::json;
use crate::project::Field;

const LONGEST_LIST: u64 = 60;
const MOST_LISTED_VALUES: usize = 4;
const SOME_TIME: &str = "2025-03-04T10:20:30Z";

/// The slots of a clause, each with its fills, the likeliest first.
#[derive(Default)]
pub(super) struct Candidates {
    pub slots: Vec<(Slot, Vec<Fill>)>,
    pub files: Vec<String>,
}

/// One check in view of its clause.
struct Source<'a> {
    draft: &'a Draft,
    check: &'a Check,
    /// The check's constants, then the clause's.
    values: Vec<Value>,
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
            let source =
                Source { draft, check: &entry.check, values: constants.into_iter().chain(free).cloned().collect() };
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
                Some((from, capture)) if capture.regex.is_none() => self.add_subject(source, from, &capture.from, None),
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
            Subject::Body => source.texts("some other text").into_iter().chain(source.file_text()).collect(),
            Subject::Cookie { attribute: Some(_), .. } if !source.values.iter().any(Value::is_string) => {
                vec![true.into(), false.into()]
            }
            _ => source.texts("something-else"),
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
        let mut field = source.draft.field(step, path).unwrap_or_default();
        let check = source.check;
        let is_left = matches!(&check.left, Expr::Subject(Subject::Path(left)) if left == path);
        let counted = wrapper == Some(Function::Count) || wrapper == Some(Function::Length) && field.kind != "string";
        let over_list =
            matches!(wrapper, Some(Function::Sum | Function::Sorted | Function::SortedDesc | Function::Unique));
        let as_list = is_left
            && (check.quantifier.is_some() || field.kind == "array" && matches!(check.test, Test::Contains { .. }));
        if !segments.contains(&Segment::Wildcard) && (counted || over_list || as_list) {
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
                values.iter().cloned().map(Fill::All).chain(mixed).collect()
            }
            _ => values.into_iter().map(Fill::All).collect(),
        };
        self.add(Slot::Leaf(step, segments), fills.into_iter().chain(source.asks_presence().then_some(Fill::Absent)));
    }

    pub(super) fn add(&mut self, slot: Slot, fills: impl IntoIterator<Item = Fill>) {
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

impl Source<'_> {
    fn asks_presence(&self) -> bool {
        matches!(self.check.test, Test::Exists | Test::Missing)
    }

    fn statuses(&self) -> Vec<Value> {
        let of_class = self.check.expressions().into_iter().filter_map(|expr| match expr {
            Expr::StatusClass(3) => Some(302),
            Expr::StatusClass(class) => Some(u64::from(*class) * 100),
            _ => None,
        });
        let stated = self.values.iter().filter_map(Value::as_u64).filter(|code| (100..600).contains(code));
        let mut codes: Vec<u64> = of_class.chain(stated).collect();
        // One status of each class that is not yet there: a near neighbour would only start an argument.
        let others: Vec<u64> =
            [200, 404, 500].into_iter().filter(|other| codes.iter().all(|code| code / 100 != other / 100)).collect();
        codes.extend(others);
        codes.into_iter().map(Value::from).collect()
    }

    fn durations(&self) -> Vec<Value> {
        let limits = self.check.expressions().into_iter().filter_map(|expr| match expr {
            Expr::Duration(limit) => u64::try_from(limit.as_millis()).ok(),
            Expr::Literal(limit) => limit.as_u64(),
            _ => None,
        });
        limits.flat_map(|limit| [limit - limit / 10, limit.saturating_add(limit / 10 + 1)]).map(Value::from).collect()
    }

    fn lengths(&self) -> Vec<u64> {
        let own: Vec<u64> = parts::constants(self.check).into_iter().filter_map(Value::as_u64).collect();
        let own = if own.is_empty() { vec![3] } else { own };
        own.into_iter().flat_map(|n| [n, n.saturating_add(1), n.saturating_sub(1)]).collect()
    }

    fn file_text(&self) -> Option<Value> {
        parts::subjects(self.check).any(|subject| matches!(subject, Subject::File(_))).then(|| FILE_CONTENT.into())
    }

    /// Strings that meet the check's own text in different ways, and then `other`.
    fn texts(&self, other: &str) -> Vec<Value> {
        let mut texts: Vec<String> = Vec::new();
        for value in self.values.iter().filter(|value| value.is_string() || value.is_number()) {
            let text = parts::scalar_text(value);
            let is_own = parts::constants(self.check).contains(&value);
            match &self.check.test {
                Test::Matches { .. } if is_own => {
                    let example = regex_syntax::parse(&text).map(|pattern| example(&pattern)).unwrap_or_default();
                    texts.extend([format!("{example}01"), format!("01{example}"), example]);
                }
                Test::Contains { .. } if is_own => texts.push(text),
                _ if text.parse::<u64>().is_ok() => {
                    texts.extend(around(&text.parse().unwrap_or_default()).iter().map(Value::to_string))
                }
                _ if is_own || self.check.test != Test::Missing => texts.push(text),
                _ => {}
            }
        }
        // A template stands for itself here, as it does in the requests that the examiner sees.
        texts.into_iter().chain([other.to_owned()]).map(Value::from).collect()
    }

    fn scalars(&self, field: &Field, wrapper: Option<Function>, name: &str) -> Vec<Value> {
        if let Test::Is(_) = self.check.test {
            return vec![
                json!(7),
                json!(7.5),
                json!("seven"),
                json!(SOME_TIME),
                json!(true),
                json!([7]),
                json!({"n": 7}),
                Value::Null,
            ];
        }
        let whole = self.check.expressions().into_iter().filter_map(|expr| match (expr, &self.check.test) {
            (Expr::Literal(value @ (Value::Array(_) | Value::Object(_))), Test::Compare(..)) => Some(value.clone()),
            _ => None,
        });
        let mut values: Vec<Value> = whole.flat_map(|value| [value, json!(["other"])]).collect();
        let own = parts::constants(self.check);
        let computes = self.check.expressions().iter().any(|expr| matches!(expr, Expr::Binary(..)));
        let kind =
            own.iter().find(|value| !value.is_null()).map_or(field.kind.as_str(), |value| json::type_name(value));
        let numbers = self.values.iter().filter_map(Value::as_number).filter(|_| !computes);
        match kind {
            _ if !values.is_empty() => {}
            _ if wrapper == Some(Function::Length) => values.extend(
                self.lengths().into_iter().map(|n| "x".repeat(usize::try_from(n.min(999)).unwrap_or(0)).into()),
            ),
            "number" if own.is_empty() || computes => values.extend([json!(5), json!(8)]),
            "number" => values.extend(numbers.filter_map(json::decimal).flat_map(|number| around(&number))),
            "boolean" => values.extend([json!(true), json!(false)]),
            "array" => values.push(json!([{}])),
            "object" => values.push(json!({"id": 7})),
            _ if ["_at", "At", "time", "Time", "date", "Date"].iter().any(|end| name.ends_with(end))
                && !own.iter().any(|v| v.is_string()) =>
            {
                values.extend([json!(SOME_TIME), json!("2025-03-05T10:20:30Z")]);
            }
            "" | "null"
                if wrapper.is_some() || self.check.expressions().iter().any(|e| matches!(e, Expr::Call(..))) =>
            {
                values.extend([json!(5), json!(8)])
            }
            _ => {
                let listed = field.values.iter().take(MOST_LISTED_VALUES).cloned();
                let other =
                    own.iter().find_map(|value| sibling(value.as_str()?)).unwrap_or_else(|| format!("other {name}"));
                let mut texts = self.texts(&other);
                texts.retain(|text| {
                    text.as_str().is_none_or(|text| text.parse::<u64>().is_err())
                        || own.iter().any(|v| v.as_str().is_some_and(|v| v.parse::<u64>().is_ok()))
                });
                // Where the spec lists the values, one of those is a fairer "other".
                if field.values.len() > 1 {
                    texts.pop();
                }
                values.extend(texts.into_iter().chain(listed));
            }
        }
        if own.iter().any(|value| value.is_null()) || self.check.test == Test::Exists {
            values.push(Value::Null);
        }
        values
    }
}

/// The number, and its neighbours in its last digit.
pub(super) fn around(number: &BigDecimal) -> [Value; 3] {
    let step = BigDecimal::new(1.into(), number.normalized().fractional_digit_count().max(0));
    [json::number(number), json::number(&(number + &step)), json::number(&(number - &step))]
}

/// Another id of the same build: `U002` for `U001`.
fn sibling(id: &str) -> Option<String> {
    let stem = id.strip_suffix(|c: char| c.is_ascii_digit())?;
    Some(format!("{stem}{}", if id.ends_with('7') { 8 } else { 7 }))
}

/// A short text that the pattern matches.
fn example(pattern: &Hir) -> String {
    match pattern.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).into_owned(),
        HirKind::Class(Class::Unicode(class)) => {
            let holds = |c: &char| class.iter().any(|range| (range.start()..=range.end()).contains(c));
            ['a', 'A', '1']
                .into_iter()
                .find(holds)
                .or(class.iter().next().map(|range| range.start()))
                .into_iter()
                .collect()
        }
        HirKind::Repetition(repetition) => {
            example(&repetition.sub).repeat(usize::try_from(repetition.min.min(256)).unwrap_or(0))
        }
        HirKind::Capture(group) => example(&group.sub),
        HirKind::Concat(parts) => parts.iter().map(example).collect(),
        HirKind::Alternation(choices) => choices.first().map(example).unwrap_or_default(),
        _ => String::new(),
    }
}
