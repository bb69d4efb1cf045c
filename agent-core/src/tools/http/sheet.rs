//! CSV and spreadsheet responses as `{"rows": [{HEADER: cell}]}`.

use serde_json::{Map, Value};

use super::body::{self, BodyError, Format};
use super::records::MOST_RECORDS;
use super::send::header;
use crate::check::{NotJson, Observation};
use crate::table::{self, Table};

pub(super) const MOST_CELLS: usize = 2_000_000;

const TYPES: [&str; 6] = [
    "csv",
    "comma-separated-values",
    "tab-separated-values",
    "vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "vnd.ms-excel",
    "msexcel",
];
const EXTENSIONS: [&str; 4] = [".csv", ".tsv", ".xlsx", ".xls"];

/// By its type, or by the name that it is to be saved under.
pub(super) fn is_announced(subtype: &str, headers: &[(String, String)]) -> bool {
    let is_table_name = |piece: &str| {
        let piece = piece.trim().trim_end_matches('"').to_ascii_lowercase();
        piece.starts_with("filename") && EXTENSIONS.iter().any(|extension| piece.ends_with(extension))
    };
    TYPES.contains(&subtype)
        || header(headers, "content-disposition").is_some_and(|all| all.split(';').any(is_table_name))
}

/// Gives a table its `$`. That is asked for separately, because most downloads are only counted or compared.
pub(crate) fn read_rows(observation: &mut Observation) {
    if Format::of(&observation.headers) == Format::Table && body::is_converted(observation) {
        observation.json = rows(observation).map_err(NotJson::because);
    }
}

fn rows(Observation { bytes, text, headers, .. }: &Observation) -> Result<Value, BodyError> {
    let table = if table::is_workbook(bytes) {
        Table::of_typed_workbook(bytes)
    } else if text.lines().count() > MOST_RECORDS {
        return Err(BodyError::TooManyRecords);
    } else if body::charset(headers).is_some() && !text.contains(char::REPLACEMENT_CHARACTER) {
        Table::read(text.as_bytes())
    } else {
        // Exports for Excel are often GBK without saying so.
        Table::read(bytes)
    };
    let Table { headers, rows } = table.map_err(|error| BodyError::Table(error.into()))?;
    if headers.is_empty() {
        return Err(BodyError::Empty);
    }
    if headers.len() * rows.len() > MOST_CELLS {
        return Err(BodyError::TooManyCells);
    }
    let row = |(_, cells): (usize, Vec<String>)| {
        Value::Object(headers.iter().cloned().zip(cells.iter().map(|text| table::cell(text))).collect())
    };
    Ok(Map::from_iter([("rows".to_owned(), rows.into_iter().map(row).collect())]).into())
}
