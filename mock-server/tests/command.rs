//! The `mock-server` command.
#![cfg(test)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Output, Stdio};

fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mock-server"));
    command.args(args).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn failure(args: &[&str]) -> String {
    let Output { status, stderr, .. } = command(args).output().unwrap();
    assert_eq!(status.code(), Some(1));
    String::from_utf8(stderr).unwrap()
}

/// Starts the command on a free port, and has it answer one request.
fn serve_one(args: &[&str]) -> (Child, TcpStream) {
    let mut child = command(args).args(["--port", "0"]).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    let mut stream = TcpStream::connect(line.trim_end().strip_prefix("Mock API Server: http://").unwrap()).unwrap();
    stream.write_all(b"GET /api/orders/ORDER1001 HTTP/1.1\r\n\r\n").unwrap();
    assert!(stream.read(&mut [0; 4096]).unwrap() > 0);
    (child, stream)
}

#[test]
fn requests_are_logged_unless_it_is_quiet() {
    for (args, logged) in [(&[][..], true), (&["--quiet"], false)] {
        let (mut child, _) = serve_one(args);
        child.kill().unwrap();
        let log = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
        assert_eq!(log.contains("GET /api/orders/ORDER1001 200"), logged, "{log}");
    }
}

#[cfg(unix)]
#[test]
fn a_signal_stops_it_cleanly_with_a_connection_open() {
    for signal in ["INT", "TERM"] {
        let (child, _open) = serve_one(&["--quiet"]);
        let kill = Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
        let Output { status, stderr, .. } = child.wait_with_output().unwrap();
        assert!(kill.success() && status.success() && stderr.is_empty(), "{signal}: {status}");
    }
}

#[test]
fn a_taken_port_is_named_with_the_fix() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let message = failure(&["--port", &port]);
    assert!(message.contains(&format!("port {port} is already in use")) && message.contains("--port"), "{message}");
}

#[test]
fn an_unknown_bug_or_an_unusable_log_file_stops_it_from_starting() {
    assert!(failure(&["--port", "0", "--bug", "gremlin"]).contains("no bug named `gremlin`"));
    assert!(failure(&["--port", "0", "--log-file", "."]).contains("cannot open the log file ."));
}

#[test]
fn bugs_are_listed_in_three_columns() {
    let list = String::from_utf8(command(&["--list-bugs"]).output().unwrap().stdout).unwrap();
    let rows: Vec<Vec<&str>> = list.lines().map(|line| line.split('\t').collect()).collect();
    assert!(rows.len() >= 24);
    assert!(rows.iter().all(|row| matches!(row[..], [_, "spec" | "hidden", _])), "{list}");
}
