//! Values that several parts of a case share: templates, names of variables, keys that exclude each other.

use serde_json::{Map, Value};

use crate::template;
use crate::text::shorten;
use crate::yaml::{Content, Faults, Fields, Node};

/// Text that may hold variables.
pub(super) fn text(node: &Node, what: &str, faults: &mut Faults) -> Option<String> {
    check_templates(node, faults);
    node.text(what, faults)
}

/// Any value, whose strings may hold variables.
pub(super) fn value(node: &Node, faults: &mut Faults) -> Value {
    check_templates(node, faults);
    node.value(faults)
}

/// A mapping, whose strings may hold variables.
pub(super) fn object(node: &Node, what: &str, faults: &mut Faults) -> Option<Map<String, Value>> {
    check_templates(node, faults);
    node.object(what, faults)
}

fn check_templates(node: &Node, faults: &mut Faults) {
    let check = |text: &str, line, faults: &mut Faults| {
        if let Err(error) = template::names(text) {
            faults.add(line, error.to_string());
        }
    };
    match &node.content {
        Content::Scalar(scalar) => check(&scalar.text, node.line, faults),
        Content::List(items) => items.iter().for_each(|item| check_templates(item, faults)),
        Content::Map(entries) => entries.iter().for_each(|entry| {
            check(&entry.key, entry.line, faults);
            check_templates(&entry.value, faults);
        }),
        Content::Refused => {}
    }
}

/// For a variable that the case itself defines.
pub(super) fn check_name(name: &str, line: usize, faults: &mut Faults) {
    if !template::is_name(name) {
        let message = format!("`{}` cannot name a variable; use letters, digits and `_`", shorten(name, 40));
        faults.add(line, message);
    } else if template::is_built_in(name) {
        faults.add(line, format!("the variable `{name}` is built in; choose another name"));
    }
}

/// The first of `keys` that is there. Any other of them is a fault.
pub(super) fn one_of<'a>(
    fields: &Fields<'a>,
    keys: &[&'static str],
    faults: &mut Faults,
) -> Option<(&'static str, &'a Node)> {
    let mut present = keys.iter().filter_map(|key| Some((*key, fields.get(key)?)));
    let first = present.next()?;
    for (key, node) in present {
        faults.add(node.line, format!("`{key}` cannot go with `{}`; keep one of them", first.0));
    }
    Some(first)
}

/// A whole number from 1 to `most`.
pub(super) fn amount(node: &Node, what: &str, most: usize, faults: &mut Faults) -> Option<usize> {
    let count = node.count(what, faults)?;
    if (1..=most).contains(&count) { Some(count) } else { node.mismatch(what, &format!("from 1 to {most}"), faults) }
}
