use super::*;

#[tokio::test]
async fn the_first_request_is_the_plainest_and_always_the_same() {
    let provider = Provider::new([saying("ok")]);
    provider.ask().await.unwrap();
    provider.ask().await.unwrap();
    let requests = provider.requests();
    assert_eq!(requests[0], requests[1]);
    assert_eq!(
        requests[0].as_object().unwrap().keys().collect::<Vec<_>>(),
        ["model", "messages", "tools", "temperature"]
    );
}

#[tokio::test]
async fn each_refused_parameter_is_adjusted_once_and_remembered() {
    let provider = Provider::new([
        refusing(400, "Only the default value of 'temperature' is allowed."),
        refusing(400, "'max_tokens' is not supported here. Use 'max_completion_tokens' instead."),
        refusing(400, "Function tools with reasoning_effort are not supported for this model."),
        refusing(400, "parameter.enable_thinking must be set to false for non-streaming calls"),
        refusing(400, "System role not supported"),
        saying("ok"),
    ]);
    provider.ask_capped(50).await.unwrap();
    provider.ask_capped(50).await.unwrap();
    let mut last = provider.last_request();
    assert!(last.as_object_mut().unwrap().remove("tools").is_some());
    let messages = json!([{"role": "user", "content": "Be brief.\n\nFind Emma."}]);
    assert_eq!(
        last,
        json!({"model": "small", "messages": messages, "max_completion_tokens": 50, "reasoning_effort": "none", "enable_thinking": false})
    );
    assert_eq!((provider.requests().len(), provider.model.usage().calls), (7, 2));
}

#[tokio::test]
async fn json_steps_down_from_a_schema_to_an_object_to_the_prompt() {
    let refusal = || refusing(400, "This response_format type is unavailable");
    let provider = Provider::new([refusal(), refusal(), saying(r#"{"pick": 2}"#)]);
    assert_eq!(provider.ask_json().await.unwrap(), json!({"pick": 2}));
    let requests = provider.requests();
    let formats: Vec<_> = requests.iter().map(|request| request["response_format"]["type"].as_str()).collect();
    assert_eq!(formats, [Some("json_schema"), Some("json_object"), None]);
    let told: Vec<_> = requests.iter().map(|request| request["messages"].to_string().contains("JSON Schema")).collect();
    assert_eq!(told, [false, true, true]);
    assert_eq!(requests[0]["response_format"]["json_schema"]["strict"], true);
    assert!(requests.iter().all(|request| request.get("tools").is_none()));
}

#[tokio::test]
async fn an_open_schema_is_not_sent_as_strict() {
    let provider = Provider::new([saying("{}")]);
    let schema = json!({"type": "object", "properties": {"note": {"type": "string"}}});
    provider.model.ask_json(Purpose::Design, &mut conversation(), &schema).await.unwrap();
    assert_eq!(provider.last_request()["response_format"]["json_schema"]["strict"], false);
}

#[tokio::test]
async fn json_is_dug_out_of_fences_reasoning_and_prose() {
    for text in [
        "```json\n{\"pick\": 2}\n```",
        "<think>Perhaps {\"pick\": 1}?</think>{\"pick\": 2}",
        "Perhaps {\"pick\": 1}?</think>\n{\"pick\": 2}",
        "Among {a, b} the \"best\" is {\"pick\": 2}, so: {\"pick\": 2}",
    ] {
        let provider = Provider::new([saying(text)]);
        assert_eq!(provider.ask_json().await.unwrap(), json!({"pick": 2}), "{text}");
        assert_eq!(provider.requests().len(), 1);
    }
}

#[tokio::test]
async fn unusable_json_is_repaired_a_bounded_number_of_times() {
    for text in [
        "",
        r#"{"pick": "two"}"#,
        r#"{"pick": 1} or {"pick": 2}"#,
        r#"{"all": [{"pick": 1}, {"pi"#,
        r#"{"pick": 1, "pick": 2}"#,
    ] {
        let provider = Provider::new([saying(text)]);
        assert!(matches!(provider.ask_json().await, Err(ModelError::Unusable(_))), "{text}");
        assert_eq!(provider.requests().len(), 3);
    }
    let provider = Provider::new([saying(r#"{"pick": "two"}"#), saying(r#"{"pick": 2}"#)]);
    assert_eq!(provider.ask_json().await.unwrap(), json!({"pick": 2}));
    assert!(provider.last_request()["messages"][3]["content"].as_str().unwrap().contains("at /pick"));
}

#[tokio::test]
async fn no_secret_is_sent_and_the_key_is_one() {
    let provider = Provider::new([saying("ok")]);
    provider.runner.redactor().learn("hunter2-hunter2");
    let tool =
        Tool { name: "log_in".into(), description: "as hunter2-hunter2".into(), parameters: json!({"default": KEY}) };
    let mut conversation = Conversation::new(KEY, vec![tool]);
    conversation.user(r#"hunter2-hunter2 and {"password": "${identity.bob.password}"}"#);
    provider.model.ask(Purpose::Plan, &mut conversation).await.unwrap();
    let sent = provider.last_request().to_string();
    assert!(!sent.contains("hunter2") && !sent.contains(KEY) && sent.contains("${identity.bob.password}"), "{sent}");
}

#[tokio::test]
async fn an_interrupted_run_asks_nothing_more() {
    let provider = Provider::new([saying("ok")]);
    provider.runner.monitor().interrupt.trigger();
    assert!(matches!(provider.ask().await, Err(ModelError::Interrupted)));
    assert!(provider.requests().is_empty());
}
