//! The catalogue, for people and for programs.

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::SAY;
use crate::phrases::Lang;
use crate::project::{Access, Field, Operation, Parameter, Project, schema_type};
use crate::text;

const LONGEST_SUMMARY: usize = 80;
/// One long path must not push every other line's columns apart.
const WIDEST_COLUMN: usize = 52;
const MOST_FIELDS: usize = 60;

pub(crate) struct Listing<'a> {
    project: &'a Project,
    operations: Vec<&'a Operation>,
    /// One operation was asked for by name, and is shown in full.
    detailed: bool,
}

impl<'a> Listing<'a> {
    /// All the operations when `words` is empty.
    pub(crate) fn new(project: &'a Project, words: &str, limit: usize) -> Self {
        let catalogue = &project.catalogue;
        let named = catalogue.named_exactly(words.trim());
        let operations = match named {
            Some(operation) => vec![operation],
            None if words.trim().is_empty() => catalogue.operations.iter().take(limit).collect(),
            None => catalogue.search(words, limit),
        };
        Self { project, operations, detailed: named.is_some() }
    }

    pub(crate) fn text(&self, lang: Lang) -> String {
        if self.operations.is_empty() {
            let key = if self.project.catalogue.operations.is_empty() { "no_operations" } else { "no_match" };
            return SAY.say(lang, key, &[]);
        }
        let rows = self.operations.iter().map(|operation| {
            let note = if operation.deprecated { SAY.say(lang, "deprecated", &[]) } else { String::new() };
            let summary = format!("{} {note}", one_line(&operation.summary));
            let method = crate::case::on_service(operation.service.as_deref(), operation.method.to_string());
            vec![method, operation.path.clone(), operation.id.clone(), summary]
        });
        let mut text = columns("", rows.collect());
        text.extend(self.operations.iter().filter(|_| self.detailed).map(|operation| self.details(operation, lang)));
        text
    }

    fn details(&self, operation: &Operation, lang: Lang) -> String {
        let catalogue = &self.project.catalogue;
        let say = |key| SAY.say(lang, key, &[]);
        let required = |required| if required { say("required") } else { String::new() };
        let fields = |fields: Vec<Field>| -> Vec<Vec<String>> {
            let row = |f: &Field| {
                let values: Vec<String> = f.values.iter().map(Value::to_string).collect();
                let about = one_line(&format!("{} {}", values.join(" | "), f.about()));
                vec![f.path.clone(), f.kind.name().to_owned(), required(f.required), about]
            };
            let depth = |field: &Field| field.path.matches('.').count();
            let fits = |most: &usize| fields.iter().filter(|field| depth(field) <= *most).count() <= MOST_FIELDS;
            let deepest = (2..=8).rev().find(fits).unwrap_or(1);
            fields.iter().filter(|field| depth(field) <= deepest).map(row).collect()
        };
        let parameters = operation
            .parameters
            .iter()
            .map(|p| vec![p.name.clone(), place(p), self.kind(p), required(p.required), one_line(&p.description)]);
        let statuses = operation.responses.iter().map(|r| vec![r.status.clone(), one_line(&r.description)]);
        let mut sections = vec![(say("parameters"), parameters.collect())];
        sections.extend(operation.body.iter().map(|body| {
            (SAY.say(lang, "body", &[("type", &body.content_type)]), fields(catalogue.fields(&body.schema)))
        }));
        sections.push((say("statuses"), statuses.collect()));
        sections.push((say("returns"), fields(catalogue.response_fields(operation))));
        let filled = sections.into_iter().filter(|(_, rows)| !rows.is_empty());
        filled.map(|(title, rows)| format!("\n{}\n{}", text::printable(&title), columns("  ", rows))).collect()
    }

    fn kind(&self, parameter: &Parameter) -> String {
        schema_type(&self.project.catalogue.resolve(&parameter.schema)).name().to_owned()
    }

    pub(crate) fn json(&self) -> Value {
        let parameter =
            |p: &Parameter| json!({"name": p.name, "in": place(p), "type": self.kind(p), "required": p.required});
        let element = |operation: &&Operation| {
            json!({
                "id": operation.id,
                "service": operation.service,
                "method": operation.method.as_str(),
                "path": operation.path,
                "summary": operation.summary,
                "tags": operation.tags,
                "deprecated": operation.deprecated,
                "secured": operation.secured,
                "access": match self.project.access_to(operation) {
                    Access::Read => "read",
                    Access::Write => "write",
                    Access::NeedsPermission => "needs_permission",
                    Access::Denied(_) => "denied",
                },
                "parameters": operation.parameters.iter().map(parameter).collect::<Value>(),
                "body": operation.body.as_ref().map(|body| &body.content_type),
                "statuses": operation.responses.iter().map(|response| response.status.as_str()).collect::<Value>(),
            })
        };
        self.operations.iter().map(element).collect()
    }
}

fn place(parameter: &Parameter) -> String {
    format!("{:?}", parameter.place).to_lowercase()
}

fn one_line(text: &str) -> String {
    text::shorten(&text::one_line(text), LONGEST_SUMMARY).into_owned()
}

/// Rows as aligned lines, without control characters.
pub(crate) fn columns(indent: &str, rows: Vec<Vec<String>>) -> String {
    let mut widths = Vec::new();
    for row in &rows {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.width().clamp(*width, WIDEST_COLUMN);
        }
    }
    let line = |row: Vec<String>| {
        let cells = row.iter().zip(&widths).filter(|(_, width)| **width > 0);
        let padded: String = cells
            .map(|(cell, width)| {
                format!("{}{}  ", text::printable(cell), " ".repeat(width.saturating_sub(cell.width())))
            })
            .collect();
        format!("{indent}{}\n", padded.trim_end())
    };
    rows.into_iter().map(line).collect()
}
