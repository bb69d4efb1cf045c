//! Writes approvals into a case file: one line for each case, and every other byte as it was.

use std::path::Path;

use super::file::{MAX_BYTES, Problem, parse_file};
use super::model::Case;
use crate::text;
use crate::yaml::{self, Content, Faults, Node};

/// A file with its approvals, not yet saved.
pub(crate) struct Approved {
    pub bytes: Vec<u8>,
    /// The checks that leave the review list. With none, the bytes are those of the file.
    pub checks: usize,
}

/// On `line`, the first `old` becomes `new`. Both are ASCII, which every encoding that we read keeps as it is.
struct Edit {
    line: usize,
    old: String,
    new: String,
}

pub(crate) fn approve(path: &Path) -> Result<Approved, Vec<Problem>> {
    let problem = |message: String| vec![Problem { file: Some(path.to_owned()), line: None, message }];
    let bytes = text::read_bytes(path, MAX_BYTES).map_err(|error| problem(error.to_string()))?;
    let source = text::decode(&bytes).map_err(|error| problem(error.to_string()))?;
    let cases = parse_file(path, &source)?;
    let checks = cases.iter().map(Case::to_review).sum();
    if checks == 0 {
        return Ok(Approved { bytes, checks });
    }
    let lines: Vec<&str> = source.lines().collect();
    let documents = yaml::parse_strict(&source, &mut Faults::default());
    let pending = cases.iter().filter(|case| case.to_review() > 0);
    let edit_of = |case: &Case| {
        let document = documents.iter().find(|document| document.place() == case.line)?;
        edit(document, &lines, &case.approval())
    };
    let edits: Vec<Edit> = pending.filter_map(edit_of).collect();

    // The file must read back as the same cases, approved. That also tells which encoding is the right one.
    let approve = |case: &Case| match case.to_review() {
        0 => case.to_value(),
        _ => Case { approved: Some(case.approval()), ..case.clone() }.honour_approval().to_value(),
    };
    let wanted: Vec<_> = cases.iter().map(approve).collect();
    let reads_back = |bytes: &Vec<u8>| {
        let read = text::decode(bytes).ok().and_then(|source| parse_file(path, &source).ok());
        read.is_some_and(|read| read.iter().map(Case::to_value).eq(wanted.iter().cloned()))
    };
    let edited = UNITS.iter().filter_map(|unit| apply(&bytes, &edits, *unit)).find(reads_back);
    edited.map(|bytes| Approved { bytes, checks }).ok_or_else(|| {
        problem("`approved` cannot be added as this file is laid out; start each key on a line of its own".to_owned())
    })
}

fn edit(document: &Node, lines: &[&str], approval: &str) -> Option<Edit> {
    let Content::Map(entries) = &document.content else { return None };
    let written = |line: usize| lines.get(line.wrapping_sub(1)).copied().unwrap_or_default();
    if let Some(Node { line, content: Content::Scalar(earlier) }) = document.get("approved") {
        return Some(Edit { line: *line, old: earlier.text.clone(), new: approval.to_owned() });
    }
    let is_in_braces = written(document.line).trim_start_matches(['-', ' ']).starts_with('{');
    let mut line = entries.iter().find(|entry| entry.key == "steps")?.line;
    let text = written(line).trim_start();
    if !text.trim_start_matches(['"', '\'']).starts_with("steps") {
        return Some(Edit { line: document.line, old: "{".into(), new: format!("{{\"approved\": \"{approval}\", ") });
    }
    let indent = written(line).strip_suffix(text)?;
    // A comment above `steps` is about the steps, and stays with them.
    while line > document.line + 1 && written(line - 1).strip_prefix(indent).is_some_and(|rest| rest.starts_with('#')) {
        line -= 1;
    }
    let old = written(line).trim_start().chars().next()?.to_string();
    let entry = if is_in_braces { format!("\"approved\": \"{approval}\",") } else { format!("approved: {approval}") };
    Some(Edit { line, new: format!("{entry}\n{indent}{old}"), old })
}

/// How an ASCII character is stored: the bytes before and after it.
type Unit = (&'static [u8], &'static [u8]);
/// UTF-8 and GBK, then UTF-16 in both orders.
const UNITS: [Unit; 3] = [(&[], &[]), (&[], &[0]), (&[0], &[])];

fn apply(bytes: &[u8], edits: &[Edit], (before, after): Unit) -> Option<Vec<u8>> {
    let encode = |text: &str| text.bytes().flat_map(|byte| [before, &[byte], after].concat()).collect::<Vec<u8>>();
    let width = before.len() + 1 + after.len();
    let find = |bytes: &[u8], part: &[u8]| {
        (0..bytes.len()).step_by(width).find(|at| bytes.get(*at..).is_some_and(|rest| rest.starts_with(part)))
    };
    let (feed, carriage) = (encode("\n"), encode("\r"));
    let line_end = ["\r\n", "\n", "\r"].into_iter().find(|end| find(bytes, &encode(end)).is_some()).unwrap_or("\n");
    let mut starts = vec![0];
    let mut units = bytes.chunks(width).zip(1..).peekable();
    while let Some((unit, count)) = units.next() {
        if unit == feed || (unit == carriage && units.peek().is_none_or(|(next, _)| *next != feed)) {
            starts.push(count * width);
        }
    }
    let mut edited = bytes.to_vec();
    for Edit { line, old, new } in edits.iter().rev() {
        let (start, old) = (*starts.get(line.checked_sub(1)?)?, encode(old));
        let at = start + find(bytes.get(start..)?, &old)?;
        edited.splice(at..at + old.len(), encode(&new.replace('\n', line_end)));
    }
    Some(edited)
}
