//! The tester's words, and the quotes that tie a plan to them.

use std::ops::Range;

use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

use super::parts::holds_word;
use crate::case::Case;
use crate::{template, text};

const LONGEST_NAME: usize = 80;
const ELLIPSIS: &str = " … ";

/// What the earlier turns of a conversation left to this one.
#[derive(Debug, Clone, Default)]
pub(crate) struct Earlier {
    /// The task is a turn of a conversation, perhaps the first.
    pub is_conversation: bool,
    /// The user's own words, which may name the thing under test.
    pub turns: Vec<String>,
    /// What was captured. A planner is told the names alone.
    pub variables: Map<String, Value>,
    /// Those of the variables that name something that the conversation created.
    pub created: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Task {
    pub text: String,
    pub earlier: Earlier,
}

impl Task {
    /// The case without its steps.
    pub(crate) fn heading(&self) -> Case {
        let task = self.text.trim();
        let first_line = task.lines().next().unwrap_or_default().trim_end_matches([':', '：', ' ']);
        Case {
            name: text::shorten(&text::printable(first_line), LONGEST_NAME).into_owned(),
            task: Some(text::printable(task).into_owned()),
            // They are values from responses, and a case's `vars` are templates.
            vars: self
                .earlier
                .variables
                .iter()
                .map(|(name, value)| (name.clone(), template::escape_value(value)))
                .collect(),
            ..Case::default()
        }
    }

    /// Whether the user wrote `word`, and not as a part of a longer id or number.
    pub(crate) fn says(&self, word: &str) -> bool {
        self.texts().any(|text| holds_word(text, word))
    }

    /// Whether the user wrote this whole path: `old/a.csv` and `a.csv.bak` do not name `a.csv`.
    pub(crate) fn names_file(&self, path: &str) -> bool {
        let path = path.strip_prefix("./").unwrap_or(path);
        let in_path = |c: char| c.is_ascii_alphanumeric() || "_-./\\".contains(c);
        let is_whole = |text: &str, at: usize| {
            let (before, after) = (text.get(..at).unwrap_or_default(), text.get(at + path.len()..).unwrap_or_default());
            !before.strip_suffix("./").unwrap_or(before).ends_with(in_path)
                && !after.trim_start_matches('.').starts_with(in_path)
        };
        !path.is_empty() && self.texts().any(|text| text.match_indices(path).any(|(at, _)| is_whole(text, at)))
    }

    /// The user's own spelling of `quote`, if this turn or an earlier one has those words.
    pub(crate) fn quote(&self, quote: &str) -> Option<String> {
        self.texts().find_map(|text| spelling(text, quote))
    }

    /// The same, from this turn alone: an earlier turn cannot ask for a write now.
    pub(crate) fn own_quote(&self, quote: &str) -> Option<String> {
        spelling(&self.text, quote)
    }

    /// The stretches of the task that none of the quotes touches.
    pub(crate) fn background<'a>(&self, quotes: impl IntoIterator<Item = &'a String>) -> Vec<String> {
        let folded = Folded::of(&self.text);
        let used: Vec<Range<usize>> =
            quotes.into_iter().flat_map(|quote| quote.split(ELLIPSIS)).flat_map(|part| folded.find(part)).collect();
        let mut stretches: Vec<Range<usize>> = Vec::new();
        for piece in pieces(&self.text) {
            match stretches.last_mut() {
                _ if used.iter().any(|span| span.start < piece.end && piece.start < span.end) => {}
                Some(last) if last.end == piece.start => last.end = piece.end,
                _ => stretches.push(piece),
            }
        }
        let words = stretches.into_iter().filter_map(|stretch| self.text.get(stretch));
        let words = words.filter(|words| words.contains(char::is_alphabetic));
        words.map(|words| tidy(words).trim_end_matches([',', '，', ';', '；']).to_owned()).collect()
    }

    fn texts(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.text).chain(self.earlier.turns.iter().rev())
    }
}

/// Models change case, width, spacing and quotation marks when they copy, and shorten with `…`.
fn spelling(text: &str, quote: &str) -> Option<String> {
    let folded = Folded::of(text);
    let in_order = |parts: &[&str]| {
        let mut from = 0;
        let found = parts.iter().map(|part| {
            let span = folded.find(part).into_iter().find(|span| span.start >= from)?;
            from = span.end;
            text.get(span).map(tidy)
        });
        Some(found.collect::<Option<Vec<String>>>()?.join(ELLIPSIS))
    };
    let shortened = quote.replace("...", "…");
    let parts: Vec<&str> = shortened.split('…').filter(|part| !part.trim().is_empty()).collect();
    let without_stop = quote.trim().trim_end_matches(['.', '。', ',', '，']);
    let found = in_order(&[quote]).or_else(|| in_order(&[without_stop])).or_else(|| in_order(&parts));
    found.filter(|words| words.contains(char::is_alphanumeric))
}

fn tidy(words: &str) -> String {
    text::one_line(&text::printable(words))
}

/// A text in lower case and without spaces, which remembers where each of its bytes came from.
struct Folded {
    text: String,
    sources: Vec<Range<usize>>,
}

impl Folded {
    fn of(original: &str) -> Self {
        let (mut text, mut sources) = (String::new(), Vec::new());
        for (at, c) in original.char_indices() {
            for plain in c.nfkc().flat_map(char::to_lowercase).filter(|c| !c.is_whitespace()) {
                text.push(if "\"'`“”‘’「」".contains(plain) { '"' } else { plain });
            }
            sources.resize(text.len(), at..at + c.len_utf8());
        }
        Self { text, sources }
    }

    /// Each place of `words` in the original.
    fn find(&self, words: &str) -> Vec<Range<usize>> {
        let wanted = Self::of(words).text;
        let span = |(at, found): (usize, &str)| {
            Some(self.sources.get(at)?.start..self.sources.get(at + found.len().checked_sub(1)?)?.end)
        };
        self.text.match_indices(&wanted).filter_map(span).collect()
    }
}

/// The text cut after each line, sentence and comma.
fn pieces(text: &str) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let (mut start, mut previous) = (0, ' ');
    for (at, c) in text.char_indices() {
        if "\n。！？；，".contains(c) || (c == ' ' && ".!?;,".contains(previous)) {
            pieces.push(start..at + c.len_utf8());
            start = at + c.len_utf8();
        }
        previous = c;
    }
    pieces.push(start..text.len());
    pieces
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn task(text: &str) -> Task {
        Task { text: text.to_owned(), ..Task::default() }
    }

    #[test]
    fn a_quote_is_given_back_as_the_user_spelt_it() {
        let task = task("查 Ａ１：名称“灯”，\n状态 为 Open. Not as ...992");
        assert_eq!(task.quote("a1:名称\"灯\"").as_deref(), Some("Ａ１：名称“灯”"));
        assert_eq!(task.quote("名称...状态为open。").as_deref(), None);
        assert_eq!(task.quote("名称...状态为open").as_deref(), Some("名称 … 状态 为 Open"));
        assert_eq!(task.quote("not as ...992.").as_deref(), Some("Not as ...992"));
        assert_eq!(
            [task.quote("状态…名称"), task.quote(""), task.quote("…"), task.quote("，")],
            [None, None, None, None]
        );
    }

    #[test]
    fn background_is_what_no_quote_touches() {
        let task = task("BUG-7: totals were wrong, sorry.\n1. GET /a\n2. the total is 3. Thanks!");
        let quotes = ["GET /a".to_owned(), "total is 3".to_owned()];
        assert_eq!(task.background(&quotes), ["BUG-7: totals were wrong, sorry. 1.", "Thanks!"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_words_of_a_task_can_be_quoted(before in "\\PC{0,12}", words in "[a-z订单Ａ1]\\PC{0,12}", after in "\\PC{0,12}") {
            let task = task(&format!("{before}{words}{after}"));
            let quote = task.quote(&words);
            prop_assert!(quote.is_some());
            prop_assert!(task.background(&quote).iter().all(|rest| rest.len() < task.text.len() * 4));
        }
    }
}
