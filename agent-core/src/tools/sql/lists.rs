//! Parameters whose value is a list. Bound as one text, a list would match no row, and a count of 0 would pass.

use serde_json::Value;

use super::error::SqlError;
use super::statement::{Place, Slot, Statement};

const MOST_ITEMS: usize = 10_000;

/// Gives each item of a list in `in (:ids)` a placeholder of its own. `values` has one for each slot, and so has the
/// result.
pub(super) fn spread<'a>(statement: &mut Statement, values: Vec<&'a Value>) -> Result<Vec<&'a Value>, SqlError> {
    let (mut bound, mut closing) = (Vec::new(), "");
    for (mut slot, value) in std::mem::take(&mut statement.slots).into_iter().zip(values) {
        slot.before.insert_str(0, std::mem::take(&mut closing));
        let items = match (slot.place, value) {
            (Place::InList | Place::AfterIn, Value::Array(items)) => usable(items, &slot.name)?,
            _ => std::slice::from_ref(value),
        };
        if slot.place == Place::AfterIn && value.is_array() {
            slot.before.push('(');
            closing = ")";
        }
        for item in items {
            let before = std::mem::replace(&mut slot.before, ", ".to_owned());
            statement.slots.push(Slot { before, name: slot.name.clone(), place: slot.place });
            bound.push(item);
        }
    }
    statement.end.insert_str(0, closing);
    Ok(bound)
}

/// Refuses a list that stands where one value belongs. `takes_a_list` is what the database says of a slot.
pub(super) fn refuse_strays(
    statement: &Statement,
    values: &[&Value],
    takes_a_list: impl Fn(usize) -> bool,
) -> Result<(), SqlError> {
    let mut slots = statement.slots.iter().zip(values).enumerate();
    let stray = slots.find(|(at, (slot, value))| value.is_array() && slot.place == Place::Other && !takes_a_list(*at));
    stray.map_or(Ok(()), |(_, (slot, _))| Err(SqlError::StrayList(slot.name.clone())))
}

fn usable<'a>(items: &'a [Value], name: &str) -> Result<&'a [Value], SqlError> {
    match items {
        [] => Err(SqlError::EmptyList(name.to_owned())),
        _ if items.len() > MOST_ITEMS => Err(SqlError::LongList(name.to_owned(), MOST_ITEMS)),
        _ if items.iter().any(|item| item.is_array() || item.is_object()) => Err(SqlError::NestedList(name.to_owned())),
        _ => Ok(items),
    }
}
