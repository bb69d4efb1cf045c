//! Gives a statement its subjects, and so its meaning.

use super::aspect::{Aspect, aspects};
use super::claim::claims;
use super::context::{Context, Occasion, Sense, Understood};
use super::{follow_up, nesting};
use crate::check::Comparison;
use crate::project::Project;
use crate::task::Call;
use crate::task::reader::grammar::mention::keyed_thing;
use crate::task::reader::grammar::request::{unfilled, writes};
use crate::task::reader::grammar::statement::is_thing;
use crate::task::reader::grammar::syntax::{Mention, Operand, Part, Said, Statement};
use crate::task::reader::names::subjects::{ById, plainest};
use crate::task::reader::names::vocabulary::Vocabulary;
use crate::task::reader::words::class::Class::{self, *};
use crate::task::reader::words::scan::Form;
use crate::template::as_text;

/// A statement with one of these says that something is so, and is more than a look-up.
const ASSERTING: [Class; 10] = [Whether, Doubt, Modal, Copula, Be, Has, Contains, Lacks, Returns, FailsWith];

/// "The same for X" repeats at most this many statements.
const MOST_REPEATED: usize = 64;

/// The one meaning that the ways of parsing a run agree on.
pub(crate) fn agree(parses: &[Statement], context: &Context, words: &Vocabulary<'_>) -> Option<Understood> {
    let mut found: Vec<_> = parses.iter().filter_map(|statement| interpret(statement, context, words)).collect();
    let is_complete = |one: &Understood| !matches!(one.sense, Sense::Missing { .. } | Sense::Awaited);
    if found.iter().any(is_complete) {
        found.retain(is_complete);
    }
    let first = found.first()?;
    found.iter().all(|other| other.sense == first.sense && other.subjects == first.subjects).then(|| first.clone())
}

fn interpret(statement: &Statement, context: &Context, words: &Vocabulary<'_>) -> Option<Understood> {
    if statement.has(Repeat) && statement.topics.iter().flatten().all(is_thing) && !statement.subjects.is_empty() {
        return repeat(statement, context, words);
    }
    if let Some(placed) = place_former_and_latter(statement, context) {
        let mut understood = interpret(&placed, context, words)?;
        understood.after.recent.clone_from(&context.recent);
        return Some(understood);
    }
    if let Some(named) = names_subject(statement, context, words) {
        return interpret(&named, context, words);
    }
    let goes_on = statement.subjects.is_empty() && statement.identity.is_none() && !statement.has(Lookup);
    if let Some(action) = context.action.as_ref().filter(|_| goes_on && statement.verb.is_none()) {
        return follow_up::interpret(statement, action, context, words);
    }
    let mut understood = about(statement, context, words)?;
    let action = understood.subjects.first().filter(|_| statement.verb.is_some()).cloned();
    (understood.after.action, understood.after.has_moved_on) = (action, false);
    Some(understood)
}

/// The meaning of a statement about the subjects that it names or carries over.
pub(super) fn about(statement: &Statement, context: &Context, words: &Vocabulary<'_>) -> Option<Understood> {
    let mut after = context.clone();
    let subjects = subjects(statement, &mut after, words)?;
    if let Some(sense) = subjects.iter().find_map(|subject| unfilled_parameter(&subject.call)) {
        return Some(Understood { sense, subjects: Vec::new(), after: context.clone() });
    }
    if subjects.is_empty() {
        return missing(statement, context, words);
    }
    conclude(statement, subjects, context, after, words)
}

/// `after` is `context`, turned to `subjects`.
pub(super) fn conclude(
    statement: &Statement,
    subjects: Vec<Occasion>,
    context: &Context,
    mut after: Context,
    words: &Vocabulary<'_>,
) -> Option<Understood> {
    let mut statement = statement.clone();
    let sense = sense(&mut statement, &subjects, &after, words)?;
    let claims = matches!(sense, Sense::Claims(_) | Sense::Awaited);
    after.unclaimed &= !claims;
    if !statement.subjects.is_empty() {
        after.is_heading = !claims;
    }
    if let Sense::Claims(drafts) = &sense {
        after.within = nesting::after(drafts, &statement, &after.within, words)?;
    }
    let is_alone = subjects.len() == 1 && !writes(&subjects.first()?.call) && statement.identity.is_none();
    let is_new = !statement.subjects.is_empty() && context.current != subjects;
    match &mut after.repeatable {
        Some(earlier) if is_alone && !is_new && earlier.len() < MOST_REPEATED => earlier.push(statement.clone().into()),
        _ => after.repeatable = (is_alone && is_new).then(|| vec![statement.clone().into()]),
    }
    after.previous = Some(statement);
    Some(Understood { sense, subjects, after })
}

/// The statement with "the former" and "the latter" replaced by their calls, if it has either.
fn place_former_and_latter(statement: &Statement, context: &Context) -> Option<Statement> {
    let pair =
        Some(&context.recent).filter(|recent| recent.len() == 2 && !recent.iter().any(|one| writes(&one.call)))?;
    let mut placed = statement.clone();
    let others = placed.predicates.iter_mut().filter_map(|predicate| match &mut predicate.test {
        Said::Compare(_, Operand::Other(mention, _)) => Some(&mut **mention),
        _ => None,
    });
    let mut found = false;
    for mention in placed.subjects.iter_mut().chain(others) {
        if let Mention::OfTwo(place) = mention {
            (*mention, found) = (Mention::Earlier(pair.get(*place)?.call.clone()), true);
        }
    }
    found.then_some(placed)
}

/// "The order id is X", when no subject is known yet.
fn names_subject(statement: &Statement, context: &Context, words: &Vocabulary<'_>) -> Option<Statement> {
    let is_first =
        (context.current.is_empty() || context.borrowed) && statement.subjects.is_empty() && statement.negations == 0;
    let ([predicate], [topic]) = (statement.predicates.as_slice(), statement.topics.as_slice()) else { return None };
    let id = match &predicate.test {
        Said::Compare(Comparison::Eq, Operand::Text(token)) if token.is_literal() => token.text.clone(),
        Said::Compare(Comparison::Eq, Operand::Number(number, None)) => number.to_string(),
        _ => return None,
    };
    let Part::Name(name) = topic.last()? else { return None };
    let thing = if name.is(Resource) { name.key.clone() } else { keyed_thing(name, words)? };
    let subjects = vec![Mention::Id { id, thing: Some(thing) }];
    (is_first && statement.verb.is_none() && statement.identity.is_none() && !statement.has_any(&[Modal, Whether]))
        .then(|| Statement { subjects, ..Statement::default() })
}

pub(crate) fn call(mention: &Mention, verb: Option<&str>, words: &Vocabulary<'_>) -> Option<Call> {
    match mention {
        Mention::Request(call) | Mention::Earlier(call) => verb.is_none().then(|| call.clone()),
        Mention::OfTwo(_) => None,
        Mention::Id { id, thing } => {
            let guess = || words.only_candidate(id).filter(|_| thing.is_none() && verb.is_none());
            Some(words.settle(id, thing.as_deref(), verb).or_else(guess)?.call(id))
        }
    }
}

/// The same thing as `call`, read (with no verb) or acted on.
pub(super) fn sibling(call: &Call, verb: Option<&str>, words: &Vocabulary<'_>) -> Option<Call> {
    let own = words.by_id.iter().find(|by_id| Some(&by_id.operation.id) == call.operation.as_ref())?;
    let id = as_text(call.arguments.values().next()?.clone());
    let sibling = words.settle(&id, own.things.last().map(|thing| thing.as_str()), verb)?.call(&id);
    Some(Call { identity: call.identity.clone(), ..sibling })
}

/// `call` if it is a read, or else the read of the thing that it acts on.
pub(crate) fn as_read(call: &Call, project: &Project) -> Option<Call> {
    if call.may_write() { sibling(call, None, &Vocabulary::new(project, &[], &[], &[])) } else { Some(call.clone()) }
}

fn subjects(statement: &Statement, context: &mut Context, words: &Vocabulary<'_>) -> Option<Vec<Occasion>> {
    let verb = statement.verb.as_deref();
    let is_written = matches!(statement.subjects.first(), Some(Mention::Request(_)));
    // "Again" asks for another request. A read is made anew only after a write, and a state has no "again".
    let is_repeatable = match statement.subjects.first() {
        Some(Mention::Request(call)) if writes(call) => true,
        _ => verb.is_some() || (context.writes > 0 && (is_written || statement.has(Lookup))),
    };
    if statement.has(Again) && !statement.has(Then) && !is_repeatable {
        return None;
    }
    let mut calls: Vec<Call> =
        statement.subjects.iter().map(|mention| call(mention, verb, words)).collect::<Option<_>>()?;
    if calls.is_empty() {
        let carried = carried(statement, context)?;
        let is_write = carried.iter().any(|subject| writes(&subject.call));
        let about_answer = statement.has_any(&[Returns, Response, FailsWith]) && !statement.has(Lookup);
        let has_field = !statement.topics.iter().flatten().all(|part| matches!(part, Part::Http | Part::Duration));
        let about_state =
            has_field || statement.predicates.iter().any(|p| !matches!(p.test, Said::Compare(_, Operand::Number(..))));
        let reads_afresh = is_write && (statement.has(Lookup) || (context.acted && about_state && !about_answer));
        if is_write
            && verb.is_none()
            && !reads_afresh
            && statement.has_any(&[Then, Again, Pronoun, When])
            && context.acted
        {
            // "Delete X, then it returns 404" may be about either request.
            return None;
        }
        if verb.is_none() && !reads_afresh && (is_write || statement.identity.is_none()) {
            // A write is made only where it is named, so "again" and "as bob" cannot make another.
            return (!is_write || (statement.identity.is_none() && !statement.has(Again))).then_some(carried);
        }
        let anew = |subject: &Occasion| {
            if verb.is_some() || reads_afresh {
                sibling(&subject.call, verb, words)
            } else {
                Some(subject.call.clone())
            }
        };
        calls = carried.iter().map(anew).collect::<Option<_>>()?;
    } else if statement.identity.is_none() && context.identity.is_some() {
        // An identity from an earlier sentence may or may not be meant to go on.
        let identity = context.identity.clone().filter(|_| context.identity_is_near)?;
        calls.iter_mut().for_each(|call| call.identity = Some(identity.clone()));
    }
    if statement.identity.is_some() {
        calls.iter_mut().for_each(|call| call.identity.clone_from(&statement.identity));
        context.identity = statement.identity.clone().filter(|_| statement.identity_leads);
        context.identity_is_near = true;
    }
    let needs_body = |call: &Call| {
        call.body.is_none() && words.operation(call).is_some_and(|op| op.body.as_ref().is_some_and(|b| b.required))
    };
    // A question never makes a write: "is DELETE /a allowed?" and "has X been refunded?" ask about one.
    if calls.iter().any(|call| needs_body(call) || (writes(call) && statement.has(Ask))) {
        return None;
    }
    context.unclaimed &= !statement.has(Again) && verb.is_none();
    let subjects: Vec<_> = calls.into_iter().map(|call| context.occasion(call)).collect();
    if !subjects.is_empty() {
        context.turn_to(subjects.clone());
        context.acted = verb.is_some();
        context.is_written = is_written || (context.is_written && statement.subjects.is_empty());
    }
    Some(subjects)
}

fn carried(statement: &Statement, context: &Context) -> Option<Vec<Occasion>> {
    let compares = statement.predicates.iter().any(|p| matches!(p.test, Said::Same | Said::Respectively(_)));
    let several = statement.has_any(&[Plural, Both, Neither]) || compares;
    let spreads_over_topics = statement.topics.len() > 1 && !statement.has(Plural);

    match context.current.len() {
        _ if context.lost => None,
        1 if several && !spreads_over_topics && context.recent.len() > 1 => Some(context.recent.clone()),
        _ if context.is_unsure => None,
        1 if statement.has(Plural) => None,
        2.. if statement.has(Pronoun) && !several => None,
        _ => Some(context.current.clone()),
    }
}

fn sense(statement: &mut Statement, subjects: &[Occasion], context: &Context, words: &Vocabulary<'_>) -> Option<Sense> {
    let is_request = statement.has(Lookup) || matches!(statement.subjects.first(), Some(Mention::Request(_)));
    let only_names = statement.topics.is_empty() && statement.predicates.is_empty() && !statement.has_any(&ASSERTING);
    if statement.has(When) && !is_request && statement.verb.is_none() && !only_names {
        return None;
    }
    if statement.topics.iter().flatten().any(|part| matches!(part, Part::Awaited(_))) {
        return awaits(statement, subjects, context, words).then_some(Sense::Awaited);
    }
    let says_nothing = statement.predicates.is_empty() && statement.negations == 0;
    let may_be_order = says_nothing && statement.may_be_order && !statement.has(FieldWord);
    if may_be_order && !statement.has(Lookup) {
        return None;
    }
    if !says_nothing || (statement.has_any(&ASSERTING) && !statement.has(Ask) && !may_be_order) {
        let hoped_against = statement.has(Doubt)
            && !statement.predicates.iter().all(|p| match &p.test {
                Said::Compare(Comparison::Eq, Operand::Text(word)) => word.is(Value),
                test => matches!(test, Said::Valid),
            });
        // "Isn't it paid?" expects that it is.
        let is_rhetorical = statement.has(Whether) && statement.negations > 0;
        let is_unplaced = statement.has(Details) && statement.topics.iter().flatten().all(is_thing) && !is_request;
        if hoped_against || is_rhetorical || is_unplaced || (statement.has(Ask) && !statement.has(Repeat)) {
            return None;
        }
        return claims(statement, subjects, context, words).map(Sense::Claims);
    }
    if statement.has_any(&[Every, Any, Neither, Sorted, Length, Count, Sum, TypeWord]) {
        return None;
    }
    let mut paths = Vec::new();
    for subject in subjects {
        for aspect in aspects(statement, &subject.call, words)? {
            match aspect {
                Aspect::Whole => {}
                Aspect::Field(slot) => paths.push(slot.path.clone()),
                _ if statement.has(Ask) => {}
                _ => return None,
            }
        }
    }
    let is_named = !statement.subjects.is_empty() || statement.verb.is_some() || statement.identity.is_some();
    match paths.is_empty() {
        // "How much is X?" asks about a field without naming it.
        true if statement.has(Ask) && !statement.has(Repeat) => None,
        true => (is_named || statement.has_any(&[Lookup, Check])).then_some(Sense::Action),
        false => Some(Sense::Announcement(paths)),
    }
}

/// Whether the statement is `name = value` about a written request whose response has not been seen yet.
fn awaits(statement: &Statement, subjects: &[Occasion], context: &Context, words: &Vocabulary<'_>) -> bool {
    let ([topic], [predicate], [on]) = (statement.topics.as_slice(), statement.predicates.as_slice(), subjects) else {
        return false;
    };
    let ([Part::Awaited(name)], Said::Compare(_, value)) = (topic.as_slice(), &predicate.test) else { return false };
    let is_exact = match value {
        Operand::Number(_, unit) => unit.is_none(),
        Operand::Text(word) => statement.is_code || word.form == Form::Quoted,
        Operand::Boolean(_) | Operand::Null => true,
        _ => false,
    };
    let is_unseen = !words.has_seen(&on.call) && !words.fields(&on.call).has_name(&name.key);
    is_exact && is_unseen && context.is_written && !statement.has_any(&[Ask, Doubt, Every, Any])
}

fn unfilled_parameter(call: &Call) -> Option<Sense> {
    let operation = call.operation.clone().unwrap_or_else(|| format!("{} {}", call.method, call.target));
    Some(Sense::Missing { operation, parameter: unfilled(&call.target)?.to_owned() })
}

/// A statement with no subject at all is short of an id, if just one kind of thing would make sense of it.
fn missing(statement: &Statement, context: &Context, words: &Vocabulary<'_>) -> Option<Understood> {
    let said = || {
        statement.topics.iter().flatten().filter_map(|part| if let Part::Name(word) = part { Some(word) } else { None })
    };
    let is_named = |by_id: &&ById<'_>| said().any(|word| by_id.things.contains(&word.key));
    let does = |by_id: &&ById<'_>| statement.verb.as_ref().map_or(by_id.reads(), |verb| by_id.verbs.contains(verb));
    let is_only = words.readers().count() == 1 && (said().next().is_some() || context.previous.is_some());
    let by_id = plainest(words.by_id.iter().filter(does).filter(|by_id| is_only || is_named(by_id)))?;
    let mut statement = statement.clone();
    sense(&mut statement, &[Occasion { call: by_id.call("0"), writes: 0 }], context, words)?;
    let sense = Sense::Missing { operation: by_id.operation.id.clone(), parameter: by_id.parameter.name.clone() };
    Some(Understood { sense, subjects: Vec::new(), after: Context { previous: Some(statement), ..context.clone() } })
}

/// "Now do the same for X".
fn repeat(statement: &Statement, context: &Context, words: &Vocabulary<'_>) -> Option<Understood> {
    let is_plain = statement.predicates.is_empty() && statement.negations == 0 && statement.verb.is_none();
    let earlier = context.repeatable.as_ref().filter(|_| is_plain && !statement.has_any(&ASSERTING))?;
    let mut after = Context { action: None, ..context.clone() };
    let subjects = subjects(statement, &mut after, words)?;
    let mut drafts = Vec::new();
    for said in earlier {
        after.previous = None;
        match sense(&mut Statement::clone(said), &subjects, &after, words)? {
            Sense::Claims(more) => drafts.extend(more),
            Sense::Awaited => return None,
            _ => {}
        }
    }
    let sense = if drafts.is_empty() { Sense::Action } else { Sense::Claims(drafts) };
    Some(Understood { sense, subjects, after })
}
