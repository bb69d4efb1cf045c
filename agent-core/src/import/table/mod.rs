//! A table with a test in each row. A row with a URL becomes a call, and one in prose becomes a task.

mod cells;
mod columns;
mod expectations;
mod request;
mod unread;

use std::path::Path;

use indexmap::IndexSet;
use serde_json::Value;

use self::columns::{Column, Row, Switch, header};
use self::unread::Unread;
use super::SAY;
use super::source::{Omission, Source, Variable};
use super::tasks::Task;
use crate::generate::requirements::layout;
use crate::phrases::Lang;
use crate::table::{Sheet, TableError, delimited};

const MOST_ROWS: usize = 5000;

/// With the delimiter under which the header has the most columns.
pub(super) fn of_csv(content: &str) -> Result<Sheet, TableError> {
    delimited(content, |sheet| header(sheet).map(|(_, columns)| columns.iter().flatten().count()))
}

pub(super) fn has_header(sheet: &Sheet) -> bool {
    header(sheet).is_some()
}

/// `None` when no sheet has a header.
pub(super) fn read(file: &Path, sheets: &[Sheet], lang: Lang) -> Option<Source> {
    let mut source = Source { is_sequence: true, is_prose: true, ..Source::new(file) };
    sheets.iter().find_map(header)?;
    // A help sheet often shows a filled-in example. Where no other sheet has cases, those are the cases.
    let has_others = sheets.iter().any(|sheet| !layout::is_help(sheet) && header(sheet).is_some());
    for sheet in sheets.iter().filter(|sheet| !sheet.is_blank()) {
        match header(sheet).filter(|_| !(has_others && layout::is_help(sheet))) {
            Some((start, columns)) => read_sheet(&mut source, sheet, start, &columns, lang),
            None => _ = source.notes.insert(SAY.say(lang, "sheet_not_read", &[("sheet", &sheet.name)])),
        }
    }
    let mut captured = IndexSet::new();
    for call in &source.calls {
        let is_open = |name: &String| !captured.contains(name) && !crate::template::is_built_in(name);
        for name in call.variables().into_iter().filter(is_open) {
            let stand_in = Value::from(format!("{{{{{name}}}}}"));
            source.variables.entry(name).or_insert(Variable::Undefined(stand_in));
        }
        captured.extend(call.step.captures.iter().filter(|_| call.skip.is_none()).map(|capture| capture.name.clone()));
    }
    Some(source)
}

fn read_sheet(source: &mut Source, sheet: &Sheet, start: usize, columns: &[Option<Column>], lang: Lang) {
    let rows = test_rows(source, sheet, start, columns, lang);
    let unread = Unread::of(rows.iter().map(|(_, row)| row));
    unread.report(source, &sheet.name, lang);
    let is_named = !sheet.name.is_empty() && !["Sheet", "工作表"].iter().any(|word| sheet.name.starts_with(word));
    let mut opening: Option<&Row<'_>> = None;
    // Of the case in hand: where its calls start, and those of its rows that gave no request.
    let (mut first_call, mut lost) = (source.calls.len(), Vec::new());
    let (mut is_withdrawn, mut method_above) = (false, "");
    for (number, row) in &rows {
        let place = place(sheet, *number);
        if source.requests >= MOST_ROWS {
            let count = sheet.rows.len() - number;
            return source
                .leave(&place, SAY.say(lang, "too_many_requests", &[("count", &count), ("most", &MOST_ROWS)]));
        }
        let continued = opening.filter(|opening| row.continues(opening, sheet, *number));
        if continued.is_none() {
            (opening, first_call, lost, is_withdrawn) = (Some(row), source.calls.len(), Vec::new(), false);
        }
        if !is_withdrawn && row.is_withdrawn(sheet, *number) {
            is_withdrawn = true;
            source.notes.insert(SAY.say(lang, "rows_withdrawn", &[]));
        }
        let module = Some(row.get(Column::Module)).filter(|module| !module.is_empty());
        let folder = module.or(is_named.then_some(sheet.name.as_str())).map(str::to_owned);
        if row.switch() == Some(Switch::Unclear) {
            source.leave(&place, SAY.say(lang, "switch_unclear", &[]));
        }
        let is_off = row.switch().or_else(|| continued?.switch()).is_some_and(|switch| switch != Switch::On);
        let skip = is_off.then_some("switched_off").or(is_withdrawn.then_some("withdrawn"));
        let skip = skip.map(|reason| SAY.say(lang, reason, &[]));
        let omissions = unread.of_row(row, lang);
        let adds_to_last = source.calls.len() > first_call && lost.is_empty() && row.only_expects(sheet, *number);
        if let Some(mut call) = source.calls.pop_if(|call| adds_to_last && call.skip == skip) {
            expectations::add(row, &mut call, source, lang);
            call.omissions.extend(omissions);
            source.calls.push(call);
        } else if row.has_request() {
            source.requests += 1;
            let call = request::call_of(row, &place, method_above);
            method_above = Some(row.get(Column::Method)).filter(|own| !own.is_empty()).unwrap_or(method_above);
            match call {
                Ok(mut call) => {
                    if request::has_broken_json(&call) {
                        source.notes.insert(SAY.say(lang, "broken_json", &[("place", &place)]));
                    }
                    expectations::add(row, &mut call, source, lang);
                    (call.folders, call.skip) = (folder.into_iter().collect(), skip);
                    call.follows = source.calls.len() > first_call;
                    call.omissions = [omissions, lost.clone()].concat();
                    source.calls.push(call);
                }
                Err(flaw) => {
                    let reason = flaw.say(lang);
                    let omission = Omission { line: format!("{place}: {reason}"), may_matter: true };
                    source.calls.iter_mut().skip(first_call).for_each(|call| call.omissions.push(omission.clone()));
                    lost.push(omission);
                    source.leave(&place, reason);
                }
            }
        } else if let Some(task) = source.tasks.last_mut().filter(|_| continued.is_some_and(|row| !row.has_request())) {
            task.text.extend(["\n", &row.task(false, lang)]);
            task.skip = task.skip.take().or(skip);
            task.omissions.extend(omissions);
        } else {
            source.requests += 1;
            let text = row.task(true, lang);
            if text.is_empty() {
                source.leave(&place, SAY.say(lang, "no_url", &[]));
            } else {
                source.assertions += 1;
                let name = row.name().unwrap_or_else(|| place.clone());
                source.tasks.push(Task { place, name, folder, text, skip, omissions, ..Task::default() });
            }
        }
    }
}

/// The rows below the header at `start` that are tests, each with its number from 0.
fn test_rows<'a>(
    source: &mut Source,
    sheet: &'a Sheet,
    start: usize,
    columns: &'a [Option<Column>],
    lang: Lang,
) -> Vec<(usize, Row<'a>)> {
    let names = sheet.rows.get(start).map(Vec::as_slice).unwrap_or_default();
    let mut rows = Vec::new();
    for (number, cells) in sheet.rows.iter().enumerate().skip(start + 1) {
        if layout::filled(cells).next().is_none() || layout::repeats_header(cells, names) {
            continue;
        }
        let row = Row { names, columns, cells };
        let says_nothing = [Column::Url, Column::Steps, Column::Expected].iter().all(|own| row.get(*own).is_empty());
        if (number == start + 1 && layout::is_units(cells)) || (says_nothing && layout::is_total(cells)) {
            source.notes.insert(SAY.say(lang, "row_not_read", &[("place", &place(sheet, number))]));
        } else {
            rows.push((number, row));
        }
    }
    rows
}

fn place(sheet: &Sheet, number: usize) -> String {
    format!("{} row {}", sheet.name, number + 1).trim().to_owned()
}
