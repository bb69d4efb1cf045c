//! Recognises an API that reports failure inside a 200, from its spec and from real answers, and drafts its `[envelope]`.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::probe::Answer;
use crate::check::{Rejection, Suspicion, Wrapping};
use crate::json::JsonKind;
use crate::project::{Catalogue, Field, Operation};
use crate::shape::child_path;

/// `0 表示成功`, `200: success`, `0=ok`; or `成功为 0`, `success is 200`.
static SUCCESS_CODE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let (before, after) = (r"(?:[-:：=为是即]|表示|代表|means|is|for|on|if)?", r"(?:时?(?:为|是|返回)|is|[:：=])");
    Regex::new(&format!(r"(?i)([0-9]+)\s*{before}\s*(?:成功|正常|success|ok)|(?:成功|success)\s*{after}\s*([0-9]+)"))
        .ok()
});

pub(super) struct Draft {
    ok: String,
    message: Option<String>,
    expired: Option<String>,
    broken: Option<String>,
    /// Neither the spec nor an answer gave the code for success.
    is_guess: bool,
}

/// `operations` and `answers` are those of one service.
pub(super) fn draft(catalogue: &Catalogue, operations: &[&Operation], answers: &[Answer]) -> Option<Draft> {
    let in_2xx = || answers.iter().filter(|answer| (200..300).contains(&answer.status));
    let suspicion = in_2xx().find_map(|answer| Suspicion::of(&answer.body));
    let in_spec = in_spec(catalogue, operations);
    let mut declared = operations.iter().flat_map(|operation| &operation.responses);
    let uses_statuses = answers.iter().any(|answer| answer.status >= 400 && Wrapping::of_body(&answer.body).is_some())
        || declared.any(|response| ["404", "409"].contains(&response.status.as_str()) && response.schema.is_some());
    let wrapping = match (&suspicion, &in_spec) {
        (None, _) if uses_statuses => return None,
        (None, Some((wrapping, _))) => Some(wrapping.clone()),
        (None, None) => return None,
        (Some(_), _) => in_2xx().find_map(|answer| Wrapping::of_body(&answer.body)),
    };
    let Some(Wrapping { code, message, is_flag: false }) = wrapping.clone() else {
        let of_flag = |flag: Wrapping| Suspicion {
            ok: format!("{} == true", path_of(&flag.code)),
            message: flag.message.as_deref().map(path_of),
        };
        let Suspicion { ok, message } = suspicion.or(wrapping.map(of_flag))?;
        return Some(Draft { ok, message, expired: None, broken: None, is_guess: false });
    };
    let said = |answer: &Answer| answer.body.get(message.as_ref()?)?.as_str().map(str::to_owned);
    let seen =
        in_2xx().filter(|answer| Suspicion::of(&answer.body).is_none()).find_map(|answer| answer.body.get(&code));
    let success = seen.cloned().or_else(|| success_code(&in_spec?.1));
    let turned_away = in_2xx().filter(|answer| Suspicion::of(&answer.body).is_some()).find_map(|answer| {
        let own = answer.body.get(&code)?;
        (Rejection::of(Some(own), &said(answer).unwrap_or_default()) == Rejection::NotLoggedIn).then_some(own)
    });
    let is = |value: &dyn std::fmt::Display| format!("{} == {value}", path_of(&code));
    // Codes that are built on HTTP's statuses: 40100 goes with 50000. A plain 500 is often any business error.
    let digits = turned_away.and_then(Value::as_u64).map(|code| code.to_string());
    let crash = digits.as_deref().and_then(|code| code.strip_prefix("401")).filter(|rest| !rest.is_empty());
    Some(Draft {
        is_guess: success.is_none(),
        ok: success.map(|value| is(&value)).or(suspicion.map(|guess| guess.ok)).unwrap_or_else(|| is(&0)),
        message: message.as_deref().map(path_of),
        expired: turned_away.map(|value| is(value)),
        broken: crash.map(|rest| is(&format!("500{}", "0".repeat(rest.len())))),
    })
}

/// The wrapping that most of the described answers have, and the field of its code.
fn in_spec(catalogue: &Catalogue, operations: &[&Operation]) -> Option<(Wrapping, Field)> {
    let tops = operations.iter().map(|operation| {
        let fields = catalogue.response_fields(operation).into_iter();
        fields.filter(|field| field.path == path_of(&field.name)).collect::<Vec<_>>()
    });
    let tops: Vec<Vec<Field>> = tops.filter(|fields| !fields.is_empty()).collect();
    let wrapping = |fields: &Vec<Field>| Wrapping::of_names(fields.iter().map(|field| field.name.as_str()));
    let (first, fields) = tops.iter().find_map(|fields| Some((wrapping(fields)?, fields)))?;
    let alike = tops.iter().filter(|fields| wrapping(fields).as_ref() == Some(&first)).count();
    let field = fields.iter().find(|field| field.name == first.code)?.clone();
    (alike * 2 > tops.len()).then_some((first, field))
}

fn success_code(field: &Field) -> Option<Value> {
    let found = SUCCESS_CODE.as_ref()?.captures(&field.description)?;
    let digits = found.get(1).or(found.get(2))?.as_str();
    if field.kind == JsonKind::String { Some(digits.into()) } else { digits.parse::<u64>().ok().map(Value::from) }
}

fn path_of(name: &str) -> String {
    child_path("$", name)
}

impl Draft {
    /// From the names and codes that a document gives. An empty `message` is none.
    pub(super) fn stated(code: &str, success: &Value, message: &str, expired: Option<&Value>) -> Self {
        let is = |value: &Value| format!("{} == {value}", path_of(code));
        let message = (!message.is_empty()).then(|| path_of(message));
        Self { ok: is(success), message, expired: expired.map(is), broken: None, is_guess: false }
    }

    /// What a document states, completed by what was seen of the same envelope. A success that was seen is believed first.
    pub(super) fn best(stated: Option<Self>, seen: Option<Self>) -> Option<Self> {
        match (stated, seen) {
            (Some(stated), Some(seen)) if seen.is_guess || seen.ok == stated.ok => Some(Self {
                message: stated.message.or(seen.message),
                expired: stated.expired.or(seen.expired),
                broken: seen.broken,
                ..stated
            }),
            (stated, seen) => seen.or(stated),
        }
    }

    /// The check of `expired`, if this answer has that code.
    pub(super) fn expiry_in(&self, answer: &Answer) -> Option<String> {
        let mut fields = answer.body.as_object()?.iter();
        self.expired.clone().filter(|check| fields.any(|(name, code)| *check == format!("{} == {code}", path_of(name))))
    }

    /// The lines of the table called `table`.
    pub(super) fn lines(&self, table: &str) -> String {
        let line = |key: &str, value: Option<&String>, comment: &str| {
            Some(format!("{key} = {}{comment}", toml::Value::from(value?.as_str())))
        };
        let guess = if self.is_guess { " # a guess: put the service's code for success here" } else { "" };
        let lines = [
            Some(format!("[{table}]")),
            line("ok", Some(&self.ok), guess),
            line("message", self.message.as_ref(), ""),
            line("expired", self.expired.as_ref(), " # not logged in"),
            line("broken", self.broken.as_ref(), " # a guess at the code for a crash").or(Some(
                "# broken = \"$.code == 500\" # the code for a crash, so that it never counts as a refusal".into(),
            )),
        ];
        lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_code_for_success_is_read_from_a_description() {
        let code = |description: &str| success_code(&Field { description: description.into(), ..Field::default() });
        for text in
            ["业务码，200 表示成功", "状态码(200:成功,500:失败)", "500 on failure, 200 on success", "成功时为 200"]
        {
            assert_eq!(code(text), Some(200.into()), "{text}");
        }
        assert_eq!(code("状态码"), None);
    }
}
