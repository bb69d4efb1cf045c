//! A JavaScript condition, and the checks that hold exactly when it does.
//!
//! A step's checks must all hold, and each is a row of `or`. So a condition is brought into that form, and
//! `if (A) assert(B)` becomes the check `not A or B`.

use std::rc::Rc;

use serde_json::Map;

use super::List;
use crate::check::Check;
use crate::phrases::Lang;

const MOST_CHECKS: usize = 64;
const MOST_PARTS: usize = 400;

#[derive(Clone)]
pub(in crate::import::postman) enum Cond {
    Always(bool),
    Unknown,
    Atom(Rc<Atom>),
    All(Vec<Cond>),
    Not(Rc<Cond>),
    /// The condition of an `if`, whose opposite must not fail for a value of another type.
    Guard(Rc<Cond>),
    Every(Rc<List>, Rc<Cond>),
}

/// Each of its lists is a row of `or`.
#[derive(Default)]
pub(in crate::import::postman) struct Atom {
    pub holds: Vec<String>,
    /// Empty where the opposite cannot be said.
    pub fails: Vec<String>,
    /// It also fails for these, where a check refuses to compare.
    pub mismatches: Vec<String>,
    /// As a JSONPath filter writes it.
    pub filter: Option<String>,
}

#[derive(Clone, PartialEq)]
struct Side {
    text: String,
    /// The elements that a quantifier has bound it to, and whether that is `every`.
    over: Option<(String, bool)>,
}

type Rows = Vec<Vec<Side>>;

impl From<Atom> for Cond {
    fn from(atom: Atom) -> Self {
        Self::Atom(Rc::new(atom))
    }
}

impl Cond {
    /// A check, and the one that says the opposite.
    pub(super) fn of(holds: String, fails: impl IntoIterator<Item = String>) -> Self {
        Atom { holds: vec![holds], fails: fails.into_iter().collect(), ..Atom::default() }.into()
    }

    pub(super) fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<Self> = parts.into_iter().filter(|part| !matches!(part, Self::Always(true))).collect();
        match parts.len() {
            _ if parts.iter().any(|part| matches!(part, Self::Always(false))) => Self::Always(false),
            _ if parts.iter().map(Self::size).sum::<usize>() > MOST_PARTS => Self::Unknown,
            0 | 1 => parts.pop().unwrap_or(Self::Always(true)),
            _ => Self::All(parts),
        }
    }

    pub(super) fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::all(parts.into_iter().map(Self::not)).not()
    }

    pub(super) fn not(self) -> Self {
        match self {
            Self::Always(holds) => Self::Always(!holds),
            Self::Unknown => self,
            Self::Not(inner) => Self::clone(&inner),
            _ => Self::Not(Rc::new(self)),
        }
    }

    pub(super) fn guard(self) -> Self {
        if matches!(self, Self::Always(_) | Self::Unknown | Self::Guard(_)) { self } else { Self::Guard(Rc::new(self)) }
    }

    pub(super) fn implies(self, then: Self) -> Self {
        Self::any([self.guard().not(), then])
    }

    fn size(&self) -> usize {
        1 + match self {
            Self::All(parts) => parts.iter().map(Self::size).sum(),
            Self::Not(inner) | Self::Guard(inner) | Self::Every(_, inner) => inner.size(),
            _ => 0,
        }
    }

    /// All of these hold when it does; none are needed for one that always holds.
    pub(super) fn checks(&self) -> Option<Vec<Check>> {
        let write = |row: &Vec<Side>| match row.as_slice() {
            [] => "false == true".to_owned(),
            sides => sides.iter().map(|side| side.text.as_str()).collect::<Vec<_>>().join(" or "),
        };
        let mut checks = Vec::new();
        for text in self.rows(true, false)?.iter().map(write) {
            // What is written to the file must read back.
            let check = Check::parse(&Check::parse(&text).ok()?.to_string()).ok()?;
            checks.extend(Some(check).filter(|check| !checks.contains(check)));
        }
        Some(checks)
    }

    fn rows(&self, holds: bool, exact: bool) -> Option<Rows> {
        let rows = match self {
            Self::Always(own) if *own == holds => Vec::new(),
            Self::Always(_) => vec![Vec::new()],
            Self::Unknown => return None,
            Self::Atom(atom) if holds => vec![loose(&atom.holds)],
            Self::Atom(atom) if atom.fails.is_empty() => return None,
            Self::Atom(atom) => vec![loose(atom.mismatches.iter().filter(|_| exact).chain(&atom.fails))],
            Self::Not(inner) => inner.rows(!holds, exact)?,
            Self::Guard(inner) => inner.rows(holds, true)?,
            Self::All(parts) if holds => {
                parts.iter().map(|part| part.rows(true, exact)).collect::<Option<Vec<_>>>()?.concat()
            }
            Self::All(parts) => {
                parts.iter().try_fold(vec![Vec::new()], |rows, part| either(&rows, &part.rows(false, exact)?))?
            }
            Self::Every(list, inner) if holds => {
                let rows = inner.rows(true, exact)?.into_iter().map(|row| for_every(list, row));
                let is_array = list.array.iter().map(|array| Some(loose([&format!("{array} is array")])));
                is_array.chain(rows).collect::<Option<_>>()?
            }
            Self::Every(list, inner) => vec![for_some(list, inner, exact)?],
        };
        Some(rows).filter(|rows| rows.len() <= MOST_CHECKS)
    }

    /// Whether it holds with `number` in the place of the expression `text`, if it reads nothing else.
    pub(super) fn holds_with(&self, text: &str, number: u8) -> Option<bool> {
        let holds = |side: &Side| {
            let check = Check::parse_condition(&side.text.replace(text, &number.to_string())).ok()?;
            check.decide(&Map::new(), Lang::En).ok()
        };
        let any = |row: &Vec<Side>| Some(row.iter().map(holds).collect::<Option<Vec<_>>>()?.contains(&true));
        Some(!self.rows(true, false)?.iter().map(any).collect::<Option<Vec<_>>>()?.contains(&false))
    }

    /// As a JSONPath filter, whose paths still start at `$`.
    pub(super) fn filter(&self) -> Option<String> {
        match self {
            Self::Atom(atom) => atom.filter.clone(),
            Self::All(parts) => Some(parts.iter().map(Self::filter).collect::<Option<Vec<_>>>()?.join(" && ")),
            Self::Not(inner) => Some(format!("!({})", inner.filter()?)),
            Self::Guard(inner) => inner.filter(),
            _ => None,
        }
    }
}

fn loose<'a>(texts: impl IntoIterator<Item = &'a String>) -> Vec<Side> {
    texts.into_iter().map(|text| Side { text: text.clone(), over: None }).collect()
}

fn either(left: &Rows, right: &Rows) -> Option<Rows> {
    let join = |first: &Vec<Side>, second: &Vec<Side>| {
        first.iter().chain(second.iter().filter(|side| side.over.is_some() || !first.contains(side))).cloned().collect()
    };
    let rows = left.iter().flat_map(|first| right.iter().map(move |second| join(first, second)));
    (left.len() * right.len() <= MOST_CHECKS).then(|| rows.collect())
}

/// JavaScript's loop passes over an empty list, where `every` fails.
fn for_every(list: &List, row: Vec<Side>) -> Option<Vec<Side>> {
    let (inner, mut sides): (Vec<Side>, Vec<Side>) = row.into_iter().partition(|side| side.text.contains(&list.each));
    if inner.iter().any(|side| side.over.is_some()) {
        // A loop in a loop is one `every` over the inner elements, so long as nothing else is asked of the outer ones.
        let is_within =
            |side: &Side| side.over.as_ref().is_some_and(|(each, every)| *every && each.starts_with(&list.each));
        let is_plain =
            |side: &Side| side.over.as_ref().is_some_and(|(each, _)| !side.text.replace(each, "").contains(&list.each));
        return inner.iter().all(|side| is_within(side) && is_plain(side)).then(|| [sides, inner].concat());
    }
    let over = Some((list.each.clone(), true));
    sides.push(Side { text: format!("count({}) == 0", list.each), over: over.clone() });
    sides.extend(bound(inner, "every", over));
    Some(sides)
}

/// Some element is one for which `inner` does not hold.
fn for_some(list: &List, inner: &Cond, exact: bool) -> Option<Vec<Side>> {
    let over = Some((list.each.clone(), false));
    let is_about_element = |side: &Side| side.over.is_none() && side.text.contains(&list.each);
    match inner.rows(false, exact).as_deref() {
        Some([row]) if !row.is_empty() && row.iter().all(is_about_element) => {
            Some(bound(row.clone(), "any", over).collect())
        }
        _ => Some(vec![Side { text: format!("count({}) > 0", list.filtered(&inner.clone().not())?.each), over }]),
    }
}

/// A quantifier on the first side covers the others.
fn bound(sides: Vec<Side>, quantifier: &str, over: Option<(String, bool)>) -> impl Iterator<Item = Side> {
    sides.into_iter().enumerate().map(move |(at, side)| Side {
        text: if at == 0 { format!("{quantifier} {}", side.text) } else { side.text },
        over: over.clone(),
    })
}
