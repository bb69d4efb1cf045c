//! The secrets of the environment, and settings that name one in place of holding it.

use percent_encoding::percent_decode_str;
use url::Url;

use super::{FillError, Project};
use crate::secret::{self, Redactor};
use crate::words::split_words;

/// Where a spec is, fit to be written down: `/spec?api_key=k-81f2` has become `/spec?api_key=${env.SPEC_API_KEY}`.
pub(crate) struct SpecPlace {
    pub text: String,
    /// The variables that it names, and that do not hold their values yet.
    pub unset: Vec<String>,
}

impl Project {
    /// The environment variables that hold a secret which is unlike a word, with their values.
    pub(crate) fn environment_secrets(&self) -> impl Iterator<Item = (&String, &String)> {
        self.environment
            .iter()
            .filter(|(name, value)| secret::is_secret_variable(name) && secret::is_distinctive(value))
    }

    /// For what is made from a spec, with no request sent. It knows no password that is also a word, since the password
    /// `user` must not turn the path `/user` into `/***`.
    pub(crate) fn environment_redactor(&self) -> Redactor {
        let redactor = Redactor::default();
        self.environment_secrets().for_each(|(_, value)| redactor.learn(value));
        redactor
    }

    /// `text` with `${env.NAME}` in the place of each secret of the environment.
    pub(crate) fn naming_secrets(&self, text: &str) -> String {
        let mut held: Vec<_> = self.environment_secrets().filter(|(_, value)| text.contains(*value)).collect();
        held.sort_by_key(|(name, value)| (std::cmp::Reverse(value.len()), *name));
        held.into_iter().fold(text.to_owned(), |text, (name, value)| text.replace(value, &format!("${{env.{name}}}")))
    }

    /// `place` is a spec's URL as a flag or the project file gives it.
    pub(crate) fn spec_place(&self, place: &str) -> SpecPlace {
        let mut unset = Vec::new();
        let Some((address, query)) = place.split_once('?') else { return SpecPlace { text: place.to_owned(), unset } };
        let mut named = |pair: &str| {
            let (name, value) = form_urlencoded::parse(pair.as_bytes()).next()?;
            let holder = self.environment_secrets().find(|(_, held)| **held == value).map(|(name, _)| name.clone());
            let variable =
                holder.or_else(|| secret::is_secret_parameter(&name, &value).then(|| variable_for(&name)))?;
            if self.environment.get(&variable).is_none_or(|held| *held != value) {
                unset.push(variable.clone());
            }
            Some(format!("{}=${{env.{variable}}}", pair.split_once('=')?.0))
        };
        let pairs: Vec<String> = query.split('&').map(|pair| named(pair).unwrap_or_else(|| pair.to_owned())).collect();
        SpecPlace { text: format!("{address}?{}", pairs.join("&")), unset }
    }

    /// A spec's URL with each `${env.NAME}` of its query filled in.
    pub(crate) fn with_query_filled(&self, url: &Url) -> Result<Url, FillError> {
        let fill = |pair: &str| match pair.split_once('=') {
            Some((name, value)) if value.contains("${env.") => {
                let value = self.fill(&percent_decode_str(value).decode_utf8_lossy())?;
                Ok(format!("{name}={}", form_urlencoded::byte_serialize(value.as_bytes()).collect::<String>()))
            }
            _ => Ok(pair.to_owned()),
        };
        let pairs = url.query().map(|query| query.split('&').map(fill).collect::<Result<Vec<_>, FillError>>());
        let mut filled = url.clone();
        filled.set_query(pairs.transpose()?.map(|pairs| pairs.join("&")).as_deref());
        Ok(filled)
    }
}

/// A name by which a run knows the variable for a secret.
fn variable_for(parameter: &str) -> String {
    let words = split_words(parameter).into_iter().filter(|word| word.is_ascii());
    let name = std::iter::once("spec".to_owned()).chain(words).collect::<Vec<_>>().join("_").to_uppercase();
    if secret::is_secret_variable(&name) { name } else { format!("{name}_SECRET") }
}
