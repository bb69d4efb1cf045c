//! Reads a spec from the target.

use std::time::Duration;

use hyper::header::{AUTHORIZATION, HeaderName, HeaderValue};
use hyper::{HeaderMap, Method, StatusCode};
use serde_json::Value;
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
    NoAnswer(#[from] net::SendError),
    #[error("no answer in {}. Check that the service is running at that address", text::print_duration(*.0))]
    Late(Duration),
    #[error("the server answered {0}. Correct the URL, or save the spec and give the file")]
    Status(StatusCode),
    #[error(
        "the server answered {0}. Check the credentials of the default identity, or save the spec and give the file"
    )]
    Refused(StatusCode),
    #[error("it is over the limit of {} MiB", SPEC_LIMIT >> 20)]
    TooLarge,
    #[error(transparent)]
    NotText(#[from] text::TextError),
}

/// Asks without credentials first, and with those of the default identity if the server wants some.
pub(crate) async fn fetch_spec(project: &Project, url: &Url) -> Result<String, FetchError> {
    let limit = project.target.timeout.max(SHORTEST_WAIT);
    let downloaded = tokio::time::timeout(limit, download(project, url)).await.unwrap_or(Err(Cause::Late(limit)));
    downloaded.map_err(|why| FetchError { url: without_query(url), why })
}

async fn download(project: &Project, url: &Url) -> Result<String, Cause> {
    let target = &project.target;
    let (client, url) = (net::Client::new(url, &target.connection)?, &project.with_query_filled(url)?);
    let mut headers = filled(&target.headers, project);
    let mut response = client.send(get(url, &headers)).await?;
    let identity = target.identity.as_ref().and_then(|name| project.identities.get(name));
    if let (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, Some(identity)) = (response.status, identity) {
        headers.extend(filled(&identity.headers, project));
        if let Some((user, password)) = &identity.basic {
            let credentials = net::basic_credentials(&project.fill(user)?, &project.fill(password.expose())?);
            headers.extend(credentials.map(|credentials| (AUTHORIZATION, credentials)));
        }
        response = client.send(get(url, &headers)).await?;
    }
    if matches!(response.status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
        return Err(Cause::Refused(response.status));
    }
    if !response.status.is_success() {
        return Err(Cause::Status(response.status));
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() as u64 > SPEC_LIMIT {
            return Err(Cause::TooLarge);
        }
    }
    Ok(text::decode(&bytes)?)
}

/// A header that needs a log-in or an unset variable is left out.
fn filled(headers: &SecretFields, project: &Project) -> HeaderMap {
    let fill = |(name, value): (&String, &Value)| {
        Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(project.fill(value.as_str()?).ok()?).ok()?))
    };
    headers.expose().iter().filter_map(fill).collect()
}

fn get<'a>(url: &'a Url, headers: &'a HeaderMap) -> net::Request<'a> {
    net::Request { method: &Method::GET, url, headers, body: None }
}
