//! The sheets of a spreadsheet, as text.

use std::io::Cursor;

use calamine::{Data, DataRef, Dimensions, Reader, Sheets};

use super::{Sheet, TableError, cell};

/// Rows and columns beyond these would only fill memory.
pub(super) const MOST_ROWS: u32 = 50_000;
pub(super) const MOST_COLUMNS: u32 = 200;

/// A spreadsheet keeps 15 digits of a number, so from here on the last ones are not those that were typed.
const INEXACT: f64 = 1e15;

/// By its first bytes, since spreadsheets are often saved under the wrong extension.
pub(crate) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0")
}

pub(crate) fn sheets(bytes: &[u8]) -> Result<Vec<Sheet>, TableError> {
    read(bytes, shown)
}

/// With quotes around each text that [`cell`] would take for something else.
pub(super) fn typed_sheets(bytes: &[u8]) -> Result<Vec<Sheet>, TableError> {
    read(bytes, |value| match (value, shown(value)) {
        (Data::String(_), text) if cell(&text) != text => serde_json::Value::from(text).to_string(),
        (_, text) => text,
    })
}

fn read(bytes: &[u8], shown: fn(&Data) -> String) -> Result<Vec<Sheet>, TableError> {
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| TableError::NoSpreadsheet)?;
    let mut sheets = Vec::new();
    for name in book.sheet_names() {
        if reaches_too_far(&mut book, &name) {
            return Err(TableError::LargeSheet(name));
        }
        let cells =
            book.worksheet_range(&name).map_err(|error| TableError::UnreadableSheet(name.clone(), error.into()))?;
        let (last_row, last_column) = cells.end().unwrap_or_default();
        if last_row >= MOST_ROWS || last_column >= MOST_COLUMNS {
            return Err(TableError::LargeSheet(name));
        }
        let merged: Vec<Dimensions> = match &mut book {
            Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(&name).unwrap_or_default(),
            Sheets::Xls(book) => book.merge_cells_by_sheet_name(&name).unwrap_or_default(),
            _ => Vec::new(),
        };
        // A cell merged downwards holds for each of its rows; merged sideways, it is still one value.
        let text = |row: u32, column: u32| {
            let region =
                merged.iter().find(|region| column == region.start.1 && (region.start.0..=region.end.0).contains(&row));
            cells.get_value(region.map_or((row, column), |region| region.start)).map(shown).unwrap_or_default()
        };
        let rows = (0..=last_row).map(|row| (0..=last_column).map(|column| text(row, column)).collect()).collect();
        let below = merged.iter().flat_map(|region| {
            let rows = (region.start.0..=region.end.0.min(last_row)).skip(1);
            rows.map(|row| (row as usize, region.start.1 as usize))
        });
        sheets.push(Sheet { name, rows, merged_down: below.collect() });
    }
    Ok(sheets)
}

/// Asked before the sheet is loaded, since room is then made for every cell up to the farthest one.
fn reaches_too_far(book: &mut Sheets<Cursor<&[u8]>>, name: &str) -> bool {
    let Sheets::Xlsx(book) = book else { return false };
    let Ok(mut reader) = book.worksheet_cells_reader(name) else { return false };
    std::iter::from_fn(|| reader.next_cell().ok()?).any(|cell| {
        let (row, column) = cell.get_position();
        *cell.get_value() != DataRef::Empty && (row >= MOST_ROWS || column >= MOST_COLUMNS)
    })
}

/// A cell as a spreadsheet shows it: a date as a date, and `0.3` for the sum of `0.1` and `0.2`.
fn shown(value: &Data) -> String {
    match value {
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let clock = format!("{hour:02}:{minute:02}:{second:02}");
            if time.as_f64() < 1.0 {
                return clock;
            }
            format!("{year}-{month:02}-{day:02} {clock}").replace(" 00:00:00", "")
        }
        Data::Float(number) if number.abs() >= INEXACT => format!("{number:.14E}").replace('E', "E+"),
        Data::Float(number) => format!("{number:.14e}").parse().unwrap_or(*number).to_string(),
        other => other.to_string().replace("\r\n", "\n"),
    }
}
