//! The sheets of a spreadsheet, as text.

use std::collections::HashSet;
use std::io::{self, Cursor, Read};

use calamine::{Cell, Data, DataRef, Dimensions, Range, Reader, SheetVisible, Sheets};

use super::{Sheet, TableError, cell};

/// Rows and columns beyond these would only fill memory.
pub(super) const MOST_ROWS: u32 = 50_000;
pub(super) const MOST_COLUMNS: u32 = 200;
/// For a whole workbook: of its unzipped files, and again of its cells' text, since many cells can share one string.
pub(super) const MOST_MEBIBYTES: u64 = 128;
/// For a whole workbook, with the empty cells above and to the left of those that are filled.
pub(super) const MOST_CELLS: u64 = MOST_ROWS as u64 * MOST_COLUMNS as u64;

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
    measure_unzipped(bytes)?;
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| TableError::NoSpreadsheet)?;
    let (mut sheets, mut room) = (Vec::new(), Room { cells: MOST_CELLS, text: MOST_MEBIBYTES << 20 });
    for calamine::Sheet { name, visible, .. } in book.sheets_metadata().to_vec() {
        let formulas = survey(&mut book, &name, room)?;
        let mut cells =
            book.worksheet_range(&name).map_err(|error| TableError::UnreadableSheet(name.clone(), error.into()))?;
        if !formulas.is_empty() {
            cells = with_cells(&cells, formulas)?;
        }
        let merged = match &mut book {
            Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(&name).unwrap_or_default(),
            Sheets::Xls(book) => book.merge_cells_by_sheet_name(&name).unwrap_or_default(),
            _ => Vec::new(),
        };
        let (struck, is_hidden) = (struck_cells(&mut book, &name), visible != SheetVisible::Visible);
        let mut sheet = Sheet { struck, is_hidden, ..grid(name, &cells, shown, &mut room)? };
        merged.iter().try_for_each(|region| merge_down(&mut sheet, region, &mut room))?;
        sheets.push(sheet);
    }
    Ok(sheets)
}

/// What a workbook may still hold.
#[derive(Clone, Copy)]
struct Room {
    cells: u64,
    /// In bytes.
    text: u64,
}

impl Room {
    fn take_cell(&mut self, text: &str) -> Result<(), TableError> {
        self.cells = self.cells.checked_sub(1).ok_or(TableError::ManyCells)?;
        self.text = self.text.checked_sub(text.len() as u64).ok_or(TableError::LargeWorkbook)?;
        Ok(())
    }
}

/// By unzipping and keeping nothing, since the sizes that an archive states may be wrong. Whatever else is wrong with
/// the file is left for the reader to tell.
fn measure_unzipped(bytes: &[u8]) -> Result<(), TableError> {
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(()) };
    let mut room = (MOST_MEBIBYTES << 20) + 1;
    for index in 0..archive.len() {
        let Ok(file) = archive.by_index(index) else { continue };
        let mut content = file.take(room);
        let _ = io::copy(&mut content, &mut io::sink());
        room = content.limit();
        if room == 0 {
            return Err(TableError::LargeWorkbook);
        }
    }
    Ok(())
}

/// Measures the sheet before it is loaded, which makes room for every cell up to the farthest one, and copies each shared
/// string. Gives the formulas that no spreadsheet has worked out yet, as they were typed: they would load as empty cells.
fn survey(book: &mut Sheets<Cursor<&[u8]>>, name: &str, mut room: Room) -> Result<Vec<Cell<Data>>, TableError> {
    let mut formulas = Vec::new();
    let Sheets::Xlsx(book) = book else { return Ok(formulas) };
    let Ok(mut reader) = book.worksheet_cells_reader(name) else { return Ok(formulas) };
    while let Ok(Some(cell)) = reader.next_cell_with_formula() {
        match (cell.value, cell.formula) {
            (DataRef::Empty, None) => {}
            _ if is_too_far(cell.pos) => return Err(TableError::LargeSheet(name.to_owned())),
            (DataRef::Empty, Some(formula)) => {
                room.take_cell(&formula)?;
                formulas.push(Cell::new(cell.pos, Data::String(format!("={formula}"))));
            }
            (DataRef::SharedString(text), _) => room.take_cell(text)?,
            _ => {}
        }
    }
    Ok(formulas)
}

fn with_cells(range: &Range<Data>, more: Vec<Cell<Data>>) -> Result<Range<Data>, TableError> {
    let (top, left) = range.start().unwrap_or_default();
    let placed = |(row, column, value): (usize, usize, &Data)| {
        Cell::new((top + row as u32, left + column as u32), value.clone())
    };
    let mut cells: Vec<_> = range.used_cells().map(placed).chain(more).collect();
    cells.sort_by_key(Cell::get_position);
    Range::from_sparse(cells).map_err(|_| TableError::ManyCells)
}

fn struck_cells(book: &mut Sheets<Cursor<&[u8]>>, name: &str) -> HashSet<(usize, usize)> {
    let Sheets::Xlsx(book) = book else { return HashSet::new() };
    let Ok(mut reader) = book.worksheet_cells_reader(name) else { return HashSet::new() };
    let is_struck: Vec<bool> =
        reader.styles().iter().map(|style| style.font.as_ref().is_some_and(|font| font.strikethrough)).collect();
    let styled = std::iter::from_fn(|| is_struck.contains(&true).then(|| reader.next_style_id().ok()?)?);
    let struck =
        styled.filter(|(row, column, style)| is_struck.get(*style) == Some(&true) && !is_too_far((*row, *column)));
    struck.map(|(row, column, _)| (row as usize, column as usize)).collect()
}

fn is_too_far((row, column): (u32, u32)) -> bool {
    row >= MOST_ROWS || column >= MOST_COLUMNS
}

fn grid(name: String, cells: &Range<Data>, shown: fn(&Data) -> String, room: &mut Room) -> Result<Sheet, TableError> {
    let (last_row, last_column) = cells.end().unwrap_or_default();
    if is_too_far((last_row, last_column)) {
        return Err(TableError::LargeSheet(name));
    }
    let mut text = |row, column| {
        let text = cells.get_value((row, column)).map(shown).unwrap_or_default();
        room.take_cell(&text).map(|()| text)
    };
    let rows = (0..=last_row).map(|row| (0..=last_column).map(|column| text(row, column)).collect());
    Ok(Sheet { name, rows: rows.collect::<Result<_, _>>()?, ..Sheet::default() })
}

/// A cell merged downwards holds for each of its rows; merged sideways, it is still one value.
fn merge_down(sheet: &mut Sheet, region: &Dimensions, room: &mut Room) -> Result<(), TableError> {
    let (top, bottom, column) = (region.start.0 as usize, region.end.0 as usize, region.start.1 as usize);
    let mut rows = sheet.rows.iter_mut().enumerate().skip(top).take_while(|(row, _)| *row <= bottom);
    let Some(text) = rows.next().and_then(|(_, cells)| cells.get(column)) else { return Ok(()) };
    for (row, cells) in rows {
        room.take_cell(text)?;
        cells.get_mut(column).into_iter().for_each(|cell| cell.clone_from(text));
        sheet.merged_down.insert((row, column));
    }
    Ok(())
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
