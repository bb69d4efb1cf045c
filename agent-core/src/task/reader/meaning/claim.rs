//! Spreads a statement over its subjects and topics, and fills in what it leaves unsaid.

use super::aspect::{Aspect, aspects, implied, operands};
use super::checks::{Builder, opposite};
use super::context::{BORROWED, Context, Draft, Occasion};
use super::interpret::call;
use crate::check::{Check, Comparison, Expr, Kind, Subject, Test};
use crate::json::JsonKind;
use crate::task::reader::grammar::request::writes;
use crate::task::reader::grammar::statement::{is_deadline, is_thing};
use crate::task::reader::grammar::syntax::{Mention, Operand, Part, Predicate, Said, Statement, Unit};
use crate::task::reader::names::fields::Slot;
use crate::task::reader::names::vocabulary::Vocabulary;
use crate::task::reader::words::class::Class::*;
use crate::task::reader::words::lexicon::name_key;

/// `statement` is completed with what it takes over from the one before, so that the next can lean on it in turn.
pub(crate) fn claims(
    statement: &mut Statement,
    subjects: &[Occasion],
    context: &Context,
    words: &Vocabulary<'_>,
) -> Option<Vec<Draft>> {
    complete(statement, subjects.first()?, context, words)?;
    let negated = statement.is_negated() != statement.has(Neither);
    // "Not a negative number" denies the sign, not the type.
    if negated && statement.predicates.len() > 1 {
        statement.predicates.retain(|predicate| !matches!(predicate.test, Said::Is(Kind::Number | Kind::String)));
    }
    if (negated && statement.predicates.len() > 1) || (statement.has(Neither) && subjects.len() < 2) {
        return None;
    }
    let statement = &*statement;
    if statement.has(Elapsed) && !context.is_written {
        return None;
    }
    let mut drafts = Vec::new();
    for (row, on) in subjects.iter().enumerate() {
        let is_written = |said: &Statement| matches!(said.subjects.first(), Some(Mention::Request(_)));
        let was_asked = |said: &Statement| said.predicates.is_empty() && (said.has(Lookup) || is_written(said));
        let is_request = on.call.operation.is_none()
            || writes(&on.call)
            || is_written(statement)
            || context.previous.as_ref().is_some_and(was_asked);
        let mut all = aspects(statement, &on.call, words)?;
        if let [whole @ Aspect::Whole] = all.as_mut_slice() {
            *whole = implied(statement, &on.call, is_request, words).unwrap_or(Aspect::Whole);
        }
        let is_presence = statement.predicates.iter().any(|p| matches!(p.test, Said::Exists));
        if !is_spread_clearly(statement, subjects.len(), &all) || (is_presence && !names_the_field(statement, &all)) {
            return None;
        }
        let builder = Builder { statement, on, words };
        for (column, aspect) in all.iter().enumerate() {
            for predicate in &statement.predicates {
                let mut predicate = Predicate { negated: predicate.negated != negated, ..predicate.clone() };
                if let Said::Respectively(values) = &predicate.test {
                    let fits = values.len() == subjects.len() * all.len() && (subjects.len() == 1 || all.len() == 1);
                    predicate.test = Said::Compare(Comparison::Eq, values.get(row + column).filter(|_| fits)?.clone());
                }
                drafts.extend(match &predicate.test {
                    Said::Same if subjects.len() == 1 => two_fields(&builder, &all, column, predicate.negated)?,
                    Said::Same => each_other(&builder, aspect, subjects.get(..row)?, predicate.negated)?,
                    Said::Compare(comparison, Operand::Other(mention, names)) => {
                        let comparison = if predicate.negated { opposite(*comparison) } else { *comparison };
                        vec![against_other(&builder, aspect, column, comparison, mention, names)?]
                    }
                    _ => builder.drafts(aspect, &predicate)?,
                });
            }
        }
        if let Some(deadline) = &statement.deadline {
            // "Is paid within 5 s" asks for polling; only an answer can be timed.
            all.iter().all(|aspect| matches!(aspect, Aspect::Http | Aspect::Outcome)).then_some(())?;
            drafts.extend(builder.drafts(&Aspect::Duration, deadline)?);
        }
    }
    (!drafts.is_empty()).then_some(drafts)
}

/// "Both" and "every" need several things to be about, and "A and B cost under 200" may be about their sum.
fn is_spread_clearly(statement: &Statement, subjects: usize, all: &[Aspect<'_>]) -> bool {
    let is_several = subjects > 1 || all.len() > 1;
    let is_repeated = all.iter().all(|aspect| matches!(aspect, Aspect::Field(slot) if slot.is_repeated()));
    let is_amount = all.iter().any(|aspect| matches!(aspect, Aspect::Field(_)))
        && operands(statement).any(|operand| matches!(operand, Operand::Number(..)));
    match statement.has_any(&[Both, Every]) {
        true => is_several || is_repeated,
        false => {
            let is_listed = statement.predicates.iter().any(|p| matches!(p.test, Said::Respectively(_)));
            !(is_several && is_amount) || is_listed || statement.has(Neither)
        }
    }
}

fn complete(statement: &mut Statement, on: &Occasion, context: &Context, words: &Vocabulary<'_>) -> Option<()> {
    let previous = context.previous.as_ref();
    let has_topic = !statement.topics.iter().flatten().all(is_thing);
    if statement.predicates.is_empty() {
        statement.predicates.push(unsaid(statement, on, words)?);
        return Some(());
    }
    if statement.has(Lacks) {
        return None;
    }
    if has_topic {
        // Right after a request, `X-Key: 1` may be a header to send.
        let is_header = statement.topics.iter().flatten().any(|part| matches!(part, Part::Header(_)));
        let is_said = statement.has_any(&[Copula, Be, Modal, Has, Contains, Returns, Response, Check])
            || statement.predicates.iter().any(|p| p.explicit) && !statement.is_code;
        return (!is_header || is_said || !context.unclaimed).then_some(());
    }
    let timed = operands(statement).all(|operand| matches!(operand, Operand::Number(_, Some(Unit::Milliseconds(_)))));
    if timed && statement.predicates.iter().all(is_deadline) {
        let answers = statement.has_any(&[Returns, Response])
            || context.topics().iter().flatten().any(|p| matches!(p, Part::Http | Part::Duration));
        statement.topics = vec![vec![Part::Duration]];
        return answers.then_some(());
    }
    let own = implied(statement, &on.call, false, words);
    let is_bare = statement.predicates.iter().all(|p| !p.explicit) && statement.negations == 0;
    // "The amount is 199 and 200" and "is paid, created" are lists that were not understood.
    let is_listed = is_bare && statement.subjects.is_empty() && !statement.has_any(&[Modal, Copula, Be, Returns]);
    if let (Some(previous), Some(Aspect::Field(slot))) = (previous.filter(|p| is_listed && p.negations == 0), &own)
        && operands(previous).any(|operand| matches!(operand, Operand::Text(word) if slot.value(&word.key).is_some()))
    {
        return None;
    }
    let Some(previous) = previous.filter(|previous| !previous.topics.iter().flatten().all(is_thing)) else {
        let leans =
            previous.is_some_and(|p| !p.predicates.is_empty() && p.has(Returns)) && statement.subjects.is_empty();
        if leans && own.is_none() && statement.negations > 0 {
            statement.frame.push(Returns);
        }
        return Some(());
    };
    let announced = previous.predicates.is_empty();
    let about_whole = statement.predicates.iter().any(|p| {
        matches!(
            p.test,
            Said::Valid | Said::Exists | Said::Empty | Said::Json | Said::Conforms | Said::Rule(_) | Said::Raw(_)
        )
    });
    let is_elsewhere = statement.has_any(&[Returns, Response, FailsWith, Lookup])
        || statement.verb.is_some()
        || !statement.topics.is_empty();
    if matches!(own, Some(Aspect::Field(_))) || (is_elsewhere && !announced) {
        return Some(());
    }
    // In "look up the amount; it should return 200", the 200 may be either.
    if own.is_some() && announced {
        return None;
    }
    if about_whole && !announced {
        // "X costs 199 and is valid" goes on about X; "the amount is there and is valid" about the amount.
        if !statement.subjects.is_empty() || !previous.topic_is_subject {
            return Some(());
        }
        (!statement.has(Pronoun)).then_some(())?;
    }
    // Another subject does not take over the topic: "A's amount is 5 and B is 7".
    if !announced && ((is_listed && previous.negations == 0) || !statement.subjects.is_empty()) {
        return None;
    }
    statement.topics.clone_from(&previous.topics);
    statement.topic_is_subject = previous.topic_is_subject;
    // "Has 2 tags and is not empty" does not go on about the tags.
    (!previous.topic_follows).then_some(())?;
    statement.frame.extend(
        previous.frame.iter().filter(|class| matches!(class, Both | Every | Any | Length | Count | Sum | Elapsed)),
    );
    (!previous.has(Any)).then_some(())
}

/// The predicate of "is available" and of "includes a user_id".
fn unsaid(statement: &Statement, on: &Occasion, words: &Vocabulary<'_>) -> Option<Predicate> {
    let all = aspects(statement, &on.call, words)?;
    let is_flag = |aspect: &Aspect<'_>| matches!(aspect, Aspect::Field(slot) if slot.field.kind == JsonKind::Boolean);
    let as_field =
        names_the_field(statement, &all) && statement.has_any(&[FieldWord, Contains, Lacks, Response, Returns]);
    let has = statement.has_any(&[Has, Contains, Lacks, Returns, Doubt]);
    if all.iter().any(|aspect| matches!(aspect, Aspect::Whole | Aspect::Http | Aspect::Duration))
        || statement.has_any(&[Length, Count, Sum])
    {
        return None;
    }
    if all.iter().all(is_flag) && !(has && as_field) {
        // "Is paid" may be the flag `paid` or the status "paid".
        let fields = words.fields(&on.call);
        let is_state = |part: &Part| matches!(part, Part::Name(word) if !fields.holding(&word.key, false).is_empty());
        if statement.has_any(&[Demand, Returns, Response, Contains]) || statement.topics.iter().flatten().any(is_state)
        {
            return None;
        }
        let test = Said::Compare(Comparison::Eq, Operand::Boolean(!statement.is_negated()));
        return Some(Predicate { test, negated: statement.is_negated(), explicit: true });
    }
    let is_list = |aspect: &Aspect<'_>| matches!(aspect, Aspect::Field(slot) if slot.field.kind == JsonKind::Array);
    match () {
        () if !has => None,
        () if !all.iter().any(|aspect| matches!(aspect, Aspect::Field(_) | Aspect::Path(_))) => {
            Some(Said::Exists.into())
        }
        () if as_field && (statement.has(FieldWord) || !all.iter().any(is_list)) => Some(Said::Exists.into()),
        // "Has no owner" is true of a null and of an absent field alike, which no single check says.
        () if statement.is_negated() && !all.iter().all(is_list) => None,
        // "Has a balance" may mean that it is not zero.
        () if all.iter().any(|aspect| matches!(aspect, Aspect::Field(slot) if slot.field.kind == JsonKind::Number)) => {
            None
        }
        () => Some(Predicate { negated: true, ..Said::Empty.into() }),
    }
}

/// Whether the words are about the field itself, which is there even when it is null, rather than about what it holds.
fn names_the_field(statement: &Statement, all: &[Aspect<'_>]) -> bool {
    let is_spelt = |part: &Part| match part {
        Part::Name(word) if !is_thing(part) => {
            let is_identifier = word.text.contains(['_', '.']) || word.text.chars().skip(1).any(char::is_uppercase);
            let is_own =
                |aspect: &Aspect<'_>| matches!(aspect, Aspect::Field(slot) if name_key(&slot.field.name) == word.key);
            is_identifier || (statement.has(Response) && all.iter().any(is_own))
        }
        _ => true,
    };
    statement.has(FieldWord) || statement.topics.iter().flatten().all(is_spelt)
}

/// "A costs more than B". Without `names`, B's field is the statement's own topic in this `column`.
fn against_other(
    builder: &Builder<'_>,
    aspect: &Aspect<'_>,
    column: usize,
    comparison: Comparison,
    mention: &Mention,
    names: &[Part],
) -> Option<Draft> {
    let Builder { statement, on, words } = *builder;
    let other = call(mention, None, words).filter(|other| !other.may_write() && on.call.identity.is_none())?;
    let theirs = if names.is_empty() { statement.topics.get(column)?.as_slice() } else { names };
    let theirs = super::aspect::aspect(theirs, statement, &other, words)?;
    // "The order id equals X" speaks of X itself, not of X's order id.
    let may_hold_an_id =
        |slot: &Slot| slot.is_key() || (slot.field.values.is_empty() && slot.field.kind != JsonKind::Number);
    let is_itself = names.is_empty() && matches!(aspect, Aspect::Field(slot) if may_hold_an_id(slot));
    let is_sure = match mention {
        Mention::Id { id, thing } => thing.is_some() || words.settle(id, None, None).is_some(),
        _ => true,
    };
    if !is_sure || is_itself {
        return None;
    }
    between(builder, aspect, comparison, Occasion { call: other, writes: on.writes }, &theirs)
}

/// "The total and the amount are equal".
fn two_fields(builder: &Builder<'_>, all: &[Aspect<'_>], column: usize, negated: bool) -> Option<Vec<Draft>> {
    let [Aspect::Field(first), Aspect::Field(second)] = all else { return None };
    let comparison = if negated { Comparison::Ne } else { Comparison::Eq };
    let path = |slot: &Slot| Expr::Subject(Subject::Path(slot.path.clone()));
    let check = Check { quantifier: None, left: path(first), test: Test::Compare(comparison, path(second)) };
    let comparable = first.field.kind == second.field.kind && first.path != second.path && !first.is_repeated();
    comparable.then(|| (column == 0).then(|| builder.draft(check)).into_iter().collect())
}

/// "A and B have the same status": each subject against those before it.
fn each_other(builder: &Builder<'_>, aspect: &Aspect<'_>, earlier: &[Occasion], negated: bool) -> Option<Vec<Draft>> {
    // "Not the same" of three says that some differ, which is no list of checks.
    (earlier.len() < 2 || builder.statement.negations == 0).then_some(())?;
    let comparison = if negated { Comparison::Ne } else { Comparison::Eq };
    let same_kind = |other: &&Occasion| other.call.operation == builder.on.call.operation;
    earlier
        .iter()
        .map(|other| between(builder, aspect, comparison, Some(other).filter(same_kind)?.clone(), aspect))
        .collect()
}

fn between(
    builder: &Builder<'_>,
    own: &Aspect<'_>,
    comparison: Comparison,
    other: Occasion,
    theirs: &Aspect<'_>,
) -> Option<Draft> {
    let (Aspect::Field(own), Aspect::Field(theirs)) = (own, theirs) else { return None };
    let orders = !matches!(comparison, Comparison::Eq | Comparison::Ne);
    let comparable = own.field.kind == theirs.field.kind && (!orders || own.field.kind == JsonKind::Number);
    if !comparable || own.is_repeated() || other == *builder.on || builder.statement.has_any(&[Length, Count, Sum]) {
        return None;
    }
    let left = Expr::Subject(Subject::Path(own.path.clone()));
    let check = Check { quantifier: None, left, test: Test::Compare(comparison, Expr::Variable(BORROWED.to_owned())) };
    Some(Draft { borrow: Some((other, theirs.path.clone())), ..builder.draft(check) })
}
