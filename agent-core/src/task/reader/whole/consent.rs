//! Whether a task asks for its writes. A write cannot be taken back, so it needs more than a possible reading: the
//! whole task is understood, and the write is a plain command about exactly one thing.

use crate::task::reader::grammar::cut::Joint;
use crate::task::reader::grammar::syntax::{Mention, Operand, Part, Statement};
use crate::task::reader::meaning::aspect::{operands, status};
use crate::task::reader::meaning::context::{Context, Found, Occasion, Sense};
use crate::task::reader::words::class::Class::{self, *};
use crate::task::reader::words::scan::{Form, is_method};
use crate::task::reader::words::token::Token;

/// What may stand in any command, beside its verb and its object.
const AROUND: [Class; 9] = [InCommand, Then, Again, Finally, As, Identity, AsEnd, Anonymous, BadCredentials];
/// These say that something is expected of the answer.
const EXPECTING: [Class; 3] = [Modal, Returns, FailsWith];

/// Whether a statement with a verb is "cancel order X" or "cancelling order X returns 409", and no more than that.
pub(crate) fn is_command(own: &[Token], said: &Statement, context: &Context) -> bool {
    let end = own.iter().position(|token| token.is_any(&EXPECTING)).unwrap_or(own.len());
    let mut words = own.iter().take(end).filter(|token| !token.is_any(&AROUND) || token.is(Verb));
    let Some(verb) = own.iter().find(|token| Some(&token.key) == said.verb.as_ref()) else { return false };
    let leads = words.next().is_some_and(|first| first.span == verb.span || first.is(ObjectMarker));
    let fields = || said.topics.iter().flatten().filter(|part| !matches!(part, Part::Http | Part::Duration));
    let (id, is_whole) = match said.subjects.as_slice() {
        [Mention::Id { id, .. }] => (Some(id), fields().next().is_none()),
        // In "X has a note. Remove it", "it" may be the note.
        // In "delete X. Cancel it", it may be the deletion.
        [] => {
            let is_clear = context.recent.len() <= 1 && context.within.is_empty() && context.writes == 0;
            (None, is_clear && !(verb.is(Remove) && said.has(Pronoun)) && fields().count() <= 1)
        }
        _ => return false,
    };
    let is_object = |token: &Token| Some(&token.text) == id || token.is_any(&[Resource, Key, Pronoun]);
    let is_plain = words.all(|token| token.span == verb.span || is_object(token));
    let fits_end = match said.predicates.is_empty() {
        true => end == own.len() && !verb.key.ends_with("ing"),
        false => end < own.len() && operands(said).next().is_some() && operands(said).all(|one| status(one).is_some()),
    };
    leads && is_whole && is_plain && fits_end
}

/// The statement that keeps the task's writes from being made, if one does.
fn obstacle(found: &[Found], tokens: &[Token]) -> Option<usize> {
    let last = found.iter().rev().find_map(Found::write)?;
    let last_write = found.iter().position(|one| one.write() == Some(last))?;
    let is_unclear = |(at, one): (usize, &Found)| match one.sense {
        // On its own, `dryRun = true` may be a setting of the request. Before a write, it may prove to mean nothing.
        Some(Sense::Awaited) => at < last_write || (one.joint == Joint::Start && !expects(one, tokens)),
        // A word in capitals looks like an id, and may be "NEVER" or "TODO".
        Some(Sense::Action) => {
            one.write().is_none()
                && !one.statement.as_ref().is_some_and(|said| {
                    said.has_any(&[Check, Lookup]) || matches!(said.subjects.first(), Some(Mention::Request(_)))
                })
        }
        None | Some(Sense::Missing { .. } | Sense::SavedCases(_)) => true,
        _ => false,
    };
    found.iter().enumerate().position(is_unclear).or_else(|| {
        (0..found.len()).find(|&at| {
            let Some((before, [one, after @ ..])) = found.split_at_checked(at) else { return false };
            let is_new = |write: &&Occasion| before.iter().all(|earlier| earlier.write() != Some(write));
            one.write().filter(is_new).is_some_and(|write| !is_asked(write, before, one, after, tokens))
        })
    })
}

fn is_asked(write: &Occasion, before: &[Found], one: &Found, after: &[Found], tokens: &[Token]) -> bool {
    let (own, Some(said)) = (one.own(tokens), &one.statement) else { return false };
    let is_repeated = before.iter().filter_map(Found::write).any(|earlier| earlier.call == write.call);
    let is_doubted = one.is_question || said.has_any(&[Whether, Doubt, Ask]) || own.iter().any(|token| token.is(Past));
    if is_doubted || one.subjects.len() > 1 || (is_repeated && !said.has(Again)) {
        return false;
    }
    let is_tested = one.claims() || after.iter().any(Found::claims);
    // Under "To do:" or after "Review", a request with nothing expected of it is only being talked about.
    let is_heading = |earlier: &Found| {
        earlier.sense == Some(Sense::Directive) && earlier.own(tokens).iter().any(|t| t.is_any(&[Label, Check, Modal]))
    };
    let mut lead = own.iter().take_while(|token| !is_method(&token.text) && !is_address(token));
    let is_plain = said.verb.is_some() || lead.all(|token| token.is_any(&AROUND) || token.is(Send));
    let is_mentioned = (!is_plain || before.iter().any(is_heading)) && !is_tested;
    let is_reported = before.iter().any(|earlier| earlier.own(tokens).iter().any(|token| token.is(Directive)));
    let is_complete = match one.claims() {
        true => expects(one, tokens),
        false => (said.verb.is_some() || said.topics.is_empty()) && ends_command(after, tokens),
    };
    is_complete && !is_mentioned && !is_reported
}

fn is_address(token: &Token) -> bool {
    matches!(token.form, Form::Path | Form::Curl(_))
}

/// What follows a command may be more of it: "refund X, amount 50", "remove X: note", "delete X and Y".
fn ends_command(after: &[Found], tokens: &[Token]) -> bool {
    let is_idle = |one: &&Found| one.sense == Some(Sense::Directive);
    let is_announced = after.iter().take_while(is_idle).any(|one| expects(one, tokens));
    after.iter().find(|one| !is_idle(one)).is_none_or(|next| {
        let has_verb =
            next.statement.as_ref().is_some_and(|said| said.verb.is_some() || said.has_any(&[Check, Lookup]));
        let is_request = next.own(tokens).iter().any(is_address);
        next.joint != Joint::Weak && (is_announced || has_verb || is_request || expects(next, tokens))
    })
}

/// Whether the words themselves say that they are an expectation, which "status is open" and "is forbidden" do not.
fn expects(one: &Found, tokens: &[Token]) -> bool {
    let is_code = |operand: &Operand| !matches!(operand, Operand::Text(_)) && status(operand).is_some();
    let gives_status = one.is_about_status() && one.statement.as_ref().is_some_and(|said| operands(said).any(is_code));
    gives_status || one.own(tokens).iter().any(|token| token.is_any(&EXPECTING) || token.is_any(&[Check, Label]))
}

/// Unless all are asked for, takes the writes out of a task, and with them all that would have come after the first.
pub(crate) fn withdraw_unasked(found: &mut [Found], tokens: &[Token]) {
    let Some(obstacle) = obstacle(found, tokens) else { return };
    if found.iter().all(|one| !one.is_cause)
        && let Some(cause) = found.get_mut(obstacle)
    {
        (cause.sense, cause.is_cause) = (None, true);
    }
    for one in found.iter_mut().skip_while(|one| one.write().is_none()) {
        one.sense.take_if(|sense| *sense != Sense::Directive);
        one.subjects.clear();
    }
}
