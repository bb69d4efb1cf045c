//! The request log (through `tracing`) and the service's own log file (JSON lines).

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use hyper::StatusCode;
use hyper::http::request::Parts;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::incident::Incident;
use crate::trace::Trace;
use crate::{Error, Options};

pub(crate) struct Log {
    requests: bool,
    file: Option<File>,
}

impl Log {
    pub(crate) fn open(options: &Options) -> Result<Self, Error> {
        let open = |path: &Path| append_to(path).map_err(|cause| Error::LogFile { path: path.to_owned(), cause });
        Ok(Self { requests: options.log_requests, file: options.log_file.as_deref().map(open).transpose()? })
    }

    pub(crate) fn is_on(&self) -> bool {
        self.requests || self.file.is_some()
    }

    pub(crate) fn request(&self, head: &Parts, trace: &Trace, status: StatusCode, took: Duration) {
        let (status, duration_ms) = (status.as_u16(), took.as_millis());
        let message = format!("{} {} {status}", head.method, head.uri.path());
        if self.requests {
            tracing::info!(duration_ms, trace_id = %trace.trace_id(), "{message}");
        }
        let details = [("status", json!(status)), ("duration_ms", json!(duration_ms))];
        self.write(head, trace, ("INFO", "com.example.shop.web.AccessLog", &message), details);
    }

    pub(crate) fn incident(&self, head: &Parts, trace: &Trace, incident: &Incident) {
        let stack = (!incident.stack_trace.is_empty()).then(|| ("stack_trace", incident.stack_trace.join("\n").into()));
        self.write(head, trace, (incident.level, incident.logger, incident.message), stack);
    }

    fn write(
        &self,
        head: &Parts,
        trace: &Trace,
        (level, logger, message): (&str, &str, &str),
        details: impl IntoIterator<Item = (&'static str, Value)>,
    ) {
        let Some(mut file) = self.file.as_ref() else { return };
        let common = [
            ("timestamp", format!("{:.3}", Timestamp::now()).into()),
            ("level", level.into()),
            ("logger", logger.into()),
            ("message", message.into()),
            ("trace_id", trace.trace_id().into()),
            ("request_id", trace.request_id().into()),
            ("method", head.method.as_str().into()),
            ("path", head.uri.path().into()),
        ];
        let entry: Value = common.into_iter().chain(details).collect();
        // One write to a file opened for appending, so that the lines of concurrent requests never mix.
        if let Err(error) = file.write_all(format!("{entry}\n").as_bytes()) {
            tracing::warn!("cannot write to the log file: {error}");
        }
    }
}

fn append_to(path: &Path) -> io::Result<File> {
    path.parent().map(fs::create_dir_all).transpose()?;
    File::options().create(true).append(true).open(path)
}
