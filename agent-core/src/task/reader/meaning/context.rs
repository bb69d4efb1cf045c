//! What earlier statements leave for later ones to lean on, and what a statement comes to.

use std::ops::Range;
use std::sync::Arc;

use crate::check::{Check, Expr, JsonPath, Segment, Subject};
use crate::task::Call;
use crate::task::reader::grammar::cut::Joint;
use crate::task::reader::grammar::request::writes;
use crate::task::reader::grammar::syntax::{Part, Statement};
use crate::task::reader::words::token::Token;

/// One making of a call. Reads with no write between them are the same one.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Occasion {
    pub call: Call,
    /// How many writes come before it, itself included.
    pub writes: usize,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Context {
    /// What "it" or a statement with no subject is about.
    pub current: Vec<Occasion>,
    /// The latest subjects, for "both" and "they".
    pub recent: Vec<Occasion>,
    /// The subject is not named yet, but comes later or from another turn.
    pub borrowed: bool,
    /// Something that was not understood may have changed what "it" is.
    pub lost: bool,
    /// The current subject is a write that was asked for by a verb, so its fields are read afresh.
    pub acted: bool,
    /// The write that a verb asked for, until another request is named.
    pub action: Option<Occasion>,
    /// Since that write, words such as "then" or "it is gone" have turned to a later request.
    pub has_moved_on: bool,
    /// The current subject is a request that was written out.
    pub is_written: bool,
    /// The current subject was named on its own ("test X"), so it is the subject of the sentences after it too.
    pub is_heading: bool,
    /// Several subjects were named in earlier sentences, and none heads this one.
    pub is_unsure: bool,
    /// The object or array that the latest claims were about, which a later name may be about too.
    pub within: Vec<Segment>,
    /// Nothing has been claimed of the current subject yet.
    pub unclaimed: bool,
    pub writes: usize,
    /// An identity that was named ahead of an earlier subject.
    pub identity: Option<String>,
    /// The statement just before, in the same sentence, or one that only named a topic.
    pub previous: Option<Statement>,
    /// The same sentence named that identity.
    pub identity_is_near: bool,
    /// What "the same for X" would repeat; `None` once that is not clear.
    pub repeatable: Option<Vec<Arc<Statement>>>,
}

/// How many subjects "they" can reach back to.
const RECENT: usize = 8;

impl Context {
    pub(crate) fn occasion(&mut self, call: Call) -> Occasion {
        // "Test POST /a: POST /a must return 201" is one request.
        if let [current] = self.current.as_slice()
            && current.call == call
            && self.unclaimed
            && !self.borrowed
        {
            return current.clone();
        }
        self.writes += usize::from(call.may_write());
        Occasion { call, writes: self.writes }
    }

    pub(crate) fn turn_to(&mut self, subjects: Vec<Occasion>) {
        self.recent.retain(|earlier| !subjects.contains(earlier) && earlier.writes == self.writes);
        self.recent.extend(subjects.iter().cloned());
        self.recent.drain(..self.recent.len().saturating_sub(RECENT.max(subjects.len())));
        self.unclaimed |= self.current != subjects;
        self.current = subjects;
        (self.borrowed, self.lost, self.acted, self.is_unsure) = (false, false, false, false);
        self.within.clear();
    }

    pub(crate) fn topics(&self) -> &[Vec<Part>] {
        self.previous.as_ref().map_or(&[], |previous| &previous.topics)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Draft {
    pub on: Occasion,
    pub check: Check,
    pub rule: Option<String>,
    /// The other call, and its field that the variable [`BORROWED`] stands for.
    pub borrow: Option<(Occasion, JsonPath)>,
}

/// Stands for the borrowed field until the calls have their numbers.
pub(crate) const BORROWED: &str = "other";

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Sense {
    Directive,
    Action,
    /// "Check the amount": an action only if something is then claimed of these fields.
    Announcement(Vec<JsonPath>),
    Claims(Vec<Draft>),
    /// `errno = 104`: a claim in an exact form, about a field that the response has yet to show.
    Awaited,
    Missing {
        operation: String,
        parameter: String,
    },
    SavedCases(Vec<String>),
}

/// A statement that was understood.
#[derive(Debug, Clone)]
pub(crate) struct Understood {
    pub sense: Sense,
    pub subjects: Vec<Occasion>,
    pub after: Context,
}

/// A clause, before its calls have their numbers.
pub(crate) struct Found {
    pub tokens: Range<usize>,
    /// What joins it to the clause before.
    pub joint: Joint,
    /// Its sentence ends in a question mark.
    pub is_question: bool,
    /// It has no meaning through its own words, rather than through those of another clause.
    pub is_cause: bool,
    /// It was understood, but only the service's own code could show that it holds.
    pub needs_code: bool,
    pub sense: Option<Sense>,
    pub statement: Option<Statement>,
    pub subjects: Vec<Occasion>,
}

impl Found {
    pub(crate) fn own<'a>(&self, tokens: &'a [Token]) -> &'a [Token] {
        tokens.get(self.tokens.clone()).unwrap_or_default()
    }

    pub(crate) fn write(&self) -> Option<&Occasion> {
        self.subjects.iter().find(|subject| writes(&subject.call))
    }

    pub(crate) fn drafts(&self) -> &[Draft] {
        if let Some(Sense::Claims(drafts)) = &self.sense { drafts } else { &[] }
    }

    pub(crate) fn claims(&self) -> bool {
        matches!(self.sense, Some(Sense::Claims(_) | Sense::Awaited))
    }

    pub(crate) fn is_about_status(&self) -> bool {
        self.drafts()
            .iter()
            .any(|draft| matches!(draft.check.left, Expr::Subject(Subject::HttpStatus | Subject::Outcome)))
    }
}
