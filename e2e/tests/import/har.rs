//! A recording replays against a server whose ids and tokens have changed.

use e2e::{Output, Reply, Sandbox, Server, Value, json};

use crate::support::{cases, import_file, test, written};

const TOKEN: &str = "recorded-t0ken-81f2";

fn entry(server: &Server, line: &str, sent: Value, status: u16, got: Value) -> Value {
    let (method, path) = line.split_once(' ').unwrap();
    let url = if path.starts_with('/') { format!("{}{path}", server.url()) } else { path.to_owned() };
    let headers = json!([{"name": "User-Agent", "value": "Mozilla/5.0"}, {"name": "sec-ch-ua", "value": "x"}]);
    let body = (!sent.is_null()).then(|| json!({"mimeType": "application/json", "text": sent.to_string()}));
    json!({
        "request": {"method": method, "url": url, "headers": headers, "postData": body},
        "response": {"status": status, "headers": [], "content": {"mimeType": "application/json", "text": got.to_string()}},
    })
}

fn with_header(mut entry: Value, side: &str, name: &str, value: &str) -> Value {
    entry[side]["headers"].as_array_mut().unwrap().push(json!({"name": name, "value": value}));
    entry
}

fn import(sandbox: &Sandbox, entries: &[Value]) -> Output {
    import_file(sandbox, "shop.har", json!({"log": {"version": "1.2", "entries": entries}}).to_string())
}

#[test]
fn ids_become_captures_the_log_in_an_identity_and_the_responses_checks_to_review() {
    let server = Server::start(|request| match (request.line().as_str(), request.header("authorization")) {
        ("POST /login", _) if request.json()["password"] == "pass-w0rd" => {
            Reply::json(200, json!({"token": "live-t0ken"}))
        }
        (_, token) if token != Some("Bearer live-t0ken") => Reply::status(401),
        ("POST /orders", _) => Reply::json(201, json!({"id": 52, "total": 1, "created_at": 0})),
        ("DELETE /orders/52", _) => Reply::status(204),
        _ => Reply::json(200, json!({"name": "other"})),
    });
    let signed = |line, sent, status, got| {
        with_header(entry(&server, line, sent, status, got), "request", "Authorization", &format!("Bearer {TOKEN}"))
    };
    let sandbox = Sandbox::new();
    let order = json!({"id": 7, "total": 9.5, "created_at": "2026-01-05T09:30:00Z"});
    let entries = [
        entry(&server, "POST /login", json!({"user": "ann", "password": "pass-w0rd"}), 200, json!({"token": TOKEN})),
        signed("POST /orders", json!({"quantity": 7}), 201, order),
        signed("GET /users/7", Value::Null, 200, json!({"name": "Ann Private"})),
        signed("DELETE /orders/7", Value::Null, 204, Value::Null),
    ];
    import(&sandbox, &entries).assert_code(0);
    let text = written(&sandbox);
    for absent in [TOKEN, "pass-w0rd", "sec-ch-ua", "Mozilla", "$.created_at", "$.id is", "Ann Private"] {
        assert!(!text.contains(absent), "{absent} in {text}");
    }
    assert!(text.contains("login.request") && text.contains("$.total is number\n        basis: recording"), "{text}");
    test(&sandbox).assert_code(0);
    assert!(server.lines().ends_with(&["GET /users/7".to_owned(), "DELETE /orders/52".to_owned()]), "{text}");
    let file = sandbox.files("cases/shop").pop().unwrap();
    sandbox.run(["approve", file.to_str().unwrap()]).assert_code(0);
    assert!(cases(&sandbox).contains("approved:"));
}

#[test]
fn a_write_to_what_the_recording_did_not_create_is_listed_and_not_sent() {
    let (server, sandbox) = (Server::start(|_| Reply::json(200, json!({"list": [], "orderId": "B2"}))), Sandbox::new());
    let of = |line, sent, got| entry(&server, line, sent, 200, got);
    let entries = [
        of("POST /order/page", json!({}), json!({"list": [{"orderId": "A1000001", "skuId": 1001}]})),
        of("POST /order/create", json!({"skuId": 1001}), json!({"orderId": "A1000002", "userId": 31})),
        of("POST /order/cancel", json!({"orderId": "A1000002"}), json!({})),
        of("POST /order/cancel", json!({"orderId": "A1000001"}), json!({})),
        of("POST /order/pay", json!({"orderId": "A1000001"}), json!({})),
        of("POST /accounts/current", json!({}), json!({"id": 44})),
        of("DELETE /accounts/44", Value::Null, json!({})),
        of("DELETE /users/31", Value::Null, json!({})),
        of("PUT /pastries/Eclair", json!({"price": 2}), json!({})),
        of("POST /issues/12/close", json!({}), json!({})),
        of("GET /user/delete?id=3", Value::Null, json!({})),
    ];
    let summary = import(&sandbox, &entries).assert_code(4).json();
    assert_eq!(summary["left"].as_array().unwrap().len(), 7, "{summary}");
    assert!(summary["notes"].to_string().contains("did not create: POST /order/create"), "{summary}");
    test(&sandbox).assert_code(0);
    assert_eq!(
        server.lines(),
        ["POST /order/page", "POST /order/create", "POST /order/cancel", "POST /accounts/current"]
    );
    assert_eq!(server.requests()[1].json(), json!({"skuId": 1001}));
    assert_eq!(server.requests()[2].json(), json!({"orderId": "B2"}));
}

#[test]
fn a_session_cookie_comes_from_the_log_in_and_one_from_before_from_the_env_file() {
    let server = Server::start(|request| match request.header("cookie") {
        _ if request.path == "/login" => Reply::json(200, json!({})).header("Set-Cookie", "sid=live-cookie-2; Path=/"),
        Some(sent) if sent.contains("sid=live-cookie-2") && sent.contains("gate=old-s3cret") => {
            Reply::json(200, json!({}))
        }
        _ => Reply::status(401),
    });
    let sandbox = Sandbox::new();
    let login = entry(&server, "POST /login", json!({"user": "ann"}), 200, json!({}));
    let me = entry(&server, "GET /me", Value::Null, 200, json!({}));
    let entries = [
        with_header(login, "response", "Set-Cookie", "sid=recorded-cookie-1; HttpOnly"),
        with_header(me, "request", "Cookie", "_ga=GA1.2.33; sid=recorded-cookie-1; gate=old-s3cret"),
    ];
    import(&sandbox, &entries).assert_code(0);
    let text = written(&sandbox);
    assert!(["recorded-cookie", "old-s3cret", "_ga="].iter().all(|value| !text.contains(value)), "{text}");
    test(&sandbox).assert_code(0);
}

#[test]
fn noise_is_counted_and_a_failure_in_an_envelope_does_not_pass_for_the_recorded_success() {
    let (server, sandbox) = (Server::start(|_| Reply::json(200, json!({"code": 500, "msg": "busy"}))), Sandbox::new());
    let get = |line, status| entry(&server, line, Value::Null, status, json!({"code": 0, "msg": "ok"}));
    let entries = [
        with_header(get("GET /", 200), "response", "Content-Type", "text/html"),
        get("GET /app.js", 200),
        get("GET /logo.png", 200),
        with_header(get("OPTIONS /stock", 204), "request", "Access-Control-Request-Method", "GET"),
        get("POST https://www.google-analytics.com/g/collect", 204),
        get("GET /blocked", 0),
        get("GET /stock?_=1", 200),
        get("GET /stock?_=2", 200),
    ];
    let run = import(&sandbox, &entries);
    let summary = run.assert_code(0).assert_stdout_has("static files: 2").assert_stdout_has("web pages: 1").json();
    assert_eq!((&summary["requests"], &summary["cases"]), (&json!(8), &json!(1)));
    assert!(!written(&sandbox).contains("google"));
    test(&sandbox).assert_code(1);
    assert_eq!(server.lines(), ["GET /stock"]);
}

#[test]
fn a_broken_recording_is_refused_with_its_place_wherever_it_is_cut() {
    let server = Server::start(|_| Reply::status(200));
    let whole =
        json!({"log": {"entries": [entry(&server, "POST /a", json!({"a": 1}), 200, json!({"id": 1}))]}}).to_string();
    let mut random = fastrand::Rng::with_seed(15);
    let cuts = (0..8).map(|_| whole[..random.usize(8..whole.len())].to_owned());
    for broken in cuts.chain([r#"{"log": {"entries": [{"request": {"headers": "s3cret"}}]}}"#.to_owned()]) {
        let sandbox = Sandbox::new();
        import_file(&sandbox, "a.har", broken).assert_code(2).assert_has("a.har:1:").assert_lacks("s3cret");
        assert!(!sandbox.exists("cases"));
    }
}
