//! SQLite: the file is opened read-only.

use std::str::FromStr;

use serde_json::Value;
use sqlx::sqlite::{SqliteConnectOptions, SqliteRow};
use sqlx::{AssertSqlSafe, ConnectOptions, Row, TypeInfo, ValueRef};
use tokio_util::sync::CancellationToken;

use super::error::SqlError;
use super::query::Call;
use super::rows;

const STEPS_BETWEEN_LOOKS: i32 = 10_000;

pub(super) async fn fetch(call: &Call<'_>) -> Result<Vec<Value>, SqlError> {
    // These create another file before the read-only mode of this one can stop them.
    if ["vacuum", "attach"].contains(&call.statement.keyword.as_str()) {
        return Err(SqlError::Statement("would create a file, and queries are read-only"));
    }
    let options = SqliteConnectOptions::from_str(&call.url).map_err(rows::unreachable)?;
    let file = call.root.join(options.get_filename());
    if !file.is_file() {
        return Err(SqlError::Unreachable(format!("there is no file {}", file.display())));
    }
    let options = options.filename(file).read_only(true).create_if_missing(false).pragma("query_only", "on");
    let mut connection = options.busy_timeout(call.query.timeout).connect().await.map_err(rows::unreachable)?;

    // The statement runs on a thread of its own, which dropping this future would not stop.
    let abandoned = CancellationToken::new();
    let _stop_on_drop = abandoned.clone().drop_guard();
    connection.lock_handle().await?.set_progress_handler(STEPS_BETWEEN_LOOKS, move || !abandoned.is_cancelled());

    let mut query = sqlx::query(AssertSqlSafe(call.statement.render(|_| "?".to_owned())));
    for value in &call.values {
        query = match (value, value.as_i64(), value.as_f64()) {
            (Value::Bool(flag), ..) => query.bind(*flag),
            (_, Some(whole), _) => query.bind(whole),
            (Value::Number(number), _, Some(real)) if number.is_f64() => query.bind(real),
            _ => query.bind(rows::text(value)),
        };
    }
    rows::collect(query.fetch(&mut connection), call.query, |row| rows::object(row, cell)).await
}

fn cell(row: &SqliteRow, index: usize) -> Result<Value, sqlx::Error> {
    let stored = row.try_get_raw(index)?;
    if stored.is_null() {
        return Ok(Value::Null);
    }
    let kind = stored.type_info();
    Ok(match kind.name() {
        "INTEGER" => row.try_get_unchecked::<i64, _>(index)?.into(),
        "REAL" => rows::number(&format!("{:?}", row.try_get_unchecked::<f64, _>(index)?)),
        _ => rows::bytes(row.try_get_unchecked(index)?),
    })
}
