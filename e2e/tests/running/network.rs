//! TLS and proxies, on servers of the test's own.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;

use e2e::{Sandbox, Server};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};

use crate::support::{ok, project, run_steps, step};

const READ: &str = "  - request: GET /a\n    http_status: 200\n";

/// A server that has a private CA's certificate and asks for a client's, with the files for the client.
fn mutual_tls() -> (String, [(&'static str, String); 3]) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(rcgen::DnType::CommonName, "Test CA");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let issue = |name: &str| {
        let key = KeyPair::generate().unwrap();
        (CertificateParams::new([name.to_owned()]).unwrap().signed_by(&key, &authority).unwrap(), key)
    };
    let ((server, server_key), (client, client_key)) = (issue("127.0.0.1"), issue("client"));
    let mut roots = RootCertStore::empty();
    roots.add(authority.der().clone()).unwrap();
    #[expect(deprecated, reason = "ring needs only a C compiler, and is what the product uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let verifier = WebPkiClientVerifier::builder_with_provider(Arc::new(roots), provider.clone()).build().unwrap();
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(verifier)
        .with_single_cert(vec![server.der().clone()], PrivateKeyDer::Pkcs8(server_key.serialize_der().into()));
    let config = Arc::new(config.unwrap());

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream = BufReader::new(StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket));
            if (&mut stream).lines().map_while(Result::ok).any(|line| line.is_empty()) {
                stream.get_mut().write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n").ok();
                stream.get_mut().flush().ok();
            }
            // Closing with the request unread would reset the connection before the client saw the alert.
            std::io::copy(&mut stream.get_mut().sock, &mut std::io::sink()).ok();
        }
    });
    (url, [("ca.pem", authority.pem()), ("client.pem", client.pem()), ("client.key", client_key.serialize_pem())])
}

#[test]
fn a_private_ca_and_a_client_certificate_are_both_needed_and_both_used() {
    let (url, files) = mutual_tls();
    let run = |settings: &str| {
        let sandbox = project(&url, &format!("retries = 0\n{settings}"));
        files.iter().for_each(|(name, text)| drop(sandbox.write(name, text)));
        run_steps(&sandbox, READ)
    };
    run("ca = \"ca.pem\"\nclient_cert = \"client.pem\"\nclient_key = \"client.key\"").assert_code(0);
    for settings in ["client_cert = \"client.pem\"\nclient_key = \"client.key\"", "ca = \"ca.pem\""] {
        let run = run(settings);
        assert_eq!(step(run.assert_code(3), 0)["error"]["kind"], "tls", "{run}");
    }
    run("ca = \"client.key\"").assert_code(2).assert_stderr_has("holds no certificate");
}

#[test]
fn a_target_elsewhere_goes_through_its_proxy_whose_password_stays_hidden() {
    let proxy = Server::replies([ok()]);
    let address = proxy.url().replace("//", "//user:Pr0xy-pass@");
    let run = run_steps(&project("http://shop.invalid", &format!("proxy = \"{address}\"")), READ);
    run.assert_code(0).assert_lacks("Pr0xy-pass");
    assert_eq!(proxy.lines(), ["GET http://shop.invalid/a"]);
    assert!(proxy.requests()[0].header("proxy-authorization").is_some());
}

#[test]
fn loopback_is_never_proxied() {
    let (proxy, target) = (Server::replies([ok()]), Server::replies([ok()]));
    run_steps(&project(target.url(), &format!("proxy = \"{}\"", proxy.url())), READ).assert_code(0);
    let sandbox = Sandbox::new();
    sandbox.write("a.yaml", format!("name: a\nsteps:\n{READ}"));
    let variables = ["HTTP_PROXY", "http_proxy", "ALL_PROXY"].map(|name| (name, proxy.url()));
    sandbox.command(["test", "a.yaml", "--base-url", target.url()]).envs(variables).run().assert_code(0);
    assert_eq!((proxy.connections(), target.requests().len()), (0, 2));
}
