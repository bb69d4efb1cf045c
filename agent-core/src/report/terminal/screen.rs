//! Lines of styled text. All text enters through [`Span`], which makes it printable and keeps it on one line, so
//! nothing from a response can move the cursor or pose as a line of ours.

use unicode_width::UnicodeWidthStr;

use crate::outcome::Verdict;
use crate::text::printable;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Look {
    pub colour: bool,
    /// Passing cases in full, and nothing folded away.
    pub verbose: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Plain,
    Strong,
    Faint,
    Good,
    Bad,
    Broken,
    Doubtful,
}

impl Style {
    pub(super) fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Good,
            Verdict::Fail => Self::Bad,
            Verdict::Error => Self::Broken,
            Verdict::Inconclusive => Self::Doubtful,
            Verdict::Skipped => Self::Faint,
        }
    }

    pub(super) fn on(self, text: impl AsRef<str>) -> Span {
        let text = printable(text.as_ref()).replace(['\n', '\t', '\r'], " ");
        Span { style: self, text, columns: 0 }
    }

    fn code(self) -> Option<&'static str> {
        match self {
            Self::Plain => None,
            Self::Strong => Some("1"),
            Self::Faint => Some("2"),
            Self::Good => Some("1;32"),
            Self::Bad => Some("1;31"),
            Self::Broken => Some("1;35"),
            Self::Doubtful => Some("1;33"),
        }
    }
}

pub(super) struct Span {
    style: Style,
    text: String,
    columns: usize,
}

impl Span {
    pub(super) fn width(&self) -> usize {
        self.text.width()
    }

    /// Takes up at least so many columns, when something follows it.
    pub(super) fn padded(self, columns: usize) -> Self {
        Self { columns, ..self }
    }
}

pub(super) struct Screen {
    pub look: Look,
    text: String,
}

impl Screen {
    pub(super) fn new(look: Look) -> Self {
        Self { look, text: String::new() }
    }

    /// The spans, two spaces apart.
    pub(super) fn line(&mut self, indent: usize, spans: impl IntoIterator<Item = Span>) {
        let mut gap = indent;
        for span in spans.into_iter().filter(|span| span.columns > 0 || !span.text.is_empty()) {
            if !span.text.is_empty() {
                self.text += &" ".repeat(std::mem::take(&mut gap));
                match span.style.code().filter(|_| self.look.colour) {
                    Some(code) => self.text.extend(["\x1b[", code, "m", &span.text, "\x1b[0m"]),
                    None => self.text += &span.text,
                }
            }
            gap += span.columns.saturating_sub(span.width()) + 2;
        }
        self.text.push('\n');
    }

    /// Text of several lines; the later ones hang below the first.
    pub(super) fn paragraph(&mut self, indent: usize, style: Style, text: &str) {
        for (number, line) in text.trim_end().lines().enumerate() {
            self.line(if number == 0 { indent } else { indent + 4 }, [style.on(line)]);
        }
    }

    /// An empty line, but never the first or two in a row.
    pub(super) fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub(super) fn finish(self) -> String {
        self.text.trim_end().to_owned() + "\n"
    }
}
