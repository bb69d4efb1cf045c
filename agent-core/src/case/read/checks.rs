//! A step's checks and captures, and the ways in which YAML can bend them.

use serde_json::Value;

use super::{memo, values};
use crate::case::keys;
use crate::case::model::{Capture, Expectation, Weight};
use crate::check::{self, Check, Expr, ParseError, SharedCheck, Subject};
use crate::outcome::Basis;
use crate::text::{nearest, shorten};
use crate::yaml::{Content, Faults, MappingEntry, Node, quoted};

/// `http_status: 201`, `4xx` or a list of them.
pub(super) fn status(node: &Node, what: &str, faults: &mut Faults) -> Option<Expectation> {
    let wanted = "a status such as 201, a class such as 4xx, or a list of them";
    let code = |item: &Node| {
        let written =
            if let Content::Scalar(scalar) = &item.content { scalar.text.to_ascii_lowercase() } else { String::new() };
        let is_status =
            matches!(written.as_bytes(), [b'1'..=b'5', b'0'..=b'9', b'0'..=b'9'] | [b'1'..=b'5', b'x', b'x']);
        if is_status { Some(written) } else { item.mismatch(what, wanted, faults) }
    };
    let check = match node.one_or_many().iter().map(code).collect::<Option<Vec<_>>>()?.as_slice() {
        [] => return faults.refuse(node.line, format!("`{what}` is empty; it must be {wanted}")),
        [only] => format!("http_status == {only}"),
        several => format!("http_status in [{}]", several.join(", ")),
    };
    let check = memo::parse(&check).ok().or_else(|| node.mismatch(what, wanted, faults))?;
    Some(Expectation { line: node.place(), ..Expectation::new(check) })
}

pub(super) fn expectations(node: &Node, _: &str, faults: &mut Faults) -> Option<Vec<Expectation>> {
    if matches!(&node.content, Content::Map(entries) if entries.is_empty()) || node.one_or_many().is_empty() {
        return faults.refuse(node.line, "`expect` is empty, so it would check nothing; add a check, or remove it");
    }
    Some(node.one_or_many().iter().filter_map(|item| expectation(item, faults)).collect())
}

fn expectation(node: &Node, faults: &mut Faults) -> Option<Expectation> {
    let is_annotated = matches!(&node.content, Content::Map(entries)
        if entries.iter().any(|entry| nearest(&entry.key, keys::CHECK.iter().copied()).is_some()));
    if !is_annotated {
        let check = shared(node, "a check", faults)?;
        return Some(Expectation { line: node.place(), ..Expectation::new(check) });
    }
    let fields = node.fields("a check", keys::CHECK, faults)?;
    let weights = [("lenient", Weight::Lenient), ("guard", Weight::Guard), ("premise", Weight::Premise)];
    let is_set = |(key, _): &(&str, Weight)| fields.read(key, faults, Node::boolean).unwrap_or_default();
    let weight = match weights.into_iter().filter(is_set).collect::<Vec<_>>().as_slice() {
        [] => Weight::Full,
        [(_, weight)] => *weight,
        _ => {
            return faults
                .refuse(node.line, "a check is only one of `lenient`, `guard` and `premise`; remove the others");
        }
    };
    Some(Expectation {
        weight,
        clause: fields.read("clause", faults, Node::label),
        basis: fields.read("basis", faults, basis).unwrap_or_default(),
        line: node.place(),
        check: shared(fields.require("check", faults)?, "check", faults)?,
    })
}

fn basis(node: &Node, what: &str, faults: &mut Faults) -> Option<Basis> {
    let written = Value::String(node.label(what, faults)?);
    let basis = serde_json::from_value(written).ok().filter(|basis| *basis != Basis::Approved);
    basis.or_else(|| node.mismatch(what, "verified, model, recording, rule or file", faults))
}

pub(super) fn check(node: &Node, what: &str, faults: &mut Faults) -> Option<Check> {
    shared(node, what, faults).as_deref().cloned()
}

fn shared(node: &Node, what: &str, faults: &mut Faults) -> Option<SharedCheck> {
    if let Content::Map(entries) = &node.content
        && let Some(entry) = entries.first()
    {
        return faults.refuse(entry.line, became_a_mapping(entry));
    }
    parsed(node, what, memo::parse, faults)
}

pub(super) fn condition(node: &Node, what: &str, faults: &mut Faults) -> Option<Check> {
    parsed(node, what, Check::parse_condition, faults)
}

pub(super) fn subject(node: &Node, what: &str, faults: &mut Faults) -> Option<Subject> {
    parsed(node, what, Subject::parse, faults)
}

/// One line of the check language.
pub(super) fn parsed<T>(
    node: &Node,
    what: &str,
    parse: fn(&str) -> Result<T, ParseError>,
    faults: &mut Faults,
) -> Option<T> {
    let Content::Scalar(scalar) = &node.content else { return node.mismatch(what, "one line of text", faults) };
    let text = scalar.text.trim();
    let objection = if scalar.wrapped || text.contains('\n') {
        "it runs over two lines; start each check with its own `- `, or use `>-` for a long one".to_owned()
    } else if let Some(code) = text.chars().find(|c| c.is_control() && *c != '\t').map(u32::from) {
        format!("it holds the control character U+{code:04X}; use single quotes around a check with backslashes")
    } else {
        match (parse(text), &scalar.comment) {
            (Ok(parsed), _) => return Some(parsed),
            (Err(_), Some(comment)) if parse(&format!("{text}{comment}")).is_ok() => {
                format!(
                    "` #` starts a YAML comment, which cuts it short; write {}",
                    quoted(&format!("{text}{comment}"))
                )
            }
            (Err(error), _) => error.message,
        }
    };
    faults.refuse(node.line, format!("`{}`: {objection}", shorten(&text.replace('\n', " "), 80)))
}

fn became_a_mapping(entry: &MappingEntry) -> String {
    let key = shorten(&entry.key, 80);
    let Content::Scalar(scalar) = &entry.value.content else {
        return format!(
            "`{key}:` makes this a mapping; a check is one line, such as `$.id == 1`, in quotes if it has `: `"
        );
    };
    if key.contains(' ') {
        let whole = quoted(&format!("{key}: {}", shorten(&scalar.text, 80)));
        return format!("`: ` makes YAML read this check as a mapping; put it in quotes: {whole}");
    }
    let value = scalar.typed().unwrap_or_else(|| shorten(&scalar.text, 80).into());
    let subject = match key.as_ref() {
        "status" | "status_code" if value.is_number() => "http_status".to_owned(),
        key if Subject::parse(key).is_ok() => key.to_owned(),
        key => format!("$.{key}"),
    };
    format!("a check is a comparison and not a mapping; write `- {subject} == {value}`")
}

pub(super) fn captures(node: &Node, what: &str, faults: &mut Faults) -> Option<Vec<Capture>> {
    Some(node.entries(what, faults)?.iter().filter_map(|entry| capture(&entry.key, &entry.value, faults)).collect())
}

pub(in crate::case) fn capture(name: &str, node: &Node, faults: &mut Faults) -> Option<Capture> {
    if node.content == Content::Refused {
        return None;
    }
    values::check_name(name, node.line, faults);
    if !node.is_map() {
        let from = parsed(node, name, Expr::parse_capture, faults)?;
        return Some(Capture::new(name.to_owned(), from));
    }
    let fields =
        node.fields_with_hints("a capture", keys::CAPTURE, &[("path", "from"), ("pattern", "regex")], faults)?;
    Some(Capture {
        name: name.to_owned(),
        regex: fields.read("regex", faults, regex),
        secret: fields.read("secret", faults, Node::boolean).unwrap_or_default(),
        when: fields.read("when", faults, all_of).unwrap_or_default(),
        optional: fields.read("optional", faults, Node::boolean).unwrap_or_default(),
        from: parsed(fields.require("from", faults)?, "from", Expr::parse_capture, faults)?,
    })
}

fn all_of(node: &Node, what: &str, faults: &mut Faults) -> Option<Vec<Check>> {
    Some(node.one_or_many().iter().filter_map(|item| check(item, what, faults)).collect())
}

fn regex(node: &Node, what: &str, faults: &mut Faults) -> Option<String> {
    let pattern = node.text(what, faults)?;
    check::regex(&pattern)
        .map_or_else(|why| faults.refuse(node.line, format!("`{what}` is {why}")), |_| Some(pattern.clone()))
}
