//! A translated script gives the verdict that the script gave, and one that is not translated cannot pass.

use e2e::{Reply, Sandbox, Server, Value, json};

use crate::support::{cases, collection, import, item, test};

struct Trial {
    script: String,
    verdict: String,
    status: u16,
    body: String,
}

fn trials() -> Vec<Trial> {
    let blocks = include_str!("scripts.txt").split("\n\n").skip(1);
    let trials = blocks.flat_map(|block| {
        let (code, responses) = block.split_once('\n').unwrap();
        let is_whole = code.contains("pm.test") || code.contains("tests[");
        let code = if is_whole { code.to_owned() } else { format!("pm.test('t', function () {{ {code} }})") };
        responses.lines().map(move |line| {
            let (verdict, rest) = line.split_once(' ').unwrap();
            let with_status = rest.split_once(' ').and_then(|(status, body)| Some((status.parse().ok()?, body)));
            let (status, body) = with_status.unwrap_or((200, rest));
            let script = format!("const json = pm.response.json();\n{code}");
            Trial { script, verdict: verdict.to_owned(), status, body: body.to_owned() }
        })
    });
    trials.collect()
}

#[test]
fn each_script_gets_newmans_verdict_on_each_response() {
    let server = Server::start(|request| {
        let trial = trials().swap_remove(request.param("n").unwrap().parse().unwrap());
        Reply::json_text(trial.status, trial.body)
    });
    let (sandbox, trials) = (Sandbox::new(), trials());
    let items =
        trials.iter().enumerate().map(|(n, trial)| item(&format!("trial {n}"), &format!("GET /?n={n}"), &trial.script));
    let summary = import(&sandbox, &collection(&server, items.collect()), &[]).assert_code(0).json();
    assert_eq!((&summary["assertions"], &summary["translated"]), (&json!(trials.len()), &json!(trials.len())));
    let report = test(&sandbox).json();
    let outcomes = report["cases"].as_array().unwrap();
    assert_eq!(outcomes.len(), trials.len());
    let differing = trials.iter().zip(outcomes).filter(|(trial, case)| case["verdict"] != *trial.verdict);
    let differing: Vec<_> =
        differing.map(|(trial, case)| format!("{} on {}: {}", trial.script, trial.body, case["reason"])).collect();
    assert!(differing.is_empty(), "{}", differing.join("\n"));
}

#[test]
fn what_is_not_translated_stays_with_its_source_and_its_case_cannot_pass() {
    let server = Server::start(|_| Reply::json(200, json!({"a": "x-y", "items": [1, 2]})));
    let scripts = [
        "pm.test('t', () => pm.expect(json.a.padEnd(4)).to.eql('x-y '))",
        "pm.test('t', () => { if (moment().day() === 1) pm.expect(json.a).to.eql(1) })",
        "pm.test('t', () => pm.expect(json.a).to.be.mysterious)",
        "pm.test('t', () => pm.expect(json.a).to.match(/(?=x)/))",
        "pm.test('t', () => { let last = 0; json.items.forEach(n => { pm.expect(n).to.be.above(last); last = n }) })",
        "pm.test('t', () => { for (const n of json.items) { if (n === 1) break; pm.expect(n).to.eql(0) } })",
        "pm.test('t', () => { let n = 1; if (json.a.padEnd(1)) n = 2; pm.expect(json.items[0]).to.eql(n) })",
        "delete json.a; pm.test('t', () => pm.expect(json).to.eql({items: [1, 2]}))",
        "const d = new Date(); d.setSomehow(1); pm.test('t', () => pm.expect(d.getTime()).to.be.below(0))",
        "pm.test('t', () => { try { pm.expect(json.a).to.eql(1) } catch (error) {} })",
        "pm.test('t', () => { json.items.reverse(); pm.expect(json.items[0]).to.eql(1) })",
        "pm.test('t', () => { json.a = 'x-y'; pm.expect(json.a).to.eql('x-y') })",
        "pm.test('t', () => { const xml = xml2Json(responseBody) })",
        "helpers.checkAll(json)",
        "setTimeout(() => pm.test('t', () => pm.expect(json.a).to.exist), 10)",
        "pm.test('t', () => { pm.expect(json.a).to.exist ",
        "function again() { again() } again()",
        "while (true) {}",
    ];
    let script =
        |code: &str| format!("const json = pm.response.json(); pm.test('ok', () => pm.response.to.be.ok);\n{code}");
    let items = scripts.iter().enumerate().map(|(n, code)| item(&format!("r{n}"), "GET /", &script(code)));
    let sandbox = Sandbox::new();
    let summary = import(&sandbox, &collection(&server, items.collect()), &[]).assert_code(4).json();
    assert_eq!(summary["left"][0]["place"], "shop.json: r0 › t");
    assert!(cases(&sandbox).contains("json.a.padEnd("));
    let report = test(&sandbox).json();
    let verdicts: Vec<(&str, &Value)> = scripts
        .into_iter()
        .zip(report["cases"].as_array().unwrap())
        .map(|(code, case)| (code, &case["verdict"]))
        .collect();
    assert_eq!(verdicts.len(), scripts.len());
    assert!(verdicts.iter().all(|(_, verdict)| *verdict == "inconclusive"), "{verdicts:#?}");
}

#[test]
fn no_mangling_of_a_script_makes_the_import_crash_or_write_a_case_that_does_not_load() {
    let (server, mut random, trials) =
        (Server::start(|_| Reply::json(200, json!({}))), fastrand::Rng::with_seed(15), trials());
    let word = regex::Regex::new(r#"\w+|"[^"]*""#).unwrap();
    let words: Vec<&str> =
        trials.iter().flat_map(|trial| word.find_iter(&trial.script)).map(|found| found.as_str()).collect();
    let items = (0..400).map(|n| {
        let script = &random.choice(&trials).unwrap().script;
        let swap = |found: &regex::Captures<'_>| {
            if random.u8(..12) == 0 { random.choice(&words).unwrap().to_string() } else { found[0].to_owned() }
        };
        item(&format!("r{n}"), "GET /", &word.replace_all(&script.clone(), swap))
    });
    let sandbox = Sandbox::new();
    assert_eq!(import(&sandbox, &collection(&server, items.collect()), &[]).assert_code(4).json()["cases"], 400);
    assert_eq!(test(&sandbox).json()["cases"].as_array().unwrap().len(), 400);
}

#[test]
fn an_assertion_on_the_status_or_a_header_needs_no_json() {
    let server = Server::start(|_| Reply::status(204).header("ETag", "1"));
    let script = "pm.test('gone', () => { pm.response.to.have.status(204); pm.response.to.have.header('ETag') })";
    let sandbox = Sandbox::new();
    import(&sandbox, &collection(&server, vec![item("a", "DELETE /a", script)]), &[]).assert_code(0);
    test(&sandbox).assert_code(0);
}
