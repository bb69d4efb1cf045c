//! Files of `curl` commands.

use e2e::{Reply, Sandbox, Server, json};

use crate::support::{cases, import_file, test, written};

const BASH: &str = r#"# Add a note
curl 'ORIGIN/notes?tags\[\]=a' \
  -H 'authorization: Bearer copied-t0ken' \
  -H 'content-type: application/json' \
  -H 'sec-fetch-mode: cors' \
  -H 'x-empty;' \
  -b '_ga=1; sid=copied-c00kie' \
  --data-raw $'{"text":"it\'s 100% ${x}"}' ;
curl 'ORIGIN/app.css' --compressed
"#;
const CMD: &str = r#"curl ^"ORIGIN/notes?tags^\[^\]=a^" ^
  -H ^"authorization: Bearer copied-t0ken^" ^
  -H ^"content-type: application/json^" ^
  -H ^"x-empty;^" ^
  -b ^"_ga=1; sid=copied-c00kie^" ^
  --data-raw ^"^{^\^"text^\^":^\^"it's 100^% ^$^{x^}^\^"^}^" &
curl ^"ORIGIN/app.css^" ^
  --compressed
"#;

#[test]
fn commands_for_bash_and_for_cmd_send_what_the_browser_sent() {
    for commands in [BASH.to_owned(), CMD.replace('\n', "\r\n")] {
        let (server, sandbox) = (Server::start(|_| Reply::json(200, json!({}))), Sandbox::new());
        let summary =
            import_file(&sandbox, "copied.txt", commands.replace("ORIGIN", server.url())).assert_code(0).json();
        assert_eq!((&summary["requests"], &summary["cases"]), (&json!(2), &json!(1)));
        assert!(!written(&sandbox).contains("t0ken") && !written(&sandbox).contains("c00kie"));
        // No response was copied, so nothing is checked, and nothing passes.
        test(&sandbox).assert_code(4);
        let [sent] = <[_; 1]>::try_from(server.requests()).ok().unwrap();
        assert_eq!(sent.json(), json!({"text": "it's 100% ${x}"}));
        let headers = ["authorization", "cookie", "x-empty", "sec-fetch-mode"].map(|name| sent.header(name));
        assert_eq!(headers, [Some("Bearer copied-t0ken"), Some("sid=copied-c00kie"), Some(""), None]);
        assert_eq!(sent.query, "tags%5B%5D=a");
    }
}

#[test]
fn a_command_that_cannot_be_repeated_exactly_is_listed_by_its_line() {
    let (server, sandbox) = (Server::start(|_| Reply::status(200)), Sandbox::new());
    let commands = "curl ORIGIN/a -H \"X-Key: $KEY\"\ncurl ORIGIN/b \\\n -d @body.json\nid=$(curl ORIGIN/c)\n\
                    curl -X DELETE ORIGIN/d/7\n# 查询\ncurl ORIGIN/e | jq .\n";
    let summary = import_file(&sandbox, "a.sh", commands.replace("ORIGIN", server.url())).assert_code(4).json();
    let places: Vec<_> = summary["left"].as_array().unwrap().iter().map(|left| left["place"].clone()).collect();
    assert_eq!(places, ["a.sh: line 1", "a.sh: line 2", "a.sh: line 4", "a.sh: line 5 › DELETE"]);
    assert!(cases(&sandbox).contains("name: 查询"));
    test(&sandbox);
    assert_eq!(server.lines(), ["GET /e"]);
}

#[test]
fn the_path_of_the_projects_base_url_is_sent_once() {
    for recorded in ["ORIGIN", "https://shop.example"] {
        let (sandbox, server) = (Sandbox::new(), Server::start(|_| Reply::status(200)));
        sandbox.write("test-agent.toml", format!("[env.test]\nbase_url = '{}/api'", server.url()));
        import_file(&sandbox, "a.txt", format!("curl {}/api/books?n=1", recorded.replace("ORIGIN", server.url())));
        sandbox.run(["test", "cases"]);
        assert_eq!(server.lines(), ["GET /api/books?n=1"]);
    }
}
