//! "Does not exist" and "is forbidden" stand for HTTP statuses, which a service with an `[envelope]` does not use.
//!
//! Only the task can say which of the service's codes is meant. Any refusal would not do: a dead token is one too.

use serde_json::Value;

use crate::check::{Check, Comparison, Envelope, Expr, Subject, Test};
use crate::project::Project;
use crate::task::reader::grammar::syntax::Said;
use crate::task::reader::meaning::context::{Draft, Found, Sense};
use crate::task::reader::words::class::Class;
use crate::task::reader::words::token::Token;

/// Such words mean a refusal where the task gives its code or its status too, and otherwise lose their meaning.
pub(crate) fn settle(found: &mut [Found], tokens: &[Token], project: &Project) {
    let envelope = |draft: &Draft| project.envelope_of(draft.on.call.service.as_deref());
    let is_loose = |one: &Found, draft: &Draft| envelope(draft).is_some() && is_in_words(one, draft, tokens);
    let drafts = || found.iter().flat_map(|one| one.drafts().iter().map(move |draft| (one, draft)));
    let exact =
        drafts().filter(|(one, draft)| envelope(draft).is_some_and(|own| pins(draft, own)) && !is_loose(one, draft));
    let pinned: Vec<_> = exact.map(|(_, draft)| draft.on.clone()).collect();
    for one in found {
        let (mut drafts, mut needs_code) = (one.drafts().to_vec(), false);
        for draft in drafts.iter_mut().filter(|draft| is_loose(one, draft)) {
            needs_code |= !pinned.contains(&draft.on);
            let test = Test::Compare(Comparison::Eq, Expr::Literal("rejected".into()));
            draft.check = Check { quantifier: None, left: Subject::Outcome.into(), test };
        }
        if needs_code {
            (one.sense, one.is_cause, one.needs_code) = (None, true, true);
            one.subjects.clear();
        } else if let Some(Sense::Claims(own)) = &mut one.sense {
            *own = drafts;
        }
    }
}

/// The status, if the check is that a response has one 4xx status.
fn refusing_status(check: &Check) -> Option<&Value> {
    let (Expr::Subject(Subject::HttpStatus), Test::Compare(Comparison::Eq, Expr::Literal(status))) =
        (&check.left, &check.test)
    else {
        return None;
    };
    status.as_u64().is_some_and(|status| (400..500).contains(&status)).then_some(status)
}

fn is_in_words(one: &Found, draft: &Draft, tokens: &[Token]) -> bool {
    let Some(status) = refusing_status(&draft.check) else { return false };
    let is_absence = one.statement.iter().flat_map(|said| &said.predicates).any(|p| matches!(p.test, Said::Exists));
    is_absence || !one.own(tokens).iter().any(|token| token.is(Class::Http) || token.number() == Some(status))
}

/// Whether the check names one code or one status.
fn pins(draft: &Draft, envelope: &Envelope) -> bool {
    let is_exact =
        matches!(&draft.check.test, Test::Compare(Comparison::Eq, Expr::Literal(code)) if !code.is_boolean());
    refusing_status(&draft.check).is_some() || (is_exact && envelope.is_judged_by(&draft.check))
}
