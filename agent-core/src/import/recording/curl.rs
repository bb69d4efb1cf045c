//! A file of `curl` commands, as browsers copy them for bash or for the Windows command prompt.

use std::path::Path;

use super::Recording;
use super::noise::Noise;
use crate::import::SAY;
use crate::import::source::Source;
use crate::phrases::Lang;
use crate::task::curl::{self, Inexact};

/// What may stand between two commands, or before one that was copied from a terminal.
const BETWEEN: [char; 7] = [' ', '\t', ';', '&', '$', '>', '\u{a0}'];

pub(in crate::import) fn has_command(content: &str) -> bool {
    content.lines().any(|line| line.trim_start_matches(BETWEEN).split([' ', '.']).next() == Some("curl"))
}

pub(in crate::import) fn read(file: &Path, content: &str, lang: Lang) -> Source {
    let mut recording = Recording::new(file, lang);
    let (mut rest, mut number, mut comment, mut other_lines) = (content, 1, None, 0);
    while !rest.is_empty() {
        rest = rest.trim_start_matches(BETWEEN);
        let (line, place) = (rest.lines().next().unwrap_or_default(), format!("line {number}"));
        let mut length = line.len() + 1;
        if let Some((command, end)) = curl::command(rest) {
            let after = rest.get(end..).and_then(|after| after.lines().next()).unwrap_or_default();
            let has_next = after.trim_start().starts_with([';', '&']);
            length = if has_next { end } else { end + after.len() + 1 };
            let is_whole = has_next || after.trim().is_empty() || after.trim_start().starts_with(['|', '>', '#', '2']);
            let name = comment.take();
            match command.and_then(|sent| if is_whole { Ok(sent) } else { Err(Inexact::Arguments) }) {
                Ok(sent) => match Noise::of_request(&sent.method, &sent.url, &sent.headers) {
                    Some(noise) => recording.count_noise(noise),
                    None => recording.add(place, name, sent, None),
                },
                Err(Inexact::Shell) => recording.leave(&place, SAY.say(lang, "curl_shell", &[])),
                Err(Inexact::Option(name)) => {
                    recording.leave(&place, SAY.say(lang, "curl_option", &[("option", &name)]))
                }
                Err(Inexact::Arguments) => recording.leave(&place, SAY.say(lang, "curl_arguments", &[])),
            }
        } else if let Some(words) = ["#", "::", "REM ", "rem "].iter().find_map(|mark| line.strip_prefix(mark)) {
            let words = crate::text::one_line(words.trim_start_matches('#'));
            let is_title = !words.is_empty() && !words.starts_with('!') && !words.contains("curl ");
            comment = Some(words).filter(|words| is_title && crate::secret::find_typed(words).is_empty());
        } else if line.contains("curl ") {
            recording.leave(&place, SAY.say(lang, "curl_shell", &[]));
        } else if !line.trim().is_empty() && !line.starts_with("```") {
            other_lines += 1;
        }
        number += rest.bytes().take(length).filter(|byte| *byte == b'\n').count();
        rest = rest.get(length..).unwrap_or_default();
    }
    let mut source = recording.finish();
    if other_lines > 0 {
        source.notes.insert(SAY.say(lang, "other_lines", &[("file", &source.file), ("count", &other_lines)]));
    }
    source
}
