//! A command line that repeats a request, with its secrets hidden.

use reqwest::Method;

use super::payload::{FormPart, Source};
use super::send::Outgoing;
use crate::secret::{MASK, Redactor, is_secret_name};
use crate::template::as_text;
use crate::text::shorten;

const BODY_CHARACTERS: usize = 4000;
/// They differ for each call, and nothing depends on them.
const TRACING: [&str; 2] = ["traceparent", "x-request-id"];

pub(crate) fn curl(outgoing: &Outgoing, follows_redirects: bool, redactor: &Redactor) -> String {
    let mut words = vec!["curl".to_owned()];
    let mut option = |flag: &str, value: &str| words.extend([flag.to_owned(), quote(value)]);
    if outgoing.method != Method::HEAD && (outgoing.method != Method::GET || outgoing.payload.is_some()) {
        option("-X", outgoing.method.as_str());
    }
    let parts = outgoing.payload.as_ref().and_then(|payload| match &payload.source {
        Source::Multipart(parts) => Some(parts),
        _ => None,
    });
    for (name, value) in &outgoing.headers {
        // curl chooses its own boundary.
        if !(TRACING.contains(&name.as_str()) || (parts.is_some() && name == "content-type")) {
            let value = redactor.header(name.as_str(), &String::from_utf8_lossy(value.as_bytes()));
            option("-H", &format!("{name}: {value}"));
        }
    }
    for (name, part) in parts.into_iter().flatten() {
        match part {
            FormPart::Text(_) if is_secret_name(name) => option("--form-string", &format!("{name}={MASK}")),
            FormPart::Text(text) => option("--form-string", &format!("{name}={}", redactor.text(text))),
            FormPart::File { path, filename, content_type, .. } => {
                option("-F", &redactor.known(&format!("{name}=@{path:?};filename={filename:?};type={content_type}")));
            }
        }
    }
    if let Some(payload) = outgoing.payload.as_ref().filter(|_| parts.is_none()) {
        option("--data-raw", &shorten(&as_text(payload.shown(redactor)), BODY_CHARACTERS));
    }
    let url = redactor.text(outgoing.url.as_str());
    let flags = [(outgoing.method == Method::HEAD, "-I"), (follows_redirects, "-L"), (url.contains(['[', '{']), "-g")];
    words.extend(flags.into_iter().filter(|(wanted, _)| *wanted).map(|(_, flag)| flag.to_owned()));
    words.push(quote(&url));
    words.join(" ")
}

/// One word for a POSIX shell.
fn quote(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:%@=+,".contains(c)) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::time::Duration;

    use serde_json::json;

    use super::*;
    use crate::tools::http::Payload;

    #[test]
    fn the_line_is_quoted_for_a_shell_and_holds_no_secret() {
        let outgoing = Outgoing {
            service: None,
            method: Method::POST,
            url: "http://localhost/a?b=1&token=t".parse().unwrap(),
            headers: [(reqwest::header::AUTHORIZATION, "Bearer t".parse().unwrap())].into_iter().collect(),
            payload: Some(Arc::new(Payload::json(json!({"note": "it's $(id)", "password": "p"})))),
            timeout: Duration::ZERO,
        };
        assert_eq!(
            curl(&outgoing, false, &Redactor::default()),
            r#"curl -X POST -H 'authorization: Bearer ***' --data-raw '{"note":"it'\''s $(id)","password":"***"}' "#
                .to_owned()
                + "'http://localhost/a?b=1&token=***'"
        );
    }
}
