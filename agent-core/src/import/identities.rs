//! Credentials become identities of the project, so that each case runs by itself and tasks can log in too.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::source::{Call, Credentials, Source};
use super::{SAY, free_name};
use crate::case::{As, Step};
use crate::phrases::Lang;
use crate::project::Project;
use crate::secret::is_secret_name;

/// The keys of each `[identity.NAME]`, and the number of calls that use it.
#[derive(Default)]
pub(super) struct Identities(pub IndexMap<String, (Map<String, Value>, usize)>);

/// Takes `Authorization`, `X-Api-Key` and the like out of the headers of a call that states no credentials.
pub(super) fn lift_headers(call: &mut Call) {
    let is_stated = !matches!(call.credentials, Credentials::Unstated | Credentials::Anonymous);
    let Some(request) = call.request_mut().filter(|_| !is_stated) else { return };
    // A cookie joins those that the case collects, and a CSRF token belongs to one page.
    let is_credential = |name: &str| {
        is_secret_name(name) && !["cookie", "csrf", "xsrf"].iter().any(|word| name.to_lowercase().contains(word))
    };
    let (own, rest): (Map<_, _>, Map<_, _>) =
        std::mem::take(&mut request.headers).into_iter().partition(|(name, _)| is_credential(name));
    request.headers = rest;
    let authorization = own.iter().find(|(name, _)| own.len() == 1 && name.eq_ignore_ascii_case("authorization"));
    match authorization.and_then(|(_, value)| value.as_str()?.strip_prefix("Bearer ")) {
        Some(token) if !token.is_empty() => call.credentials = Credentials::Given(As::Bearer(token.to_owned())),
        _ if !own.is_empty() => call.credentials = Credentials::Given(As::Headers(own)),
        _ => {}
    }
}

/// A recording or a collection says all that is sent. A table in which few rows have credentials takes the log-in for
/// granted, and its other rows would be refused for the wrong reason if they went without.
pub(super) fn leaves_it_to_the_project(source: &Source, project: &Project) -> bool {
    let stated = source.calls.iter().filter(|call| call.credentials != Credentials::Unstated).count();
    source.is_prose && project.target.identity.is_some() && stated * 2 < source.calls.len()
}

impl Identities {
    /// Names the source's credentials where the project has, or can be given, such an identity. The others stay in
    /// their steps. `shared` are the variables that the project file holds.
    pub(super) fn name(&mut self, source: &mut Source, shared: &[String], project: Option<&Project>, lang: Lang) {
        let mut kinds: Vec<(Credentials, usize)> = Vec::new();
        for call in &source.calls {
            match kinds.iter_mut().find(|(kind, _)| *kind == call.credentials) {
                Some((_, count)) => *count += 1,
                None => kinds.push((call.credentials.clone(), 1)),
            }
        }
        kinds.retain(|(kind, _)| matches!(kind, Credentials::Given(_) | Credentials::Identity(_)));
        kinds.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        for (rank, (credentials, count)) in kinds.into_iter().enumerate() {
            let (keys, hint) = match &credentials {
                Credentials::Identity(keys) => (Some(keys.clone()), None),
                // Those of a single call are mostly wrong on purpose, and read best beside its checks.
                Credentials::Given(given) if rank == 0 || count > 1 => (
                    keys_of(given, source, shared),
                    given.variables().into_iter().find(|name| !name.starts_with("env.")),
                ),
                _ => (None, None),
            };
            let Some(keys) = keys else { continue };
            let wanted = match hint.filter(|_| rank > 0) {
                Some(hint) => format!("{}-{}", source.stem, crate::generate::output::file_stem(&hint)),
                None => source.stem.clone(),
            };
            let name =
                free_name(&wanted, '-', |name| self.0.contains_key(name) || ["anonymous", "invalid"].contains(&name));
            let is_absent = project.is_some_and(|project| !project.identities.contains_key(&name));
            if is_absent && matches!(credentials, Credentials::Given(_)) {
                continue;
            }
            if keys.contains_key("login") {
                source.notes.insert(SAY.say(lang, "logs_in", &[("identity", &name)]));
            }
            for call in source.calls.iter_mut().filter(|call| call.credentials == credentials) {
                call.credentials = Credentials::Given(As::Named(name.clone()));
            }
            self.0.insert(name, (keys, count));
        }
    }

    /// The one that most calls use.
    pub(super) fn usual(&self) -> Option<&str> {
        self.0.iter().rev().max_by_key(|(_, (_, count))| *count).map(|(name, _)| name.as_str())
    }
}

/// `None` when they depend on anything but the project's variables and one log-in.
fn keys_of(given: &As, source: &Source, shared: &[String]) -> Option<Map<String, Value>> {
    let is_captured = |name: &String| source.calls.iter().any(|call| captures(call, name));
    let is_fixed = |name: &String| name.starts_with("env.") || (shared.contains(name) && !is_captured(name));
    let changing: Vec<String> = given.variables().into_iter().filter(|name| !is_fixed(name)).collect();
    let mut keys = Map::new();
    if !changing.is_empty() {
        let mut givers =
            source.calls.iter().enumerate().filter(|(_, call)| changing.iter().any(|name| captures(call, name)));
        let (place, login) = givers.next().filter(|_| givers.next().is_none())?;
        let is_user = |call: &Call| matches!(&call.credentials, Credentials::Given(own) if own == given);
        // A token that is also sent or compared elsewhere must be the same one there.
        let is_used_apart = |call: &Call| {
            let used =
                if is_user(call) { [call.step.inputs(), call.step.judged_with()].concat() } else { call.variables() };
            used.iter().any(|name| changing.contains(name))
        };
        let mut step = Step { name: None, checks: Vec::new(), ..login.step.clone() };
        step.captures.retain(|capture| changing.contains(&capture.name));
        step.captures.iter_mut().for_each(|capture| capture.when.clear());
        let stands_alone = login.is_login()
            && matches!(login.credentials, Credentials::Unstated | Credentials::Anonymous)
            && login.skip.is_none()
            && step.when.is_none()
            && changing.iter().all(|name| captures(login, name))
            && step.inputs().iter().chain(&step.judged_with()).all(is_fixed)
            && !source.calls.iter().take(place).any(is_user)
            && !source.calls.iter().any(is_used_apart);
        keys.insert("login".to_owned(), Some(step.to_value()).filter(|_| stands_alone)?);
    }
    keys.extend([match given {
        As::Bearer(token) => ("bearer".to_owned(), json!(token)),
        As::Basic { user, password } => ("basic".to_owned(), json!({"user": user, "password": password})),
        As::Headers(headers) => ("headers".to_owned(), json!(headers)),
        As::Named(_) => return None,
    }]);
    keys.values().all(|value| super::project_file::inline(value).is_some()).then_some(keys)
}

fn captures(call: &Call, name: &str) -> bool {
    call.step.captures.iter().any(|capture| capture.name == name)
}
