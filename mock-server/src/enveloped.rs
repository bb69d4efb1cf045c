//! The shop in the style of many business back ends: always 200, with `{code, msg, data}`, and log-in on its own port.

use hyper::{Method, StatusCode};
use serde_json::{Map, Value, json};

use crate::reply::{Refusal, Reply};
use crate::route::Route;

const MORE_PATHS: &str = include_str!("../data/enveloped-paths.json");
const LOGIN: &str = "/api/login";
const WRONG_SIGNATURE: u32 = 40101;

/// Which of the two services a port is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Service {
    Shop,
    Users,
}

impl Service {
    pub(crate) fn route<'a>(self, method: &Method, path: &'a str) -> Result<Route<'a>, Refusal> {
        match (self, method, path) {
            (Self::Shop, &Method::POST, "/api/orders/page") => Ok(Route::ListByBody),
            (Self::Shop, &Method::POST, "/open/orders/query") => Ok(Route::PartnerQuery),
            _ if self.has(path) || path == "/openapi.json" => Route::of(method, path),
            _ => Err(Refusal::NoSuchRoute),
        }
    }

    fn has(self, path: &str) -> bool {
        (path == LOGIN) == (self == Self::Users)
    }

    /// This service's part of the shop's usual spec, with each answer in the envelope.
    pub(crate) fn spec(self, usual: &str) -> Reply {
        let usual: Value = serde_json::from_str(usual).unwrap_or_default();
        let mut spec = usual.clone();
        if let Some(Value::Object(paths)) = spec.get_mut("paths") {
            paths.extend(serde_json::from_str::<Map<_, _>>(MORE_PATHS).unwrap_or_default());
            paths.retain(|path, _| self.has(path));
            let operations = paths.values_mut().filter_map(Value::as_object_mut).flat_map(Map::values_mut);
            for responses in operations.filter_map(|operation| operation.get_mut("responses")) {
                *responses = json!({"200": enveloped_response(responses, &usual)});
            }
        }
        if let Some(Value::Object(session)) = spec.pointer_mut("/components/schemas/Session") {
            session.insert("required".into(), json!(["token", "user_id"]));
            session
                .get_mut("properties")
                .and_then(Value::as_object_mut)
                .map(|fields| fields.shift_remove("expires_in"));
        }
        if let Some(title) = spec.pointer_mut("/info/title").filter(|_| self == Self::Users) {
            *title = "Log-in API".into();
        }
        Reply::json(StatusCode::OK, &spec)
    }
}

fn enveloped_response(responses: &Value, spec: &Value) -> Value {
    let follow = |value: &Value| {
        let target = value.get("$ref").and_then(Value::as_str).and_then(|to| spec.pointer(to.strip_prefix('#')?));
        target.unwrap_or(value).clone()
    };
    let success = responses.as_object().into_iter().flatten().find(|(status, _)| status.starts_with('2'));
    let schema = success.and_then(|(_, it)| follow(it).pointer("/content/application~1json/schema").map(follow));
    let data = schema.and_then(|schema| schema.pointer("/properties/data").cloned());
    let properties = json!({
        "code": {"type": "integer", "description": "0 for a success"},
        "msg": {"type": "string"},
        "data": {"nullable": true, "allOf": [data.unwrap_or_else(|| json!({}))]},
    });
    let schema = json!({"type": "object", "required": ["code", "msg", "data"], "properties": properties});
    json!({"description": "A success or a refusal, as `code` says", "content": {"application/json": {"schema": schema}}})
}

pub(crate) fn wrap(answer: Result<Reply, Refusal>) -> Reply {
    match answer {
        Ok(reply) => {
            let mut data = reply.content();
            // A client learns that its token has expired from the code alone.
            data.as_object_mut().map(|fields| fields.shift_remove("expires_in"));
            reply.with_body(&json!({"code": 0, "msg": "success", "data": data}))
        }
        Err(refusal @ (Refusal::NoSuchRoute | Refusal::WrongMethod { .. })) => refusal.into(),
        Err(refusal) => {
            let (message, is_unsigned) = (refusal.to_string(), matches!(refusal, Refusal::Unsigned(_)));
            let status = u32::from(Reply::from(refusal).status().as_u16());
            let code = if is_unsigned { WRONG_SIGNATURE } else { status * 100 };
            Reply::json(StatusCode::OK, &json!({"code": code, "msg": message, "data": null}))
        }
    }
}
