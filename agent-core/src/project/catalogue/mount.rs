//! Where a spec's paths hang below the base URL. Of its `servers` only the path is used, and never the host.

use serde_json::Value;
use url::Url;

use super::keywords::{list, members, string};
use super::unused::Why;

pub(in crate::project) struct Mount<'a> {
    pub base_url: &'a Url,
    /// The project's `base_path`, which replaces the spec's.
    pub base_path: Option<&'a str>,
}

impl Mount<'_> {
    /// The spec's base path, less what the base URL already ends in.
    pub(super) fn prefix(&self, root: &Value) -> String {
        self.divide(&self.base_path.map_or_else(|| self.spec_base_path(root), str::to_owned)).1
    }

    /// The prefix of `path` where `owner`, its path item or an operation, has `servers` of its own; and what of them
    /// cannot be followed.
    pub(super) fn own_prefix(&self, root: &Value, owner: &Value, path: &str) -> (Option<String>, Option<Why>) {
        let Some(server) = self.server(owner) else { return (None, None) };
        let usual: Vec<String> = list(root, "servers").map(server_url).collect();
        let origin = |url: &str| Url::parse(url).ok().map(|url| url.origin());
        let is_elsewhere = origin(&server).is_some_and(|own| {
            own != self.base_url.origin() && usual.iter().all(|url| origin(url).as_ref() != Some(&own))
        });
        let elsewhere = is_elsewhere.then_some(Why::OtherHost);
        let base = unless_repeated(path_of(&server), std::iter::once(path));
        if self.base_path.is_some() {
            return (None, elsewhere.or((base != self.spec_base_path(root)).then_some(Why::BasePathSet)));
        }
        let (shared, prefix) = self.divide(&base);
        // With the base URL `/api/v1`, no path leads to `/api/v2`.
        if shared == 0 && self.divide(&self.spec_base_path(root)).0 > 0 {
            return (None, elsewhere.or(Some(Why::OutsideBaseUrl)));
        }
        (Some(prefix), elsewhere)
    }

    /// How many segments of `base` the base URL ends in, and the rest of it.
    fn divide(&self, base: &str) -> (usize, String) {
        let segments = |path| str::split(path, '/').filter(|part| !["", "."].contains(part)).collect::<Vec<&str>>();
        let (base, given) = (segments(base), segments(self.base_url.path()));
        let shared = (1..=base.len()).rev().find(|count| base.get(..*count).is_some_and(|head| given.ends_with(head)));
        let shared = shared.unwrap_or_default();
        (shared, base.iter().skip(shared).flat_map(|segment| ["/", segment]).collect())
    }

    /// The one on the target's origin, or else the first.
    fn server(&self, owner: &Value) -> Option<String> {
        let servers: Vec<String> = list(owner, "servers").map(server_url).collect();
        let is_target = |text: &&String| Url::parse(text).is_ok_and(|url| url.origin() == self.base_url.origin());
        servers.iter().find(is_target).or(servers.first()).cloned()
    }

    fn spec_base_path(&self, root: &Value) -> String {
        let base = self.server(root).map_or_else(|| string(root, "basePath"), |url| path_of(&url));
        unless_repeated(base, members(root, "paths").map(|(path, _)| path.as_str()))
    }
}

/// Some generators write the base path into every path as well.
fn unless_repeated<'a>(base: String, mut paths: impl Iterator<Item = &'a str>) -> String {
    let inside = format!("/{}/", base.trim_matches('/'));
    if paths.all(|path| path.starts_with(&inside)) || base.contains('{') { String::new() } else { base }
}

fn server_url(server: &Value) -> String {
    members(server, "variables").fold(string(server, "url"), |url, (name, variable)| {
        url.replace(&format!("{{{name}}}"), &string(variable, "default"))
    })
}

fn path_of(url: &str) -> String {
    let after_scheme = url.split_once("//").map(|(_, rest)| rest);
    let first = url.split('/').next().unwrap_or_default();
    let host_first = after_scheme.or((first.contains([':', '.']) && first != ".").then_some(url));
    host_first.map_or(url, |rest| rest.split_once('/').map_or("", |(_, path)| path)).to_owned()
}
