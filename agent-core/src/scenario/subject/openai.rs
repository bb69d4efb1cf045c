//! An HTTP agent's answer in OpenAI's format, where a missing field has a meaning.

use serde_json::{Value, json};

/// Writes out what each `choices[*].message` leaves unsaid, wherever the service has put it: no `tool_calls` means
/// that there were none, and no `content` beside calls means no words. In any other format a missing field stays
/// missing, since it may be a slip in the path.
pub(super) fn spell_out(body: &mut Value) {
    let choices = body.get_mut("choices").and_then(Value::as_array_mut).into_iter().flatten();
    for message in choices.filter_map(|choice| choice.get_mut("message")?.as_object_mut()) {
        let given = |field: &str| message.get(field).filter(|value| !value.is_null()).cloned();
        let older_call = given("function_call").map(|function| json!([{"function": function}]));
        let calls = given("tool_calls").filter(|calls| *calls != json!([])).or(older_call);
        let content = given("content").or_else(|| given("refusal")).or_else(|| calls.is_some().then(|| "".into()));
        message.insert("content".into(), content.into());
        message.insert("tool_calls".into(), calls.unwrap_or_else(|| json!([])));
    }
    body.as_object_mut().into_iter().flat_map(|fields| fields.values_mut()).for_each(spell_out);
}
