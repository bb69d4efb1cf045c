//! A case with `data`, which stands for one case for each row.

use std::path::Path;

use serde_json::{Map, Value};

use super::{Case, Problem};
use crate::secret::{MASK, Redactor, is_secret_name};
use crate::table::{self, Table, TableError};
use crate::template::{self, as_text};
use crate::{json, text};

const LARGEST_FILE: u64 = 20 << 20;
const MOST_ROWS: usize = 100_000;
const LONGEST_CELL_SHOWN: usize = 30;
const LONGEST_ROW_SHOWN: usize = 100;
const FORMULA_ERRORS: [&str; 7] = ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];
const ROW_MARK: &str = " [row ";

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Data {
    pub source: Source,
    pub line: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Source {
    File(String),
    /// Its strings are templates, as everywhere in a case. Those of a file are not.
    Inline(Vec<Map<String, Value>>),
}

#[derive(Debug, thiserror::Error)]
enum DataError {
    #[error(transparent)]
    Unreadable(#[from] text::TextError),
    #[error(transparent)]
    Table(#[from] TableError),
    #[error("it is not JSON: {0}")]
    NotJson(String),
    #[error("it must be a list of objects, one for each row")]
    NoList,
    #[error("it has no rows, so the case would test nothing; put a header above one row or more")]
    Empty,
    #[error("it has over {MOST_ROWS} rows; split it")]
    Long,
    #[error("the column `{0}` has the name of a built-in variable; rename it")]
    BuiltIn(String),
    #[error(
        "row {row} has `{cell}` in the column `{name}`, which is a long number that a spreadsheet has rounded; format \
         the column as text, and enter it again"
    )]
    Rounded { row: usize, name: String, cell: String },
    #[error(
        "row {row} has the error `{cell}` in the column `{name}`; mend the formula, or write \"{cell}\" for the text"
    )]
    Formula { row: usize, name: String, cell: String },
}

/// A case and the rows of its `data`.
pub(crate) struct Rows {
    /// Without its `data`, and with its `columns`.
    case: Case,
    /// Each with its number: as a spreadsheet shows it, or from 1 in a list.
    rows: Vec<(usize, Vec<Value>)>,
    is_inline: bool,
}

impl Rows {
    /// A file is found from `root`.
    pub(crate) fn read(case: Case, data: &Data, root: &Path) -> Result<Self, Problem> {
        let file = case.file.clone();
        let mut rows = Self { case, rows: Vec::new(), is_inline: matches!(data.source, Source::Inline(_)) };
        let (name, filled) = match &data.source {
            Source::File(name) => (name.as_str(), rows.fill_from_file(root, name)),
            Source::Inline(objects) => ("`data`", rows.fill_from_objects(objects.iter())),
        };
        match filled.and_then(|()| rows.vet()) {
            Ok(()) => Ok(rows),
            Err(error) => Err(Problem { file, line: data.line, message: format!("{name}: {error}") }),
        }
    }

    fn fill_from_file(&mut self, root: &Path, name: &str) -> Result<(), DataError> {
        let bytes = text::read_bytes(&text::inside(root, name)?, LARGEST_FILE)?;
        if name.to_lowercase().ends_with(".json") {
            let list = json::parse(&text::decode(&bytes)?).map_err(|error| DataError::NotJson(error.to_string()))?;
            let objects =
                list.as_array().and_then(|items| items.iter().map(Value::as_object).collect::<Option<Vec<_>>>());
            return self.fill_from_objects(objects.ok_or(DataError::NoList)?.into_iter());
        }
        let Table { headers, rows } = Table::read(&bytes)?;
        for (row, cells) in rows {
            if let Some((name, cell)) = headers.iter().zip(&cells).find(|(_, cell)| is_rounded(cell)) {
                let cell = if is_secret_name(name) { MASK } else { cell };
                return Err(DataError::Rounded { row, name: name.clone(), cell: cell.to_owned() });
            }
            if let Some((name, cell)) = headers.iter().zip(&cells).find(|(_, cell)| FORMULA_ERRORS.contains(&&***cell))
            {
                return Err(DataError::Formula { row, name: name.clone(), cell: cell.clone() });
            }
            self.rows.push((row, cells.iter().map(|cell| table::cell(cell)).collect()));
        }
        self.case.columns = headers;
        Ok(())
    }

    fn fill_from_objects<'a>(
        &mut self,
        objects: impl Iterator<Item = &'a Map<String, Value>> + Clone,
    ) -> Result<(), DataError> {
        let columns: indexmap::IndexSet<&String> = objects.clone().flat_map(Map::keys).collect();
        for (row, object) in (1..).zip(objects) {
            let missing = |name: &String| TableError::MissingCell { row, name: name.clone() };
            let cells = columns.iter().map(|name| object.get(*name).cloned().ok_or_else(|| missing(name)));
            self.rows.push((row, cells.collect::<Result<_, _>>()?));
        }
        self.case.columns = columns.into_iter().cloned().collect();
        Ok(())
    }

    fn vet(&self) -> Result<(), DataError> {
        match self.case.columns.iter().find(|name| template::is_built_in(name)) {
            Some(name) => Err(DataError::BuiltIn(name.clone())),
            None if self.rows.is_empty() || self.case.columns.is_empty() => Err(DataError::Empty),
            None if self.rows.len() > MOST_ROWS => Err(DataError::Long),
            None => Ok(()),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    /// What all the rows have in common.
    pub(crate) fn heading(&self) -> &Case {
        &self.case
    }

    /// The rows of a file hold no variables, so what would stop one of them would stop the first.
    pub(crate) fn samples(&self) -> impl Iterator<Item = Case> {
        (0..if self.is_inline { self.len() } else { 1 }).map(|index| self.case(index))
    }

    /// `create [row 3: sku=TEA, quantity=0]`, or with a name that holds columns, `create 0 of TEA [row 3]`.
    pub(crate) fn name(&self, index: usize) -> String {
        let Some((number, cells)) = self.rows.get(index) else { return self.case.name.clone() };
        let redactor = Redactor::default();
        let shown = |(name, cell): (&String, &Value)| {
            let cell = if is_secret_name(name) { MASK.to_owned() } else { as_text(redactor.value(cell)) };
            (name.clone(), text::shorten(&text::one_line(&text::printable(&cell)), LONGEST_CELL_SHOWN).into_owned())
        };
        let shown = self.case.columns.iter().zip(cells).map(shown);
        if self.case.name.contains("${") && !template::is_computed(&self.case.name.as_str().into()) {
            let columns: Map<_, _> = shown.clone().map(|(name, cell)| (name, cell.into())).collect();
            if let Ok(name) = template::fill_text(&self.case.name, &columns) {
                return format!("{name}{ROW_MARK}{number}]");
            }
        }
        let pairs = shown.map(|(name, cell)| format!("{name}={cell}")).collect::<Vec<_>>().join(", ");
        format!("{}{ROW_MARK}{number}: {}]", self.case.name, text::shorten(&text::one_line(&pairs), LONGEST_ROW_SHOWN))
    }

    /// The case of one row. Its columns come first among its `vars`, and take the place of those of the same name.
    pub(crate) fn case(&self, index: usize) -> Case {
        let cells = self.rows.get(index).into_iter().flat_map(|(_, cells)| cells);
        let cells = cells.map(|cell| if self.is_inline { cell.clone() } else { template::escape_value(cell) });
        let others = self.case.vars.clone().into_iter().filter(|(name, _)| !self.case.columns.contains(name));
        let vars = self.case.columns.iter().cloned().zip(cells).chain(others).collect();
        Case { name: self.name(index), vars, ..self.case.clone() }
    }
}

/// A case's name up to the number of its row, which stays the same when a cell is corrected.
pub(crate) fn without_cells(name: &str) -> &str {
    let number = name.find(ROW_MARK).map(|at| at + ROW_MARK.len());
    let end = number.and_then(|at| Some(at + name.get(at..)?.find(|c: char| !c.is_ascii_digit()).filter(|n| *n > 0)?));
    end.filter(|end| name.get(*end..).is_some_and(|rest| rest.starts_with(": ")))
        .and_then(|end| name.get(..end))
        .unwrap_or(name)
}

/// `1.38001E+11` is what a spreadsheet saves of a number of twelve digits or more.
fn is_rounded(cell: &str) -> bool {
    cell.trim().split_once("E+").is_some_and(|(digits, power)| {
        digits.replace(',', ".").parse::<f64>().is_ok()
            && power.parse::<u8>().is_ok_and(|power| (11..40).contains(&power))
    })
}
