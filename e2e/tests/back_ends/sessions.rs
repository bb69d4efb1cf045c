//! Log-ins that fail or expire, and values that each request needs anew.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use e2e::{Reply, Request, json};
use regex::Regex;

use crate::support::{BackEnd, assert_error, ok};

const ENVELOPE: &str = "[envelope]\nok = '$.code == 0'\nmessage = '$.msg'\nexpired = '$.code == 40100'\n";
const ANN: &str = "identity = 'ann'\nwrites = true\n[identity.ann]\nheaders = { token = '${token}' }\n\
                   login = { service = 'users', request = 'POST /login', capture = { token = '$.data.token' } }\n";

#[test]
fn a_failed_log_in_shows_the_services_message_with_or_without_an_envelope() {
    let refuse = |_: &Request| Reply::json(200, json!({"code": 10001, "msg": "用户名或密码错误", "data": null}));
    for envelope in [ENVELOPE, ""] {
        let back_end = BackEnd::new(|_| ok(), refuse, &format!("{ANN}{envelope}"));
        assert_error(&back_end.run("  - {request: GET /a, http_status: 200}"), 0, "用户名或密码错误");
        assert!(back_end.shop.requests().is_empty());
    }
}

#[test]
fn a_session_that_expires_inside_a_200_is_renewed_for_a_step_and_for_a_clean_up() {
    let (logins, last_used) = (AtomicUsize::new(1), AtomicUsize::new(0));
    let users = move |_: &Request| {
        Reply::json(200, json!({"code": 0, "data": {"token": format!("t-{}", logins.fetch_add(1, SeqCst))}}))
    };
    // Each token works once.
    let shop = move |request: &Request| {
        let number = request.header("token").unwrap()[2..].parse().unwrap();
        Reply::json(200, json!({"code": if last_used.swap(number, SeqCst) == number { 40100 } else { 0 }}))
    };
    let back_end = BackEnd::new(shop, users, &format!("{ANN}{ENVELOPE}"));
    let run =
        back_end.run("  - {request: POST /a, cleanup: DELETE /a}\n  - {request: POST /b, expect: outcome == \"ok\"}");
    assert_eq!(run.assert_code(0).json()["cases"][0]["left_behind"], json!([]));
    assert_eq!(back_end.shop.lines(), ["POST /a", "POST /b", "POST /b", "DELETE /a", "DELETE /a"]);
    assert_eq!(back_end.users.requests().len(), 3);
}

#[test]
fn a_function_in_a_shared_header_gives_a_new_value_for_each_request() {
    let settings = ANN
        .replace("writes = true", "headers = { X-Env = '${uuid()}', X-Own = '${uuid()}' }")
        .replace("token = '${token}' }", "token = '${token}.${uuid()}', x-own = 'ann' }\nquery = { n = '${uuid()}' }");
    let users = |_: &Request| Reply::json(200, json!({"data": {"token": "t-1"}}));
    let back_end = BackEnd::new(|_| ok(), users, &settings);
    back_end.run("  - {request: GET /a, repeat: 3, http_status: 200}").assert_code(0);
    let requests = back_end.shop.requests();
    let values = requests.iter().flat_map(|it| [it.header("x-env"), it.header("token"), Some(it.query.as_str())]);
    assert_eq!(values.flatten().collect::<HashSet<_>>().len(), 9);
    assert!(
        requests.iter().all(|it| it.header("x-own") == Some("ann") && it.header("token").unwrap().starts_with("t-1."))
    );
    assert_eq!(back_end.users.requests().len(), 1);
}

#[test]
fn an_encoded_csrf_cookie_is_sent_back_decoded_by_a_step_or_an_identity() {
    let answer =
        |request: &Request| match (request.path.as_str(), request.header("x-xsrf-token"), request.header("cookie")) {
            ("/csrf-cookie" | "/u/csrf-cookie", ..) => {
                ok().header("Set-Cookie", "XSRF-TOKEN=eyJpdiI6%2Bab%3D%3D; Path=/")
            }
            (_, Some("eyJpdiI6+ab=="), Some("XSRF-TOKEN=eyJpdiI6%2Bab%3D%3D")) => ok(),
            _ => Reply::status(419),
        };
    let identity = "writes = true\n[identity.web]\nheaders = { X-XSRF-TOKEN = '${url_decode(xsrf)}' }\n\
                    login = { service = 'users', request = 'GET /csrf-cookie', capture = { xsrf = 'cookie.XSRF-TOKEN' } }";
    let run = BackEnd::new(answer, answer, identity).run(
        "  - {request: GET /csrf-cookie, capture: {xsrf: url_decode(cookie.XSRF-TOKEN)}}
  - {request: POST /profile, headers: {X-XSRF-TOKEN: '${xsrf}'}, http_status: 200}
  - {request: POST /profile, as: web, http_status: 200}",
    );
    run.assert_code(0);
}

#[test]
fn a_body_can_hold_a_fresh_uuid_and_the_time() {
    let back_end = BackEnd::plain("writes = true");
    let step =
        "  - {request: POST /a, json: {id: '${uuid()}', at: '${now()}', ts: '${timestamp()}'}, http_status: 200}";
    back_end.run(&format!("{step}\n{step}")).assert_code(0);
    let requests = back_end.shop.requests();
    let form = Regex::new(r#"^\{"id":"[0-9a-f-]{36}","at":"\d{4}-\d\d-\d\dT[^"]+","ts":\d{10}\}$"#).unwrap();
    assert!(requests.iter().all(|request| form.is_match(&request.text())), "{requests:?}");
    assert_ne!(requests[0].json()["id"], requests[1].json()["id"]);
}
