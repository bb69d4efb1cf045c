//! Signers, as templates and as programs.

use e2e::{Reply, Request, json};

use crate::support::{BackEnd, assert_error, ok, step};

const GET: &str = "  - {request: GET /a, signer: s, http_status: 200}";

#[test]
fn a_signer_sees_what_is_sent_and_runs_again_for_a_retry() {
    let signer = r#"writes = true
[signer.s]
vars = { text = "${concat(request.method, ' ', request.path, ' ', request.sorted_query)}", nonce = "${uuid()}" }
query = { sign = "${base64(text)}", app = "1" }
headers = { X-Nonce = "${nonce}", X-Text = "${text}", X-Query = "${request.query}", X-Body = "${request.body}" }"#;
    let is_first = std::sync::atomic::AtomicBool::new(true);
    let busy_once = move |_: &Request| {
        if is_first.swap(false, std::sync::atomic::Ordering::SeqCst) { Reply::status(503) } else { ok() }
    };
    let back_end = BackEnd::new(|_| ok(), busy_once, signer);
    let run = back_end.run(
        "  - {request: 'POST /a?z=1', service: users, signer: s, query: {b: x y}, json: {n: 1.50, 名: 茶},
     idempotency_key: true, http_status: 200}",
    );
    run.assert_code(0);
    let requests = back_end.users.requests();
    for request in &requests {
        assert_eq!(request.header("x-text"), Some("POST /u/a app=1&b=x%20y&z=1"));
        assert_eq!(request.header("x-query"), Some(request.query.as_str()));
        assert_eq!(request.header("x-body"), Some(request.text().as_str()));
        assert!(request.query.starts_with("z=1&b=x%20y&app=1&sign=UE9TVCAvdS9hIGFwcD0x"), "{}", request.query);
    }
    assert_ne!(requests[0].header("x-nonce"), requests[1].header("x-nonce"));
}

#[test]
fn the_step_beats_the_identity_which_beats_the_environment() {
    let signers = ["env", "own", "step"].map(|name| format!("[signer.{name}]\nheaders = {{ X-By = '{name}' }}\n"));
    let identities = "signer = 'env'\n[identity.ann]\nsigner = 'own'\nlogin = { service = 'users', request = 'POST /in' }\n\
                      [identity.bob]\nsigner = 'granted'\nlogin = { service = 'users', request = 'POST /in', capture = { key = '$.ok' } }\n\
                      [signer.granted]\nheaders = { X-By = '${key}' }\n";
    let back_end = BackEnd::plain(&format!("{identities}{}", signers.concat()));
    let steps = [
        "as: anonymous",
        "as: ann",
        "as: ann, signer: step",
        "signer: none",
        "headers: {x-by: me}",
        "headers: {X-By: null}",
        "as: bob",
    ];
    back_end
        .run(&steps.map(|keys| format!("  - {{request: GET /a, {keys}, http_status: 200}}\n")).concat())
        .assert_code(0);
    let signed = |server: &e2e::Server| -> Vec<String> {
        server.requests().iter().map(|request| request.header("x-by").unwrap_or("-").to_owned()).collect()
    };
    assert_eq!(signed(&back_end.shop), ["env", "own", "step", "-", "me", "-", "true"]);
    assert_eq!(signed(&back_end.users), ["own", "-"]);
}

#[test]
fn a_signature_and_its_key_reach_no_output_and_the_curl_line_says_it_was_signed() {
    let echo = |request: &Request| Reply::json(200, json!({"seen": request.header("x-sign")}));
    let back_end =
        BackEnd::new(echo, echo, "[signer.s]\nheaders = { X-Sign = '${hmac_sha256(env.SALT, request.method)}' }");
    back_end.sandbox.write(".env", "SALT=pepper-2024");
    let run = back_end.run(&GET.replace("200", "201"));
    let curl = step(run.assert_code(1), 0)["request"]["curl"].to_string();
    assert!(curl.contains("'x-sign: ***'") && curl.contains("# signed by s"), "{curl}");
    let signature = back_end.shop.requests()[0].header("x-sign").unwrap().to_owned();
    assert_eq!(signature, "480116c1852d05fd9a5a108562cbb8f4912906b0f19f2ae92fa7f711f57b9e08");
    let stored = back_end.sandbox.files(".test-agent").into_iter().map(|file| back_end.sandbox.read(file));
    for text in stored.chain([run.stdout.clone(), run.stderr.clone()]) {
        assert!(!text.contains(&signature) && !text.contains("pepper-2024"), "{text}");
    }
}

#[test]
fn a_signer_that_cannot_work_is_refused_with_its_place() {
    for (settings, message) in [
        ("", "a.yaml:3: the project has no [signer.s]"),
        ("signer = 'ss'\n[signer.s]\nheaders.A = 'b'", "test-agent.toml:5: `env.test.signer`: there is no [signer.ss]"),
        ("[signer.s]\nheaders.A = '${md5(env.UNSET_KEY)}'", "a.yaml:3: the signer `s` cannot be used: the environment"),
        ("[signer.s]\nheaders.A = '${md5(request.json)}'", "test-agent.toml:6: a signer has no `request.json`"),
        ("[signer.s]\nvars = { a = '${b}', b = '1' }\nheaders.A = '${a}'", "the variable `b` is not defined"),
        ("[signer.s]\ncommand = ['x', '${unique}']", "its `command` takes only `env.NAME` and the project's `vars`"),
        ("[signer.s]\nvars.a = '1'", "test-agent.toml:5: [signer.s] would sign nothing"),
        ("[signer.s]\ncommand = ['x']\nheaders.A = 'b'", "has `command` and `headers`"),
    ] {
        let back_end = BackEnd::plain(settings);
        back_end.run(GET).assert_code(2).assert_stderr_has(message);
        back_end.assert_nothing_sent();
    }
}

#[cfg(unix)]
fn with_program(script: &str, timeout: &str) -> BackEnd {
    let back_end =
        BackEnd::plain(&format!("writes = true\n[signer.s]\ncommand = ['sh', 'sign.sh']\ntimeout = '{timeout}'"));
    back_end.sandbox.write("sign.sh", script);
    back_end
}

#[cfg(unix)]
#[test]
fn a_program_reads_the_request_and_sets_headers_query_and_body() {
    let answer = r#"{"headers": {"X-Sign": "Sig-0123456789"}, "query": {"ts": 17}, "body": "{\"n\":2}"}"#;
    let back_end = with_program(&format!("cat > asked.json; printf '%s\\n' '{answer}'"), "60s");
    let run = back_end.run("  - {request: 'POST /a?b=1', signer: s, json: {n: 1}, http_status: 201}");
    let (asked, sent) = (back_end.sandbox.read_json("asked.json"), back_end.shop.requests().remove(0));
    let parts = ["method", "path", "query", "body"].map(|key| asked[key].as_str().unwrap());
    assert_eq!(
        (parts, &asked["headers"]["content-type"]),
        (["POST", "/a", "b=1", r#"{"n":1}"#], &json!("application/json"))
    );
    assert_eq!((sent.line(), sent.json()), ("POST /a?b=1&ts=17".to_owned(), json!({"n": 2})));
    assert_eq!(sent.header("x-sign"), Some("Sig-0123456789"));
    assert!(!run.assert_code(1).stdout.contains("Sig-0123456789"));
}

#[cfg(unix)]
#[test]
fn a_program_that_crashes_hangs_or_answers_nonsense_is_an_error_with_its_output() {
    for (script, timeout, message) in [
        ("echo no such key >&2; exit 3", "60s", "exit status: 3; it printed: no such key"),
        ("echo '{\"headers\": {}}'; exit 1", "60s", "ended with exit status: 1"),
        ("sleep 600", "200ms", "gave no answer within 200ms"),
        ("echo signing now", "60s", "`query` or `body`; it printed: signing now"),
        ("echo '{\"sign\": 1}'", "60s", "must answer with one line of JSON"),
        ("true", "60s", "must answer with one line of JSON"),
    ] {
        let back_end = with_program(script, timeout);
        let run = back_end.run("  - {request: POST /a, signer: s, http_status: 200, cleanup: DELETE /a}");
        assert_error(&run, 0, message);
        back_end.assert_nothing_sent();
    }
}
