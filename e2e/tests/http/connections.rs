//! Certificates, connections that a server drops, the token endpoint, and a terminal that closes.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use base64::prelude::{BASE64_STANDARD, Engine};
use e2e::{Reply, Server, json};
use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::support::{ok, project, run_step, step};

const OK: &[u8] = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n";
const READ: &str = "request: GET /a, http_status: 200";

fn read_head(stream: &mut impl BufRead) -> bool {
    stream.lines().map_while(Result::ok).any(|line| line.is_empty())
}

/// A server's settings with a certificate that is its own authority, as `openssl req -x509` makes it; and that
/// certificate.
pub(crate) fn own_authority(names: &[&str], common_name: &str, last_year: i32) -> (ServerConfig, String) {
    let mut params = CertificateParams::new(names.iter().map(ToString::to_string).collect::<Vec<_>>()).unwrap();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, common_name);
    params.not_after = rcgen::date_time_ymd(last_year, 1, 1);
    let key = KeyPair::generate().unwrap();
    let certificate = params.self_signed(&key).unwrap();
    #[expect(deprecated, reason = "ring needs only a C compiler, and is what the product uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
    (config.with_no_client_auth().with_single_cert(vec![certificate.der().clone()], key).unwrap(), certificate.pem())
}

/// A server's URL, and its certificate.
fn self_signed(names: &[&str], common_name: &str, last_year: i32) -> (String, String) {
    let (config, certificate) = own_authority(names, common_name, last_year);
    let config = Arc::new(config);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream = BufReader::new(StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket));
            if read_head(&mut stream) {
                stream.get_mut().write_all(OK).and_then(|()| stream.get_mut().flush()).ok();
            }
            std::io::copy(&mut stream.get_mut().sock, &mut std::io::sink()).ok();
        }
    });
    (url, certificate)
}

#[test]
fn a_self_signed_certificate_in_ca_is_trusted_if_it_is_in_date_and_names_the_host() {
    let here = "127.0.0.1";
    let another = self_signed(&[here], here, 2200).1;
    for ((url, own), other, is_trusted) in [
        (self_signed(&[here], "a", 2200), None, true),
        (self_signed(&[], here, 2200), None, true),
        (self_signed(&[], "127.0.0.10", 2200), None, false),
        (self_signed(&["a.test"], here, 2200), None, false),
        (self_signed(&[here], here, 2001), None, false),
        (self_signed(&[here], here, 2200), Some(another), false),
    ] {
        let sandbox = project(&url, "ca = \"server.pem\"");
        sandbox.write("server.pem", other.unwrap_or(own));
        let run = run_step(&sandbox, READ);
        if is_trusted {
            run.assert_code(0);
        } else {
            let step = step(run.assert_code(3).assert_has("must be in date").assert_has("--cacert"));
            assert_eq!(step["error"]["kind"], "tls");
        }
    }
}

#[test]
fn insecure_skips_the_checks_and_every_report_says_so() {
    let sandbox = project(&self_signed(&["a.test"], "a", 2001).0, "insecure = true");
    let said = "certificates were not checked";
    run_step(&sandbox, READ).assert_code(0).assert_stdout_has(said);
    let reports = ["--report-junit", "r.xml", "--report-html", "r.html", "--report-md", "r.md"];
    let run = sandbox.command(["test", "a.yaml"]).args(reports).env("GITHUB_ACTIONS", "true").run();
    assert_eq!((run.assert_code(0).stdout.clone() + &run.stderr).matches(said).count(), 2, "{run}");
    for report in ["r.xml", "r.html", "r.md"] {
        assert!(sandbox.read(report).contains(said), "{report}");
    }
    sandbox.run(["run", "GET /a 返回 200"]).assert_code(0).assert_stdout_has("未校验证书");
}

#[test]
fn a_write_never_goes_on_a_connection_that_the_server_may_have_given_up() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let served = Arc::new(AtomicUsize::new(0));
    let count = served.clone();
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let count = count.clone();
            std::thread::spawn(move || {
                if read_head(&mut BufReader::new(&socket)) {
                    count.fetch_add(1, SeqCst);
                    (&socket).write_all(OK).ok();
                    // The worst moment to close: when the next request has left.
                    socket.peek(&mut [0]).ok();
                }
            });
        }
    });
    let sandbox = project(&url, "writes = true");
    sandbox.write("a.yaml", format!("steps: [{{{READ}}}, {{request: POST /a, repeat: 30, cleanup: DELETE /a}}]"));
    sandbox.run(["test", "a.yaml"]).assert_code(0);
    assert_eq!(served.load(SeqCst), 61);
}

#[test]
fn reads_share_one_connection() {
    let server = Server::replies([ok()]);
    run_step(&project(server.url(), ""), &format!("{READ}, repeat: 30")).assert_code(0);
    assert_eq!(server.connections(), 1);
}

#[test]
fn client_credentials_are_form_encoded_and_only_then_tried_as_they_are() {
    for (accepted, asked) in [("a%3Ab:p%2Bq+%25r-secret", 1), ("a:b:p+q %r-secret", 3)] {
        let expected = format!("Basic {}", BASE64_STANDARD.encode(accepted));
        let server = Server::start(move |request| match request.path.as_str() {
            "/token" if request.header("authorization") != Some(&expected) => Reply::status(401),
            _ => Reply::json(200, json!({"access_token": "at-1"})),
        });
        let oauth2 = "token_url = \"/token\", client_id = \"a:b\", client_secret = \"p+q %r-secret\"";
        let settings = format!("identity = \"app\"\n[identity.app]\noauth2 = {{ {oauth2} }}");
        run_step(&project(server.url(), &settings), READ).assert_code(0);
        assert_eq!(server.requests().len(), asked + 1);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_closed_terminal_cleans_up_however_often_it_hangs_up() {
    use rustix::process::{Pid, Signal, kill_process};
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:")).unwrap().trim();
    let is_under_nohup = u64::from_str_radix(ignored, 16).unwrap() & 1 == 1;

    let gate = Arc::new(std::sync::OnceLock::new());
    let opened = gate.clone();
    let server = Server::start(move |request| {
        if request.method != "POST" {
            opened.wait();
        }
        ok()
    });
    let sandbox = project(server.url(), "writes = true");
    sandbox
        .write("a.yaml", "steps: [{request: POST /a, cleanup: DELETE /a}, {request: GET /a, expect: $.done exists}]");
    let running = sandbox.command(["test", "a.yaml", "--report-json", "r.json"]).spawn();
    // Once during the read, and once during the clean-up that the first one starts.
    for requests in [2, if is_under_nohup { 2 } else { 3 }] {
        server.wait_for_requests(requests);
        kill_process(Pid::from_raw(running.id().cast_signed()).unwrap(), Signal::HUP).unwrap();
    }
    gate.set(()).unwrap();
    // Under `nohup`, which the child inherits, the run goes on to its own end.
    running.wait().assert_code(if is_under_nohup { 1 } else { 130 });
    assert!(server.lines().contains(&"DELETE /a".to_owned()) && sandbox.exists("r.json"));
}

#[cfg(unix)]
#[test]
fn a_conversation_that_is_told_to_end_finishes_its_turn_and_writes_its_report() {
    use rustix::process::{Pid, Signal, kill_process};
    let server = Server::start(|_| Reply::never());
    let sandbox = project(server.url(), "");
    let running = sandbox.command(["chat", "--report-json", "r.json"]).spawn();
    running.send("GET /a should answer 200\nGET /b should answer 200\n");
    server.wait_for_requests(1);
    kill_process(Pid::from_raw(running.id().cast_signed()).unwrap(), Signal::TERM).unwrap();
    running.wait().assert_code(130);
    assert!(server.lines() == ["GET /a"] && sandbox.exists("r.json"));
}

#[cfg(unix)]
#[test]
fn a_conversation_that_is_told_to_end_while_it_waits_for_input_loses_nothing() {
    use rustix::process::{Pid, Signal, kill_process};
    let server = Server::start(|_| ok());
    for (more, last_words) in [("", "PASS"), ("DELETE /a should answer 200\n", "wants to change data")] {
        let sandbox = project(server.url(), "");
        let mut running = sandbox.command(["chat", "--save", "a.yaml", "--report-json", "r.json"]).spawn();
        running.send(format!("GET /a should answer 200\n{more}"));
        running.wait_for(last_words);
        kill_process(Pid::from_raw(running.id().cast_signed()).unwrap(), Signal::TERM).unwrap();
        e2e::wait_until("it ends with its input open", || running.has_ended());
        running.wait().assert_code(130);
        assert!(sandbox.read("a.yaml").contains("GET /a"));
        assert_eq!(sandbox.read_json("r.json")["cases"][0]["verdict"], "pass");
    }
    assert_eq!(server.lines(), ["GET /a"; 2]);
}
