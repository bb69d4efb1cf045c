//! The cookies of one identity in one case. As in a browser, a cookie goes back to the host that set it, on any port,
//! and to the other hosts of its `Domain`.

use std::collections::HashSet;
use std::time::{SystemTime, UNIX_EPOCH};

use cookie::Cookie;
use url::Url;

use crate::tools::net::is_loopback;

#[derive(Clone, Default)]
pub(crate) struct Jar(Vec<Kept>);

#[derive(Clone)]
struct Kept {
    name: String,
    value: String,
    /// Who set it. The identity's own cookies have none, and go to every service.
    host: Option<String>,
    domain: Option<String>,
    path: String,
    secure: bool,
    /// In seconds since the Unix epoch.
    expires: Option<i64>,
}

impl Jar {
    /// Takes in a `Set-Cookie` header that `url` answered with, and gives the cookie's value.
    pub(crate) fn store(&mut self, url: &Url, set_cookie: &str) -> Option<String> {
        let cookie = Cookie::parse(set_cookie).ok()?;
        let folder = url.path().rsplit_once('/').map(|(folder, _)| folder).filter(|folder| !folder.is_empty());
        let by_age = cookie.max_age().map(|age| now().saturating_add(age.whole_seconds()));
        let host = url.host_str().unwrap_or_default();
        self.put(Kept {
            host: Some(host.to_owned()),
            domain: cookie.domain().map(str::to_lowercase).filter(|domain| is_within(host, domain)),
            name: cookie.name().to_owned(),
            value: cookie.value().to_owned(),
            path: cookie.path().filter(|path| path.starts_with('/')).or(folder).unwrap_or("/").to_owned(),
            secure: cookie.secure().unwrap_or(false),
            expires: by_age.or_else(|| cookie.expires_datetime().map(|time| time.unix_timestamp())),
        });
        Some(cookie.value_trimmed().to_owned())
    }

    /// A cookie for every path of every service.
    pub(crate) fn set(&mut self, name: String, value: String) {
        self.put(Kept { name, value, host: None, domain: None, path: "/".to_owned(), secure: false, expires: None });
    }

    /// The `Cookie` header for `url`.
    pub(crate) fn header(&self, url: &Url) -> Option<String> {
        let applies = |kept: &&Kept| {
            let below = url.path().strip_prefix(kept.path.trim_end_matches('/'));
            below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
                && kept.expires.is_none_or(|expires| expires > now())
                && (!kept.secure || url.scheme() == "https" || is_loopback(url))
        };
        let host = url.host_str().unwrap_or_default();
        let is_for_host = |kept: &&Kept| {
            kept.host.as_ref().is_none_or(|own| own == host)
                || kept.domain.as_ref().is_some_and(|domain| is_within(host, domain))
        };
        // Of cookies with one name and path the latest counts, even if all it did was to end the others.
        let mut seen = HashSet::new();
        let latest = self.0.iter().rev().filter(is_for_host).filter(|kept| seen.insert((&kept.name, &kept.path)));
        let mut sent: Vec<_> = latest.filter(applies).collect();
        sent.reverse();
        sent.sort_by_key(|kept| std::cmp::Reverse(kept.path.len()));
        let pairs: Vec<_> = sent.iter().map(|kept| format!("{}={}", kept.name, kept.value)).collect();
        (!pairs.is_empty()).then(|| pairs.join("; "))
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        other.0.iter().for_each(|kept| self.put(kept.clone()));
    }

    fn put(&mut self, kept: Kept) {
        self.0.retain(|old| (&old.name, &old.path, &old.host) != (&kept.name, &kept.path, &kept.host));
        self.0.push(kept);
    }
}

fn is_within(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs().cast_signed())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cookies_keep_to_their_path_their_scheme_and_their_lifetime() {
        let url = |path: &str| Url::parse(&format!("http://shop.test{path}")).unwrap();
        let mut jar = Jar::default();
        for cookie in ["all=1; Path=/", "here=2", "tls=3; Secure; Path=/", "gone=4; Path=/", "gone=; Path=/; Max-Age=0"]
        {
            jar.store(&url("/user/login"), cookie);
        }
        assert_eq!(jar.header(&url("/user/settings")).unwrap(), "here=2; all=1");
        assert_eq!(jar.header(&url("/users")).unwrap(), "all=1");
    }

    #[test]
    fn a_cookie_reaches_another_host_only_by_its_domain() {
        let url = |host: &str| Url::parse(&format!("http://{host}/")).unwrap();
        let mut jar = Jar::default();
        jar.set("given".into(), "0".into());
        for cookie in ["own=1", "shared=2; Domain=.shop.test", "foreign=3; Domain=other.test", "given=4"] {
            jar.store(&url("users.shop.test"), cookie);
        }
        assert_eq!(jar.header(&url("users.shop.test:81")).unwrap(), "own=1; shared=2; foreign=3; given=4");
        assert_eq!(jar.header(&url("orders.shop.test")).unwrap(), "given=0; shared=2");
        assert_eq!(jar.header(&url("other.test")).unwrap(), "given=0");
    }
}
