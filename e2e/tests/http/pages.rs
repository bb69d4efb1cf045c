//! Pages whose number, offset or cursor is in the request's body.

use e2e::{Reply, Request, Server, Value, json};

use crate::support::{project, run_step, step};

const SAFE: &str = "protected = true";

/// Five items, two to a page, from where `start` says.
fn list(start: fn(&Request) -> u64) -> Server {
    Server::start(move |request| {
        let items: Vec<u64> = (start(request)..5).take(2).collect();
        let after = items.last().filter(|last| **last < 4).map(|last| json!([last, "x"]));
        Reply::json(200, json!({"data": {"list": items, "after": after}}))
    })
}

/// The bodies that were sent for all five items.
fn read_all(server: &Server, body: &str, paginate: &str) -> Vec<String> {
    let sandbox = project(server.url(), SAFE);
    sandbox.write("test-agent.toml", format!("safe = [\"POST /list\"]\n{}", sandbox.read("test-agent.toml")));
    let pages = format!("paginate: {{{paginate}, items: $.data.list}}, expect: '$.items == [0, 1, 2, 3, 4]'");
    run_step(&sandbox, &format!("request: POST /list, {body}, {pages}")).assert_code(0);
    server.requests().iter().map(Request::text).collect()
}

fn number(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}

#[test]
fn a_page_number_counts_up_in_its_own_type_and_place() {
    let server = list(|request| (number(&request.json()["pageNum"]).unwrap() - 1) * 2);
    let sent = read_all(&server, "json: {pageNum: 1, size: 2}", "page: pageNum, in: json");
    assert_eq!(sent, [1, 2, 3, 4].map(|page| format!("{{\"pageNum\":{page},\"size\":2}}")));

    let server = list(|request| number(&request.json()["page"]["no"]).unwrap() * 2);
    assert_eq!(read_all(&server, "json: {page: {no: '0'}}", "page: page.no, in: json")[1], r#"{"page":{"no":"1"}}"#);
}

#[test]
fn an_offset_goes_in_a_form_and_a_cursor_goes_as_it_came() {
    let server = list(|request| request.text().split(['=', '&']).nth(1).unwrap().parse().unwrap());
    assert_eq!(read_all(&server, "form: {skip: 0, q: a b}", "offset: skip, in: form")[3], "skip=5&q=a+b");

    let server = list(|request| number(&request.json()["from"]["after"][0]).map_or(0, |last| last + 1));
    let sent = read_all(&server, "json: {}", "next: $.data.after, param: from.after, in: json");
    assert_eq!(sent, ["{}", r#"{"from":{"after":[1,"x"]}}"#, r#"{"from":{"after":[3,"x"]}}"#]);
}

#[test]
fn a_list_that_never_moves_on_is_an_error() {
    let server = list(|_| 0);
    for (paginate, told) in [
        ("page: p", "the service ignored `p`"),
        ("next: $.data.after, param: p", "already read"),
        ("page: size.p", "no place for `size.p`"),
    ] {
        let pages = format!("paginate: {{{paginate}, in: json, items: $.data.list}}, expect: count($.items) > 0");
        let run = run_step(
            &project(server.url(), "writes = true"),
            &format!("request: POST /list, json: {{size: 2}}, {pages}"),
        );
        assert_eq!(step(run.assert_code(3).assert_has(told))["error"]["kind"], "pagination");
    }
}

#[test]
fn paging_in_a_body_needs_that_body_and_leave_to_post() {
    let server = list(|_| 0);
    let sandbox = project(server.url(), "");
    for (keys, code, told) in [
        ("paginate: {page: p, in: json}", 2, "give the step `json`"),
        ("json: {}, paginate: {page: p, in: body}", 2, "query, json or form"),
        ("json: {}, paginate: {in: json}", 2, "`page`, `offset` or `param`"),
        ("json: {}, paginate: {page: p, in: json}", 3, "`safe`"),
    ] {
        run_step(&sandbox, &format!("request: POST /list, http_status: 200, {keys}"))
            .assert_code(code)
            .assert_has(told);
    }
    assert_eq!(server.connections(), 0);
}

#[test]
fn a_list_that_says_it_goes_on_is_not_taken_for_whole() {
    let pages = |bodies: &[Value], paginate: &str| {
        let server = Server::replies(bodies.iter().map(|body| Reply::json(200, body.clone())));
        let step = format!("request: GET /a, paginate: {{items: $.list{paginate}}}, expect: 'count($.items) == 2'");
        run_step(&project(server.url(), ""), &step)
    };
    pages(&[json!({"list": [1, 2], "total": "5"})], "").assert_code(3).assert_stdout_has("$.total shows that more");
    pages(&[json!({"list": [1, 2], "pages": 3})], "").assert_code(3);
    pages(&[json!({"list": [1, 2], "pages": 1, "total": 2})], "").assert_code(0);
    let by_cursor = ", next: $.cursor, param: cursor";
    let first = json!({"list": [1], "cursor": "c", "hasMore": true});
    pages(&[first.clone(), json!({"list": [2], "cursor": null, "hasMore": true})], by_cursor).assert_code(3);
    pages(&[first, json!({"list": [2], "cursor": null, "hasMore": false})], by_cursor).assert_code(0);
    // The last reply is given again for any page beyond it.
    pages(&[json!({"list": [1], "total": 2}), json!({"list": [2], "total": 2})], ", page: n").assert_code(0);
    pages(&[json!({"list": [1], "total": 2})], ", page: n").assert_code(3).assert_stdout_has("ignored `n`");
    pages(&[json!({"list": [1], "count": 1, "total": 50})], ", page: n")
        .assert_code(3)
        .assert_stdout_has("ignored `n`");
}
