//! Variables between requests, and the order in which Newman would send them.

use e2e::{Reply, Sandbox, Server, Value, json};

use crate::support::{OK, before, collection, import, item, raw, test, with};

/// The requests that the imported items send, and the exit code of the import and of the run.
fn run(server: &Server, items: Vec<Value>) -> (Vec<String>, [i32; 2]) {
    let sandbox = Sandbox::new();
    let codes = [import(&sandbox, &collection(server, items), &[]).code, test(&sandbox).code];
    (server.lines(), codes)
}

fn answering(status: u16, body: Value) -> Server {
    Server::start(move |_| Reply::json(status, body.clone()))
}

const CREATED: &str =
    "pm.test('made', () => { pm.response.to.have.status(200); pm.environment.set('id', pm.response.json().id) })";

#[test]
fn a_failed_assertion_does_not_stop_the_requests_after_it() {
    let failing = item("b", "GET /b", "pm.test('t', () => pm.expect(pm.response.json().id).to.eql(8))");
    let items = vec![item("a", "POST /a", CREATED), failing, item("c", "DELETE /a/{{id}}", OK)];
    assert_eq!(
        run(&answering(200, json!({"id": 7})), items),
        (["POST /a", "GET /b", "DELETE /a/7"].map(String::from).to_vec(), [0, 1])
    );
}

#[test]
fn an_id_from_a_refusal_is_not_kept_and_the_environments_old_one_is_not_used() {
    let server = answering(409, json!({"id": 7}));
    let mut collection = collection(&server, vec![item("a", "POST /a", CREATED), item("c", "DELETE /a/{{id}}", OK)]);
    collection["variable"].as_array_mut().unwrap().push(json!({"key": "id", "value": "1"}));
    let sandbox = Sandbox::new();
    import(&sandbox, &collection, &[]).assert_code(0);
    test(&sandbox).assert_code(1);
    assert_eq!(server.lines(), ["POST /a"]);
}

#[test]
fn a_request_that_needs_a_value_from_untranslated_code_is_not_sent() {
    let first = item("a", "GET /a", &format!("{OK}; pm.environment.set('id', pm.response.json().url.normalize())"));
    let (sent, codes) = run(&answering(200, json!({"url": "/a/7"})), vec![first, item("b", "DELETE /a/{{id}}", OK)]);
    assert_eq!((sent, codes), (vec!["GET /a".to_owned()], [4, 4]));
}

#[test]
fn a_random_value_from_a_pre_request_script_is_the_same_wherever_it_is_used() {
    let server = Server::start(|request| {
        Reply::json_text(200, if request.body.is_empty() { b"{}".to_vec() } else { request.body.clone() })
    });
    let echo = "pm.test('t', () => { pm.expect(pm.response.json().name).to.eql(pm.environment.get('name')); pm.expect(pm.response.json()).to.eql(JSON.parse(pm.request.body.raw)) })";
    let script = "const n = Math.floor(Math.random() * 100000); pm.environment.set('name', `u${n}_${Date.now()}`); pm.variables.set('n', n)";
    let create = before(with(item("a", "POST /a", echo), raw(r#"{"name": "{{name}}", "n": {{n}}}"#)), script);
    let (sent, codes) = run(&server, vec![create, item("b", "GET /a/{{name}}", OK)]);
    let body = server.requests()[0].json();
    assert_eq!((&sent[1], codes), (&format!("GET /a/{}", body["name"].as_str().unwrap()), [0, 0]));
    assert!(sent[1].starts_with(&format!("GET /a/u{}_", body["n"])));
}

#[test]
fn a_request_that_a_script_sends_is_a_step() {
    let prepare = "pm.sendRequest({url: pm.variables.get('baseUrl') + '/a', method: 'POST', header: {'Content-Type': 'application/json'},
        body: {mode: 'raw', raw: JSON.stringify({n: 1})}}, (error, res) => pm.environment.set('id', res.json().id))";
    let verify =
        "const json = pm.response.json(); pm.sendRequest(`${pm.variables.get('baseUrl')}/b/${json.id}`, (error, res) =>
        pm.test('same', () => { pm.expect(error).to.be.null; pm.expect(res.json().id).to.eql(json.id) }))";
    let server = answering(200, json!({"id": 7}));
    let (sent, codes) = run(&server, vec![before(item("a", "GET /a/{{id}}", verify), prepare)]);
    assert_eq!((sent, codes), (["POST /a", "GET /a/7", "GET /b/7"].map(String::from).to_vec(), [0, 0]));
    assert_eq!(server.requests()[0].json(), json!({"n": 1}));
}

#[test]
fn a_request_that_newman_would_pass_over_is_not_sent() {
    let jumping = |script: &str| {
        vec![item("a", "GET /a", &format!("{OK}; {script}")), item("b", "DELETE /b", OK), item("c", "PUT /c", OK)]
    };
    for (script, expected, import_code) in [
        ("postman.setNextRequest('c')", "GET /a, PUT /c", 0),
        ("pm.execution.setNextRequest(null)", "GET /a", 0),
        ("if (pm.response.json().keep) postman.setNextRequest('c')", "GET /a, PUT /c", 0),
        ("if (!pm.response.json().keep) postman.setNextRequest('c')", "GET /a, DELETE /b, PUT /c", 0),
        ("if (mystery()) postman.setNextRequest('c')", "GET /a, PUT /c", 4),
    ] {
        let (sent, [code, _]) = run(&answering(200, json!({"keep": true})), jumping(script));
        assert_eq!((sent.join(", ").as_str(), code), (expected, import_code), "{script}");
    }
    let skipped = before(item("b", "DELETE /b", OK), "pm.execution.skipRequest()");
    assert_eq!(run(&answering(200, json!({})), vec![item("a", "GET /a", OK), skipped]).0, ["GET /a"]);
}

#[test]
fn a_read_that_repeats_itself_is_a_poll() {
    let server = Server::replies(["new", "done"].map(|state| Reply::json(200, json!({"state": state}))));
    let script = format!("{OK}; if (pm.response.json().state !== 'done') postman.setNextRequest(pm.info.requestName)");
    assert_eq!(run(&server, vec![item("job", "GET /job", &script)]), (vec!["GET /job".to_owned(); 2], [0, 0]));
}

#[test]
fn a_session_in_a_cookie_reaches_the_later_requests() {
    let server = Server::start(|request| match (request.path.as_str(), request.header("cookie")) {
        ("/login", _) => Reply::json(200, json!({})).header("Set-Cookie", "sid=abc; Path=/"),
        (_, cookie) => Reply::json(if cookie == Some("sid=abc") { 200 } else { 401 }, json!({})),
    });
    assert_eq!(run(&server, vec![item("in", "POST /login", OK), item("me", "GET /me", OK)]).1, [0, 0]);
}

#[test]
fn a_date_from_moment_is_sent_and_a_random_value_in_the_body_can_be_read_back() {
    let server = Server::start(|request| Reply::json_text(200, request.body.clone()));
    let echo = "pm.test('t', () => pm.expect(pm.response.json()).to.deep.include(JSON.parse(pm.request.body.raw)))";
    let script = "const day = require('moment').utc(); pm.variables.set('now', day.unix()); day.add(2, 'days');
        pm.variables.set('due', day.format('YYYY-MM-DD')); pm.variables.set('then', day.unix())";
    let body = raw(r#"{"ref": "{{$guid}}", "due": "{{due}}", "now": {{now}}, "then": {{then}}}"#);
    assert_eq!(run(&server, vec![before(with(item("a", "POST /a", echo), body), script)]).1, [0, 0]);
    let sent = server.requests()[0].json();
    assert_eq!((sent["then"].as_i64().unwrap() - sent["now"].as_i64().unwrap() + 7200) / 86_400, 2);
    assert!(regex::Regex::new(r"^\d{4}-\d\d-\d\d$").unwrap().is_match(sent["due"].as_str().unwrap()));
}

#[test]
fn what_a_script_encodes_for_a_url_is_encoded_once() {
    let first = item("a", "GET /a", "pm.environment.set('id', encodeURIComponent(pm.response.json().id))");
    let script =
        "pm.variables.set('word', encodeURIComponent('x y')); pm.variables.set('both', 'e' + pm.environment.get('id'))";
    let second = before(item("b", "GET /a/{{id}}/{{word}}?q={{id}}&r={{both}}", OK), script);
    let server = answering(200, json!({"id": "$1+a/b"}));
    assert_eq!(run(&server, vec![first, second]).0[1], "GET /a/%241%2Ba%2Fb/x%20y?q=%241%2Ba%2Fb&r=e%241%2Ba%2Fb");
}

#[test]
fn the_ids_of_one_page_are_kept_for_the_next() {
    let first = item(
        "a",
        "GET /1",
        &format!("{OK}; pm.environment.set('ids', JSON.stringify(_.map(pm.response.json(), 'id')))"),
    );
    let apart = "pm.test('t', () => pm.expect(_.intersection(JSON.parse(pm.environment.get('ids')), _.map(pm.response.json(), 'id'))).to.be.empty)";
    for (second, code) in [(3, 0), (2, 1)] {
        let pages = [json!([{"id": 1}, {"id": 2}]), json!([{"id": second}, {"id": 4}])];
        let server = Server::replies(pages.map(|page| Reply::json(200, page)));
        assert_eq!(run(&server, vec![first.clone(), item("b", "GET /2", apart)]).1, [0, code]);
    }
}

#[test]
fn a_slash_in_a_value_stays_a_slash_in_the_path() {
    let made = "pm.variables.set('file', `d${Date.now()}/a.csv`)";
    let kept = format!("{OK}; pm.environment.set('where', pm.response.json().path)");
    let items = vec![before(item("a", "GET /files/{{file}}", &kept), made), item("b", "GET /files/{{where}}", OK)];
    let (sent, codes) = run(&answering(200, json!({"path": "x/y z"})), items);
    assert!(sent[0].ends_with("/a.csv") && sent[1] == "GET /files/x/y%20z" && codes == [0, 0], "{sent:?}");
}

#[test]
fn a_token_that_cheerio_reads_from_a_form_is_captured() {
    let server = Server::start(|_| Reply::html(200, r#"<form><input name="_xsrf" value="x-17"></form>"#));
    let read = format!(
        r#"{OK}; const $ = cheerio.load(responseBody); pm.environment.set('x', $('input[name="_xsrf"]').val())"#
    );
    let (sent, codes) = run(&server, vec![item("a", "GET /form", &read), item("b", "GET /in?x={{x}}", OK)]);
    assert_eq!((sent[1].as_str(), codes), ("GET /in?x=x-17", [0, 0]));
}
