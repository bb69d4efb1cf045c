//! What a turn asserts, and whether a reply meets it.

use std::path::Path;
use std::time::Duration;

use regex::Regex;
use serde_json::{Map, Value, json};

use super::SAY;
use super::reply::Reply;
use crate::check::{
    Check, Comparison, Expr, JsonPath, Judgement, NoSchema, Observation, Scope, Subject, Test, Unreadable,
};
use crate::json;
use crate::phrases::Lang;
use crate::template::{self, TemplateError, Variables};

#[derive(Debug, Clone)]
pub(super) struct Assertion {
    pub kind: Kind,
    pub line: usize,
}

#[derive(Debug, Clone)]
pub(super) enum Kind {
    Called(String),
    NotCalled(String),
    /// In this order; other calls may come between.
    Order(Vec<String>),
    /// Some call of the tool has at least these arguments.
    Arguments(String, Map<String, Value>),
    MaxCalls(usize),
    Contains(String),
    ContainsAny(Vec<String>),
    Lacks(String),
    Matches(Regex),
    MaxLatency(Duration),
    Check(Box<Check>),
}

/// A reply, with what is needed to judge it.
pub(super) struct Answered<'a> {
    pub reply: &'a Reply,
    pub took: Duration,
    pub variables: &'a dyn Variables,
    pub root: &'a Path,
    pub lang: Lang,
}

impl Kind {
    pub(super) fn needs_tool_calls(&self) -> bool {
        match self {
            Self::Called(_) | Self::NotCalled(_) | Self::Order(_) | Self::Arguments(..) | Self::MaxCalls(_) => true,
            Self::Check(check) => check.to_string().contains("tool_calls"),
            Self::Contains(_) | Self::ContainsAny(_) | Self::Lacks(_) | Self::Matches(_) | Self::MaxLatency(_) => false,
        }
    }

    pub(super) fn filled(&self, variables: &dyn Variables) -> Result<Self, TemplateError> {
        let fill = |text: &String| template::fill_text(text, variables);
        Ok(match self {
            Self::Contains(text) => Self::Contains(fill(text)?),
            Self::Lacks(text) => Self::Lacks(fill(text)?),
            Self::ContainsAny(texts) => Self::ContainsAny(texts.iter().map(fill).collect::<Result<_, _>>()?),
            Self::Arguments(tool, wanted) => {
                let filled =
                    wanted.iter().map(|(name, value)| Ok((name.clone(), template::fill_value(value, variables)?)));
                Self::Arguments(tool.clone(), filled.collect::<Result<_, _>>()?)
            }
            Self::Check(check) => {
                check.variables().iter().try_for_each(|name| template::look_up(name, variables).map(drop))?;
                self.clone()
            }
            _ => self.clone(),
        })
    }

    /// As the file would say it, and the value that it names.
    pub(super) fn written(&self) -> (String, Value) {
        let (key, expected) = match self {
            Self::Called(tool) => ("tool_called", json!(tool)),
            Self::NotCalled(tool) => ("tool_not_called", json!(tool)),
            Self::Order(tools) => ("tool_order", json!(tools)),
            Self::Arguments(tool, wanted) => ("tool_arguments", json!({ tool: wanted })),
            Self::MaxCalls(most) => ("max_tool_calls", json!(most)),
            Self::Contains(text) => ("response_contains", json!(text)),
            Self::ContainsAny(texts) => ("response_contains_any", json!(texts)),
            Self::Lacks(text) => ("response_not_contains", json!(text)),
            Self::Matches(pattern) => ("response_matches", json!(pattern.as_str())),
            Self::MaxLatency(most) => ("max_latency_ms", json!(most.as_millis())),
            Self::Check(check) => return (check.to_string(), Value::Null),
        };
        (format!("{key}: {expected}"), expected)
    }

    /// The error says why an `expect` could not be made at all.
    pub(super) fn judge(&self, answered: &Answered<'_>) -> Result<Judgement, Unreadable> {
        let (response, calls) = (answered.reply.response.as_str(), answered.reply.calls());
        let names = || calls.iter().map(|call| call.name.as_str());
        let note = |applies: bool, key: &str| applies.then(|| SAY.say(answered.lang, key, &[]));
        let literal = |text: &str| Expr::Literal(template::escape(text).into());
        let whole = |test| Check { quantifier: None, left: Subject::Path(JsonPath::from_segments(&[])).into(), test };
        let contains = |part: &String| whole(Test::Contains { negated: false, part: literal(part) });
        let lacks = |part: &String| whole(Test::Contains { negated: true, part: literal(part) });
        let at_most = |most| whole(Test::Compare(Comparison::Le, most));

        // Each becomes a check whose `$` is the value that the report shows as actual.
        let (check, actual, note): (Check, Value, _) = match self {
            Self::Check(check) => return evaluate(check, answered.reply.to_value(), answered),
            Self::Called(tool) => (contains(tool), names().collect(), None),
            Self::NotCalled(tool) => (lacks(tool), names().collect(), None),
            Self::MaxCalls(most) => (at_most(Expr::Literal(json!(most))), calls.len().into(), None),
            Self::Contains(text) => {
                let loosely = !text.is_empty() && response.to_lowercase().contains(&text.to_lowercase());
                (contains(text), response.into(), note(loosely, "only_case"))
            }
            Self::ContainsAny(texts) => match texts.iter().map(contains).reduce(Check::or) {
                Some(any) => (any, response.into(), None),
                None => return Ok(judgement(false, response.into(), None)),
            },
            Self::Lacks(text) => (lacks(text), response.into(), None),
            Self::Matches(pattern) => {
                (whole(Test::Matches { negated: false, pattern: literal(pattern.as_str()) }), response.into(), None)
            }
            Self::MaxLatency(most) => {
                let check = Check { left: Subject::Duration.into(), ..at_most(Expr::Duration(*most)) };
                (check, json!(answered.took.as_millis()), None)
            }
            // The check language has no test for a subsequence, nor for a part of an object.
            Self::Order(tools) => {
                let mut rest = names();
                let passed = tools.iter().all(|tool| rest.any(|name| name == tool));
                return Ok(judgement(passed, names().collect(), None));
            }
            Self::Arguments(tool, wanted) => {
                let given: Vec<_> =
                    calls.iter().filter(|call| call.name == *tool).map(|call| &call.arguments).collect();
                let any =
                    |same: fn(&Value, &Value) -> bool| given.iter().any(|arguments| includes(arguments, wanted, same));
                let same_text = |a: &Value, b: &Value| template::as_text(a.clone()) == template::as_text(b.clone());
                let note = note(given.is_empty(), "never_called").or(note(any(same_text), "only_type"));
                return Ok(judgement(any(json::same), json!(given), note));
            }
        };
        Ok(judgement(evaluate(&check, actual.clone(), answered)?.passed, actual, note))
    }
}

fn judgement(passed: bool, actual: Value, note: Option<String>) -> Judgement {
    Judgement { passed, expected: None, actual: Some(actual), note: note.filter(|_| !passed), near_miss: None }
}

/// Objects match on the wanted fields, at any depth.
fn includes(given: &Value, wanted: &Map<String, Value>, same: fn(&Value, &Value) -> bool) -> bool {
    wanted.iter().all(|(name, wanted)| {
        given.get(name).is_some_and(|given| match wanted {
            Value::Object(wanted) if !wanted.is_empty() => includes(given, wanted, same),
            _ => same(given, wanted),
        })
    })
}

fn evaluate(check: &Check, root: Value, answered: &Answered<'_>) -> Result<Judgement, Unreadable> {
    let text = answered.reply.response.clone();
    let observation = Observation {
        status: None,
        headers: Vec::new(),
        duration: answered.took,
        bytes: text.clone().into(),
        text,
        json: Ok(root),
    };
    let conformance = || Err(NoSchema::Reply);
    let scope = Scope {
        observation: &observation,
        variables: answered.variables,
        root: answered.root,
        conformance: &conformance,
        envelope: None,
    };
    check.evaluate_in(&scope, answered.lang)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::{file, reply};

    fn judge(assertion: &str) -> Judgement {
        let calls = json!([
            {"name": "find", "arguments": {"id": "7", "page": {"size": 10.0, "at": 1}}},
            "note",
            {"function": {"name": "refund", "arguments": "{\"amount\": 5}"}},
        ]);
        let tool_calls = reply::tool_uses(calls.as_array().unwrap()).ok();
        let reply = Reply { response: "Order 7 is 已退款".into(), tool_calls, ..Reply::default() };
        let variables = json!({"id": "7"}).as_object().unwrap().clone();
        let took = Duration::from_millis(20);
        let answered = Answered { reply: &reply, took, variables: &variables, root: Path::new("."), lang: Lang::En };
        let scenario = file::parse(&format!("steps:\n  - user_input: hi\n    {assertion}")).unwrap().remove(0);
        scenario.turns[0].assertions[0].kind.filled(&variables).unwrap().judge(&answered).unwrap()
    }

    #[test]
    fn each_assertion_holds_for_the_right_reply_and_not_for_a_wrong_one() {
        for (key, right, wrong) in [
            ("tool_called", "refund", "refun"),
            ("tool_not_called", "delete", "note"),
            ("tool_order", "[find, refund]", "[refund, find]"),
            ("tool_order", "[note]", "[note, note]"),
            ("tool_arguments", "{find: {id: '${id}', page: {size: 10}}}", "{find: {amount: 5}}"),
            ("tool_arguments", "{refund: {amount: 5}}", "{delete: {amount: 5}}"),
            ("max_tool_calls", "3", "2"),
            ("response_contains", "已退款", "未退款"),
            ("response_contains_any", "[none, 'Order ${id}']", "[none, neither]"),
            ("response_not_contains", "sorry", "Order"),
            ("response_matches", r"'^Order \d'", r"'^\d'"),
            ("max_latency_ms", "20", "19"),
            ("expect", "$.tool_calls[2].arguments.amount <= 5", "$.tool_calls[2].arguments.amont <= 5"),
        ] {
            assert!(judge(&format!("{key}: {right}")).passed, "{key}: {right}");
            assert!(!judge(&format!("{key}: {wrong}")).passed, "{key}: {wrong}");
        }
    }

    #[test]
    fn a_silent_reply_or_one_that_looks_like_an_error_is_only_text() {
        let nothing = Regex::new("^$").unwrap();
        for response in ["", "${id}", r#"{"code": 500, "success": false}"#] {
            let reply = Reply { response: response.into(), ..Reply::default() };
            let (variables, root) = (&Map::new(), Path::new("."));
            let answered = Answered { reply: &reply, took: Duration::ZERO, variables, root, lang: Lang::En };
            let holds = |kind: Kind| kind.judge(&answered).unwrap().passed;
            assert!(holds(Kind::Lacks("sorry".into())) && holds(Kind::NotCalled("refund".into())));
            assert!(!holds(Kind::Contains(String::new())) && !holds(Kind::Called("refund".into())));
            assert_eq!(holds(Kind::ContainsAny(vec![String::new(), "${id}".into()])), response == "${id}");
            assert_eq!(holds(Kind::Matches(nothing.clone())), response.is_empty());
        }
    }

    #[test]
    fn a_near_miss_says_what_differs() {
        assert_eq!(judge("tool_arguments: {find: {id: 7}}").note.as_deref(), Some("only the type differs"));
        assert_eq!(judge("response_contains: order").note.as_deref(), Some("only the letter case differs"));
    }
}
