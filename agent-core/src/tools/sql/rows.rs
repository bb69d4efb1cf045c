//! What the three drivers share: limits on rows, errors, and cells as JSON.

use std::collections::HashSet;

use futures_util::TryStreamExt;
use futures_util::stream::BoxStream;
use serde_json::{Map, Number, Value};
use sqlx::{Column, Row};

use super::error::SqlError;
use crate::project::Query;

const MAX_MEBIBYTES: usize = 16;

/// All the rows, or an error: a check on part of them could pass wrongly.
pub(super) async fn collect<R: Row>(
    mut stream: BoxStream<'_, Result<R, sqlx::Error>>,
    query: &Query,
    read: impl Fn(&R) -> Result<Value, SqlError>,
) -> Result<Vec<Value>, SqlError> {
    let (mut rows, mut bytes) = (Vec::new(), 0);
    while let Some(row) = stream.try_next().await? {
        if rows.len() == query.max_rows {
            return Err(SqlError::TooManyRows(query.max_rows));
        }
        let row = read(&row)?;
        bytes += row.to_string().len();
        if bytes > MAX_MEBIBYTES << 20 {
            return Err(SqlError::TooLarge(MAX_MEBIBYTES));
        }
        rows.push(row);
    }
    Ok(rows)
}

pub(super) fn object<R: Row>(row: &R, cell: fn(&R, usize) -> Result<Value, sqlx::Error>) -> Result<Value, SqlError> {
    distinct(row.columns())?;
    let cells = row.columns().iter().map(|column| Ok((column.name().to_owned(), cell(row, column.ordinal())?)));
    cells.collect::<Result<Map<_, _>, _>>().map(Value::Object)
}

pub(super) fn distinct(columns: &[impl Column]) -> Result<(), SqlError> {
    let mut seen = HashSet::new();
    let repeated = columns.iter().map(Column::name).find(|name| !seen.insert(*name));
    repeated.map_or(Ok(()), |name| Err(SqlError::RepeatedColumn(name.to_owned())))
}

/// A number with exactly these digits; infinity and NaN, which JSON lacks, stay text.
pub(super) fn number(digits: &str) -> Value {
    digits.parse::<Number>().map_or_else(|_| digits.into(), Value::Number)
}

/// Text where the bytes are text, else `\x` and hexadecimal digits, as PostgreSQL writes them.
pub(super) fn bytes(bytes: &[u8]) -> Value {
    match std::str::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => text.into(),
        _ => bytes.iter().fold(String::from("\\x"), |digits, byte| digits + &format!("{byte:02x}")).into(),
    }
}

/// A value as a database reads it from text.
pub(super) fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}

pub(super) fn unreachable(error: sqlx::Error) -> SqlError {
    SqlError::Unreachable(error.as_database_error().map_or_else(|| error.to_string(), |error| error.message().into()))
}

impl From<sqlx::Error> for SqlError {
    fn from(error: sqlx::Error) -> Self {
        match &error {
            // SQLSTATE 25006 is a write in a read-only transaction; SQLite's code for it is 8.
            sqlx::Error::Database(refusal) if matches!(refusal.code().as_deref(), Some("25006" | "8")) => {
                Self::Write(refusal.message().to_owned())
            }
            sqlx::Error::Database(refusal) => Self::Rejected(refusal.message().to_owned()),
            sqlx::Error::Io(_) | sqlx::Error::Tls(_) => unreachable(error),
            _ => Self::Rejected(error.to_string()),
        }
    }
}
