//! A recorded conversation as a scenario that expects the same tool calls again.
//!
//! The wording of a reply is never the same twice, so it is quoted in a comment and not asserted.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::mask::Masker;
use super::read::{TranscriptError, conversations};
use crate::outcome::Turn;
use crate::scenario::file::DEFAULT_LIMITS;
use crate::secret::Redactor;
use crate::template;
use crate::text::{printable, shorten};
use crate::yaml;

const NAME_LIMIT: usize = 60;
const REPLY_LIMIT: usize = 200;
const HEADING: &str =
    "# From a recorded conversation. It expects what the agent did then, which may have been wrong: review it.\n";

/// A file name and a scenario for each distinct conversation, with e-mail addresses, phone numbers and secrets masked.
pub(crate) fn from_conversations(path: &Path, redactor: &Redactor) -> Result<Vec<(String, String)>, TranscriptError> {
    let conversations = conversations(path)?;
    // A secret that a tool was given may also stand, unnamed, in what the user typed.
    for call in conversations.iter().flatten().flat_map(|turn| &turn.tool_calls) {
        redactor.learn_fields(&call.arguments);
    }
    let texts: indexmap::IndexSet<_> =
        conversations.iter().map(|turns| scenario(turns, Masker::new(redactor))).collect();
    Ok(texts.into_iter().zip(1..).map(|(text, number)| (format!("conversation-{number:03}.yaml"), text)).collect())
}

fn scenario(turns: &[Turn], mut masker: Masker<'_>) -> String {
    let one_line =
        |text: &str, limit| shorten(&text.split_whitespace().collect::<Vec<_>>().join(" "), limit).into_owned();
    let records_tools = turns.iter().any(|turn| !turn.tool_calls.is_empty());
    let (mut name, mut said, mut steps) = (None, String::new(), String::new());
    for turn in turns {
        let input = masker.text(&printable(&turn.input));
        name.get_or_insert_with(|| one_line(&input, NAME_LIMIT));
        said += &input;
        let mut step = Map::from_iter([("user_input".to_owned(), template::escape(&input).into())]);
        // Where no call was recorded at all, the log may simply leave them out.
        if records_tools && turn.response.is_some() {
            step.extend(tool_assertions(turn, &said, &mut masker));
        }
        steps.extend(yaml::print(&json!([step])).lines().map(|line| format!("  {line}\n")));
        if let Some(response) = turn.response.as_ref().filter(|response| !response.trim().is_empty()) {
            steps += &format!("    # It replied: {}\n", one_line(&masker.text(&printable(response)), REPLY_LIMIT));
        }
    }
    format!("{HEADING}{}steps:\n{steps}", yaml::print(&json!({"format": 1, "name": name, "tags": ["recorded"]})))
}

fn tool_assertions(turn: &Turn, said: &str, masker: &mut Masker<'_>) -> Map<String, Value> {
    let mut names: Vec<_> = turn.tool_calls.iter().map(|call| call.name.as_str()).collect();
    names.dedup();
    // Only an argument that the user gave can be expected again; the others were the agent's choice, or another run's.
    let mut arguments = Map::new();
    for call in &turn.tool_calls {
        let is_given = |(name, value): &(&String, &Value)| {
            let text = template::as_text((*value).clone());
            (value.is_string() || value.is_number())
                && text.len() > 1
                && said.contains(&text)
                && masker.leaves(&json!({ *name: value }))
        };
        let given = call.arguments.as_object().into_iter().flatten().filter(is_given);
        let given: Map<_, _> = given.map(|(name, value)| (name.clone(), template::escape_value(value))).collect();
        if !given.is_empty() {
            arguments.entry(&call.name).or_insert(given.into());
        }
    }
    let calls = turn.tool_calls.len();
    let assertions = [
        ("tool_called", names.first().filter(|_| names.len() == 1).map(|name| json!(name))),
        ("tool_order", (names.len() > 1).then(|| json!(names))),
        ("tool_arguments", (!arguments.is_empty()).then(|| arguments.into())),
        ("max_tool_calls", (calls == 0 || calls > DEFAULT_LIMITS.tool_calls).then(|| json!(calls))),
    ];
    assertions.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::file;

    fn generate(lines: &[Value]) -> Result<Vec<(String, String)>, TranscriptError> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), lines.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
        from_conversations(file.path(), &Redactor::default())
    }

    #[test]
    fn a_conversation_becomes_a_masked_scenario_that_reads_back() {
        let call =
            |name: &str, arguments: Value| json!({"function": {"name": name, "arguments": arguments.to_string()}});
        let messages = json!([
            {"role": "system", "content": "Be kind."},
            {"role": "user", "content": [{"type": "text", "text": "我是 li@mail.test，登录用 Tr0ub4dor-x9"}]},
            {"role": "user", "content": "查订单 01234，${x}: #1"},
            {"role": "assistant", "content": null, "tool_calls": [
                call("log_in", json!({"email": "li@mail.test", "password": "Tr0ub4dor-x9"})),
                call("query_order", json!({"order_id": "01234", "verbose": true})),
            ]},
            {"role": "tool", "content": "{}"},
            {"role": "assistant", "content": "已发货。\n快递员 13912345678"},
            {"role": "user", "content": "谢谢"},
            {"role": "assistant", "content": "不客气"},
        ]);
        let files = generate(&[json!({ "messages": messages }), messages]).unwrap();
        assert_eq!(files.len(), 1, "the same conversation twice is one scenario");
        assert_eq!(file::parse(&files[0].1).unwrap()[0].turns.len(), 2);
        insta::assert_snapshot!(files[0].1);
    }

    #[test]
    fn single_messages_are_grouped_by_their_conversation() {
        let message = |id: u8, role: &str, text: &str| json!({"session_id": id, "role": role, "content": text});
        let lines =
            [message(1, "user", "a"), message(2, "user", "b"), message(1, "assistant", "c"), message(1, "user", "d")];
        let turns = |(_, text): &(String, String)| file::parse(text).unwrap()[0].turns.len();
        assert_eq!(generate(&lines).unwrap().iter().map(turns).collect::<Vec<_>>(), [2, 1]);
    }

    #[test]
    fn a_journal_gives_its_conversations_or_else_its_tasks() {
        let header = json!({"run": {"format": 1}});
        let turn = |conversation: &str| {
            let data = json!({"input": conversation, "response": "ok", "tool_calls": [{"name": "look"}], "conversation": conversation});
            json!({"note": {"kind": "turn", "data": data}})
        };
        let case = json!({"case": {"outcome": {"task": "A1 is paid", "steps": [{"tool": "get_order"}]}}});
        let chats = generate(&[header.clone(), turn("a"), turn("b"), turn("a"), case.clone()]).unwrap();
        assert_eq!(chats.iter().map(|(_, text)| text.matches("tool_called: look").count()).collect::<Vec<_>>(), [2, 1]);
        let task = generate(&[header, case]).unwrap().remove(0).1;
        assert!(task.ends_with("  - user_input: A1 is paid\n    tool_called: get_order\n"), "{task}");
    }

    #[test]
    fn a_line_of_another_kind_is_named() {
        let error = generate(&[json!({"messages": []}), json!({"text": "hi"})]).unwrap_err().to_string();
        assert!(error.contains(":2: "), "{error}");
    }
}
