//! Where a run's secrets come from, so that the redactor knows each before it can appear.

use serde_json::{Map, Value};

use super::variables::Lookup;
use crate::case::{Body, Request};
use crate::check::{Builtin, Check, Expr, Function, Subject};
use crate::outcome::CheckOutcome;
use crate::project::{Identity, Project, Signer};
use crate::secret::{MASK, Redactor, is_secret_name, is_secret_variable};
use crate::template::{self, Variables};

/// An identity may set these beside its credentials.
const ORDINARY_HEADERS: [&str; 6] = ["accept", "accept-language", "content-type", "origin", "referer", "user-agent"];

/// A redactor that knows the project's secrets, and nothing of any run.
pub(crate) fn project_redactor(project: &Project) -> Redactor {
    let redactor = Redactor::default();
    learn_project(project, &redactor);
    redactor
}

/// All that the project and the environment hold, used or not: a response can echo another user's token.
pub(super) fn learn_project(project: &Project, redactor: &Redactor) {
    let lookup = Lookup::of_project(project, redactor);
    project.environment_secrets().for_each(|(_, value)| redactor.learn(value));
    for name in project.vars.keys().filter(|name| is_secret_variable(name)) {
        lookup.get(name).into_iter().for_each(|value| redactor.learn(&template::as_text(value)));
    }
    for (_, value) in project.target.headers.expose().iter().filter(|(name, _)| is_secret_name(name)) {
        learn_credential(value, &lookup, redactor);
    }
    for url in project.databases.values().chain(&project.target.connection.proxy) {
        template::fill_text(url.expose(), &lookup).iter().for_each(|url| redactor.learn_password_of(url));
    }
    // A signing key need not have a name that says so.
    let keys = project.signers.values().flat_map(Signer::inputs).filter(|name| name.starts_with("env."));
    keys.filter_map(|name| lookup.get(&name)).for_each(|key| redactor.learn_if_distinctive(&template::as_text(key)));
    project.identities.values().for_each(|identity| learn_identity(identity, &lookup, redactor));
}

pub(super) fn learn_identity(identity: &Identity, variables: &dyn Variables, redactor: &Redactor) {
    let fields = identity.fields();
    for (_, value) in fields.filter(|(name, _)| !is_ordinary_header(name)) {
        learn_credential(value, variables, redactor);
    }
    let passwords = (identity.password.iter())
        .chain(identity.basic.iter().map(|(_, password)| password))
        .chain(identity.oauth2.iter().map(|oauth2| &oauth2.client_secret));
    passwords
        .filter_map(|text| template::fill_text(text.expose(), variables).ok())
        .for_each(|text| redactor.learn(&text));
}

pub(super) fn is_ordinary_header(name: &str) -> bool {
    ORDINARY_HEADERS.iter().any(|ordinary| name.eq_ignore_ascii_case(ordinary))
}

/// `token ${env.KEY}` gives the variable's value; a value written out gives what follows its scheme.
fn learn_credential(written: &Value, variables: &dyn Variables, redactor: &Redactor) {
    let names = template::names_in(written).unwrap_or_default();
    if names.is_empty() && !template::is_computed(written) {
        learn_after_scheme(&template::as_text(written.clone()), redactor);
    }
    names.iter().filter_map(|name| variables.get(name)).for_each(|value| redactor.learn(&template::as_text(value)));
}

pub(super) fn learn_after_scheme(value: &str, redactor: &Redactor) {
    redactor.learn_if_distinctive(value.split_once(' ').map_or(value, |(_, credential)| credential));
}

/// What a request carries under secret names.
pub(super) fn learn_request(request: &Request, variables: &dyn Variables, redactor: &Redactor) {
    let learn = |fields: &Map<String, Value>| {
        for (_, value) in fields.iter().filter(|(name, _)| is_secret_name(name)) {
            if let Ok(Value::String(text)) = template::fill_value(value, variables) {
                redactor.learn_if_distinctive(&text);
                learn_after_scheme(&text, redactor);
            }
        }
    };
    learn(&request.query);
    learn(&request.headers);
    if let Some(Body::Form(fields)) = &request.body {
        learn(fields);
    }
}

/// Whether what `subject` reads is a secret by its name.
pub(crate) fn is_secret_subject(subject: &Subject) -> bool {
    match subject {
        Subject::Header(name) => is_secret_name(name) && !name.eq_ignore_ascii_case("set-cookie"),
        Subject::Form(name) => is_secret_name(name),
        Subject::Cookie { attribute, .. } => attribute.as_ref().is_none_or(|name| name.eq_ignore_ascii_case("value")),
        Subject::Path(path) => {
            let written = path.to_string();
            let outside_filters = written.split("[?").enumerate().map(|(at, part)| match at {
                0 => part,
                _ => part.split_once(']').map_or("", |(_, after)| after),
            });
            outside_filters.flat_map(|part| part.split(['.', '[', ']', '\'', '"'])).any(is_secret_name)
        }
        Subject::HttpStatus | Subject::Outcome | Subject::Duration | Subject::Body | Subject::File(_) => false,
    }
}

/// A check on a secret field has secrets for its expected and actual values, whether or not they are known ones.
pub(super) fn hide_in_check(check: &Check, outcome: &mut CheckOutcome, redactor: &Redactor) {
    // Nearly every check is let off by its words alone. `key` may be the end of a quoted name, as in `$['api key']`.
    let is_separator = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_' && c != '-';
    let mut words = outcome.check.split(is_separator);
    if !words.any(|word| word.len() >= 3 && (is_secret_name(word) || word.eq_ignore_ascii_case("key"))) {
        return;
    }
    let expressions = check.expressions();
    let is_secret = |expression: &&Expr| match expression {
        Expr::Subject(subject) => is_secret_subject(subject),
        Expr::Variable(name) => is_secret_name(name),
        // `at($.user, "password")`, `extract($.link, "token=(.*)")`
        Expr::Make(Builtin::At | Builtin::Extract | Builtin::Split, arguments) => arguments.iter().skip(1).any(
            |own| matches!(own, Expr::Literal(Value::String(text)) if text.split(is_separator).any(is_secret_name)),
        ),
        _ => false,
    };
    let is_measure = |side: &Check| matches!(side.left, Expr::Call(Function::Length | Function::Count, _));
    if !expressions.iter().any(is_secret) || check.sides().iter().all(is_measure) {
        return;
    }
    let is_key = |literal: &Expr| {
        expressions
            .iter()
            .any(|own| matches!(own, Expr::Make(_, arguments) if is_secret(own) && arguments.contains(literal)))
    };
    let literals = expressions.iter().filter(|own| !is_key(own)).filter_map(|expression| match expression {
        Expr::Literal(value) => Some(value),
        _ => None,
    });
    for text in literals.chain([&outcome.actual]).filter_map(Value::as_str) {
        if !text.is_empty() && !text.contains("${") {
            let quoted = Value::from(text).to_string();
            for written in std::iter::once(&mut outcome.check).chain(&mut outcome.note) {
                *written = written.replace(&quoted, &format!("\"{MASK}\""));
            }
        }
    }
    outcome.actual.as_str().into_iter().for_each(|actual| redactor.learn_if_distinctive(actual));
    outcome.expected = Redactor::masked(&outcome.expected);
    outcome.actual = Redactor::masked(&outcome.actual);
}
