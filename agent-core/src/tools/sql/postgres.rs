//! PostgreSQL: a read-only transaction. The server converts both ways, so every type it has works, and exactly.

use std::str::FromStr;

use serde_json::Value;
use sqlx::postgres::{PgConnectOptions, PgConnection, PgRow, PgStatement};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Either, Executor, Row, SqlSafeStr, Statement};

use super::error::SqlError;
use super::query::Call;
use super::{lists, rows};
use crate::json;

const UNDETERMINED_PARAMETER: &str = "42P18";

pub(super) async fn fetch(call: &Call<'_>) -> Result<Vec<Value>, SqlError> {
    let options = PgConnectOptions::from_str(&call.url).map_err(rows::unreachable)?;
    let mut connection = options.connect().await.map_err(rows::unreachable)?;
    // The server's own limit ends a statement that we have stopped waiting for.
    let limit = call.query.timeout.as_millis() + 100;
    let begin = format!("begin read only; set local statement_timeout = {limit}; savepoint untyped");
    connection.execute(AssertSqlSafe(begin)).await?;

    let described = describe(&mut connection, call).await?;
    rows::distinct(described.columns())?;
    let types = parameter_types(&mut connection, &described).await?;
    let type_of = |index: usize| types.get(index).map_or("text", String::as_str);
    let takes_a_list = |index| type_of(index).ends_with("[]") || type_of(index).starts_with("json");
    lists::refuse_strays(&call.statement, &call.values, takes_a_list)?;
    let sql = call.statement.render(|index| format!("(${}::text::{})", index + 1, type_of(index)));

    let selects = ["select", "with", "values", "table"].contains(&call.statement.keyword.as_str());
    let sql = if selects { format!("select to_json(found.*)::text from ({sql}\n) found") } else { sql };
    let mut query = sqlx::query(AssertSqlSafe(sql));
    for (index, value) in call.values.iter().enumerate() {
        query = query.bind(if type_of(index).ends_with("[]") { array(value) } else { rows::text(value) });
    }
    let read = |row: &PgRow| if selects { from_json(row) } else { rows::object(row, text_cell) };
    let found = rows::collect(query.fetch(&mut connection), call.query, read).await?;
    // Only a courtesy: without it the server logs a lost connection.
    let _ = connection.close().await;
    Ok(found)
}

/// Lets the server infer the parameters' types. One that nothing constrains, as in `:id is null`, becomes text.
async fn describe(connection: &mut PgConnection, call: &Call<'_>) -> Result<PgStatement, SqlError> {
    let mut as_text: Vec<usize> = Vec::new();
    loop {
        let cast = |number| if as_text.contains(&number) { "::text" } else { "" };
        let sql = call.statement.render(|index| format!("${}{}", index + 1, cast(index + 1)));
        let error = match connection.prepare(AssertSqlSafe(sql).into_sql_str()).await {
            Ok(described) => return Ok(described),
            Err(error) => error,
        };
        let refusal = error.as_database_error().filter(|e| e.code().as_deref() == Some(UNDETERMINED_PARAMETER));
        let number = refusal.and_then(|e| e.message().replace(|c: char| !c.is_ascii_digit(), "").parse().ok());
        match number {
            Some(number) if !as_text.contains(&number) => as_text.push(number),
            _ => return Err(error.into()),
        }
        connection.execute("rollback to untyped").await?;
    }
}

/// As the server spells and quotes them; the modifier -1 keeps `character` from meaning one character.
async fn parameter_types(connection: &mut PgConnection, described: &PgStatement) -> Result<Vec<String>, SqlError> {
    let mut names = Vec::new();
    if let Some(Either::Left(types)) = described.parameters() {
        // The items of a list are many, and of one type.
        for same in types.chunk_by(|a, b| a.oid() == b.oid()) {
            let name = sqlx::query_scalar("select format_type($1, -1)").bind(same.first().and_then(|kind| kind.oid()));
            let name: String = name.fetch_one(&mut *connection).await?;
            names.extend(std::iter::repeat_n(name, same.len()));
        }
    }
    Ok(names)
}

/// A JSON list as an array literal, for `id = any(:ids)`.
fn array(value: &Value) -> Option<String> {
    let Value::Array(items) = value else { return rows::text(value) };
    let quote = |text: String| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
    let items: Vec<String> = items.iter().map(|item| rows::text(item).map_or("NULL".to_owned(), quote)).collect();
    Some(format!("{{{}}}", items.join(",")))
}

fn from_json(row: &PgRow) -> Result<Value, SqlError> {
    json::parse(row.try_get(0)?).map_err(|error| SqlError::Rejected(format!("a row cannot be read as JSON: {error}")))
}

/// `show` and `explain` cannot be subqueries, and answer in text.
fn text_cell(row: &PgRow, index: usize) -> Result<Value, sqlx::Error> {
    Ok(row.try_get::<Option<String>, _>(index)?.into())
}
