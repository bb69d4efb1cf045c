//! The host that most calls go to is the default service, and each other becomes a named one.

use indexmap::IndexMap;
use url::Url;

use super::source::{Call, Host, Source};
use super::{ascii_words, free_name};
use crate::project::{Project, below};

/// What a host's name says without telling it from another.
const FILLER: [&str; 9] = ["base", "url", "uri", "host", "service", "server", "endpoint", "www", "api"];

#[derive(Default)]
pub(super) struct Hosts {
    pub default: Host,
    pub services: IndexMap<String, Host>,
}

impl Hosts {
    pub(super) fn of(sources: &[Source], project: Option<&Project>) -> Self {
        let mut counts: IndexMap<&str, (&Host, usize)> = IndexMap::new();
        for host in sources.iter().flat_map(|source| &source.calls).map(|call| &call.host) {
            if let Some(key) = key(host) {
                counts.entry(key).or_insert((host, 0)).1 += 1;
            }
        }
        let is_at = |host: &Host, url: &Url| host.url.as_deref() == Some(url.as_str().trim_end_matches('/'));
        let mut hosts = Self::default();
        let mut others = Vec::new();
        for (host, count) in counts.into_values() {
            let known = project.into_iter().flat_map(Project::base_urls).find(|(_, url)| is_at(host, url));
            match known.and_then(|(name, _)| name) {
                Some(name) => drop(hosts.services.insert(name.to_owned(), host.clone())),
                None => others.push((host, count)),
            }
        }
        let is_target = |host: &Host| project.is_some_and(|project| is_at(host, &project.target.base_url));
        others.sort_by_key(|(host, count)| std::cmp::Reverse((is_target(host), *count)));
        let mut others = others.into_iter().map(|(host, _)| host.clone());
        hosts.default = others.next().unwrap_or_default();
        for host in others {
            if hosts.below_default(&host).is_none() {
                let name = free_name(&name_for(&host), '-', |name| {
                    hosts.services.contains_key(name) || name == crate::case::DEFAULT_SERVICE
                });
                hosts.services.insert(name, host);
            }
        }
        hosts
    }

    /// Gives each call its service, or else the part of its path that its host held.
    pub(super) fn assign(&self, source: &mut Source) {
        for call in &mut source.calls {
            let service = self.services.iter().find(|(_, host)| key(host) == key(&call.host));
            let prefix = self.below_default(&call.host).map(crate::template::escape);
            let Some(request) = call.request_mut() else { continue };
            match service {
                Some((name, _)) => request.service = Some(name.clone()),
                None => request.target.insert_str(0, &prefix.unwrap_or_default()),
            }
        }
    }

    fn below_default<'a>(&self, host: &'a Host) -> Option<&'a str> {
        host.url.as_deref()?.strip_prefix(self.default.url.as_deref()?).filter(|path| path.starts_with('/'))
    }
}

/// A recording knows only the origin of each call. Where its path begins with that of one of the project's base URLs,
/// that part belongs to the host, or it would be sent twice.
pub(super) fn move_base_path(call: &mut Call, project: &Project) {
    let Some(origin) = call.host.url.as_deref().and_then(|url| Url::parse(url).ok()).filter(|url| url.path() == "/")
    else {
        return;
    };
    let Some(request) = call.request_mut() else { return };
    let fits = |(_, base): &(_, &Url)| base.path() != "/" && below(base, &request.target).is_some();
    let fitting = project.base_urls().filter(fits).map(|(_, base)| base);
    let Some(base) = fitting.max_by_key(|base| (base.origin() == origin.origin(), base.path().len())) else { return };
    let path = base.path().trim_end_matches('/');
    request.target = format!("/{}", request.target.split_off(path.len()).trim_start_matches('/'));
    call.host.url = Some(origin.origin().ascii_serialization() + path);
}

/// Beside rows that name their hosts, those that name none must not fall to one of them. They are for the `target`.
pub(super) fn name_the_unnamed(source: &mut Source, target: Option<&Project>) {
    if source.is_prose && source.calls.iter().any(|call| call.host.url.is_some()) {
        let url = target.map(|project| project.target.base_url.as_str().trim_end_matches('/').to_owned());
        let unnamed = source.calls.iter_mut().filter(|call| call.host == Host::default());
        unnamed.for_each(|call| call.host = Host { name: Some("baseUrl".to_owned()), url: url.clone() });
    }
}

fn key(host: &Host) -> Option<&str> {
    host.url.as_deref().or(host.name.as_deref())
}

fn name_for(host: &Host) -> String {
    let telling = |text: &str| ascii_words(text).into_iter().filter(|word| !FILLER.contains(&word.as_str()));
    let own: Vec<String> = telling(host.name.as_deref().unwrap_or_default()).collect();
    let url = host.url.as_deref().and_then(|url| Url::parse(url).ok());
    let domain = url.as_ref().and_then(Url::domain).filter(|domain| *domain != "localhost");
    let label = domain.and_then(|domain| {
        domain.split('.').map(|label| telling(label).collect::<Vec<_>>()).find(|words| !words.is_empty())
    });
    let port = url.as_ref().and_then(Url::port_or_known_default).map(|port| format!("port-{port}"));
    let words = Some(own).filter(|words| !words.is_empty()).or(label).map(|words| words.join("-"));
    words.filter(|name| name.starts_with(char::is_alphabetic)).or(port).unwrap_or_else(|| "other".to_owned())
}
