//! `Content-Encoding`: a body is decoded, or no check is made on it.

use std::io::Read;

use e2e::{Output, Reply, Server};

use crate::support::{project, run_step, step};

const BODY: &[u8] = br#"{"city":"Oslo"}"#;

fn gzip(plain: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    flate2::read::GzEncoder::new(plain, flate2::Compression::fast()).read_to_end(&mut packed).unwrap();
    packed
}

/// One uncompressed meta-block, and the empty last one.
fn brotli(plain: &[u8]) -> Vec<u8> {
    [&((plain.len() - 1) << 4 | 1 << 20).to_le_bytes()[..3], plain, &[3]].concat()
}

/// One frame with one block: the bytes themselves, or with `run`, that many of one byte.
fn zstd(content: &[u8], run: Option<usize>) -> Vec<u8> {
    let block = run.map_or(content.len() << 3 | 1, |run| run << 3 | 3);
    [&[0x28, 0xb5, 0x2f, 0xfd, 0, 0x40], &block.to_le_bytes()[..3], content].concat()
}

fn read(codings: &[&str], body: Vec<u8>, check: &str) -> Output {
    let reply = codings.iter().fold(Reply::json_text(200, body), |reply, one| reply.header("Content-Encoding", one));
    let server = Server::replies([reply]);
    run_step(&project(server.url(), "retries = 0"), &format!("request: GET /a, expect: '{check}'"))
}

#[test]
fn every_coding_is_undone_last_first() {
    let cases: [(&[&str], _); 6] = [
        (&["br"], brotli(BODY)),
        (&["zstd"], [zstd(&BODY[..5], None), zstd(&BODY[5..], None)].concat()),
        (&["gzip, gzip"], gzip(&gzip(BODY))),
        (&["gzip, identity,BR"], brotli(&gzip(BODY))),
        (&["zstd", "gzip"], gzip(&zstd(BODY, None))),
        (&["UTF-8"], BODY.to_vec()),
    ];
    for (codings, body) in cases {
        read(codings, body, "$.city == \"Oslo\"").assert_code(0);
    }
}

#[test]
fn a_body_that_cannot_be_decoded_whole_passes_nothing() {
    for (coding, body, kind) in [
        ("br", brotli(BODY)[..9].to_vec(), "truncated_body"),
        ("zstd", zstd(BODY, None)[..12].to_vec(), "truncated_body"),
        ("zstd", BODY.to_vec(), "invalid_body"),
        ("gzip, gzip", gzip(BODY), "invalid_body"),
        ("lz4", gzip(BODY), "invalid_body"),
        ("zstd", zstd(b"x", Some(1 << 17)).repeat(130), "body_too_large"),
    ] {
        let run = read(&[coding], body, "body not contains \"Bergen\"");
        assert_eq!(step(run.assert_code(3))["error"]["kind"], kind, "{coding}: {run}");
    }
}
