//! `data`: the name of a file, or the rows themselves.

use super::values;
use crate::case::data::{Data, Source};
use crate::yaml::{Content, Faults, Node};

pub(super) fn data(node: &Node, what: &str, faults: &mut Faults) -> Option<Data> {
    let source = match &node.content {
        Content::Scalar(_) => Source::File(node.text(what, faults)?),
        Content::List(rows) if rows.is_empty() => {
            return faults.refuse(node.line, "`data` is empty, so the case would test nothing; add a row");
        }
        Content::List(rows) => {
            let rows: Vec<_> = rows
                .iter()
                .filter_map(|row| Some((row.line, values::object(row, "a row of `data`", faults)?)))
                .collect();
            let columns: indexmap::IndexSet<&String> = rows.iter().flat_map(|(_, row)| row.keys()).collect();
            for (line, row) in &rows {
                if let Some(name) = columns.iter().find(|name| !row.contains_key(**name)) {
                    faults.add(*line, format!("this row has no `{name}`, which another row has; give it a value"));
                }
            }
            Source::Inline(rows.into_iter().map(|(_, row)| row).collect())
        }
        _ => return node.mismatch(what, "the name of a file, or a list of rows", faults),
    };
    Some(Data { source, line: node.place() })
}
