//! HTTP clients for each service, since TLS and the proxy depend on where a request goes.

use std::collections::HashMap;

use crate::project::Project;
use crate::tools::net::{Client, ClientPair, NetError};

pub(super) struct Clients {
    default: ClientPair,
    named: HashMap<String, ClientPair>,
}

impl Clients {
    pub(super) fn new(project: &Project) -> Result<Self, NetError> {
        let connection = &project.target.connection;
        let named = project.base_urls().filter_map(|(name, url)| Some((name?, url)));
        let named = named.map(|(name, url)| Ok((name.to_owned(), ClientPair::new(url, connection)?)));
        Ok(Self {
            default: ClientPair::new(&project.target.base_url, connection)?,
            named: named.collect::<Result<_, NetError>>()?,
        })
    }

    pub(super) fn of(&self, service: Option<&str>, write: bool) -> &Client {
        let pair = service.and_then(|name| self.named.get(name)).unwrap_or(&self.default);
        if write { &pair.writes } else { &pair.reads }
    }
}
