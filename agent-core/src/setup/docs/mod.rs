//! `init --docs`: a model reads an API document, and what code finds in the document again becomes an OpenAPI file.

mod answer;
mod document;
mod openapi;
mod verify;

use std::path::{Path, PathBuf};

use futures_util::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use self::answer::Answer;
use self::document::Document;
use super::SAY;
use super::envelope::Draft;
use super::init::{self, project_file_of};
use crate::error::Error;
use crate::generate::output::file_stem;
use crate::llm::{Conversation, Model, ModelError, Purpose};
use crate::options::Settings;
use crate::phrases::Lang;
use crate::prompts::Prompts;
use crate::runner::Runner;
use crate::secret::Redacted;
use crate::text;

static PROMPTS: Prompts = Prompts::new(include_str!("../../../data/prompts/api-document.toml"));

const JOBS: usize = 4;

/// Gives what to print, as text and as JSON. An existing project file stays unless `replace` is set.
pub(crate) async fn initialise_from(
    file: &Path,
    settings: &Settings,
    replace: bool,
    runner: &Runner,
    model: &Model,
) -> Result<(String, Value), Error> {
    let lang = settings.lang.unwrap_or_default();
    let redactor = runner.project().environment_redactor();
    let document = Document::read(file, &redactor).map_err(Error::usage)?;
    let unfinished = |cause: ModelError| {
        let error = Error::environment(format!("{cause}\nNothing was written."));
        if runner.monitor().interrupt.is_triggered() { error.interrupted() } else { error }
    };
    let mut answer = ask(&document, runner, model, lang).await.map_err(unfinished)?;
    let dropped = verify::keep_what_occurs(&mut answer, &document.text);
    if answer.operations.is_empty() {
        let cause = "no operation was found in it; each needs its method and its path, such as `GET /api/orders`";
        return Err(Error::usage(format!("{}: {cause}", file.display())));
    }
    let missed = verify::missed_paths(&answer, &document.text);
    let title = file.file_stem().unwrap_or_default().to_string_lossy();
    let project_file = project_file_of(settings);
    let spec = redactor.redact(openapi::of(&answer, &title));
    let spec = save(project_file.parent().unwrap_or(Path::new("")), &title, &spec)?;

    let mut lines =
        vec![SAY.say(lang, "docs_drafted", &[("file", &spec.display()), ("count", &answer.operations.len())])];
    lines.extend((!dropped.is_empty()).then(|| SAY.say(lang, "docs_dropped", &[])));
    lines.extend(dropped.iter().map(|what| format!("  {}", text::one_line(what))));
    lines.extend((!missed.is_empty()).then(|| SAY.say(lang, "docs_missed", &[("paths", &missed.join(", "))])));
    let stated = answer.envelope.draft();
    let mut json = if project_file.exists() && !replace {
        let name = spec.file_name().unwrap_or_default().to_string_lossy();
        lines.push(format!("\n{}", SAY.say(lang, "docs_add", &[("file", &project_file.display())])));
        lines.push(format!("spec = {}", toml::Value::from(&*name)));
        let envelope = stated.filter(|_| runner.project().envelope.is_none()).map(|draft| draft.lines("envelope"));
        lines.extend(envelope.iter().map(|table| format!("\n{}\n{table}", SAY.say(lang, "docs_add_envelope", &[]))));
        let files = [spec.display().to_string()];
        json!({"format": 1, "files": files, "spec": name, "operations": answer.operations.len(), "envelope": envelope})
    } else {
        let settings = Settings { spec: Some(spec.display().to_string()), ..settings.clone() };
        let started = init::write_project(&settings, replace, stated).await?;
        lines.push(started.text(lang));
        started.json()
    };
    if let Some(fields) = json.as_object_mut() {
        fields.extend([("dropped".to_owned(), json!(dropped)), ("missed".to_owned(), json!(missed))]);
    }
    Ok((lines.join("\n"), json))
}

async fn ask(document: &Document, runner: &Runner, model: &Model, lang: Lang) -> Result<Answer, ModelError> {
    let (parts, schema) = (document.parts(), &answer::schema());
    let count = parts.len();
    let each = parts.into_iter().enumerate().map(|(index, part)| async move {
        runner.progress(SAY.say(lang, "docs_reading", &[("part", &(index + 1)), ("parts", &count)]));
        let beginning = if index == 0 { String::new() } else { document.beginning() };
        let mut conversation = Conversation::new(&PROMPTS.text("api_document_system", &[]), Vec::new());
        conversation.user(&PROMPTS.text("api_document_part", &[("beginning", &beginning), ("part", &part)]));
        let answer = model.ask_json(Purpose::Design, &mut conversation, schema).await?;
        serde_json::from_value::<Answer>(answer).map_err(|error| ModelError::Unusable(error.to_string()))
    });
    let answers: Vec<Answer> = stream::iter(each).buffered(JOBS).try_collect().await?;
    Ok(answers.into_iter().fold(Answer::default(), Answer::joined))
}

/// Under the first name that is free, since an earlier draft may have been edited.
fn save(folder: &Path, title: &str, spec: &Redacted<Value>) -> Result<PathBuf, Error> {
    let (stem, content) = (file_stem(title), spec.printed(|spec| format!("{spec:#}\n")));
    let numbered = (2..).map(|number: u32| format!("{stem}-{number}"));
    let mut files =
        std::iter::once(stem.clone()).chain(numbered).map(|stem| folder.join(format!("{stem}.openapi.json")));
    let is_free = |file: &PathBuf| !file.exists() || std::fs::read_to_string(file).is_ok_and(|old| old == *content);
    let file = files.find(is_free).unwrap_or_default();
    text::write_atomically(&file, &content)
        .map_err(|error| Error::environment(format!("cannot write {}: {error}", file.display())))?;
    Ok(file)
}

impl answer::Envelope {
    fn draft(&self) -> Option<Draft> {
        let code = |text: &str| {
            let value = crate::json::parse(text).ok().filter(|value| !value.is_object() && !value.is_array());
            Some(crate::template::escape_value(&value.unwrap_or_else(|| text.into()))).filter(|_| !text.is_empty())
        };
        let success = code(&self.success).filter(|_| !self.code_field.is_empty())?;
        Some(Draft::stated(&self.code_field, &success, &self.message_field, code(&self.not_logged_in).as_ref()))
    }
}
