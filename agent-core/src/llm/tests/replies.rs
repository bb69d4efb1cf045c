use super::*;

/// The reply to a first question, and the messages that follow the question in the next request.
async fn round_trip(first: Answer) -> (Reply, Vec<Value>) {
    let provider = Provider::new([first, saying("ok")]);
    let mut conversation = conversation();
    let reply = provider.model.ask(Purpose::Plan, &mut conversation).await.unwrap();
    for call in &reply.calls {
        conversation.result(call, "found");
    }
    provider.model.ask(Purpose::Plan, &mut conversation).await.unwrap();
    (reply, provider.last_request()["messages"].as_array().unwrap()[2..].to_vec())
}

fn calling(calls: Value) -> Answer {
    finishing("tool_calls", json!({"role": "assistant", "content": "", "tool_calls": calls}))
}

#[tokio::test]
async fn arguments_may_be_an_object_or_empty_and_go_back_as_a_string() {
    for (given, read) in
        [(json!({"title": "Emma"}), json!({"title": "Emma"})), (json!(""), json!({})), (json!(null), json!({}))]
    {
        let (reply, history) = round_trip(calling(json!([call("a", given)]))).await;
        assert_eq!(reply.calls[0].arguments, Ok(read.clone()));
        assert_eq!(history[0], json!({"role": "assistant", "tool_calls": [call("a", read.to_string().into())]}));
    }
}

#[tokio::test]
async fn broken_arguments_are_reported_and_kept_out_of_the_history() {
    for given in [r#"{"title": "Em"#, "[1]", r#"{"a": 1, "a": 2}"#] {
        let (reply, history) = round_trip(calling(json!([call("a", given.into())]))).await;
        assert!(reply.calls[0].arguments.is_err(), "{given}");
        assert_eq!(history[0]["tool_calls"][0]["function"]["arguments"], "{}");
    }
}

#[tokio::test]
async fn empty_and_repeated_ids_become_distinct_and_each_is_answered() {
    let calls: Vec<_> = ["", "", "x:0", "x:0"].map(|id| call(id, "{}".into())).into();
    let (_, history) = round_trip(calling(calls.into())).await;
    let asked: Vec<_> = history[0]["tool_calls"].as_array().unwrap().iter().map(|call| &call["id"]).collect();
    assert_eq!(asked, ["call00001", "call00002", "x:0", "call00004"]);
    assert_eq!(history[1..].iter().map(|result| &result["tool_call_id"]).collect::<Vec<_>>(), asked);
}

#[tokio::test]
async fn a_call_gets_exactly_one_result_whatever_the_caller_does() {
    let provider = Provider::new([calling(json!([call("a", "{}".into()), call("b", "{}".into())]))]);
    let mut conversation = conversation();
    let reply = provider.model.ask(Purpose::Plan, &mut conversation).await.unwrap();
    conversation.result(&reply.calls[0], "once");
    conversation.result(&reply.calls[0], "twice");
    conversation.user("Go on.");
    let again = provider.model.ask(Purpose::Plan, &mut conversation).await.unwrap();
    let messages = provider.last_request()["messages"].clone();
    assert_eq!([&messages[3]["tool_call_id"], &messages[4]["tool_call_id"], &messages[5]["role"]], ["a", "b", "user"]);
    assert_ne!(again.calls[0].id, "a", "an id is unique across turns too");
}

#[tokio::test]
async fn reasoning_and_signatures_are_echoed_and_stop_does_not_hide_a_call() {
    let mut signed = call("a", "{}".into());
    signed["extra_content"] = json!({"google": {"thought_signature": "c2lnbmVk"}});
    let message = json!({
        "role": "assistant", "reasoning_content": "", "reasoning_details": [{"n": 2}, {"n": 1}], "tool_calls": [signed],
    });
    let (reply, history) = round_trip(finishing("stop", message.clone())).await;
    assert_eq!((reply.calls.len(), &history[0]), (1, &message));
}

#[tokio::test]
async fn null_or_empty_calls_are_none_and_are_not_echoed() {
    for calls in [json!(null), json!([])] {
        let message = json!({"role": "assistant", "content": "done", "tool_calls": calls, "refusal": null});
        let (reply, history) = round_trip(finishing("stop", message)).await;
        assert!(reply.calls.is_empty() && !reply.imitation);
        assert_eq!(history[0], json!({"role": "assistant", "content": "done"}));
    }
}

#[tokio::test]
async fn only_the_text_parts_of_a_reply_are_its_words() {
    let parts = json!([
        {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}, {"type": "text", "text": "It is "}, {"type": "text", "text": "here."},
    ]);
    assert_eq!(round_trip(finishing("stop", json!({"content": parts}))).await.0.text, "It is here.");
}

#[tokio::test]
async fn a_call_written_as_text_is_marked_as_an_imitation() {
    for text in [
        r#"<tool_call>{"name": "find_book"}</tool_call>"#,
        "<｜DSML｜invoke name=\"find_book\">",
        "<||DSML||tool_calls>",
        "```json\n{\"name\": \"lend\", \"arguments\": {}}\n```",
        "<tool_response>found</tool_response> All is well.",
        "find_book(title=\"Emma\")",
    ] {
        assert!(Provider::new([saying(text)]).ask().await.unwrap().imitation, "{text}");
    }
    assert!(!Provider::new([saying("I used find_book, and {Emma} is there.")]).ask().await.unwrap().imitation);
}

#[tokio::test]
async fn a_cut_off_call_gets_a_higher_cap_and_never_runs() {
    let message = json!({"tool_calls": [call("a", "{}".into()), call("b", "{\"ti".into())]});
    let mislabelled =
        json!({"choices": [{"finish_reason": "tool_calls", "message": message}], "usage": {"completion_tokens": 64}});
    let provider = Provider::new([ok(mislabelled), finishing("length", message)]);
    let reply = provider.ask_capped(64).await.unwrap();
    assert_eq!(reply.calls.iter().filter(|call| call.arguments.is_err()).count(), 2);
    assert_eq!(provider.requests().iter().map(|request| &request["max_tokens"]).collect::<Vec<_>>(), [64, 256]);
}

#[tokio::test]
async fn a_model_that_reasons_its_cap_away_loses_the_cap() {
    let provider =
        Provider::new([finishing("length", json!({"content": "", "reasoning_content": "First,"})), saying("ok")]);
    assert_eq!(provider.ask_capped(64).await.unwrap().text, "ok");
    assert_eq!(provider.last_request().get("max_tokens"), None);
}

#[tokio::test]
async fn usage_is_added_up_in_any_spelling_and_estimated_when_absent() {
    let using = |usage: Value| ok(json!({"choices": [{"message": {"content": "ok"}}], "usage": usage}));
    let provider = Provider::new([
        using(json!({"prompt_tokens": 100, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 60}})),
        using(
            json!({"prompt_tokens": 10, "completion_tokens": 1, "prompt_tokens_details": null, "prompt_cache_hit_tokens": 4}),
        ),
        using(json!(null)),
    ]);
    for _ in 0..3 {
        provider.ask().await.unwrap();
    }
    let usage = provider.model.usage();
    assert_eq!(
        (usage.planning_calls, usage.prompt_tokens, usage.completion_tokens, usage.cached_tokens),
        (3, 110, 6, 64)
    );
    assert!(provider.model.tokens_spent() > 116 + 20);
}

#[tokio::test]
async fn a_prompt_that_ollama_cut_is_warned_of() {
    let reply =
        json!({"system_fingerprint": "fp_ollama", "choices": [{"message": {}}], "usage": {"prompt_tokens": 4096}});
    let provider = Provider::new([ok(reply)]);
    provider.ask().await.unwrap();
    assert_eq!(provider.model.warning(), None);
    let mut long = conversation();
    long.user(&"word ".repeat(6000));
    provider.model.ask(Purpose::Plan, &mut long).await.unwrap();
    assert!(provider.model.warning().unwrap().contains("OLLAMA_CONTEXT_LENGTH"));
}
