//! After "the customer's name is X", "the status" may be the customer's as well as the subject's own.

use super::context::Draft;
use crate::check::{Expr, Segment, Subject};
use crate::task::reader::grammar::syntax::{Part, Statement};
use crate::task::reader::names::fields::Slot;
use crate::task::reader::names::vocabulary::Vocabulary;
use crate::task::reader::words::class::Class;

/// What later statements may go on about, once these claims are made. `None` if the claims themselves could be about
/// a field inside `within`, the object that the statement before was about.
pub(crate) fn after(
    drafts: &[Draft],
    statement: &Statement,
    within: &[Segment],
    words: &Vocabulary<'_>,
) -> Option<Vec<Segment>> {
    let said = || statement.topics.iter().flatten();
    let is_exact = statement.has(Class::Response) || said().any(|part| matches!(part, Part::Path(_)));
    let mut next = within.to_vec();
    for draft in drafts {
        let fields = words.fields(&draft.on.call);
        for expr in draft.check.expressions() {
            let Expr::Subject(Subject::Path(path)) = expr else { continue };
            let Some(slot) = fields.at(path) else { continue };
            let is_rival = |other: &Slot| {
                let is_said = said().any(|part| matches!(part, Part::Name(word) if other.is_named(&word.key)));
                other.segments.starts_with(within) && (is_said || other.field.name == slot.field.name)
            };
            let leaves = !within.is_empty() && !slot.segments.starts_with(within);
            if leaves && !is_exact && fields.slots.iter().any(is_rival) {
                return None;
            }
            next = slot.holder().map_or(next, <[Segment]>::to_vec);
        }
    }
    Some(next)
}
