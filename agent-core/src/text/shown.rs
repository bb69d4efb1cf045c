//! Text that is safe and short enough to show.

use std::borrow::Cow;

/// Without terminal escape sequences and control characters (`\n` and `\t` stay).
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let unsafe_to_show = |c: char| {
        (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(unsafe_to_show) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    let mut rest = text.chars().peekable();
    while let Some(c) = rest.next() {
        if c == '\u{1b}' && rest.next_if_eq(&'[').is_some() {
            while rest.next_if(|c| matches!(c, ' '..='?')).is_some() {}
            rest.next_if(|c| matches!(c, '@'..='~'));
        } else if c == '\u{1b}' && rest.next_if_eq(&']').is_some() {
            while rest.next_if(|c| !c.is_control()).is_some() {}
        } else if c == '\u{1b}' {
            rest.next_if_eq(&'\\');
        } else if !unsafe_to_show(c) {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// [`printable`], with each run of white space as one blank.
pub(crate) fn one_line(text: &str) -> String {
    printable(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters, ending in `…` when cut.
pub(crate) fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    match limit.checked_sub(1) {
        _ if text.chars().nth(limit).is_none() => Cow::Borrowed(text),
        Some(kept) => Cow::Owned(text.chars().take(kept).chain(['…']).collect()),
        None => Cow::Borrowed(""),
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |text: &str| text.chars().take(100).filter(|c| !"_- ".contains(*c)).collect::<String>().to_lowercase();
    let word = fold(word);
    let length = word.chars().count();
    let allowed = if length < 3 { 0 } else { (length / 3).min(3) };
    let scored = candidates.into_iter().filter_map(|candidate| {
        let folded = fold(candidate);
        let distance = strsim::osa_distance(&word, &folded);
        let shares_start =
            length.min(folded.chars().count()) >= 4 && (word.starts_with(&folded) || folded.starts_with(&word));
        (distance <= allowed || shares_start).then_some((distance, candidate))
    });
    scored.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shown_text_has_no_escapes_and_is_cut_between_characters() {
        assert_eq!(printable("a\u{1b}[31mb\u{1b}]0;title\u{7}c\r\n\u{202e}d"), "abc\nd");
        assert_eq!([shorten("支付失败", 4), shorten("支付失败", 3), shorten("a", 0)], ["支付失败", "支付…", ""]);
    }

    #[test]
    fn only_a_likely_misspelling_gets_a_suggestion() {
        let meant = |word| nearest(word, ["expect", "http_status", "as"]);
        assert_eq!(
            ["exepct", "httpStatus", "id", "colour"].map(meant),
            [Some("expect"), Some("http_status"), None, None]
        );
    }
}
