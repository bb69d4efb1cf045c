use super::*;

fn with_header(mut answer: Answer, name: &'static str, value: &str) -> Answer {
    answer.headers.insert(name, value.parse().unwrap());
    answer
}

#[tokio::test]
async fn passing_faults_are_retried_three_times() {
    let gemini_throttle = json!([{"error": {"code": 429, "message": "Check your plan and billing", "details": [{"retryDelay": "0.01s"}]}}]);
    for fault in [
        refusing(529, "Overloaded"),
        refusing(408, "Too slow"),
        answer(502, "<html>Bad gateway</html>"),
        answer(200, "\n\n\n"),
        answer(429, gemini_throttle),
        ok(json!({"error": {"code": 502, "message": "The upstream is down"}})),
        ok(json!({"choices": [{"error": {"code": "503", "message": "Gone"}, "message": {"content": "Half"}}]})),
        ok(json!({"choices": null})),
        finishing("network_error", json!({"content": "Half"})),
        finishing("function_call_filter: MALFORMED_FUNCTION_CALL", json!({})),
        with_header(refusing(402, "Credits are held by other requests"), "retry-after-ms", "2"),
        with_header(refusing(503, "Busy"), "retry-after", "Mon, 01 Jan 2001 00:00:00 GMT"),
        with_header(refusing(400, "Odd"), "x-should-retry", "true"),
    ] {
        let late = Answer { body: format!("\n\n{}", saying("ok").body), ..saying("") };
        assert_eq!(Provider::new([fault.clone(), late]).ask().await.unwrap().text, "ok", "{fault:?}");
        let provider = Provider::new([fault.clone()]);
        assert!(matches!(provider.ask().await, Err(ModelError::Endpoint(_) | ModelError::Refused(_))), "{fault:?}");
        assert_eq!(provider.requests().len(), 4, "{fault:?}");
    }
}

#[tokio::test]
async fn a_throttle_that_is_worded_as_an_empty_balance_is_waited_out() {
    let error = json!({"error": {"code": "insufficient_quota", "message": "Over quota, see https://help.test/errors#token-limit"}});
    let answers = std::iter::repeat_n(answer(429, error), 6).chain([saying("ok")]);
    assert_eq!(Provider::new(answers).ask().await.unwrap().text, "ok");
}

#[tokio::test]
async fn lasting_faults_stop_at_once_and_name_the_fix() {
    let daily = json!([{"error": {"details": [{"quotaId": "RequestsPerDayPerProject"}, {"retryDelay": "1s"}]}}]);
    for (fault, fix) in [
        (refusing(401, &format!("Incorrect key: {KEY}")), "Check that LLM_API_KEY"),
        (answer(400, json!([{"error": {"code": 400, "message": "API key not valid."}}])), "Check that LLM_API_KEY"),
        (answer(429, json!({"error": {"code": "insufficient_quota", "message": "Over quota"}})), "Top it up"),
        (answer(429, r#"{"error": {"code": "1113", "message": "\u4f59\u989d\u4e0d\u8db3"}}"#), "Top it up"),
        (refusing(402, "Pay first"), "Top it up"),
        (answer(400, json!({"error": {"code": "Arrearage"}})), "Top it up"),
        (answer(429, daily), "Wait for tomorrow"),
        (answer(404, "404 page not found"), "Check LLM_BASE_URL"),
        (answer(200, "<!doctype html><title>Welcome</title>"), "Check LLM_BASE_URL"),
        (answer(308, ""), "Check LLM_BASE_URL"),
        (ok(json!({"error": "No such endpoint. (POST /chat/completions)"})), "most base URLs end in /v1"),
        (refusing(404, "model 'small' not found"), "Set LLM_MODEL"),
        (refusing(400, "The supported API model names are large, but you passed small"), "Set LLM_MODEL"),
        (answer(400, json!({"error": {"code": "data_inspection_failed"}})), "Reword the task"),
        (finishing("sensitive", json!({})), "Reword the task"),
        (finishing("stop", json!({"refusal": "I cannot help with that."})), "Reword the task"),
        (with_header(refusing(429, "Slow down"), "retry-after", "3600"), "Try again in 1h"),
        (with_header(refusing(500, "Broken"), "x-should-retry", "false"), "Try again later"),
    ] {
        let provider = Provider::new([fault]);
        let error = provider.ask().await.unwrap_err().to_string();
        assert!(error.contains(fix) && !error.contains(KEY), "{fix} in {error}");
        assert_eq!(provider.requests().len(), 1, "{error}");
    }
}

#[tokio::test]
async fn a_full_context_is_tried_without_the_cap_and_then_named() {
    for said in [
        "This model's maximum context length is 8192 tokens; lower max_tokens",
        "prompt is too long: 9000 tokens",
        "the request exceeds the available context size",
        "Range of input length should be [1, 8192]",
    ] {
        let provider = Provider::new([refusing(400, said)]);
        let error = provider.ask_capped(500).await.unwrap_err();
        assert!(matches!(&error, ModelError::ContextFull(message) if message.contains("larger window")), "{error}");
        assert_eq!((provider.requests().len(), provider.last_request().get("max_tokens")), (2, None));
    }
}

#[tokio::test]
async fn an_endpoint_without_tool_calling_is_told_apart_and_tools_are_never_dropped() {
    for fault in [
        refusing(400, "library/small does not support tools"),
        refusing(400, "\"auto\" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set"),
        refusing(500, "tools param requires --jinja flag"),
        refusing(404, "No endpoints found that support tool use"),
        refusing(400, "Function tools with reasoning_effort are not supported"),
    ] {
        let provider = Provider::new([fault.clone()]);
        assert!(matches!(provider.ask().await, Err(ModelError::NoTools(_))), "{fault:?}");
        assert!(provider.requests().iter().all(|request| request.get("tools").is_some()));
    }
}
