//! Reading a body that may never end.

use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use tokio::time::{Instant, timeout_at};

use super::body::{self, BodyError, Format};
use super::coding::Inflater;
use super::records::{RecordKind, Records, first_line};
use super::send::{Broken, Received, whole};
use crate::check::{NotJson, Observation};
use crate::tools::net::Response;

/// A check reads all that has come, so trying it after every record of a long stream would fall behind.
const TRIED_ONE_BY_ONE: usize = 1000;
const TRIED_EVERY: Duration = Duration::from_millis(50);

/// Says whether what has arrived is enough.
pub(crate) type Until<'a> = &'a (dyn Fn(&Observation) -> bool + Sync);

/// Reads until `until` holds, the body ends or the deadline comes. `head` has the status and the headers.
pub(super) async fn listen(
    mut response: Response<'_>,
    head: Observation,
    until: Option<Until<'_>>,
    started: Instant,
    deadline: Instant,
) -> Result<Received, Broken> {
    let status = head.status;
    let mut inflater = Inflater::new(&head.headers);
    let mut progress = Progress::new(head);
    // Set while something has arrived that `until` has not been tried on.
    let mut next_try: Option<Instant> = None;
    let mut count = 0;
    'reading: while Instant::now() < deadline {
        match timeout_at(next_try.map_or(deadline, |next| next.min(deadline)), response.chunk()).await {
            Ok(Ok(Some(chunk))) => inflater.push(&chunk).map_err(|error| Broken::undecodable(&error, status))?,
            Ok(Ok(None)) => return whole(progress.seen, inflater, started),
            Ok(Err(error)) => return Err(Broken::cut_off(&error, status)),
            Err(_) => {}
        }
        let Some(until) = until else { continue };
        let arrived = inflater.so_far().map_err(|error| Broken::undecodable(&error, status))?;
        progress.seen.duration = started.elapsed();
        while progress.advance(&arrived) {
            count += 1;
            if count > TRIED_ONE_BY_ONE {
                next_try.get_or_insert_with(|| Instant::now() + TRIED_EVERY);
            } else if until(progress.observed(&arrived)) {
                return Ok(Received { observation: progress.seen, is_open: true });
            } else if Instant::now() >= deadline {
                break 'reading;
            }
        }
        if next_try.take_if(|next| *next <= Instant::now()).is_some() && until(progress.observed(&arrived)) {
            return Ok(Received { observation: progress.seen, is_open: true });
        }
    }
    let arrived = inflater.so_far().map_err(|error| Broken::undecodable(&error, status))?;
    while progress.advance(&arrived) {}
    progress.seen.duration = started.elapsed();
    progress.observed(&arrived);
    Ok(Received { observation: progress.seen, is_open: true })
}

/// A stream up to the end of its last whole record, so that no check sees half of one.
struct Progress {
    seen: Observation,
    /// Without records, whatever has arrived counts.
    records: Option<(RecordKind, Records)>,
    encoding: &'static Encoding,
    /// How many bytes have been read as lines, and how many belong to whole records.
    read: usize,
    complete: usize,
}

impl Progress {
    fn new(head: Observation) -> Self {
        let kind = if let Format::Records(kind) = Format::of(&head.headers) { Some(kind) } else { None };
        Self {
            records: kind.map(|kind| (kind, Records::new(kind))),
            encoding: body::charset(&head.headers).unwrap_or(UTF_8),
            seen: Observation { json: Ok(kind.unwrap_or(RecordKind::Line).value(Vec::new())), ..head },
            read: 0,
            complete: 0,
        }
    }

    /// Takes in the next record, if all of it has arrived.
    fn advance(&mut self, arrived: &[u8]) -> bool {
        let Some((kind, records)) = &mut self.records else {
            return std::mem::replace(&mut self.complete, arrived.len()) < arrived.len();
        };
        while let Some(line) = arrived.get(self.read..).and_then(|rest| rest.get(..first_line(rest)?)) {
            let ends_last_line = line == b"\n" && self.read > 0 && arrived.get(self.read - 1) == Some(&b'\r');
            self.read += line.len();
            if ends_last_line {
                continue;
            }
            let text = self.encoding.decode_without_bom_handling_and_without_replacement(line);
            let record = text.ok_or(BodyError::Charset(self.encoding.name())).and_then(|text| records.read(&text));
            let Some(record) = record.transpose() else { continue };
            if let Ok(value) = &mut self.seen.json
                && let Err(error) = record.and_then(|record| kind.append(value, record))
            {
                self.seen.json = Err(NotJson::because(&error));
            }
            self.complete = self.read;
            return true;
        }
        false
    }

    fn observed(&mut self, arrived: &[u8]) -> &Observation {
        let bytes = arrived.get(..self.complete).unwrap_or_default();
        if self.records.is_some() {
            let new = bytes.get(self.seen.bytes.len()..).unwrap_or_default();
            self.seen.text += &self.encoding.decode_without_bom_handling(new).0;
        } else {
            let (text, value) = body::read(bytes, &self.seen.headers);
            (self.seen.text, self.seen.json) = (text, value.map_err(NotJson::because));
        }
        self.seen.bytes = bytes.to_vec().into();
        &self.seen
    }
}
