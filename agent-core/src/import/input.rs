//! Tells what kind each file is, and hands it to its reader.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::recording::{curl, har};
use super::source::Source;
use super::{free_name, postman};
use crate::phrases::Lang;
use crate::table::{self, Table};
use crate::text::{self, TextError};

const JSON_LIMIT: u64 = 64 << 20;
const TABLE_LIMIT: u64 = 20 << 20;
const DATA_LIMIT: u64 = 1 << 20;

const NO_KIND: &str = "it is no Postman collection, HAR file or `curl` command, and no table with a column `URL` (请求地址) \
    or `Expected result` (预期结果); if it describes an API, give it to `init --docs`";

/// Each names the file, the cause and the fix.
#[derive(Debug, thiserror::Error)]
pub(crate) enum InputError {
    #[error(transparent)]
    Text(#[from] TextError),
    #[error("{}:{}:{}: this is not valid JSON ({}); export the file again", .0.display(), .1.line(), .1.column(), cause(.1))]
    Json(PathBuf, serde_json::Error),
    #[error("{}:{}:{}: this is not a whole HAR file ({}); export it again", .0.display(), .1.line(), .1.column(), har_cause(.1))]
    Har(PathBuf, serde_json::Error),
    #[error("{}: {}", .0.display(), .1)]
    Table(PathBuf, table::TableError),
    #[error("{}: {}", .0.display(), .1)]
    Unfit(PathBuf, &'static str),
}

fn cause(error: &serde_json::Error) -> String {
    error.to_string().split(" at line ").next().unwrap_or_default().to_owned()
}

/// Without the value that was found, which may be a secret.
fn har_cause(error: &serde_json::Error) -> String {
    let cause = cause(error);
    cause.rsplit_once(", expected ").map_or(cause.clone(), |(_, wanted)| format!("expected {wanted}"))
}

/// What the command line names.
pub(crate) struct Inputs<'a> {
    pub files: &'a [PathBuf],
    pub environments: &'a [PathBuf],
    pub data: Option<&'a Path>,
}

/// A file is known by its content, and never by its name.
enum Kind {
    Collection(Value),
    Environment(Value),
    /// Any other kind needs no other file, and has been read.
    Read(Box<Source>),
}

/// A source for each file that holds requests. One bad file stops the import, so that nothing is half written.
pub(crate) fn read(inputs: &Inputs<'_>, lang: Lang) -> Result<Vec<Source>, InputError> {
    let mut beside = postman::Companions::default();
    let mut kinds = Vec::new();
    for file in inputs.files {
        match kind_of(file, lang)? {
            Kind::Environment(environment) => beside.environments.push(environment),
            kind => kinds.push((file, kind)),
        }
    }
    for file in inputs.environments {
        let Kind::Environment(environment) = kind_of(file, lang)? else {
            return Err(InputError::Unfit(
                file.clone(),
                "this is no Postman environment; name it without --environment",
            ));
        };
        beside.environments.push(environment);
    }
    beside.rows = inputs.data.map(rows).transpose()?.unwrap_or_default();

    let mut sources: Vec<Source> = Vec::new();
    for (file, kind) in kinds {
        let mut source = match kind {
            Kind::Collection(collection) => postman::read(file, &collection, &beside, lang),
            Kind::Read(source) => *source,
            Kind::Environment(_) => continue,
        };
        if source.requests == 0 {
            return Err(InputError::Unfit(file.clone(), "it holds no request; export it again"));
        }
        source.stem = free_name(&source.stem, '-', |stem| sources.iter().any(|other| other.stem == stem));
        sources.push(source);
    }
    match inputs.files.first() {
        Some(file) if sources.is_empty() => {
            Err(InputError::Unfit(file.clone(), "this is a Postman environment; name its collection too"))
        }
        _ => Ok(sources),
    }
}

fn kind_of(file: &Path, lang: Lang) -> Result<Kind, InputError> {
    let unfit = |why| Err(InputError::Unfit(file.to_owned(), why));
    let of_har = |read: serde_json::Result<Source>| {
        read.map(|source| Kind::Read(source.into())).map_err(|error| InputError::Har(file.to_owned(), error))
    };
    let of_sheets = |sheets: Result<Vec<table::Sheet>, table::TableError>| {
        let sheets = sheets.map_err(|error| InputError::Table(file.to_owned(), error))?;
        super::table::read(file, &sheets, lang).map_or(unfit(NO_KIND), |source| Ok(Kind::Read(source.into())))
    };
    // A file that cannot be opened gets its message below.
    if let Some(mut reader) = file.is_file().then(|| std::fs::File::open(file).ok()).flatten().map(BufReader::new) {
        if reader.fill_buf().is_ok_and(|head| head.starts_with(b"\xEF\xBB\xBF")) {
            reader.consume(3);
        }
        let head = reader.fill_buf().unwrap_or_default();
        if har::starts(head) {
            return of_har(har::read(file, reader, lang));
        } else if table::is_workbook(head) {
            return of_sheets(table::sheets(&text::read_bytes(file, TABLE_LIMIT)?));
        }
    }
    let content = text::read(file, JSON_LIMIT)?;
    if !content.trim_start().starts_with(['{', '[']) {
        let sheet = super::table::of_csv(&content);
        return match sheet {
            _ if curl::has_command(&content) && !sheet.as_ref().is_ok_and(super::table::has_header) => {
                Ok(Kind::Read(curl::read(file, &content, lang).into()))
            }
            _ if content.trim_start().starts_with('<') => unfit(NO_KIND),
            sheet => of_sheets(sheet.map(|sheet| vec![sheet])),
        };
    }
    let mut document = json(file, &content)?;
    // Postman's API wraps what its application exports bare.
    if let Some(inner) = ["collection", "environment"].iter().find_map(|key| document.get_mut(key).map(Value::take)) {
        document = inner;
    }
    let has_list = |key| document.get(key).is_some_and(Value::is_array);
    if has_list("item") {
        Ok(Kind::Collection(document))
    } else if document.pointer("/log/entries").is_some() {
        of_har(har::read(file, content.as_bytes(), lang))
    } else if has_list("values") {
        Ok(Kind::Environment(document))
    } else if has_list("requests") || has_list("collections") {
        unfit("this is Postman's format 1; export it again as Collection v2.1")
    } else if document.get("openapi").or(document.get("swagger")).is_some() {
        unfit("this is an API spec; give it to `init --spec`, and make cases with `generate`")
    } else if document.is_array() {
        unfit("this is a list and no collection; if it holds Newman's data, name it with --data")
    } else {
        unfit("it has no list named `item`, so it is no Postman collection; export it as Collection v2.1")
    }
}

/// Exports repeat keys, so this is less strict than the reading of a response.
fn json(file: &Path, content: &str) -> Result<Value, InputError> {
    serde_json::from_str(content).map_err(|error| InputError::Json(file.to_owned(), error))
}

/// Newman's data file: a JSON list of objects, or CSV.
fn rows(file: &Path) -> Result<Vec<Map<String, Value>>, InputError> {
    let content = text::read(file, DATA_LIMIT)?;
    let rows: Option<Vec<Map<String, Value>>> = if content.trim_start().starts_with(['[', '{']) {
        json(file, &content)?.as_array().and_then(|rows| rows.iter().map(|row| row.as_object().cloned()).collect())
    } else {
        let table = Table::of_csv(&content).map_err(|error| InputError::Table(file.to_owned(), error))?;
        // Newman reads numbers, and leaves `true` and `null` as text.
        let cell = |text: &String| Some(table::cell(text)).filter(Value::is_number).unwrap_or(text.as_str().into());
        let row = |cells: &Vec<String>| table.headers.iter().cloned().zip(cells.iter().map(cell)).collect();
        Some(table.rows.iter().map(|(_, cells)| row(cells)).collect())
    };
    rows.filter(|rows| !rows.is_empty()).ok_or_else(|| {
        InputError::Unfit(file.to_owned(), "it holds no rows; give CSV with a header, or a JSON list of objects")
    })
}
