//! A pasted `curl` command is the request that curl would send, or is not read at all.

use serde_json::{Value, json};

use super::*;
use crate::case::Body;
use crate::task::Call;
use crate::template;

const ORIGIN: &str = "http://127.0.0.1:8000";

fn calls(task: &str) -> Vec<Call> {
    Reading::new(&task.replace("ORIGIN", ORIGIN), &orders()).calls
}

fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn double_quoted(text: &str) -> String {
    let escaped = text.chars().flat_map(|c| "\"\\$`".contains(c).then_some('\\').into_iter().chain([c]));
    // Within double quotes, `%NAME%` is taken for a variable of the Windows command prompt.
    format!("\"{}\"", escaped.collect::<String>().replace('%', r#""'%'""#))
}

fn dollar_quoted(text: &str) -> String {
    format!("$'{}'", text.replace('\\', r"\\").replace('\'', r"\'").replace('!', r"\u0021"))
}

/// Quoted for the program, and then every sign escaped for the Windows command prompt.
fn caret_quoted(text: &str) -> String {
    let doubled = regex::Regex::new(r#"(\\*)("|$)"#).unwrap();
    let inner = doubled.replace_all(text, |found: &regex::Captures<'_>| {
        format!("{}{}", found[1].repeat(2), if found[2].is_empty() { "" } else { "\\\"" })
    });
    let quoted = format!("\"{inner}\"");
    quoted.chars().flat_map(|c| c.is_ascii_punctuation().then_some('^').into_iter().chain([c])).collect()
}

#[test]
fn any_header_and_body_survive_each_way_of_quoting() {
    const PARTS: &str = "a|Z9| |'|\"|\\|$|${x}|`|^|&|%|%A%|!|;|<|->|,|#|{|汉|，|é|🧾| -d | curl ";
    let (parts, project): (Vec<_>, _) = (PARTS.split('|').collect(), orders());
    let mut random = fastrand::Rng::with_seed(11);
    let mut text = move || (0..random.usize(..8)).map(|_| parts[random.usize(..parts.len())]).collect::<String>();
    type Quoting = fn(&str) -> String;
    let shells: [(Quoting, &str); 4] =
        [(single_quoted, " \\\n  "), (double_quoted, " "), (dollar_quoted, " \\\r\n  "), (caret_quoted, " ^\r\n  ")];
    for _ in 0..100 {
        let (header, body) = (format!("[{}]", text()), json!({"note": text()}));
        for (quote, gap) in shells {
            let words = [
                format!("curl {}", quote(&format!("{ORIGIN}/notes?a=1&b=2"))),
                format!("-H {}", quote("Content-Type: application/json")),
                format!("-H {}", quote(&format!("X-Note: {header}"))),
                format!("--data-raw {}", quote(&body.to_string())),
            ];
            let task = format!("{}\nshould return 201", words.join(gap));
            let reading = Reading::new(&task, &project);
            assert!(line(&reading).ends_with("POST /notes?a=1&b=2: http_status == 201"), "{task}");
            assert_eq!(reading.calls[0].headers["X-Note"], Value::from(template::escape(&header)), "{task}");
            assert_eq!(reading.calls[0].body, Some(Body::Json(template::escape_value(&body))), "{task}");
        }
    }
}

#[test]
fn options_shape_the_request_as_they_do_for_curl() {
    let call = |task: &str| calls(task).remove(0);
    assert_eq!(call("curl -sXPUT ORIGIN/a -> 204").method, "PUT");
    let part = ("title".to_owned(), crate::case::Part::Text(r#"a;"b"\"#.to_owned()));
    assert_eq!(call(r#"curl ORIGIN/a --form 'title="a;\"b\"\\"' -> 204"#).body, Some(Body::Multipart(vec![part])));
    assert_eq!(call("curl -I ORIGIN/a, expect 200").method, "HEAD");
    assert_eq!(call("curl -G ORIGIN/a -d n=1 --data-urlencode 'q=a b'").target, "/a?n=1&q=a%20b");
    assert_eq!(call("```sh\ncurl -u ann:pw ORIGIN/a\n```\nExpect 200").headers["Authorization"], "Basic YW5uOnB3");
    assert_eq!(call("`curl ORIGIN/a -d a=1` returns 200").body, json!({"a": "1"}).as_object().cloned().map(Body::Form));
    assert!(call("curl -L ORIGIN/a 应该成功").follow_redirects);
}

#[test]
fn a_command_that_cannot_be_repeated_exactly_makes_no_call() {
    for command in [
        "curl http://127.0.0.1:8001/a",
        "curl https://127.0.0.1:8000/a",
        "curl http://127.0.0.1:8000@localhost:1/a",
        "GET http://127.0.0.1:8001/a",
        "curl ORIGIN/a ORIGIN/b",
        "curl ORIGIN/a -H \"Authorization: Bearer $TOKEN\"",
        "curl ORIGIN/a -H \"Authorization: Bearer %TOKEN%\"",
        "curl 'ORIGIN/${env.HOME}'",
        "curl ORIGIN/a -d @/etc/hostname",
        "curl ORIGIN/a -F file=@a.txt",
        "curl ORIGIN/a --range 0-9",
        "curl ORIGIN/a -H 'Accept: text/csv",
    ] {
        assert_eq!(calls(&format!("{command} returns 200")), [], "{command}");
    }
}
