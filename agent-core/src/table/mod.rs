//! Tables as spreadsheets save them: CSV in any dialect, and workbooks.
//!
//! A [`Sheet`] is a grid of texts. A [`Table`] is a sheet with a header, whose cells follow JSON's rules.

mod delimited;
mod error;
mod records;
#[cfg(test)]
mod tests;
mod workbook;

use std::collections::HashSet;

pub(crate) use delimited::delimited;
pub(crate) use error::TableError;
pub(crate) use records::{Table, cell};
pub(crate) use workbook::{is_workbook, sheets};

#[derive(Default)]
pub(crate) struct Sheet {
    /// Empty for CSV.
    pub name: String,
    /// Blank ones too, so that a row's number is the one that a spreadsheet shows.
    pub rows: Vec<Vec<String>>,
    /// The row and column, from 0, of each cell that is merged with the one above, and so repeats its text.
    pub merged_down: HashSet<(usize, usize)>,
    /// The same of each cell whose text is struck through.
    pub struck: HashSet<(usize, usize)>,
    pub is_hidden: bool,
}

impl Sheet {
    pub(crate) fn is_blank(&self) -> bool {
        self.rows.iter().flatten().all(|cell| cell.trim().is_empty())
    }
}
