use super::{at, load};
use crate::options::Settings;
use crate::project::{Access, Project};

const FILE: &str = r#"
default_env = "test"
safe = ["POST /search/*"]
[env.test]
base_url = "http://test.test/api"
writes = true
deny = ["* /admin/**", "delete /users/{id}", "GET /files/*.key"]
[env.narrow]
base_url = "http://narrow.test"
writes = true
allow = ["GET /**", "POST /items/*"]
[env.prod]
base_url = "https://prod.test"
protected = true
[env.alias]
base_url = "https://prod.test/v2"
writes = true
[env.local]
base_url = "http://localhost:9000"
protected = true
"#;

fn open(settings: &Settings) -> Project {
    load(FILE, settings, &[]).unwrap()
}

fn env(name: &str) -> Settings {
    Settings { env: Some(name.to_owned()), ..Settings::default() }
}

fn is_denied(project: &Project, method: &str, path: &str) -> bool {
    matches!(project.access_on(None, method, path), Access::Denied(_))
}

#[test]
fn nothing_is_written_until_writes_are_allowed() {
    let access = |settings: &Settings, method| load("", settings, &[]).unwrap().access_on(None, method, "/a");
    for method in ["POST", "put", "PATCH", "DELETE", "PURGE"] {
        assert_eq!(access(&Settings::default(), method), Access::NeedsPermission);
        assert_eq!(access(&Settings { allow_writes: true, ..Settings::default() }, method), Access::Write);
    }
    assert_eq!(access(&Settings::default(), "get"), Access::Read);
}

#[test]
fn writes_do_not_carry_over_to_another_origin() {
    assert_eq!(open(&at("http://TEST.test:80/other")).access_on(None, "POST", "/a"), Access::Write);
    for url in ["http://other.test/api", "http://test.test:81/api", "https://test.test/api"] {
        assert_eq!(open(&at(url)).access_on(None, "POST", "/a"), Access::NeedsPermission, "{url}");
        let by_variable = load(FILE, &Settings::default(), &[("TEST_API_BASE_URL", url)]).unwrap();
        assert_eq!(by_variable.access_on(None, "POST", "/a"), Access::NeedsPermission, "{url}");
    }
}

#[test]
fn a_protected_origin_is_read_only_however_it_is_selected_or_spelt() {
    let urls = [
        "https://prod.test",
        "HTTPS://PROD.TEST:443/x/",
        "https://prod.test.",
        "http://prod.test",
        "https://ｐrod.test",
        "http://127.0.0.1:9000",
        "http://127.1:9000",
        "http://[::1]:9000",
        "http://2130706433:9000",
        "http://[::ffff:127.0.0.1]:9000",
        "http://0.0.0.0:9000",
        "http://app.localhost:9000",
    ];
    for settings in urls.map(at).into_iter().chain([env("prod"), env("alias")]) {
        let project = open(&Settings { allow_writes: true, ..settings.clone() });
        assert!(is_denied(&project, "POST", "/a") && !project.target.writes, "{settings:?}");
        assert_eq!(
            [project.access_on(None, "GET", "/a"), project.access_on(None, "POST", "/search/a")],
            [Access::Read, Access::Read]
        );
    }
    assert!(!open(&at("http://127.0.0.1:9001")).target.protected);
}

#[test]
fn deny_is_not_dodged_by_encoding_case_or_slashes() {
    let project = open(&Settings::default());
    let paths = [
        "/admin",
        "/admin/",
        "/admin/users/1",
        "/ADMIN/x",
        "//admin//x",
        "/%61dmin/x",
        "/%2561dmin/x",
        "/admin%2Fx",
        "/admin;v=1/x",
        "/a/../admin/x",
        "/a/%2e%2e/admin",
        "/./admin",
        "\\admin\\x",
        "/admin./x",
        "/admin%20/x",
        "/ａdmin/x",
        "/admin%00/x",
        "/admin?x=1",
        "/../api/admin",
        "/ad\tmin",
        "/files/a.KEY",
    ];
    for path in paths {
        assert!(is_denied(&project, "GET", path) && is_denied(&project, "head", path), "{path}");
    }
    assert!(is_denied(&project, "DELETE", "/users/a%2Fb"));
    for (method, path) in [("GET", "/administrator"), ("GET", "/users/1"), ("DELETE", "/users/1/keys")] {
        assert!(!is_denied(&project, method, path), "{path}");
    }
}

#[test]
fn deny_is_not_dodged_by_moving_the_path_into_the_base_url() {
    assert!(is_denied(&open(&at("http://test.test/api/admin")), "GET", "/users"));
    assert!(is_denied(&open(&at("http://test.test")), "GET", "/api/admin/users"));
}

#[test]
fn allow_and_safe_hold_only_for_what_every_server_reads_the_same_way() {
    let project = open(&env("narrow"));
    assert_eq!(project.access_on(None, "POST", "/items/a%20b"), Access::Write);
    for path in ["/other", "/items/1/pay", "/items/1%2Fpay", "/items/..%2Fother", "/ITEMS/1", "/items/.."] {
        assert!(is_denied(&project, "POST", path), "{path}");
    }
    assert!(is_denied(&open(&env("prod")), "POST", "/search/..%2Forders"));
}

#[test]
fn the_lists_of_an_environment_hold_when_its_server_is_given_by_url() {
    let project = open(&Settings { allow_writes: true, ..at("http://narrow.test") });
    assert!(is_denied(&project, "POST", "/other"));
}
