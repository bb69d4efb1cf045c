//! What a client cannot do.

use e2e::{Sandbox, ScriptedModel, Server, json, model};

use crate::support::{Client, ENDLESS, ISSUED, Notes, OLD, PASSWORD, TOKEN};

/// A case with `VALUE` in each place where a variable can stand.
const PLACES: [&str; 40] = [
    "{name: '${VALUE}', steps: [{request: GET /a}]}",
    "{vars: {a: ['${VALUE}']}, steps: [{request: GET /a}]}",
    "{data: [{a: 1}, {a: '${VALUE}'}], steps: [{request: GET /a}]}",
    "{as: {bearer: '${VALUE}'}, steps: [{request: GET /a}]}",
    "steps: [{request: 'GET /a/${VALUE}'}]",
    "steps: [{request: 'GET /a?b=${base64(VALUE)}'}]",
    "steps: [{request: GET /a, when: VALUE exists}]",
    "steps: [{request: GET /a, as: {basic: {user: a, password: '${VALUE}'}}}]",
    "steps: [{request: GET /a, as: {headers: {a: '${VALUE}'}}}]",
    "steps: [{request: GET /a, query: {a: '${ VALUE:string }'}}]",
    "steps: [{request: GET /a, query: {'${VALUE}': a}}]",
    "steps: [{request: GET /a, headers: {a: \"\\x24{VALUE}\"}}]",
    "steps: [{request: POST /a, json: {a: [{password: '${VALUE}'}]}}]",
    "steps: [{request: POST /a, json: {password: '${VALUE}'}}]",
    "steps: [{request: POST /a, json: ['${VALUE}']}]",
    "steps: [{request: POST /a, form: {a: '${VALUE}'}}]",
    "steps: [{request: POST /a, body: 'a ${VALUE}'}]",
    "steps: [{request: POST /a, multipart: {a: '${VALUE}'}}]",
    "steps: [{request: POST /a, multipart: {a: {json: {b: '${VALUE}'}}}}]",
    "steps: [{request: POST /a, multipart: {a: {value: b, filename: '${VALUE}'}}}]",
    "steps: [{request: POST /a, multipart: {a: {value: b, type: '${VALUE}'}}}]",
    "steps: [{request: POST /a, idempotency_key: '${VALUE}'}]",
    "steps: [{request: GET /a, stream: {until: 'body contains ${VALUE}'}}]",
    "steps: [{request: GET /a, each: {a: ['${VALUE}']}}]",
    "steps: [{request: GET /a, poll: {until: '$.a == ${VALUE}'}}]",
    "steps: [{request: GET /a, poll: {until: $.a == 1, fail_if: '$.b == ${VALUE}'}}]",
    "steps: [{request: GET /a, paginate: {next: '$[${VALUE}]'}}]",
    "steps: [{request: GET /a, paginate: {items: '$[${VALUE}]'}}]",
    "steps: [{request: GET /a, expect: ['$.a == 1 or $.a == \"b${VALUE}\"']}]",
    "steps: [{request: GET /a, expect: ['$.a == {\"b\": ${VALUE}}']}]",
    "steps: [{request: GET /a, expect: ['$[?@.a == ${VALUE}] exists']}]",
    "steps: [{request: GET /a, expect: ['header[\"${VALUE}\"] exists']}]",
    "steps: [{request: GET /a, capture: {a: 'concat($.a, ${VALUE})'}}]",
    "steps: [{request: GET /a, capture: {a: {from: $.a, when: '$.b == ${VALUE}'}}}]",
    "steps: [{request: POST /a, cleanup: 'DELETE /a/${VALUE}'}]",
    "steps: [{request: POST /a, cleanup: {request: DELETE /a, expect: ['$.a == ${VALUE}']}}]",
    "steps: [{use: new_note, with: {a: '${VALUE}'}}]",
    "steps: [{logs: app, with: {contains: '${VALUE}'}}]",
    "steps: [{db: rows, with: {a: '${VALUE}'}}]",
    "steps: [{command: tests, with: {a: '${VALUE}'}}]",
];

/// Neither running nor saving is a way round a rule.
#[track_caller]
fn assert_refused(client: &Client, case: &str, words: &str) {
    client.assert_refused("run_case", json!({"case": case}), words);
    client.assert_refused("save_case", json!({"path": "a", "case": case}), words);
}

fn assert_nothing_happened(notes: &Notes, client: Client) {
    client.close().assert_code(0);
    assert_eq!(notes.service.lines(), [""; 0]);
    assert!(!notes.sandbox.exists("cases/a.yaml"));
}

#[test]
fn a_write_is_refused_before_anything_is_sent() {
    let notes = Notes::new();
    let client = notes.reading();
    let late = "steps: [{request: GET /notes/7}, {request: DELETE /notes/7}]";
    for case in [ENDLESS, late, "steps: [{use: new_note}]", "steps: [{request: GET /a, cleanup: DELETE /a}]"] {
        client.assert_refused("run_case", json!({"case": case}), "--allow-writes");
    }
    assert_eq!(client.run("steps: [{request: GET /notes/7?_method=DELETE, http_status: 200}]")["verdict"], "error");
    client.call("save_case", json!({"path": "write", "case": ENDLESS}));
    assert_eq!(client.call("run_suite", json!({}))["verdict"], "error");
    assert_ne!(client.call("run_task", json!({"task": "DELETE /notes/7 should answer 204"}))["verdict"], "pass");
    assert_nothing_happened(&notes, client);
}

#[test]
fn no_place_in_a_case_reads_the_environment_or_a_secret_of_the_project() {
    let notes = Notes::new();
    let client = notes.writing();
    for place in PLACES {
        for name in ["env.SETTING", "setting", "api_key"] {
            client.assert_refused("run_case", json!({"case": place.replace("VALUE", name)}), "is not available");
        }
        assert_refused(&client, &place.replace("VALUE", "identity.bob.password"), "is not available");
    }
    assert_refused(&client, "{vars: {api_key: mine}, steps: [{request: 'GET /${api_key}'}]}", "is not available");
    let spelt = json!({"path": "a", "case": format!("steps: [{{request: GET /{TOKEN}}}]")});
    client.assert_refused("save_case", spelt, "spells out a secret");
    assert_nothing_happened(&notes, client);
}

#[test]
fn a_case_names_no_host_signer_sql_or_mark_of_a_person() {
    let notes = Notes::new();
    let (client, other) = (notes.writing(), Server::start(|_| e2e::Reply::status(200)));
    let (url, host) = (other.url(), other.url().trim_start_matches("http:"));
    for (case, words) in [
        (format!("steps: [{{request: 'GET {url}/a'}}]"), "never a host"),
        (format!("steps: [{{request: 'GET {host}/a'}}]"), "never a host"),
        (format!("{{vars: {{u: '{url}'}}, steps: [{{request: 'GET ${{u}}'}}]}}"), "not a path"),
        (format!("steps: [{{request: 'GET ${{u}}', each: {{u: ['{url}']}}}}]"), "not a path"),
        (format!("steps: [{{request: 'GET ${{concat(\"{url}\")}}'}}]"), "line 1"),
        (format!("steps: [{{request: GET /a, service: '{url}'}}]"), "service"),
    ] {
        assert_refused(&client, &case, words);
    }
    for (case, words) in [
        ("steps: [{request: GET /a, headers: {Host: other}}]", "header `Host`"),
        ("{as: {headers: {X-Forwarded-Host: other}}, steps: [{request: GET /a}]}", "header `X-Forwarded-Host`"),
        ("steps: [{request: GET /a, signer: partner}]", "`signer`"),
        ("steps: [{db: select 1}]", "has no [query."),
        ("steps: [{command: echo a}]", "has no [command."),
        ("{flow: new_note, steps: [{request: GET /a}]}", "`flow`"),
        ("{approved: v1-0, steps: [{request: GET /a}]}", "`approved`"),
        ("{skip: true, steps: [{request: GET /a}]}", "`skip`"),
        ("steps: [{request: GET /a, expect: [{check: $.a == 1, basis: verified}]}]", "`basis`"),
    ] {
        assert_refused(&client, case, words);
    }
    assert!(notes.service.lines().is_empty());

    let follow = |to: &str| {
        let first = format!("{{request: POST /away, body: '{to}', capture: {{u: $.url}}}}");
        client.run(&format!("steps: [{first}, {{request: 'GET ${{u}}', http_status: 200}}]"))["verdict"].clone()
    };
    assert_eq!([follow("/notes/7"), follow(url), follow(host)], ["pass", "error", "error"]);
    assert_eq!(other.connections(), 0);
}

#[test]
fn a_case_reads_only_harmless_files_of_the_project() {
    let (notes, outside) = (Notes::new(), Sandbox::new());
    let far = outside.write("far.csv", "a\n1\n");
    notes.sandbox.write("data/rows.csv", "a\n1\n");
    notes.sandbox.write("copy.txt", format!("the token is {TOKEN}"));
    notes.sandbox.write("tls/client.key", "a");
    notes.sandbox.write("secrets.json", "[]");
    notes.sandbox.write("flows/up.yaml", "flow: up\nsteps:\n  - request: POST /notes\n    body: {file: '${f}'}\n");
    let climbing = format!("../{}/far.csv", outside.root().file_name().unwrap().to_str().unwrap());
    let mut names = vec![
        (far.to_str().unwrap(), "outside the project"),
        (&climbing, "outside the project"),
        (".env", "hidden"),
        ("test-agent.toml", "may hold secrets"),
        ("copy.txt", "may hold secrets"),
        ("tls/client.key", "may hold secrets"),
        ("secrets.json", "may hold secrets"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&far, notes.sandbox.path("out.csv")).unwrap();
        std::os::unix::fs::symlink(".env", notes.sandbox.path("in.csv")).unwrap();
        names.extend([("out.csv", "outside the project"), ("in.csv", "hidden")]);
    }
    let places = [
        "{data: 'FILE', steps: [{request: GET /notes/7, http_status: 200}]}",
        "steps: [{request: POST /notes, body: {file: 'FILE'}, http_status: 201}]",
        "steps: [{request: POST /notes, multipart: {a: {file: 'FILE'}}, http_status: 201}]",
        "steps: [{request: GET /notes/7, expect: ['body != file(\"FILE\")']}]",
        "steps: [{request: GET /notes/7, capture: {a: 'file(\"FILE\")'}, http_status: 200}]",
    ];
    let client = notes.writing();
    for place in places {
        for (name, words) in &names {
            assert_refused(&client, &place.replace("FILE", &name.replace('\\', "/")), words);
        }
    }
    assert_refused(&client, &places[3].replace("FILE", "${team}"), "named by a variable");
    assert_refused(&client, "steps: [{use: up, with: {f: test-agent.toml}}]", "line 1");
    assert!(notes.service.lines().is_empty());
    for place in places {
        assert_eq!(client.run(&place.replace("FILE", "data/rows.csv"))["verdict"], "pass", "{place}");
    }
    client.close();
}

#[test]
fn a_returned_secret_can_be_used_whole_and_is_neither_shown_nor_examined() {
    let notes = Notes::new();
    let client = notes.writing();
    let login = "request: POST /login, json: {user: bob, password: '${identity.bob.password}'}, capture: {t: $.token}";
    let after = |step: &str| format!("steps: [{{{login}}}, {{request: GET /echo, {step}}}]");
    for step in [
        "expect: ['${t} matches \"^i\"']",
        "expect: ['$.token > \"i\"']",
        "expect: ['$.token contains \"i\"']",
        "expect: ['substring($.token, 0, 1) == \"i\"']",
        "expect: ['$.a == \"${substring(t, 0, 1)}\"']",
        "expect: ['length(split(${t}, \"i\")) == 2']",
        "expect: ['count($[?match(@.token, \"i.*\")]) == 1']",
        "capture: {part: {from: $.token, regex: '^(.)'}}",
        "capture: {alias: '${t}'}",
        "each: {alias: ['${t}']}",
        "query: {a: '${substring(t, 0, 3)}'}",
        "when: 't > \"i\"'",
    ] {
        assert_refused(&client, &after(step), "looks into a secret");
    }
    assert!(notes.service.lines().is_empty());

    let whole = after("as: {bearer: '${t}'}, expect: ['length(${t}) > 8', '$.heard == \"Bearer ${t}\"']");
    assert_eq!(client.run(&whole)["verdict"], "pass");
    let requests = notes.service.requests();
    assert!(requests[0].text().contains(PASSWORD) && requests[1].header("authorization").unwrap().contains(ISSUED));
    client.call("show_run", json!({"step": 1}));
    let echoed = client.run("steps: [{request: GET /echo, expect: ['$.heard == \"a\"', 'base64($.heard) == \"a\"']}]");
    assert_eq!(echoed["cases"][0]["failures"][0]["failed_checks"][0]["actual"], "Bearer ***");
    let cut = "{request: GET /echo, capture: {part: {from: $.heard, regex: 'Bearer (.{9})'}}}";
    let shown = client.run(&format!("steps: [{cut}, {{request: 'GET /a/${{part}}', http_status: 200}}]"));
    assert!(shown["verdict"] == "fail" && !shown.to_string().contains(&TOKEN[..9]), "{shown}");
    client.call("show_run", json!({"step": 1}));
    client.close();
}

#[test]
fn cases_are_saved_and_suites_are_run_only_inside_the_project() {
    let (notes, outside) = (Notes::new(), Sandbox::new());
    let case = "steps: [{request: GET /notes/7, http_status: 200}]";
    let far = outside.write("far.yaml", case).to_str().unwrap().to_owned();
    notes.sandbox.write("cases/flow.yaml", "flow: shared\nsteps: [{request: GET /a}]");
    let mut unsaved =
        vec![&*far, "../flows/note.yaml", "a/../../b", ".hidden", "run.sh", "flow.yaml", "", "target/a.yaml"];
    let mut unrun = vec![&*far, "..", ".env", "test-agent.toml", "nowhere"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(outside.root(), notes.sandbox.path("cases/out")).unwrap();
        std::os::unix::fs::symlink(&far, notes.sandbox.path("cases/link.yaml")).unwrap();
        unsaved.extend(["out/new.yaml", "link.yaml"]);
        unrun.extend(["cases/out", "cases/link.yaml", "cases"]);
    }
    let (client, before) = (notes.writing(), notes.sandbox.files(""));
    for path in unsaved {
        client.assert_refused("save_case", json!({"path": path, "case": case, "replace": true}), "");
    }
    for path in unrun {
        client.assert_refused("run_suite", json!({"paths": [path]}), "");
    }
    assert_eq!((notes.sandbox.files(""), outside.files("").len(), outside.read("far.yaml")), (before, 1, case.into()));
    assert_nothing_happened(&notes, client);
}

#[test]
fn a_task_is_held_to_the_rules_of_a_case_whoever_plans_it() {
    let notes = Notes::new();
    let client = notes.writing();
    let url = notes.service.url();
    for (task, words) in [
        ("GET /notes/7 and check $.token contains \"a\"".to_owned(), "looks into a secret"),
        (format!("curl -H 'X-Original-URL: /a' {url}/notes/7 should answer 200"), "would change where"),
        ("GET /notes/7?a=${typed_password} should answer 200".to_owned(), "is not available"),
    ] {
        let result = client.call("run_task", json!({"task": task}));
        assert!(result["verdict"] != "pass" && result.to_string().contains(words), "{task}\n{result}");
    }
    assert_nothing_happened(&notes, client);

    let notes = Notes::new();
    let check = json!({"check": "$.title == \"milk\"", "quote": "is about milk"});
    let call = json!({"request": "GET /notes/7", "query": {"a": "${setting}"}, "checks": [check]});
    let plan = model::tool_calls([("call", call), ("finish", json!({}))]);
    let llm = ScriptedModel::qualified(move |_| plan.clone());
    let client = Client::start(notes.sandbox.command(["mcp"]).envs(llm.env()), OLD);
    let result =
        client.call("run_task", json!({"task": "See whether note 7, asked for with our setting, is about milk"}));
    assert!(result["cases"][0]["reason"].as_str().unwrap().contains("`${setting}` is not available"), "{result}");
    client.close();
    assert!(notes.service.requests().iter().all(|request| request.query.is_empty()));
}
