//! Whether the body of a 2xx response looks like a failure, where no `[envelope]` says.

use std::fmt;

use serde_json::{Map, Value};

/// Names and words are in lower case, without `_` and `-`.
const FLAGS: &str = "success ok succeeded issuccess successful succ";
const CODES: &str =
    "code errcode errorcode errno ret retcode returncode resultcode respcode responsecode bizcode statuscode";
const MESSAGES: &str = "msg message errmsg errormsg errormessage retmsg returnmsg resultmsg respmsg statusmsg \
                        error reason info desc";
const SUCCESSES: &str = "ok success successful succeeded 成功 操作成功 请求成功 查询成功";

/// The `[envelope]` that would settle it. It prints as the lines to add, and holds no value of the response.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Suspicion {
    pub ok: String,
    pub message: Option<String>,
}

impl Suspicion {
    pub(crate) fn of(body: &Value) -> Option<Self> {
        let fields = body.as_object()?;
        let message = named(fields, MESSAGES).find(|(_, value)| value.is_string());
        let suspect = |ok: String| Some(Self { ok, message: message.map(|(path, _)| path_of(path)) });
        let flag = named(fields, FLAGS).find(|(_, value)| value.is_boolean());
        if let Some((name, Value::Bool(false))) = flag {
            return suspect(format!("{} == true", path_of(name)));
        }
        if fields.get("errors").and_then(Value::as_array).is_some_and(|errors| !errors.is_empty()) {
            return Some(Self { ok: "$.errors missing".into(), message: Some("$.errors[0].message".into()) });
        }
        if fields.get("error").and_then(|error| error.get("message")).is_some() {
            return Some(Self { ok: "$.error missing".into(), message: Some("$.error.message".into()) });
        }
        let (_, said) = message?;
        if flag.is_some() || said.as_str().is_some_and(|said| is_among(said, SUCCESSES)) {
            return None;
        }
        let is_failed_status = |status: &Value| {
            status.is_number() || status.as_str().is_some_and(|status| is_among(status, "error fail failure"))
        };
        let status = named(fields, "status").filter(|(_, status)| is_failed_status(status));
        let (name, code) = named(fields, CODES).chain(status).next()?;
        suspect(format!("{} == {}", path_of(name), success_beside(code)?))
    }
}

/// The fields that every answer of an API is wrapped in, whether it succeeded or not.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Wrapping {
    pub code: String,
    pub message: Option<String>,
    /// `code` is true or false.
    pub is_flag: bool,
}

impl Wrapping {
    pub(crate) fn of_body(body: &Value) -> Option<Self> {
        Self::of_names(body.as_object()?.keys().map(String::as_str))
    }

    /// From the names of an answer's top fields. A code with no message beside it is the record's own.
    pub(crate) fn of_names<'a>(names: impl Iterator<Item = &'a str>) -> Option<Self> {
        let fields: Map<String, Value> = names.map(|name| (name.to_owned(), Value::Null)).collect();
        let first = |names| named(&fields, names).next().map(|(name, _)| name.clone());
        let message = first(MESSAGES);
        match first(CODES).filter(|_| message.is_some()) {
            Some(code) => Some(Self { code, message, is_flag: false }),
            None => Some(Self { code: first(FLAGS)?, message, is_flag: true }),
        }
    }
}

/// The code that probably means success, when `code` does not.
fn success_beside(code: &Value) -> Option<&'static str> {
    let number = code.as_i64().or_else(|| code.as_str()?.parse().ok());
    match (number, code) {
        (Some(0 | 200..300), _) => None,
        (Some(400..600), Value::Number(_)) => Some("200"),
        (Some(400..600), _) => Some("\"200\""),
        (_, Value::Number(_)) => Some("0"),
        (Some(_), _) => Some("\"0\""),
        (None, Value::String(word)) if !word.is_empty() && !is_among(word, SUCCESSES) => Some("\"success\""),
        _ => None,
    }
}

/// In the order of `names`.
fn named<'a>(fields: &'a Map<String, Value>, names: &'static str) -> impl Iterator<Item = (&'a String, &'a Value)> {
    names.split_whitespace().flat_map(|name| fields.iter().filter(move |(key, _)| is_among(key, name)))
}

fn is_among(word: &str, words: &str) -> bool {
    let folded = word.replace(['_', '-'], "").to_lowercase();
    words.split_whitespace().any(|known| known == folded)
}

fn path_of(name: &str) -> String {
    crate::shape::child_path("$", name)
}

impl fmt::Display for Suspicion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[envelope]\nok = {}", toml::Value::from(self.ok.as_str()))?;
        self.message.iter().try_for_each(|path| write!(f, "\nmessage = {}", toml::Value::from(path.as_str())))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_body_that_looks_like_a_failure_gets_its_envelope() {
        for (body, ok) in [
            (json!({"success": false}), "$.success == true"),
            (json!({"code": 30002, "msg": "库存不足"}), "$.code == 0"),
            (json!({"code": 500, "message": "no"}), "$.code == 200"),
            (json!({"errCode": "1", "errMsg": "no"}), "$.errCode == \"0\""),
            (json!({"status": "error", "message": "no"}), "$.status == \"success\""),
            (json!({"data": null, "errors": [{"message": "no"}]}), "$.errors missing"),
        ] {
            assert_eq!(Suspicion::of(&body).unwrap().ok, ok);
        }
    }

    #[test]
    fn an_ordinary_body_is_not_suspected() {
        for body in [
            json!({"code": 0, "msg": ""}),
            json!({"code": "000000", "msg": "done"}),
            json!({"code": 1, "msg": "操作成功"}),
            json!({"code": "TEA-1", "name": "tea"}),
            json!({"status": "paid", "message": "thanks"}),
            json!({"success": true, "code": 7, "message": "done"}),
            json!({"errors": [], "error": null}),
            json!([{"success": false}]),
        ] {
            assert_eq!(Suspicion::of(&body), None, "{body}");
        }
    }
}
