//! The methods of an array that the script has made itself, so that its items are known.

use super::compare::truthy;
use super::expressions::spoil;
use super::{Cond, Machine};
use crate::import::postman::value::Val;

impl Machine {
    pub(super) fn of_known_items(
        &mut self,
        whole: &Val,
        items: Vec<Val>,
        name: &str,
        arguments: &[Val],
    ) -> Option<Val> {
        let mut results = |function: &Val| -> Vec<Val> {
            let each = items.iter().enumerate();
            each.map(|(index, item)| self.invoke(function, &[item.clone(), Val::Const(index.into())], false)).collect()
        };
        let place = |place: &Val| place.as_f64().filter(|at| *at >= 0.0).map(|at| (at as usize).min(items.len()));
        Some(match (name, arguments) {
            ("map", [function @ Val::Function(_)]) => Val::array(results(function)),
            ("every", [function @ Val::Function(_)]) => Cond::all(results(function).iter().map(truthy)).into(),
            ("some", [function @ Val::Function(_)]) => Cond::any(results(function).iter().map(truthy)).into(),
            ("filter" | "find", [function @ Val::Function(_)]) => {
                let conds: Vec<Cond> = results(function).iter().map(truthy).collect();
                let mut kept = items.iter().zip(&conds).filter(|(_, cond)| matches!(cond, Cond::Always(true)));
                match (name, conds.iter().all(|cond| matches!(cond, Cond::Always(_)))) {
                    ("filter", true) => Val::array(kept.map(|(item, _)| item.clone()).collect()),
                    ("filter", false) => Val::Kept(Cond::any(conds)),
                    (_, true) => kept.next().map_or(Val::Undefined, |(item, _)| item.clone()),
                    (_, false) => Val::Unknown,
                }
            }
            ("reduce", [function @ Val::Function(_), start]) => {
                items.into_iter().fold(start.clone(), |so_far, item| self.invoke(function, &[so_far, item], false))
            }
            ("slice", []) => Val::array(items),
            ("slice", [start, end @ ..]) => {
                let range = place(start)?..end.first().map_or(Some(items.len()), place)?;
                Val::array(items.get(range).unwrap_or_default().to_vec())
            }
            ("concat", [more]) => Val::array([items, more.items()?].concat()),
            ("join", [] | [_]) => {
                let by = arguments.first().cloned().unwrap_or(Val::text(","));
                Val::joined(items.iter().flat_map(|item| [by.clone(), item.clone()]).skip(1))
            }
            _ => return self.change_items(whole, items, name, arguments),
        })
    }

    /// The methods that change the array itself.
    fn change_items(&mut self, whole: &Val, mut items: Vec<Val>, name: &str, arguments: &[Val]) -> Option<Val> {
        let result = match (name, arguments) {
            ("push", _) => {
                items.extend_from_slice(arguments);
                Val::Undefined
            }
            ("pop", []) => items.pop().unwrap_or(Val::Undefined),
            ("shift", []) => items.drain(..items.len().min(1)).next().unwrap_or(Val::Undefined),
            ("fill", [value]) => {
                items.fill(value.clone());
                whole.clone()
            }
            ("reverse", []) => {
                items.reverse();
                whole.clone()
            }
            // The order of settings could be another in the next environment.
            ("sort", []) if items.iter().all(Val::is_constant) => {
                items.sort_by_key(|item| Val::joined([item.clone()]).as_str().map(str::to_owned));
                whole.clone()
            }
            _ => return None,
        };
        match whole {
            Val::Array(shared) if self.frames.is_empty() => drop(shared.replace(Some(items))),
            _ => spoil(whole),
        }
        Some(result)
    }
}
