//! The sheets of a spreadsheet, as text.

use std::io::Cursor;

use calamine::{Data, Dimensions, Reader, Sheets};

use super::document::Flaw;
use super::table::Sheet;

/// Rows and columns beyond these are no list of requirements, and would only fill memory.
pub(super) const MOST_ROWS: u32 = 50_000;
pub(super) const MOST_COLUMNS: u32 = 200;

pub(super) fn sheets(bytes: &[u8]) -> Result<Vec<Sheet>, Flaw> {
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| Flaw::NoSpreadsheet)?;
    let mut sheets = Vec::new();
    for name in book.sheet_names() {
        let cells = book.worksheet_range(&name).map_err(|error| Flaw::UnreadableSheet(name.clone(), error.into()))?;
        let (last_row, last_column) = cells.end().unwrap_or_default();
        if last_row >= MOST_ROWS || last_column >= MOST_COLUMNS {
            return Err(Flaw::LargeSheet(name));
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
            match cells.get_value(region.map_or((row, column), |region| region.start)) {
                Some(Data::DateTime(time)) => {
                    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
                    format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}").replace(" 00:00:00", "")
                }
                value => value.map(|value| value.to_string().replace("\r\n", "\n")).unwrap_or_default(),
            }
        };
        let rows = (0..=last_row).map(|row| (0..=last_column).map(|column| text(row, column)).collect()).collect();
        sheets.push(Sheet { name, rows });
    }
    Ok(sheets)
}
