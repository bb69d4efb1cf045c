//! Why a file is no table.

use super::workbook::{MOST_CELLS, MOST_COLUMNS, MOST_MEBIBYTES, MOST_ROWS};
use crate::text::TextError;

/// Names the row, the cause and the fix. The caller names the file.
#[derive(Debug, thiserror::Error)]
pub(crate) enum TableError {
    #[error(transparent)]
    NotText(#[from] TextError),
    #[error("this is a web page or XML under a spreadsheet's name; open it and save it as .xlsx or CSV")]
    WebPage,
    #[error(
        "this is no spreadsheet that can be opened (is it a Word file, damaged or password-protected?); save it as \
         .xlsx, CSV or text"
    )]
    NoSpreadsheet,
    #[error("sheet `{0}` cannot be read: {1}")]
    UnreadableSheet(String, Box<calamine::Error>),
    #[error(
        "sheet `{0}` reaches beyond {MOST_ROWS} rows or {MOST_COLUMNS} columns; delete the cells that are not used"
    )]
    LargeSheet(String),
    #[error("the workbook holds over {MOST_MEBIBYTES} MiB once it is unzipped; split it, or save its sheet as CSV")]
    LargeWorkbook,
    #[error("the workbook's sheets span over {MOST_CELLS} cells; delete the sheets and cells that are not used")]
    ManyCells,
    #[error("a quote is never closed in row {0}; close it, and write a quote inside a cell twice")]
    OpenQuote(usize),
    #[error("row {row} names the column `{name}` twice; rename one")]
    RepeatedHeader { row: usize, name: String },
    #[error("row {row} has no cell for the column `{name}`; give it one, even if it is empty")]
    MissingCell { row: usize, name: String },
    #[error("row {row} has a value in column {column}, which has no header; name it, or put the cell in quotes")]
    StrayCell { row: usize, column: usize },
}
