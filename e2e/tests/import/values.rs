//! A pre-request script makes the value that it made in Newman.

use e2e::{Reply, Sandbox, Server, json};

use crate::support::{OK, before, cases, collection, import, item, test, with};

/// What each script has its request send as `v`, and the text of the cases.
fn sent(scripts: &[&str]) -> (Vec<String>, String) {
    let (sandbox, server) = (Sandbox::new(), Server::start(|_| Reply::status(200)));
    let items = scripts.iter().enumerate().map(|(n, script)| {
        let url = json!({"raw": "{{baseUrl}}/echo?b=2&a=1", "host": ["{{baseUrl}}"], "path": ["echo"]});
        let headers = json!([{"key": "X-V", "value": "{{v}}"}, {"key": "X-N", "value": n.to_string()}]);
        let script =
            format!("[pm.variables, pm.environment, pm.collectionVariables].forEach(own => own.unset('v'));\n{script}");
        before(with(item(&format!("r{n}"), "GET /", OK), json!({"url": url, "header": headers})), &script)
    });
    let settings = [("appKey", "k-123456"), ("appSecret", "s3cr3t-abcdef"), ("user", "alice")];
    sandbox.write(
        "env.json",
        json!({"values": settings.map(|(key, value)| json!({"key": key, "value": value}))}).to_string(),
    );
    import(&sandbox, &collection(&server, items.collect()), &["--environment", "env.json"]).assert_code(0);
    test(&sandbox).assert_code(0);
    let mut requests = server.requests();
    requests.sort_by_key(|request| request.header("x-n").unwrap().parse::<usize>().unwrap());
    (requests.iter().map(|request| request.header("x-v").unwrap().to_owned()).collect(), cases(&sandbox))
}

#[test]
fn each_script_makes_a_value_of_the_form_that_newman_sends() {
    let blocks = include_str!("values.txt").split("\n\n").skip(1);
    let (scripts, patterns): (Vec<_>, Vec<_>) = blocks.map(|block| block.trim().split_once('\n').unwrap()).unzip();
    let (values, written) = sent(&scripts);
    assert_eq!(values.len(), scripts.len());
    for ((value, pattern), script) in values.iter().zip(patterns).zip(scripts) {
        assert!(regex::Regex::new(pattern).unwrap().is_match(value), "{script}\ngave {value}");
    }
    assert!(!written.contains("s3cr3t"));
}

#[test]
fn a_date_that_is_moved_is_the_right_one() {
    let from = "const d = new Date('2024-03-15T10:20:30Z');";
    let (scripts, wanted): (Vec<_>, Vec<_>) = [
        ("d.setUTCDate(d.getUTCDate() + 20); const v = d", "2024-04-04T10:20:30.000Z"),
        ("d.setUTCMonth(0); d.setUTCDate(1); const v = d", "2024-01-01T10:20:30.000Z"),
        ("d.setUTCFullYear(d.getUTCFullYear() - 18); d.setUTCHours(0, 5); const v = d", "2006-03-15T00:05:30.000Z"),
        ("const v = require('moment')(d).utc().subtract(1, 'months').endOf('month')", "2024-02-29T23:59:59.999Z"),
        ("const v = require('moment')(d).utcOffset(8).startOf('day')", "2024-03-14T16:00:00.000Z"),
        (
            "const v = require('moment')(d); v.add(1, 'd').add(2, 'h'); v.clone().add(9, 'd')",
            "2024-03-16T12:20:30.000Z",
        ),
    ]
    .into_iter()
    .map(|(change, wanted)| (format!("{from} {change}; pm.variables.set('v', v.toISOString())"), wanted))
    .unzip();
    assert_eq!(sent(&scripts.iter().map(String::as_str).collect::<Vec<_>>()).0, wanted);
}

#[test]
fn a_text_that_is_drawn_in_a_loop_is_one_variable_unless_it_is_read_on_the_way() {
    let draw = "s += 'abcdef'[Math.floor(Math.random() * 6)]";
    let (values, written) = sent(&[
        &format!("let s = ''; for (let i = 0; i < 20; i++) {draw}; pm.variables.set('v', s)"),
        &format!("let s = ''; {draw}; {draw}; const start = s; {draw}; pm.variables.set('v', start + '-' + s)"),
    ]);
    assert!(written.contains(r#"random_text(20, "abcdef")"#), "{written}");
    let (start, whole) = values[1].split_once('-').unwrap();
    assert!(start.len() == 2 && whole.len() == 3 && whole.starts_with(start), "{values:?}");
}
