//! A signer that is a program: it reads the request as one JSON line, and answers with one.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value};

use super::{Signing, body_of, request_variables};
use crate::outcome::StepError;
use crate::runner::request::fill_headers;
use crate::runner::secrets::{is_ordinary_header, learn_after_scheme};
use crate::runner::target::{append_query, pairs, remove_parameter};
use crate::runner::variables::Lookup;
use crate::template::{self, TemplateError, as_text};
use crate::text::{one_line, print_duration, printable, shorten};
use crate::tools::http::{Outgoing, Payload};
use crate::tools::process::{Launch, ProcessError};

/// How long a program has to leave, once it has answered or closed its output.
const GRACE: Duration = Duration::from_secs(1);
const OUTPUT_SHOWN: usize = 1000;
/// A time in milliseconds has this many.
const MOST_TIMESTAMP_DIGITS: usize = 13;

/// What the program answers. It may hold more, so that a program can change the request that it read and print that.
#[derive(serde::Deserialize)]
struct Answer {
    headers: Option<Map<String, Value>>,
    /// An object sets these parameters, and a text is the whole query.
    query: Option<Value>,
    body: Option<Value>,
}

impl Signing<'_> {
    pub(super) async fn by_program(
        &self,
        arguments: &[String],
        timeout: Duration,
        outgoing: &mut Outgoing,
    ) -> Result<(), StepError> {
        // A plan can define variables, and must have no say in what is run.
        let configured = Lookup::of_project(self.context.project(), self.context.redactor());
        let arguments = arguments.iter().map(|word| template::fill_text(word, &configured));
        let arguments = arguments.collect::<Result<_, _>>().map_err(|why| self.failed(&why))?;
        let answer = self.ask(&Launch::new(self.context.project(), arguments), &question(outgoing), timeout).await?;
        self.apply(answer, outgoing).map_err(|why| self.failed(&why))
    }

    async fn ask(&self, launch: &Launch, question: &str, timeout: Duration) -> Result<Answer, StepError> {
        let broken = |error: ProcessError| self.failed(&error);
        let mut program = launch.converse().map_err(broken)?;
        let exchange = async {
            // A program that ends without reading is judged by what it printed and how it ended.
            program.send(question).await.ok();
            program.end_input();
            program.receive().await
        };
        let line = tokio::time::timeout(timeout, exchange).await.ok().transpose().map_err(broken)?;
        let finished = program.close(if line.is_some() { GRACE } else { Duration::ZERO }).await.map_err(broken)?;

        let said = line.clone().flatten().unwrap_or_default();
        let answer = serde_json::from_str::<Answer>(&said).ok().filter(|_| said.trim_start().starts_with('{'));
        let say = |key, values: &[(&str, &dyn std::fmt::Display)]| self.context.say(key, values);
        let cause = match (line, finished.status.filter(|status| !status.success()), answer) {
            (None, ..) => say("signer_hung", &[("limit", &print_duration(timeout))]),
            (_, Some(status), _) => say("signer_crashed", &[("status", &status)]),
            (.., Some(answer)) if answer.is_usable() => return Ok(answer),
            _ => say("signer_nonsense", &[]),
        };
        let output = self.context.redactor().text(&format!("{said}\n{}", finished.stderr));
        Err(self.failed(&match ending(&one_line(&printable(&output))) {
            output if output.is_empty() => cause,
            output => say("signer_output", &[("cause", &cause), ("output", &output)]),
        }))
    }

    fn apply(&self, answer: Answer, outgoing: &mut Outgoing) -> Result<(), TemplateError> {
        let mut headers = answer.headers.unwrap_or_default();
        headers.retain(|name, value| {
            let sent = outgoing.headers.get(name.as_str()).map(|sent| sent.as_bytes());
            !self.step_has_header(name) && (sent.is_none() || sent != value.as_str().map(str::as_bytes))
        });
        for (_, value) in headers.iter().filter(|(name, _)| !is_ordinary_header(name)) {
            self.keep_secret(&as_text(value.clone()));
        }
        let headers = headers.iter().map(|(name, value)| (name.clone(), template::escape_value(value))).collect();
        fill_headers(&headers, &Map::new(), &mut outgoing.headers)?;

        let before: Vec<_> = outgoing.url.query_pairs().into_owned().collect();
        match answer.query {
            Some(Value::String(query)) => outgoing.url.set_query(Some(query.as_str()).filter(|it| !it.is_empty())),
            Some(Value::Object(query)) => {
                for (name, value) in query.into_iter().filter(|(name, _)| !self.step_has_parameter(name)) {
                    remove_parameter(&mut outgoing.url, &name);
                    append_query(&mut outgoing.url, &pairs(&name, value));
                }
            }
            _ => {}
        }
        let added = outgoing.url.query_pairs().into_owned().filter(|pair| !before.contains(pair));
        added.for_each(|(_, value)| self.keep_secret(&value));

        let payload = match answer.body {
            Some(Value::String(text)) if text.as_bytes() == body_of(outgoing) => return Ok(()),
            Some(Value::String(text)) => Payload::text(text),
            Some(json) => Payload::json(json),
            None => return Ok(()),
        };
        self.keep_new_fields(body_of(outgoing), &payload.bytes);
        outgoing.payload = Some(Arc::new(payload));
        Ok(())
    }

    /// A signature that the program put among the fields of a JSON body or a form.
    fn keep_new_fields(&self, before: &[u8], after: &[u8]) {
        let values = |body: &[u8]| -> Vec<String> {
            match serde_json::from_slice::<Map<String, Value>>(body) {
                Ok(fields) => fields.values().filter_map(Value::as_str).map(str::to_owned).collect(),
                Err(_) => form_urlencoded::parse(body).map(|(_, value)| value.into_owned()).collect(),
            }
        };
        let known = values(before);
        values(after).iter().filter(|value| !known.contains(value)).for_each(|value| self.keep_secret(value));
    }

    /// We cannot see what the program computed from a key, so all that it adds is secret, but for a timestamp.
    fn keep_secret(&self, value: &str) {
        if value.len() > MOST_TIMESTAMP_DIGITS || !value.bytes().all(|byte| byte.is_ascii_digit()) {
            learn_after_scheme(value, self.context.redactor());
        }
    }
}

impl Answer {
    fn is_usable(&self) -> bool {
        (self.headers.is_some() || self.query.is_some() || self.body.is_some())
            && self.query.as_ref().is_none_or(|query| query.is_string() || query.is_object())
    }
}

fn question(outgoing: &Outgoing) -> String {
    let variables = request_variables(outgoing).into_iter();
    let mut question: Map<String, Value> =
        variables.map(|(name, value)| (name.trim_start_matches("request.").to_owned(), value)).collect();
    if !question.contains_key("body") {
        question.insert("body_base64".to_owned(), BASE64_STANDARD.encode(body_of(outgoing)).into());
    }
    let headers = outgoing.headers.iter();
    let headers = headers.map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes())));
    question.insert("headers".to_owned(), headers.collect());
    question.insert("url".to_owned(), outgoing.url.as_str().into());
    Value::Object(question).to_string()
}

/// The end of a long output, where a program says why it stopped.
fn ending(output: &str) -> String {
    let reversed: String = output.trim().chars().rev().collect();
    shorten(&reversed, OUTPUT_SHOWN).chars().rev().collect()
}
