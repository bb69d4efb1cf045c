//! Resolves a query's name, database and values, and hands it to the driver.

use std::path::Path;
use std::time::Instant;

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use super::error::SqlError;
use super::lists;
use super::statement::{Dialect, Statement};
use crate::outcome::StepError;
use crate::project::{Project, Query};
use crate::secret::{self, Redactor};
use crate::template;
use crate::tools::named::{self, ProjectVariables};

/// A query that is ready to be sent.
#[cfg_attr(not(feature = "databases"), allow(dead_code))]
pub(super) struct Call<'a> {
    pub url: String,
    /// A relative SQLite path starts here.
    pub root: &'a Path,
    pub statement: Statement,
    /// One for each of the statement's slots.
    pub values: Vec<&'a Value>,
    pub query: &'a Query,
}

/// The result of a case's step, unredacted, for its checks. `with` is already filled in. Dropping the future stops the work.
pub(crate) async fn query(
    project: &Project,
    redactor: &Redactor,
    name: &str,
    with: &Map<String, Value>,
) -> Result<Value, StepError> {
    match rows(project, redactor, name, with).await {
        Ok(rows) => Ok(json!({ "rows": rows })),
        Err(error) => {
            Err(named::step_error(redactor, error.kind(), error.is_passing(), format!("query `{name}`: {error}")))
        }
    }
}

async fn rows(
    project: &Project,
    redactor: &Redactor,
    name: &str,
    with: &Map<String, Value>,
) -> Result<Vec<Value>, SqlError> {
    let query = named::find(&project.queries, "query", name)?;
    let url = named::find(&project.databases, "database", &query.database)?;
    let url = template::fill_text(url.expose(), &ProjectVariables { project, redactor })?;
    passwords(&url).iter().for_each(|password| redactor.learn(password));
    let dialect = match url.split([':', '+']).next() {
        Some("sqlite") => Dialect::Sqlite,
        Some("postgres" | "postgresql") => Dialect::Postgres,
        Some("mysql" | "mariadb") => Dialect::MySql,
        _ => return Err(SqlError::Scheme),
    };
    let mut statement = Statement::parse(&query.sql, dialect)?;
    named::refuse_unknown(with, &statement.names().collect::<Vec<_>>())?;
    let values = statement.names().map(|name| with.get(name).ok_or_else(|| SqlError::Missing(name.to_owned())));
    let values = values.collect::<Result<_, _>>()?;
    let values = lists::spread(&mut statement, values)?;
    // PostgreSQL has arrays, and is asked where it takes one.
    lists::refuse_strays(&statement, &values, |_| dialect == Dialect::Postgres)?;
    let call = Call { url, root: &project.root, statement, values, query };
    let began = Instant::now();
    let fetched = tokio::time::timeout(query.timeout, fetch(dialect, &call)).await.ok();
    // On a busy machine the server's own limit can come first, and MySQL then answers for a `sleep` as if it had ended.
    fetched.filter(|_| began.elapsed() < query.timeout).unwrap_or(Err(SqlError::Timeout(query.timeout)))
}

#[cfg(feature = "databases")]
async fn fetch(dialect: Dialect, call: &Call<'_>) -> Result<Vec<Value>, SqlError> {
    match dialect {
        Dialect::Sqlite => super::sqlite::fetch(call).await,
        Dialect::Postgres => super::postgres::fetch(call).await,
        Dialect::MySql => super::mysql::fetch(call).await,
    }
}

#[cfg(not(feature = "databases"))]
async fn fetch(_: Dialect, _: &Call<'_>) -> Result<Vec<Value>, SqlError> {
    Err(SqlError::NoDrivers)
}

/// Read by hand, because a URL that does not parse still holds its password.
fn passwords(url: &str) -> Vec<String> {
    let credentials = url.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@')).map(|(before, _)| before);
    let written = credentials.and_then(|pair| pair.split_once(':')).map(|(_, password)| password);
    let decoded = written.map(|password| percent_decode_str(password).decode_utf8_lossy().into_owned());
    let options = form_urlencoded::parse(url.split_once('?').map_or("", |(_, options)| options).as_bytes());
    let options = options.filter(|(name, _)| secret::is_secret_name(name)).map(|(_, value)| value.into_owned());
    written.map(String::from).into_iter().chain(decoded).chain(options).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_found_wherever_the_url_has_it() {
        assert_eq!(passwords("postgres://qa:p%40ss@db/shop"), ["p%40ss", "p@ss"]);
        assert_eq!(passwords("mysql://qa:a/b@c@db/shop")[0], "a/b@c");
        assert_eq!(passwords("postgres://db:5432/shop?password=open+sesame"), ["open sesame"]);
    }
}
