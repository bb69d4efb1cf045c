//! Secrets that a server echoes reach no stream and no file.

use base64::prelude::{BASE64_STANDARD, Engine};
use e2e::{Reply, Request, Server, json};

use crate::support::{project, run_steps, step};

/// Each has a distinctive core that survives percent-encoding and JSON escapes.
const CONFIGURED: &str = "CONFIGURED9x/+\"&=";
const PLANTED: [&str; 8] = [
    "CONFIGURED9x",
    "BASICpass7",
    "QUERYkey77",
    "CAPTURED55",
    "COOKIEval33",
    "ISSUED0tok",
    "TYPEDpass1",
    "FLAGGED2val",
];

fn echo(request: &Request) -> Reply {
    let heard = format!("{} {:?} {}", request.target, request.headers, request.text());
    let body = match request.path.as_str() {
        "/issue" => json!({"sha1": "CAPTURED55", "access_token": "ISSUED0tok", "copy": "is ISSUED0tok"}),
        _ => json!({
            "message": heard,
            "escaped": json!({"inner": heard}).to_string(),
            "packed": (["", "a", "ab"].map(|lead| BASE64_STANDARD.encode(format!("{lead}{CONFIGURED}")))),
            "link": format!("/x?v={}", CONFIGURED.replace('/', "%2f").replace('"', "%22")),
        }),
    };
    let status = if request.path == "/broken" { 400 } else { 200 };
    Reply::json(status, body).header("Set-Cookie", "sid=COOKIEval33; Path=/").header("X-Echo", CONFIGURED)
}

const CASES: &str = r#"name: a check that fails
steps:
  - request: POST /issue
    capture: {made: {from: $.sha1, secret: true}}
    cleanup: DELETE /broken?what=${made}
    expect:
      - $.sha1 exists
  - request: POST /echo/${made}
    json: {password: TYPEDpass1, note: "${made} ${api_token}"}
    expect:
      - $.message == "x"
      - body contains "nothing"
      - header.X-Echo == "x"
      - cookie.sid == "x"
---
name: a call that breaks
as: bob
steps:
  - request: GET /broken
"#;

#[test]
fn planted_secrets_are_in_no_output_journal_or_report() {
    let server = Server::start(echo);
    let identities = r#"writes = true
identity = "admin"
[identity.admin]
headers = { X-Auth = "${env.ADMIN}" }
query = { k = "QUERYkey77" }
[identity.bob]
basic = { user = "bob", password = "BASICpass7" }"#;
    let sandbox = project(server.url(), identities);
    sandbox.write("cases/a.yaml", CASES);
    let reports = ["json", "junit", "html", "md"].map(|kind| format!("--report-{kind}=out/report.{kind}"));
    let command = sandbox.command(["test", "cases", "-vv", "--var", "api_token=FLAGGED2val"]).args(reports);
    let run = command.env("ADMIN", CONFIGURED).run();
    let shown = sandbox.run(["show"]);

    let heard = format!("{:?}", server.requests());
    assert!(heard.contains("CAPTURED55") && heard.contains("CONFIGURED9x"), "redaction changed what was sent");
    let files = sandbox.files(".test-agent").into_iter().chain(sandbox.files("out")).map(|name| sandbox.read(name));
    let texts: Vec<_> = files.chain([run.assert_code(1).to_string(), shown.assert_code(0).to_string()]).collect();
    let in_base64 = ["", "a", "ab"].map(|lead| BASE64_STANDARD.encode(format!("{lead}{CONFIGURED}"))[4..16].to_owned());
    let encoded = in_base64.into_iter().chain([BASE64_STANDARD.encode("bob:BASICpass7")]);
    for secret in PLANTED.map(str::to_owned).into_iter().chain(encoded) {
        // The command line in a run's description is the test's own.
        let leak = texts.iter().flat_map(|text| text.lines()).find(|l| l.contains(&secret) && !l.starts_with("$ "));
        assert_eq!(leak, None, "{secret}");
    }
}

#[test]
fn a_secret_is_compared_as_it_is_and_shown_as_stars() {
    let server = Server::replies([Reply::json(200, json!({"token": "abc", "pin": {"password": 1234}}))]);
    let checks = "  - request: GET /a\n    expect:\n      - $.token == \"abc\"\n      - $.token == \"***\"\n      \
                  - $.pin.password == 1\n      - length($.token) == 3\n";
    let run = run_steps(&project(server.url(), ""), checks);
    let checks = step(run.assert_code(1).assert_lacks("\"abc"), 0)["checks"].clone();
    let field = |name: &str| checks.as_array().unwrap().iter().map(|check| check[name].clone()).collect::<Vec<_>>();
    assert_eq!(field("passed"), [true, false, false, true]);
    assert_eq!(field("actual"), [json!("***"), json!("***"), json!("***"), json!(3)]);
}

#[test]
fn a_secret_in_a_long_value_is_hidden_wherever_the_value_is_cut() {
    let server = Server::start(|request| {
        let secret = request.header("x-auth").unwrap();
        Reply::json(200, json!({"note": format!("{secret} ").repeat(4000), "list": vec![secret; 500]}))
    });
    let secret = "Zq9".repeat(23);
    let sandbox =
        project(server.url(), &format!("identity = \"a\"\n[identity.a]\nheaders = {{ X-Auth = \"{secret}\" }}"));
    let checks = [
        "$.note == 1",
        "body == \"\"",
        "$.note contains \"x\"",
        "every $.list[*] == \"x\"",
        "unique($.list)",
        "$.note > 1",
    ];
    let checks = checks.map(|check| format!("      - {check}\n")).concat();
    run_steps(&sandbox, &format!("  - request: GET /a\n    expect:\n{checks}")).assert_code(1).assert_lacks("Zq9Zq9");
}

#[test]
fn a_password_in_json_that_a_field_holds_as_text_is_a_secret() {
    let server = Server::replies([Reply::json(200, json!({"extra": r#"{"password": "NESTEDpass123"}"#}))]);
    let steps = "  - request: GET /a\n    expect: ['at(parse_json($.extra), \"password\") == \"x\"']\n";
    let run = run_steps(&project(server.url(), ""), steps);
    run.assert_code(1);
    assert!(!run.stdout.contains("NESTEDpass123"), "{}", run.stdout);
}

#[test]
fn what_a_function_picks_out_by_a_secret_name_is_hidden() {
    let body = json!({"user": {"password": "abc12"}, "link": "/a?token=tok-0011223344aa"});
    let steps =
        r#"  - {request: GET /a, expect: ['at($.user, "password") == "x"', 'extract($.link, "token=(.*)") == "x"']}"#;
    let server = Server::replies([Reply::json(200, body)]);
    let run = run_steps(&project(server.url(), ""), steps);
    let shown = &run.assert_code(1).stdout;
    assert!(!shown.contains("abc12") && !shown.contains("tok-00") && shown.contains("token=(.*)"), "{shown}");
}
