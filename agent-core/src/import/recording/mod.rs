//! Requests that were recorded or copied from a browser: HAR files and `curl` commands.
//!
//! Each request passes once, in order. `noise` drops what is no test, `links` finds the values that earlier responses
//! gave, `ownership` holds back a write to what was there before, and `checks` turns the response into suggestions.

mod checks;
pub(super) mod curl;
pub(super) mod har;
mod links;
mod noise;
mod ownership;
mod request;
mod slots;

use std::collections::HashSet;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use self::links::Links;
use self::noise::Noise;
use self::ownership::Effect;
use super::SAY;
use super::source::Source;
use crate::phrases::Lang;
use crate::task::curl::Curl;
use crate::text;

/// More than anybody would maintain, and it bounds the memory of an import.
const MOST_CALLS: usize = 5000;
const MOST_NAMED: usize = 10;

/// What was recorded of a response.
struct Answer {
    status: u16,
    /// In lower case, without parameters.
    media_type: String,
    headers: Vec<(String, String)>,
    json: Option<Value>,
}

struct Recording {
    source: Source,
    lang: Lang,
    links: Links,
    dropped: IndexMap<Noise, usize>,
    /// The reads since the last write.
    reads: HashSet<String>,
    /// The writes that are sent although they mention an id from before the recording.
    borrowing: IndexSet<String>,
    /// The place of the first request that there was no room for, and how many there were.
    beyond: Option<(String, usize)>,
}

impl Recording {
    fn new(file: &Path, lang: Lang) -> Self {
        let source = Source { is_sequence: true, ..Source::new(file) };
        let (links, dropped, reads, borrowing) = Default::default();
        Self { source, lang, links, dropped, reads, borrowing, beyond: None }
    }

    fn count_noise(&mut self, noise: Noise) {
        self.source.requests += 1;
        *self.dropped.entry(noise).or_default() += 1;
    }

    fn leave(&mut self, place: &str, reason: String) {
        self.source.requests += 1;
        self.source.leave(place, reason);
    }

    fn add(&mut self, place: String, name: Option<String>, sent: Curl, answer: Option<&Answer>) {
        if self.source.calls.len() >= MOST_CALLS {
            self.source.requests += 1;
            self.beyond.get_or_insert((place, 0)).1 += 1;
            return;
        }
        let address = sent.url.clone();
        let Some((mut call, cookies)) = request::call_of(sent, &place) else {
            return self.leave(&place, SAY.say(self.lang, "no_url", &[]));
        };
        let effect = Effect::of(&call);
        if effect != Effect::Reads {
            self.reads.clear();
        } else if let Some(answer) = answer {
            let read = format!("{:?} {cookies:?} {}", call.step.action, answer.status);
            if !self.reads.insert(text::digest(&[address.split('?').next().unwrap_or_default(), &read])) {
                return self.count_noise(Noise::Repeated);
            }
        }
        self.source.requests += 1;
        call.step.name = name;
        let mentions = self.links.mentions(&mut call);
        let is_held = ownership::changes_what_was_there(effect, &mentions, answer);
        if is_held {
            call.skip = Some(SAY.say(self.lang, "not_created", &[]));
            let method = call.step.request().map(|request| request.method.to_string()).unwrap_or_default();
            self.source.leave(&format!("{place} › {method}"), SAY.say(self.lang, "not_created", &[]));
        } else if effect == Effect::Adds && mentions.iter().any(|mention| mention.is_id && !mention.is_created) {
            self.borrowing.insert(call.step.action.title());
        }
        let path = call.step.request().map(|request| request.path().to_owned()).unwrap_or_default();
        let created = |(request, answer)| effect == Effect::Adds && ownership::has_created(request, answer);
        let has_created = call.step.request().zip(answer).is_some_and(created);
        // A call that is held back stands alone, so it keeps the ids that were recorded.
        self.links.fill(&mut call, &mut self.source.calls, is_held);
        let cookie = self.links.cookie_header(&cookies, call.is_login(), &mut self.source);
        request::set_credentials(&mut call, cookie);
        if let Some(answer) = answer {
            call.step.checks = checks::suggested(answer);
            call.returns = checks::outline(answer);
            if answer.status >= 500 {
                self.source.notes.insert(SAY.say(self.lang, "recorded_error", &[]));
            }
            if !is_held {
                self.links.learn(self.source.calls.len(), &path, has_created, answer);
            }
        }
        self.source.calls.push(call);
    }

    fn finish(self) -> Source {
        let Self { mut source, lang, dropped, borrowing, beyond, .. } = self;
        let named = |all: Vec<&str>| {
            let more = if all.len() > MOST_NAMED { ", …" } else { "" };
            all.into_iter().take(MOST_NAMED).collect::<Vec<_>>().join(", ") + more
        };
        let mut notes = Vec::new();
        for (noise, count) in dropped {
            let what = SAY.say(lang, noise.phrase(), &[]);
            notes.push(SAY.say(lang, "dropped_noise", &[("file", &source.file), ("what", &what), ("count", &count)]));
        }
        if source.calls.iter().any(|call| !call.step.checks.is_empty()) {
            notes.push(SAY.say(lang, "suggested_checks", &[]));
        }
        if !borrowing.is_empty() {
            let requests = named(borrowing.iter().map(String::as_str).collect());
            notes.push(SAY.say(lang, "borrowed_ids", &[("requests", &requests)]));
        }
        let hosts: IndexSet<&str> = source.calls.iter().filter_map(|call| call.host.url.as_deref()).collect();
        if hosts.len() > 1 {
            notes.push(SAY.say(lang, "several_hosts", &[("hosts", &named(hosts.into_iter().collect()))]));
        }
        source.notes.extend(notes);
        if let Some((place, count)) = beyond {
            source.leave(&place, SAY.say(lang, "too_many_requests", &[("count", &count), ("most", &MOST_CALLS)]));
        }
        source
    }
}
