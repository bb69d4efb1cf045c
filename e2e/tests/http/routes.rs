//! The ways to a server: HTTP/2, tunnels through a proxy, and connections that are used again.

use std::convert::Infallible;
use std::io::{BufRead, BufReader, Write};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use e2e::{Reply, Sandbox, Server, json};
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio_rustls::TlsAcceptor;

use crate::connections::own_authority;
use crate::support::{ok, project, run_step, step};

const LARGE: usize = 3_000_000;

/// Servers that end with it.
struct Network {
    runtime: Runtime,
    certificates: String,
}

impl Network {
    fn new() -> Self {
        Self { runtime: Runtime::new().unwrap(), certificates: String::new() }
    }

    /// Gives the port, and the count of its connections.
    fn listen<F>(&self, converse: impl Fn(TcpStream) -> F + Send + 'static) -> (u16, Arc<AtomicUsize>)
    where
        F: Future<Output = Option<()>> + Send + 'static,
    {
        let listener = self.runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let (port, connections) = (listener.local_addr().unwrap().port(), Arc::new(AtomicUsize::new(0)));
        let count = connections.clone();
        self.runtime.spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                count.fetch_add(1, SeqCst);
                tokio::spawn(converse(socket));
            }
        });
        (port, connections)
    }

    fn acceptor(&mut self, name: &str, protocol: &str) -> TlsAcceptor {
        let (mut config, certificate) = own_authority(&[name], name, 2200);
        config.alpn_protocols = vec![protocol.into()];
        self.certificates += &certificate;
        Arc::new(config).into()
    }

    /// An encrypted server that answers with what it was sent.
    fn echo(&mut self, name: &str, protocol: &'static str) -> (u16, Arc<AtomicUsize>) {
        let acceptor = self.acceptor(name, protocol);
        self.listen(move |socket| {
            let accepting = acceptor.accept(socket);
            async move {
                let stream = TokioIo::new(accepting.await.ok()?);
                match protocol {
                    "h2" => http2::Builder::new(TokioExecutor::new()).serve_connection(stream, service_fn(echo)).await,
                    _ => http1::Builder::new().serve_connection(stream, service_fn(echo)).await,
                }
                .ok()
            }
        })
    }

    /// A proxy that leads every tunnel to `port`. Gives its URL, and what it was told.
    fn proxy(&mut self, scheme: &str, port: u16) -> (String, Arc<Mutex<String>>) {
        let acceptor = (scheme == "https").then(|| self.acceptor("127.0.0.1", "http/1.1"));
        let told = Arc::new(Mutex::new(String::new()));
        let heard = told.clone();
        let (own, _) = self.listen(move |socket| {
            let (acceptor, heard) = (acceptor.clone(), heard.clone());
            async move {
                match acceptor {
                    Some(acceptor) => tunnel(acceptor.accept(socket).await.ok()?, port, &heard).await,
                    None => tunnel(socket, port, &heard).await,
                }
            }
        });
        (format!("{scheme}://user:Pr0xy%40pass@127.0.0.1:{own}"), told)
    }

    fn project(&self, url: &str, settings: &str) -> Sandbox {
        let sandbox = project(url, &format!("ca = \"trusted.pem\"\nwrites = true\n{settings}"));
        sandbox.write("trusted.pem", &self.certificates);
        sandbox
    }
}

async fn echo(request: hyper::Request<Incoming>) -> Result<hyper::Response<Full<Bytes>>, Infallible> {
    let (head, body) = request.into_parts();
    let names: Vec<_> = head.headers.keys().map(|name| name.as_str()).collect();
    let length = body.collect().await.map_or(0, |body| body.to_bytes().len());
    let echo = json!({"version": format!("{:?}", head.version), "uri": head.uri.to_string(), "headers": names,
        "length": length, "filler": "x".repeat(length)});
    Ok(hyper::Response::new(echo.to_string().into()))
}

async fn tunnel(stream: impl AsyncRead + AsyncWrite + Unpin, port: u16, heard: &Mutex<String>) -> Option<()> {
    let (mut stream, mut head) = (tokio::io::BufReader::new(stream), String::new());
    while stream.read_line(&mut head).await.ok()? > 2 {}
    *heard.lock().unwrap() += &head;
    stream.write_all(b"HTTP/1.1 200 Connection established\r\n\r\n").await.ok()?;
    let mut far_end = TcpStream::connect(("127.0.0.1", port)).await.ok()?;
    tokio::io::copy_bidirectional(&mut stream, &mut far_end).await.ok().map(drop)
}

#[test]
fn both_versions_share_a_connection_among_reads_and_carry_large_bodies() {
    for (protocol, version) in [("h2", "HTTP/2.0"), ("http/1.1", "HTTP/1.1")] {
        let mut network = Network::new();
        let (port, connections) = network.echo("127.0.0.1", protocol);
        let url = format!("https://127.0.0.1:{port}");
        let sandbox = network.project(&url, "");
        let uri = if protocol == "h2" { format!("{url}/a?b=1") } else { "/a?b=1".to_owned() };
        let expect = format!("expect: ['$.version == \"{version}\"', '$.uri == \"{uri}\"']");
        run_step(&sandbox, &format!("request: 'GET /a?b=1', repeat: 200, {expect}")).assert_code(0);
        assert_eq!(connections.load(SeqCst), 1);

        sandbox.write("large.bin", vec![1; LARGE]);
        let expect = format!("expect: ['$.length == {LARGE}', 'length($.filler) == {LARGE}']");
        run_step(&sandbox, &format!("request: PUT /a, body: {{file: large.bin}}, repeat: 2, {expect}")).assert_code(0);
        assert_eq!(connections.load(SeqCst), 3);

        sandbox.write("a.yaml", "steps: [{request: GET /a, repeat: 20, http_status: 200}]\n---\n".repeat(50));
        sandbox.run(["test", "a.yaml", "--jobs", "8"]).assert_code(0);
        assert!(connections.load(SeqCst) <= 3 + 8);
    }
}

#[test]
fn an_encrypted_request_passes_through_a_proxy_that_alone_sees_its_password() {
    for (scheme, protocol) in [("http", "h2"), ("http", "http/1.1"), ("https", "h2")] {
        let mut network = Network::new();
        let (port, _) = network.echo("shop.invalid", protocol);
        let (proxy, told) = network.proxy(scheme, port);
        let sandbox = network.project("https://shop.invalid", &format!("proxy = \"{proxy}\""));
        let checks = r#"['$.headers contains "accept"', '$.headers not contains "proxy-authorization"']"#;
        run_step(&sandbox, &format!("request: GET /a, expect: {checks}")).assert_code(0).assert_lacks("Pr0xy");
        let told = told.lock().unwrap();
        assert!(told.starts_with("CONNECT shop.invalid:443 HTTP/1.1\r\n"), "{told}");
        assert!(told.contains("proxy-authorization: Basic dXNlcjpQcjB4eUBwYXNz\r\n"), "{told}");
    }
}

#[test]
fn a_proxy_that_refuses_is_named_and_a_write_is_known_not_to_have_happened() {
    let proxy = Server::replies([Reply::status(407)]);
    let settings = format!("writes = true\ninsecure = true\nproxy = \"127.0.0.1:{}\"", proxy.port());
    let run = run_step(&project("https://shop.invalid", &settings), "request: POST /a, http_status: 200");
    run.assert_code(3).assert_has("the proxy answered 407").assert_lacks("may have");
    let sandbox = project("https://shop.invalid", "proxy = \"socks5://127.0.0.1:1\"");
    run_step(&sandbox, "request: GET /a, http_status: 200").assert_has("http://host:port");
}

#[test]
fn a_connection_that_the_server_closed_while_it_was_idle_costs_no_attempt() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let open = Arc::new(Mutex::new(Vec::new()));
    let held = open.clone();
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            BufReader::new(&socket).lines().map_while(Result::ok).any(|line| line.is_empty());
            let mut held = held.lock().unwrap();
            (&socket).write_all(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n").ok();
            held.push(socket);
        }
    });
    // The second service answers only once the first has closed its connection.
    let other = Server::start(move |_| {
        open.lock().unwrap().clear();
        ok()
    });
    let sandbox = project(&url, &format!("services = {{ other = \"{}\" }}\n[service.other]", other.url()));
    let steps = "{request: GET /a}, {request: GET /b, service: other, repeat: 3}, {request: GET /a, http_status: 200}";
    sandbox.write("a.yaml", format!("name: a\nsteps: [{steps}]\n"));
    let run = sandbox.run(["test", "a.yaml", "--format", "json"]);
    assert_eq!(run.assert_code(0).json()["cases"][0]["steps"][2]["attempts"].as_array().unwrap().len(), 1);
}

#[test]
fn a_connection_with_an_unread_body_is_never_used_again() {
    let events = Reply::bytes(200, "text/event-stream", "data: 1\n\ndata: 2\n\n");
    let server = Server::replies([events, ok()]);
    let sandbox = project(server.url(), "");
    let steps = "{request: GET /a, stream: {until: 'count($.events) == 1'}}, {request: GET /b, expect: $.ok == true}";
    sandbox.write("a.yaml", format!("name: a\nsteps: [{steps}]\n"));
    let run = sandbox.run(["test", "a.yaml", "--format", "json"]);
    assert_eq!(step(run.assert_code(0))["http_status"], 200);
    assert_eq!(server.connections(), 2);
}
