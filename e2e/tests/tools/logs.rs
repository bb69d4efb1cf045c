use std::fs;
use std::io::Write;
use std::path::Path;

use e2e::{Mock, Output, Reply, Sandbox, Server, Value, json};
use flate2::write::GzEncoder;

use crate::case;

const FILES: &str = "[logs.app]\npath = 'logs/*.log'";
const OLD: &str = "10:00:00 INFO started\n10:00:01 INFO paid long ago\n";

/// A request, and then a search of the log.
fn search(sandbox: &Sandbox, project: &str, url: &str, with: Value, expect: &[&str]) -> Output {
    let steps =
        [json!({"request": "GET /api/orders/ORDER1001"}), json!({"logs": "app", "with": with, "expect": expect})];
    case(sandbox, project, &steps).args(["--base-url", url]).run()
}

fn append(path: &Path, text: &str) {
    fs::File::options().create(true).append(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
}

fn gzip(from: &Path, to: &Path) {
    let mut archive = GzEncoder::new(fs::File::create(to).unwrap(), flate2::Compression::fast());
    archive.write_all(&fs::read(from).unwrap()).unwrap();
    archive.finish().unwrap();
}

#[test]
fn a_case_sees_the_entries_of_its_own_requests() {
    let sandbox = Sandbox::new();
    let mock = Mock::builder().log_file(sandbox.path("logs/app.log")).start();
    for line in [1, 2] {
        let expect = ["$.count == 1", "$.lines[0].fields.status == 200", &format!("$.lines[0].line == {line}")];
        search(&sandbox, FILES, mock.url(), json!({}), &expect).assert_code(0);
    }
    search(&sandbox, FILES, mock.url(), json!({"level": "error", "wait": "200ms"}), &["$.count == 0"]).assert_code(0);
    search(&sandbox, FILES, mock.url(), json!({"scope": "all"}), &["$.count == 4"]).assert_code(0);
}

#[test]
fn no_errors_cannot_be_told_from_a_log_whose_levels_are_not_recognised() {
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    let no_errors =
        || search(&sandbox, FILES, mock.url(), json!({"level": "error", "scope": "all"}), &["$.count == 0"]);
    let log = sandbox.write("logs/app.log", "10:00:00 严重 库存扣减失败\n");
    no_errors().assert_code(3).assert_has("no entry has a level");
    append(&log, "10:00:01 INFO started\n");
    no_errors().assert_code(0);
}

#[test]
fn a_search_cannot_pass_by_finding_nothing() {
    let (sandbox, mock) = (Sandbox::new(), Mock::start());
    let quiet = |with: Value, check| search(&sandbox, FILES, mock.url(), with, &[check]);
    quiet(json!({}), "$.count == 0").assert_code(3).assert_has("no file matches logs/*.log");
    sandbox.write("logs/app.log", OLD);
    quiet(json!({"level": "error", "wait": "1ms"}), "$.count == 0")
        .assert_code(3)
        .assert_has("no entry carries the id");
    quiet(json!({"contains": "paid", "wait": "1ms"}), "$.count == 0").assert_code(3).assert_has("during the run");
    quiet(json!({"contains": "refund", "scope": "all"}), r#"$.text not contains "ERROR""#).assert_code(1);
    quiet(json!({"contain": "paid"}), "$.count == 0").assert_code(3).assert_has("did you mean `contains`");
    sandbox.write("logs/app.log", b"\xff\xfep\0a\0i\0d\0");
    quiet(json!({"contains": "paid", "scope": "all"}), "$.count == 0").assert_code(3).assert_has("UTF-16");
}

#[test]
fn only_new_entries_are_found_however_the_log_is_rotated() {
    let rotations: [fn(&Path, &Path); 4] = [
        |log, to| fs::rename(log, to).unwrap(),
        |log, to| drop((fs::copy(log, to).unwrap(), fs::File::create(log).unwrap())),
        |log, to| (gzip(log, &to.with_extension("1.gz")), fs::remove_file(log).unwrap()).0,
        |_, _| {},
    ];
    for rotate in rotations {
        let sandbox = Sandbox::new();
        let (log, rotated) = (sandbox.write("logs/app.log", OLD), sandbox.path("logs/app.log.1"));
        gzip(&sandbox.write("older", "09:00:00 INFO paid yesterday\n"), &sandbox.path("logs/app.log.2.gz"));
        let server = Server::start(move |_| {
            append(&log, "10:00:02 INFO paid before\n");
            rotate(&log, &rotated);
            append(&log, "10:00:03 INFO paid after\n");
            Reply::status(200)
        });
        let with = json!({"contains": "paid", "scope": "run"});
        let expect = ["$.count == 2", r#"$.text contains "after""#, "any $.lines[*].line == 3"];
        search(&sandbox, FILES, server.url(), with, &expect).assert_code(0);
        search(&sandbox, FILES, Mock::start().url(), json!({"contains": "paid", "scope": "all"}), &["$.count == 4"])
            .assert_code(0);
    }
}

#[test]
fn a_command_can_be_the_log() {
    let sandbox = Sandbox::new();
    let mock = Mock::builder().log_file(sandbox.path("kept")).start();
    for command in ["['cat', 'kept']", "['sh', '-c', 'cat kept >&2']"] {
        search(&sandbox, &format!("[logs.app]\ncommand = {command}"), mock.url(), json!({}), &["$.count == 1"])
            .assert_code(0);
    }
    let broken = search(&sandbox, "[logs.app]\ncommand = ['cat', 'absent']", mock.url(), json!({}), &["$.count == 0"]);
    broken.assert_code(3).assert_has("its command failed");
}
