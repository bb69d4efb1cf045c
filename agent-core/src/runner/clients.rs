//! An HTTP client for each service, since TLS and the proxy depend on where a request goes.

use std::collections::HashMap;

use reqwest::Client;

use crate::project::Project;
use crate::tools::net::{self, NetError};

pub(super) struct Clients {
    default: Client,
    named: HashMap<String, Client>,
}

impl Clients {
    pub(super) fn new(project: &Project) -> Result<Self, NetError> {
        let connection = &project.target.connection;
        let named = project.base_urls().filter_map(|(name, url)| Some((name?, url)));
        let named = named.map(|(name, url)| Ok((name.to_owned(), net::client(url, connection)?)));
        Ok(Self {
            default: net::client(&project.target.base_url, connection)?,
            named: named.collect::<Result<_, NetError>>()?,
        })
    }

    pub(super) fn of(&self, service: Option<&str>) -> &Client {
        service.and_then(|name| self.named.get(name)).unwrap_or(&self.default)
    }
}
