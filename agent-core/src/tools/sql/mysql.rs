//! MySQL and MariaDB: a read-only session.

use std::str::FromStr;
use std::sync::OnceLock;

use serde_json::Value;
use sqlx::mysql::types::MySqlTime;
use sqlx::mysql::{MySql, MySqlConnectOptions, MySqlConnection, MySqlRow};
use sqlx::{AssertSqlSafe, Column, ConnectOptions, Connection, Executor, Row, Type, TypeInfo, ValueRef};

use super::error::SqlError;
use super::query::Call;
use super::rows;
use crate::json;

pub(super) async fn fetch(call: &Call<'_>) -> Result<Vec<Value>, SqlError> {
    let options = MySqlConnectOptions::from_str(&call.url).map_err(rows::unreachable)?;
    // `||` and `now()` keep the meaning that they have in the user's own client.
    let options = options.pipes_as_concat(false).timezone(asked_zone(&call.url));
    let mut connection = options.connect().await.map_err(rows::unreachable)?;
    // The whole session, because `drop table` would commit a read-only transaction and then go ahead.
    connection.execute("set session transaction read only").await?;
    // The server's own limit ends a statement that we have stopped waiting for. Each of the two knows one of the names.
    let limit = call.query.timeout.as_millis() + 100;
    for setting in [format!("max_execution_time = {limit}"), format!("max_statement_time = {limit} / 1000")] {
        if connection.execute(AssertSqlSafe(format!("set session {setting}"))).await.is_ok() {
            break;
        }
    }
    connection.execute("start transaction read only").await?;

    let mut query = sqlx::query(AssertSqlSafe(call.statement.render(|_| "?".to_owned())));
    for value in &call.values {
        query = match (value.as_bool(), value.as_i64(), value.as_number().and_then(json::decimal)) {
            (Some(flag), ..) => query.bind(flag),
            (_, Some(whole), _) => query.bind(whole),
            (.., Some(decimal)) => query.bind(decimal),
            _ => query.bind(rows::text(value)),
        };
    }
    let timestamps = OnceLock::new();
    let read = |row: &MySqlRow| {
        timestamps.get_or_init(|| timestamp_columns(row));
        rows::object(row, cell)
    };
    let mut found = rows::collect(query.fetch(&mut connection), call.query, read).await?;
    for column in timestamps.into_inner().unwrap_or_default() {
        for row in &mut found {
            if let Some(Value::String(local)) = row.get_mut(&column) {
                *local = in_utc(&mut connection, local).await?;
            }
        }
    }
    // Only a courtesy: without it the server logs a lost connection.
    let _ = connection.close().await;
    Ok(found)
}

/// The URL's `timezone`. A query string reads the `+` of `+08:00` as a space.
fn asked_zone(url: &str) -> Option<String> {
    let mut options = form_urlencoded::parse(url.split_once('?')?.1.as_bytes());
    options.find(|(name, _)| name == "timezone" || name == "time-zone").map(|(_, zone)| zone.replace(' ', "+"))
}

fn timestamp_columns(row: &MySqlRow) -> Vec<String> {
    let columns = row.columns().iter().filter(|column| column.type_info().name() == "TIMESTAMP");
    columns.map(|column| column.name().to_owned()).collect()
}

/// A `TIMESTAMP` arrives in the session's zone, whose rules only the server knows. The zero date is no moment.
async fn in_utc(connection: &mut MySqlConnection, local: &str) -> Result<String, SqlError> {
    let sql = "select convert_tz(cast(? as datetime(6)), @@session.time_zone, '+00:00')";
    let row = sqlx::query(sql).bind(local).fetch_one(connection).await?;
    Ok(format!("{}+00:00", cell(&row, 0)?.as_str().unwrap_or(local)))
}

fn cell(row: &MySqlRow, index: usize) -> Result<Value, sqlx::Error> {
    let stored = row.try_get_raw(index)?;
    if stored.is_null() {
        return Ok(Value::Null);
    }
    let raw: &[u8] = row.try_get_unchecked(index)?;
    let kind = stored.type_info();
    Ok(match kind.name() {
        // The driver calls every `tinyint(1)` a BOOLEAN, so the name does not say whether there is a sign.
        name if name == "BIT" || <u64 as Type<MySql>>::compatible(&kind) => {
            row.try_get_unchecked::<u64, _>(index)?.into()
        }
        "BOOLEAN" | "TINYINT" | "SMALLINT" | "MEDIUMINT" | "INT" | "BIGINT" | "YEAR" => {
            row.try_get_unchecked::<i64, _>(index)?.into()
        }
        "FLOAT" => rows::number(&format!("{:?}", row.try_get_unchecked::<f32, _>(index)?)),
        "DOUBLE" => rows::number(&format!("{:?}", row.try_get_unchecked::<f64, _>(index)?)),
        "DECIMAL" => decimal(&String::from_utf8_lossy(raw)),
        "DATE" => datetime(raw).split('T').next().into(),
        "DATETIME" | "TIMESTAMP" => datetime(raw).into(),
        "TIME" => time(row.try_get_unchecked(index)?).into(),
        "JSON" => document(raw).unwrap_or_else(|| rows::bytes(raw)),
        // MariaDB's JSON is long text with a binary collation, which arrives as a BLOB.
        name if name.ends_with("BLOB") && matches!(raw.first(), Some(b'{' | b'[')) => {
            document(raw).unwrap_or_else(|| rows::bytes(raw))
        }
        _ => rows::bytes(raw),
    })
}

fn document(raw: &[u8]) -> Option<Value> {
    json::parse(std::str::from_utf8(raw).ok()?).ok()
}

/// `ZEROFILL` pads with zeros that JSON does not allow.
fn decimal(digits: &str) -> Value {
    match digits.trim_start_matches('0') {
        rest if rest.is_empty() || rest.starts_with('.') => rows::number(&format!("0{rest}")),
        rest => rows::number(rest),
    }
}

/// The binary form: a length, then year, month, day, hour, minute, second and microseconds, less trailing zeros.
fn datetime(raw: &[u8]) -> String {
    let at = |index: usize| raw.get(index).copied().unwrap_or(0);
    let year = u16::from_le_bytes([at(1), at(2)]);
    let micros = fraction(u32::from_le_bytes([at(8), at(9), at(10), at(11)]));
    format!("{year:04}-{:02}-{:02}T{:02}:{:02}:{:02}{micros}", at(3), at(4), at(5), at(6), at(7))
}

fn time(time: MySqlTime) -> String {
    let sign = if time.is_negative() { "-" } else { "" };
    format!("{sign}{:02}:{:02}:{:02}{}", time.hours(), time.minutes(), time.seconds(), fraction(time.microseconds()))
}

fn fraction(microseconds: u32) -> String {
    format!(".{microseconds:06}").trim_end_matches('0').trim_end_matches('.').to_owned()
}
