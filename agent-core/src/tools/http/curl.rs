//! A command line that repeats a request, with its secrets hidden.

use hyper::Method;
use hyper::header::{ACCEPT_ENCODING, CONTENT_TYPE, HeaderMap};

use super::curl_shell::{self, Flag};
use super::payload::{FormPart, PartSource, Source, without_boundary};
use super::send::Outgoing;
use crate::project::Connection;
use crate::secret::{MASK, Redactor, is_secret_name};
use crate::template::as_text;
use crate::tools::net::may_have_body;

/// In bytes. Systems limit the length of one argument.
const LONGEST_BODY: usize = 64 << 10;
/// Stands for a body that no argument can hold. Half of the body would be another request.
const BODY_FILE: &str = "@put-the-body-in-this-file";
const FORM_DATA: &str = "multipart/form-data";

/// How a request was sent, beside what it held.
#[derive(Clone, Copy, Default)]
pub(crate) struct Manner<'a> {
    pub followed_redirects: bool,
    /// The response was still going on when we stopped reading.
    pub was_open: bool,
    pub tls: Option<&'a Connection>,
}

struct Line(Vec<Flag>);

pub(crate) fn curl(outgoing: &Outgoing, manner: Manner<'_>, redactor: &Redactor) -> String {
    let mut line = Line(Vec::new());
    let (method, has_body) = (&outgoing.method, outgoing.payload.is_some());
    // Under `-X`, curl would keep POST after a redirect that changes it to GET.
    let is_redirected_post = method == Method::POST && manner.followed_redirects;
    if method != Method::HEAD && (method != Method::GET || has_body) && !is_redirected_post {
        line.option("-X", method.as_str());
    }
    line.headers(outgoing, redactor);
    line.body(outgoing, is_redirected_post, redactor);
    if let Some(tls) = manner.tls {
        let files = [("--cacert", &tls.ca), ("--cert", &tls.client_cert), ("--key", &tls.client_key)];
        for (flag, path) in files.into_iter().filter_map(|(flag, path)| Some((flag, path.as_ref()?))) {
            line.option(flag, &path.to_string_lossy());
        }
    }
    if manner.was_open {
        line.option("--max-time", &outgoing.timeout.as_secs_f64().to_string());
    }
    let url = redactor.text(outgoing.url.as_str());
    if method == Method::HEAD {
        line.0.push(("-I", None));
    }
    if manner.followed_redirects {
        // An empty `-b` keeps the cookies that a hop sets.
        line.0.extend([("-L", None), ("-b", Some(String::new()))]);
    }
    let flags = [
        (manner.followed_redirects && has_body && !is_redirected_post, "--post301 --post302"),
        (manner.was_open, "-N"),
        (manner.tls.is_some_and(|tls| tls.insecure), "-k"),
        (outgoing.headers.contains_key(ACCEPT_ENCODING), "--compressed"),
        (url.contains(['[', ']', '{', '}']), "-g"),
    ];
    line.0.extend(flags.into_iter().filter(|(wanted, _)| *wanted).map(|(_, flag)| (flag, None)));
    if cfg!(windows) { curl_shell::powershell(&line.0, &url) } else { curl_shell::bash(&line.0, &url) }
}

impl Line {
    fn option(&mut self, flag: &'static str, value: &str) {
        self.0.push((flag, Some(value.to_owned())));
    }

    fn headers(&mut self, outgoing: &Outgoing, redactor: &Redactor) {
        let has_parts = outgoing.payload.as_ref().is_some_and(|body| matches!(body.source, Source::Multipart(_)));
        let is_traced_by_us = is_traced_by_us(&outgoing.headers);
        for (name, value) in &outgoing.headers {
            // curl adds its own boundary.
            let multipart = without_boundary(value).filter(|_| has_parts && name == CONTENT_TYPE);
            let is_tracing = is_traced_by_us && (name == "traceparent" || name == "x-request-id");
            if is_tracing || multipart.as_deref() == Some(FORM_DATA) {
                continue;
            }
            match multipart.unwrap_or_else(|| String::from_utf8_lossy(value.as_bytes()).into_owned()).as_str() {
                // To curl, `name:` takes the header away.
                "" => self.option("-H", &format!("{name};")),
                value => self.option("-H", &format!("{name}: {}", redactor.header(name.as_str(), value))),
            }
        }
    }

    fn body(&mut self, outgoing: &Outgoing, must_post: bool, redactor: &Redactor) {
        let content_type = outgoing.headers.get(CONTENT_TYPE);
        if content_type.is_none() && (outgoing.payload.is_some() || must_post) {
            self.option("-H", "content-type:");
        }
        let Some(payload) = &outgoing.payload else {
            if must_post {
                self.option("--data-raw", "");
            } else if may_have_body(&outgoing.method) {
                self.option("-H", "content-length: 0");
            }
            return;
        };
        let text = match &payload.source {
            Source::Multipart(parts) => {
                let is_form = content_type.and_then(without_boundary).is_none_or(|bare| bare.starts_with(FORM_DATA));
                return parts.iter().for_each(|part| self.part(part, is_form, redactor));
            }
            Source::File(_) => return self.option("--data-binary", &as_text(payload.shown(redactor))),
            Source::Json(_) => payload.shown(redactor).to_string(),
            Source::Text | Source::Form => as_text(payload.shown(redactor)),
        };
        if text.len() > LONGEST_BODY || text.contains('\0') {
            self.option("--data-binary", BODY_FILE);
        } else {
            self.option("--data-raw", &text);
        }
    }

    /// Unless the type is a form's, curl would call each part an attachment.
    fn part(&mut self, part: &FormPart, is_form: bool, redactor: &Redactor) {
        let inner = |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""));
        let FormPart { name, source, content_type, filename } = part;
        let text = match source {
            PartSource::File { path, .. } => redactor.known(path),
            _ if is_secret_name(name) => MASK.to_owned(),
            PartSource::Text(text) => redactor.text(text),
            PartSource::Json(value) => redactor.value(value).to_string(),
        };
        let is_file = matches!(source, PartSource::File { .. });
        if is_form && !is_file && content_type.is_none() && filename.is_none() {
            return self.option("--form-string", &format!("{name}={text}"));
        }
        let settings = [
            filename.as_ref().map(|filename| format!(";filename={}", inner(filename))),
            (!is_form).then(|| format!(";headers={}", inner(&part.disposition()))),
            content_type.as_ref().map(|content_type| format!(";type={content_type}")),
        ];
        let settings = redactor.known(&settings.into_iter().flatten().collect::<String>());
        self.option("-F", &format!("{name}={}{}{settings}", if is_file { "@" } else { "" }, inner(&text)));
    }
}

/// Our own two tracing headers share an id. They differ for each call, and nothing depends on them.
fn is_traced_by_us(headers: &HeaderMap) -> bool {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    text("traceparent").zip(text("x-request-id")).is_some_and(|(parent, id)| parent.split('-').nth(1) == Some(id))
}

#[cfg(test)]
#[cfg(unix)]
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
            headers: [(hyper::header::AUTHORIZATION, "Bearer t".parse().unwrap())].into_iter().collect(),
            payload: Some(Arc::new(Payload::json(json!({"note": "it's $(id)", "password": "p"})))),
            timeout: Duration::ZERO,
        };
        assert_eq!(
            curl(&outgoing, Manner::default(), &Redactor::default()),
            r#"curl -X POST -H 'authorization: Bearer ***' -H content-type: --data-raw '{"note":"it'\''s $(id)","password":"***"}' "#
                .to_owned()
                + "'http://localhost/a?b=1&token=***'"
        );
    }
}
