//! Long text shows its beginning, and the rest on a click.

use maud::{Markup, html};

use super::plain;
use crate::report::words::Words;
use crate::text::shorten;

/// In a cell or a line.
pub(super) fn value(text: &str, words: Words) -> Markup {
    folded(&plain(text), 3, 160, words)
}

/// In a block of its own: a body, a reply, a stack trace.
pub(super) fn block(text: &str, words: Words) -> Markup {
    folded(&plain(text), 16, 1600, words)
}

fn folded(text: &str, lines: usize, characters: usize, words: Words) -> Markup {
    // Folding away a line or two would only cost a click.
    if text.lines().count() <= lines + lines / 2 && text.chars().count() <= characters + characters / 2 {
        return html! { (text) };
    }
    let start = text.lines().take(lines).collect::<Vec<_>>().join("\n") + " …";
    html! {
        details.fold {
            summary.own {
                span.closed { (shorten(&start, characters)) " " u { (words.get("unfold")) } }
                u.opened { (words.get("fold")) }
            }
            (text)
        }
    }
}

/// The first `shown` rows, and the others on a click.
pub(super) fn rows(rows: &[Markup], shown: usize, words: Words) -> Markup {
    let (first, others) = rows.split_at(if rows.len() > shown + 2 { shown } else { rows.len() });
    html! {
        @for row in first { (row) }
        @if !others.is_empty() {
            details.rest {
                summary { (words.number("more_rows", others.len())) }
                @for row in others { (row) }
            }
        }
    }
}
