//! How a project signs its requests.

use std::time::Duration;

use serde_json::{Map, Value};

use super::{Identity, Project};
use crate::case::{NO_SIGNER, Request};
use crate::template;

/// What a signer's templates may read of the request.
pub(crate) const REQUEST_VARIABLES: [&str; 5] =
    ["request.method", "request.path", "request.query", "request.sorted_query", "request.body"];

#[derive(Debug, Clone)]
pub(crate) enum Signer {
    Recipe(Recipe),
    /// A program that is started for each attempt.
    Command {
        arguments: Vec<String>,
        timeout: Duration,
    },
}

/// Templates. Each of the `vars` may use those before it.
#[derive(Debug, Clone)]
pub(crate) struct Recipe {
    pub vars: Map<String, Value>,
    pub headers: Map<String, Value>,
    pub query: Map<String, Value>,
}

impl Signer {
    /// The variables that it needs from elsewhere: not its own `vars`, and not those of the request.
    pub(crate) fn inputs(&self) -> Vec<String> {
        let Recipe { vars, headers, query } = match self {
            Self::Recipe(recipe) => recipe,
            Self::Command { arguments, .. } => {
                return arguments.iter().flat_map(|word| template::names(word).unwrap_or_default()).collect();
            }
        };
        let values = vars.values().chain(headers.values()).chain(query.values());
        let from_outside = |(place, value): (usize, &Value)| {
            let mut used = template::names_in(value).unwrap_or_default();
            used.retain(|name| {
                !vars.keys().take(place).any(|own| own == name) && !REQUEST_VARIABLES.contains(&name.as_str())
            });
            used
        };
        values.enumerate().flat_map(from_outside).collect()
    }
}

impl Project {
    /// The name of the signer of a request that is sent as `identity`: the step's, the identity's or the environment's.
    pub(crate) fn signer_name<'a>(&'a self, request: &'a Request, identity: Option<&'a Identity>) -> Option<&'a str> {
        let of_identity = identity.and_then(|identity| identity.signer.as_deref());
        let chosen = request.signer.as_deref().or(of_identity).or(self.target.signer.as_deref());
        chosen.filter(|name| *name != NO_SIGNER)
    }

    /// The same for the identity's log-in, which is not signed by a signer that needs what the log-in captures.
    pub(crate) fn login_signer_name<'a>(&'a self, identity: &'a Identity) -> Option<&'a str> {
        let login = identity.login.as_ref()?;
        let name = self.signer_name(login.request()?, Some(identity))?;
        let inputs = self.signers.get(name)?.inputs();
        (!login.captures.iter().any(|capture| inputs.contains(&capture.name))).then_some(name)
    }
}
