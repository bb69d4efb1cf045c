//! Reads the specs of the services, and joins their operations to the project's catalogue.

use std::sync::Arc;

use indexmap::IndexSet;
use url::Url;

use super::catalogue::{Catalogue, Mount};
use super::load::read_spec;
use super::{Project, ProjectError, Service, origin};

impl Project {
    /// Reads each spec that is a file. One at a URL is left for [`Project::add_service_spec`].
    pub(super) fn open_service_specs(&mut self) -> Result<(), ProjectError> {
        for (name, service) in self.services.clone() {
            let in_table = |error: ProjectError| ProjectError(format!("`spec` of [service.{name}]: {error}"));
            let catalogue = match (service.spec.as_deref(), &service.base_url) {
                (None, _) => Catalogue::default(),
                (Some(place), _) if !origin::is_served(place) => {
                    read_spec(place, &self.root, &self.mount_of(&service)).map_err(in_table)?
                }
                (Some(place), Ok(base_url)) => {
                    let url = origin::spec_url(place, base_url, &service.known).map_err(in_table)?;
                    self.services.entry(name).and_modify(|service| service.pending_spec = url);
                    continue;
                }
                // This environment does not have the service, and so nobody to ask for its spec.
                (Some(_), Err(_)) => continue,
            };
            self.adopt_service(&name, catalogue)?;
        }
        Ok(())
    }

    /// The services whose specs are still to be fetched, with the URL of each.
    pub(crate) fn service_spec_urls(&self) -> Vec<(String, Url)> {
        self.services.iter().filter_map(|(name, service)| Some((name.clone(), service.pending_spec.clone()?))).collect()
    }

    pub(crate) fn add_service_spec(&mut self, name: &str, text: &str) -> Result<(), ProjectError> {
        let url = self.services.get_mut(name).and_then(|service| service.pending_spec.take());
        let Some((url, service)) = url.zip(self.services.get(name)) else { return Ok(()) };
        let catalogue = Catalogue::from_text(text, &origin::without_query(&url), &self.mount_of(service));
        self.adopt_service(name, catalogue.map_err(|error| ProjectError(error.to_string()))?)
    }

    /// The project once for each service, with the operations of that service alone, in the catalogue's order.
    pub(crate) fn by_service(&self) -> Vec<Self> {
        if self.services.is_empty() {
            return vec![self.clone()];
        }
        let services: IndexSet<_> = self.catalogue.operations.iter().map(|it| it.service.as_deref()).collect();
        let alone = |service: Option<&str>| {
            let own = service.and_then(|name| self.services.get(name)).map_or(&self.catalogue, |it| &it.catalogue);
            let mut project = self.clone();
            project.catalogue = Arc::new(self.catalogue.only(service, own.prefix()));
            project.envelope = self.envelope_of(service).cloned();
            project
        };
        services.into_iter().map(alone).collect()
    }

    fn mount_of<'a>(&'a self, service: &'a Service) -> Mount<'a> {
        let base_url = service.base_url.as_ref().unwrap_or(&self.target.base_url);
        Mount { base_url, base_path: service.base_path.as_deref() }
    }

    fn adopt_service(&mut self, name: &str, mut catalogue: Catalogue) -> Result<(), ProjectError> {
        self.declare(Some(name), &mut catalogue)?;
        // Nothing shares the catalogue while the project is being loaded.
        if let Some(whole) = Arc::get_mut(&mut self.catalogue) {
            whole.join(name, &catalogue);
        }
        if let Some(service) = self.services.get_mut(name) {
            catalogue.prefixes().iter().for_each(|prefix| service.policy.add_spec_prefix(prefix));
            service.catalogue = Arc::new(catalogue);
        }
        Ok(())
    }
}
