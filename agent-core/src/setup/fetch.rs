//! Reads a spec from the target.

use std::time::Duration;

use reqwest::{RequestBuilder, StatusCode};
use url::Url;

use crate::project::{FillError, Project, SPEC_LIMIT, without_query};
use crate::secret::SecretFields;
use crate::text;
use crate::tools::net;

/// A service often builds its spec on the first request, which takes longer than its other answers.
const SHORTEST_WAIT: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
#[error("the spec at {url} could not be read: {why}")]
pub(crate) struct FetchError {
    url: String,
    why: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error(transparent)]
    Client(#[from] net::NetError),
    #[error(transparent)]
    Credentials(#[from] FillError),
    #[error("{0}. Check that the service is running at that address")]
    NoAnswer(String),
    #[error("the server answered {0}. Correct the URL, or save the spec and give the file")]
    Status(StatusCode),
    #[error("it is over the limit of {} MiB", SPEC_LIMIT >> 20)]
    TooLarge,
    #[error(transparent)]
    NotText(#[from] text::TextError),
}

/// Asks without credentials first, and with those of the default identity if the server wants some.
pub(crate) async fn fetch_spec(project: &Project, url: &Url) -> Result<String, FetchError> {
    download(project, url).await.map_err(|why| FetchError { url: without_query(url), why })
}

async fn download(project: &Project, url: &Url) -> Result<String, Cause> {
    let target = &project.target;
    let (client, url) = (net::client(url, &target.connection)?, project.with_query_filled(url)?);
    let request = || {
        let request = client.get(url.clone()).timeout(target.timeout.max(SHORTEST_WAIT));
        with_headers(request, &target.headers, project)
    };
    let mut response = request().send().await.map_err(cause)?;
    let identity = target.identity.as_ref().and_then(|name| project.identities.get(name));
    if let (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, Some(identity)) = (response.status(), identity) {
        let mut request = with_headers(request(), &identity.headers, project);
        if let Some((user, password)) = &identity.basic {
            request = request.basic_auth(project.fill(user)?, Some(project.fill(password.expose())?));
        }
        response = request.send().await.map_err(cause)?;
    }
    if !response.status().is_success() {
        return Err(Cause::Status(response.status()));
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(cause)? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() as u64 > SPEC_LIMIT {
            return Err(Cause::TooLarge);
        }
    }
    Ok(text::decode(&bytes)?)
}

/// A header that needs a log-in or an unset variable is left out.
fn with_headers(request: RequestBuilder, headers: &SecretFields, project: &Project) -> RequestBuilder {
    let filled = headers.expose().iter().filter_map(|(name, value)| Some((name, project.fill(value.as_str()?).ok()?)));
    filled.fold(request, |request, (name, value)| request.header(name, value))
}

fn cause(error: reqwest::Error) -> Cause {
    Cause::NoAnswer(net::root_cause(&error.without_url()))
}
