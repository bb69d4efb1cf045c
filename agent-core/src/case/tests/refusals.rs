//! Case files that would let a wrong test pass.

use crate::case::parse;

fn problems(text: &str) -> Vec<String> {
    parse(text).err().unwrap_or_default().iter().map(ToString::to_string).collect()
}

/// Each text, after `prefix`, has just one problem, which holds the advice.
#[track_caller]
fn assert_refused(prefix: &str, cases: &[(&str, &str)]) {
    let found = cases.iter().map(|(text, advice)| (text, advice, problems(&format!("{prefix}{text}\n"))));
    let wrong: Vec<_> =
        found.filter(|(_, advice, found)| !matches!(&found[..], [only] if only.contains(**advice))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_wrong_heading_is_refused() {
    assert_refused(
        "",
        &[
            ("# nothing", "holds no case"),
            ("name: a", "a case needs `steps`"),
            ("steps: []", "would test nothing"),
            ("stpes: [request: GET /a]", "line 1: unknown key `stpes` in a case; did you mean `steps`?"),
            ("format: 2\nnew_key: 1", "format 2, which is newer"),
            ("- request: GET /a", "put `steps:` above"),
            ("openapi: 3.0.0\npaths: {}", "API spec"),
            ("steps: [user_input: hi]", "test-agent scenario"),
            ("steps: [request: GET /a]\nsteps: [request: GET /b]", "line 2: the key `steps` is repeated"),
            (
                "steps: [request: GET /a]\nexpect: [$.a exists]",
                "line 2: unknown key `expect` in a case; check its indentation",
            ),
            ("steps: [request: GET /a]\nserial: maybe", "`true` or `false`"),
            ("steps: [request: GET /a]\nvars: {unique: 1}", "built in"),
        ],
    );
}

#[test]
fn a_wrong_action_is_refused() {
    assert_refused(
        "steps:\n- ",
        &[
            ("GET /a", "write `- request: GET /a`"),
            ("expect: [$.a exists]", "remove its `-`"),
            ("reqest: GET /a", "did you mean `request`?"),
            ("request: /a", "must start with a method"),
            ("request: GTE /a", "did you mean `GET`?"),
            ("request: GET a", "write `/a`"),
            ("request: GET http://localhost/a", "never a host"),
            ("request: GET /a/{id}", "`${id}`"),
            ("request: GET /a/${id", "never closed"),
            ("request: GET /a/../b", "`..` segment"),
            ("request: GET /a\n    /b", "two lines"),
            ("{request: GET /a, db: b}", "`db` cannot go with `request`"),
            ("{db: a, json: 1}", "is for a `request`"),
            ("{db: a, http_status: 200}", "only a `request` has `http_status`"),
            ("{db: a, expect: [header.X missing]}", "only a `request` has `header.X`"),
        ],
    );
}

#[test]
fn a_wrong_key_of_a_step_is_refused() {
    assert_refused(
        "steps:\n- request: GET /a\n  ",
        &[
            ("expcet: [$.a exists]", "line 3: unknown key `expcet` in a step; did you mean `expect`?"),
            ("assert: [$.a exists]", "did you mean `expect`?"),
            ("expect: []", "line 3: `expect` is empty"),
            ("expect:", "line 3: `expect` is empty"),
            ("expect: {}", "`expect` is empty"),
            ("expect: [$.a exists]\n  expect: [$.b exists]", "line 4: the key `expect` is repeated"),
            ("json: {name:123}", "write `name: 123`"),
            ("json: {}\n  form: {}", "`form` cannot go with `json`"),
            ("body: {a: 1}", "write `json:`"),
            ("http_status: 20", "a status such as 201"),
            ("http_status: []", "is empty"),
            ("timeout: 5", "a number and a unit"),
            ("headers: {A: 1, a: 2}", "repeated"),
            ("repeat: 0", "from 1 to 10000"),
            ("each: {a: []}", "never run"),
            ("each: {a: [1], b: [1, 2]}", "one length"),
            ("poll: {every: 1s}", "`poll` needs `until`"),
            ("poll: {until: $.a exists, failif: $.b exists}", "did you mean `fail_if`?"),
            ("paginate: {param: c}", "needs `next`"),
            ("paginate: {page: 1}", "the name of a query parameter"),
            ("capture: {id: data.id}", "`$.data.id`"),
            ("capture: {id: {from: body, regex: '('}}", "not a valid regular expression"),
            ("capture: {id: {from: body, secert: true}}", "did you mean `secret`?"),
            ("as: {basic: {user: a}}", "needs `password`"),
            ("cleanup: {request: GET /a, cleanup: GET /b}", "of its own"),
        ],
    );
}

#[test]
fn yaml_cannot_bend_a_check() {
    assert_refused(
        "steps:\n- request: GET /a\n  expect:\n  - ",
        &[
            ("$.a == 1\n    - 2", "line 4: this value runs over two lines"),
            ("$.a == 1\n    $.b == 2", "runs over two lines"),
            ("$.a ==\n    1", "runs over two lines"),
            ("|\n    $.a == 1\n    - 2", "runs over two lines"),
            ("$.a == \"paid", "line 4: `$.a == \"paid`: an unclosed quote"),
            ("'$.a == 1\n  - $.b == 2", "line 4: an unclosed quote"),
            ("$.a == \"issue #12\"", "starts a YAML comment, which cuts it short; write '$.a == \"issue #12\"'"),
            ("$.a == \"error: none\"", "put it in quotes: '$.a == \"error: none\"'"),
            ("$.a == {\"b\": 1}", "put it in quotes: '$.a == {\"b\": 1}'"),
            ("$.status: paid", "write `- $.status == \"paid\"`"),
            ("\"body not matches '\\bword'\"", "control character U+0008"),
            ("\"$.a != '\\u0007'\"", "control character U+0007"),
            ("! $.a exists", "YAML tag"),
            ("\"paid\" == $.a", "put the whole value in quotes"),
            ("$.a == “paid”", "smart quote"),
            ("{check: $.a exists, basis: sure}", "verified, model, recording, rule or file"),
            ("{chekc: $.a exists}", "did you mean `check`?"),
        ],
    );
}

#[test]
fn all_the_problems_of_a_file_are_listed_in_order() {
    let text = "nmae: a\nsteps:\n- request: FETCH /a\n  timeout: 5\n  expect: [$.a = 1, $.b]\n---\nsteps: []\n";
    let lines: Vec<_> = parse(text).unwrap_err().iter().map(|problem| problem.line.unwrap()).collect();
    assert_eq!(lines, [1, 3, 4, 5, 5, 7]);
}
