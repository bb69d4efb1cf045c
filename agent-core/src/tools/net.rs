//! HTTP clients, for the target and for the model.

use url::Url;

use crate::project::Connection;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct NetError(String);

/// A client for `url`'s origin: no redirects, no timeout, no proxy but the given one, and none for loopback.
pub(crate) fn client(url: &Url, connection: &Connection) -> Result<reqwest::Client, NetError> {
    todo!()
}
