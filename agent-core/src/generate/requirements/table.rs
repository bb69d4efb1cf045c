//! A table with one requirement or manual test case a row.

use super::document::{Document, Flaw, Requirement};
use super::layout::{self, Role, filled, header, role};
use crate::table::{Sheet, TableError, delimited};

pub(super) fn of_sheets(sheets: Vec<Sheet>) -> Result<Document, Flaw> {
    // A help sheet often shows a filled-in example. Where no other sheet has cases, those are the cases.
    let has_others = sheets.iter().any(|sheet| !layout::is_help(sheet) && header(sheet).is_some());
    let mut document = Document::default();
    let mut has_header = false;
    for sheet in sheets.into_iter().filter(|sheet| !sheet.is_blank()) {
        let is_wanted = !(has_others && layout::is_help(&sheet));
        match is_wanted.then(|| requirements(&sheet, &mut document.skipped_rows)).flatten() {
            Some(rows) => {
                has_header = true;
                document.requirements.extend(rows);
            }
            None => document.skipped_sheets.push(sheet.name),
        }
    }
    if has_header {
        return Ok(document);
    }
    Err(Flaw::NoHeader)
}

/// With the delimiter under which the header has the most columns.
pub(super) fn from_csv(content: &str) -> Result<Sheet, TableError> {
    delimited(content, |sheet| header(sheet).map(|(_, names)| names.iter().filter(|name| role(name).is_some()).count()))
}

/// `None` when the sheet has no header. The places of rows of totals and units go to `skipped`.
pub(super) fn requirements(sheet: &Sheet, skipped: &mut Vec<String>) -> Option<Vec<Requirement>> {
    let (start, names) = header(sheet)?;
    let place = |number: usize| format!("{} row {}", sheet.name, number + 1).trim().to_owned();
    let rows = sheet.rows.iter().map(Vec::as_slice).enumerate().skip(start + 1);
    let mut rows =
        rows.filter(|(_, row)| filled(row).next().is_some() && !layout::repeats_header(row, names)).peekable();
    let mut table = Table { sheet, names, units: &[] };
    // Under a header that is merged downwards, the row of units repeats some of its names.
    let own = |row: &[String]| row.iter().filter(|cell| !names.contains(cell)).cloned().collect::<Vec<_>>();
    if let Some((number, row)) = rows.next_if(|(_, row)| layout::is_units(&own(row))) {
        skipped.push(place(number));
        table.units = row;
    }
    let mut items: Vec<Requirement> = Vec::new();
    let mut opening: &[String] = &[];
    while let Some((number, row)) = rows.next() {
        // A case may be called "Total" and expect a number. At the foot of the table that is a count.
        let expects = names.iter().zip(row).any(|(name, cell)| layout::is_demand(name) && !cell.trim().is_empty());
        let is_at_foot = || !items.is_empty() && rows.clone().all(|(_, later)| layout::is_total(later));
        if layout::is_total(row) && (!expects || is_at_foot()) {
            skipped.push(place(number));
            continue;
        }
        match items.last_mut().filter(|_| table.continues(opening, number, row)) {
            Some(item) => item.text.extend(["\n", &table.text(row, opening)]),
            None if table.text(row, &[]).is_empty() => {}
            None => {
                let (id, text) = (cell(row, table.column(Role::Id)).to_owned(), table.text(row, &[]));
                items.push(Requirement { id, section: String::new(), text, place: place(number) });
                opening = row;
            }
        }
    }
    Some(items)
}

struct Table<'a> {
    sheet: &'a Sheet,
    names: &'a [String],
    units: &'a [String],
}

impl Table<'_> {
    fn column(&self, wanted: Role) -> Option<usize> {
        self.names.iter().position(|name| role(name) == Some(wanted))
    }

    /// A case of several steps has its id and title once, merged down its rows, or repeats its id. A title that is
    /// only typed again starts another case.
    fn continues(&self, opening: &[String], number: usize, row: &[String]) -> bool {
        let (id, title) = (self.column(Role::Id), self.column(Role::Title));
        let is_unsaid = |column: Option<usize>| {
            cell(row, column).is_empty() || column.is_some_and(|at| self.sheet.merged_down.contains(&(number, at)))
        };
        let is_same = |column| !cell(row, column).is_empty() && cell(row, column) == cell(opening, column);
        let names_case = !cell(opening, id).is_empty() || !cell(opening, title).is_empty();
        let has_no_other_name =
            if is_same(id) { is_unsaid(title) || is_same(title) } else { is_unsaid(id) && is_unsaid(title) };
        names_case && has_no_other_name && self.column(Role::Requirement).is_none()
    }

    /// A line for each cell, less what the row that opened the case has said.
    fn text(&self, row: &[String], opening: &[String]) -> String {
        let lines = (0..row.len()).map(Some).filter(|at| *at != self.column(Role::Id)).filter_map(|at| {
            let (name, value) = (cell(self.names, at), cell(row, at));
            let is_news = match role(name) {
                Some(Role::Observed) => false,
                Some(Role::Steps | Role::Expected) => true,
                _ => value != cell(opening, at),
            };
            let unit = Some(cell(self.units, at)).filter(|unit| *unit != name && unit.contains(|c| c != '-'));
            let name = unit.map_or_else(|| name.to_owned(), |unit| format!("{name} {unit}"));
            (is_news && !value.is_empty())
                .then(|| if name.is_empty() { value.to_owned() } else { format!("{name}: {value}") })
        });
        lines.collect::<Vec<_>>().join("\n")
    }
}

fn cell(row: &[String], column: Option<usize>) -> &str {
    column.and_then(|at| row.get(at)).map_or("", |cell| cell.trim())
}
