use std::time::Duration;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{at, load};
use crate::options::Settings;
use crate::project::Project;

const EVERY_KEY: &str = include_str!("every-key.toml");

fn refusal(toml: &str) -> String {
    load(toml, &Settings::default(), &[]).err().unwrap().to_string()
}

#[test]
fn every_key_is_read_and_unused_variables_need_not_be_set() {
    let project = load(EVERY_KEY, &Settings::default(), &[]).unwrap();
    assert_eq!(project.target.base_url.as_str(), "http://library.test:8080/");
    assert_eq!((project.target.timeout, project.target.retries), (Duration::from_secs(2), 0));
    assert_eq!(Value::Object(project.vars).to_string(), r#"{"price":0.10,"big":9007199254740993,"shelf":"B"}"#);
    assert_eq!(project.identities["admin"].headers.expose()["Authorization"], "Bearer ${env.API_TOKEN}");
    let alice = &project.identities["alice"];
    assert_eq!(
        (alice.user.as_deref(), alice.password.as_ref().map(crate::secret::Secret::expose)),
        (Some("alice"), Some("${env.ALICE_PASSWORD}"))
    );
    assert_eq!(project.identities["robot"].oauth2.as_ref().unwrap().scope.as_deref(), Some("a b"));
    let (operation, values) = project.catalogue.find("POST", "/books/12/loans").unwrap();
    assert_eq!((operation.id.as_str(), &values["id"]), ("lend_book", &json!(12)));
    assert_eq!(project.catalogue.response_fields(operation)[1].path, "$.due");
    assert!(
        matches!(&project.agents["support"].as_ref().unwrap().kind, crate::project::AgentKind::Program(bot) if bot.command[1] == "bot.py")
    );
}

#[test]
fn all_faults_are_listed_with_their_lines_and_a_suggestion() {
    let text = "base_url = 'http://a.test'\n[env.test]\nprotcted = true\nwrites = 'yes'\nalways = []\nidentity = 'bobb'\n\
                deny = [\n  'GET /a',\n  'DELET /b',\n]\n[identity.bob]\nbasic = { user = 'bob' }\n";
    let expected = [
        "test-agent.toml:1: unknown key `base_url`; it belongs under [env.NAME]",
        "test-agent.toml:3: unknown key `protcted` in [env.test]; did you mean `protected`?",
        "test-agent.toml:4: `env.test.writes` must be true or false",
        "test-agent.toml:5: unknown key `always` in [env.test]; it belongs at the top of the file",
        "test-agent.toml:6: `env.test.identity`: there is no [identity.bobb]; did you mean `bob`?",
        "test-agent.toml:9: `env.test.deny`: `DELET` is not a method",
        "test-agent.toml:12: [identity.bob.basic] needs `password`",
    ];
    let refusal = refusal(text);
    assert_eq!(refusal.lines().count(), expected.len(), "{refusal}");
    for (line, start) in refusal.lines().zip(expected) {
        assert!(line.starts_with(start), "{line}");
    }
}

#[test]
fn what_would_silently_check_or_protect_nothing_is_refused() {
    let cases = [
        ("[operation.get_itme]\nalways = ['$.a == 1']", "no spec has an operation `get_itme`"),
        ("[operation.get_item]\nrequest = 'GET /i/{id}'\nalways = ['$.a == ${item}']", "not a parameter"),
        ("[rule.check_a]\ncheck = '$.a > 0'\nexpecting = '$.a == 1'", "must use `${expected}`"),
        ("always = ['$.a =']", "test-agent.toml:1: `always`"),
        ("default_env = 'a'\n[env.a]\n[env.b]\nbase_url = 'b.test'\nprotected = true", ":4: `env.b.base_url`"),
        ("[env.a]\nwrites = false\nwrites = true", "test-agent.toml:3: duplicate key"),
        ("format = 2\nnew_key = 1", "upgrade"),
        ("spec = “a.json”", "curly quotes"),
        ("[command.old]\nrun = 'pytest -q'", "no shell"),
        ("[env.a]\n[env.b]", "choose an environment"),
    ];
    for (text, part) in cases {
        assert!(refusal(text).contains(part), "{text}: {}", refusal(text));
    }
}

#[test]
fn a_fault_never_quotes_a_password() {
    for text in ["[identity.a]\npassword = \"hunter2\\q\"", "[env.a]\nbase_url = 'http://me:hunter2@a.test'"] {
        assert!(!refusal(text).contains("hunter2"));
    }
}

#[test]
fn a_flag_beats_the_variable_which_beats_the_file() {
    let file = "[env.a]\nbase_url = 'http://file.test'";
    let host = |file, settings: &Settings, variable| {
        let target = load(file, settings, &[("TEST_API_BASE_URL", variable)]).unwrap().target;
        (target.base_url.host_str().unwrap().to_owned(), target.explicit)
    };
    let none = Settings::default();
    assert_eq!(host(file, &at("http://flag.test"), "http://variable.test"), ("flag.test".to_owned(), true));
    assert_eq!(host(file, &none, "http://variable.test"), ("variable.test".to_owned(), true));
    assert_eq!(host(file, &none, ""), ("file.test".to_owned(), true));
    assert_eq!(host("", &none, ""), ("127.0.0.1".to_owned(), false));
}

#[test]
fn a_variable_from_a_flag_is_typed_only_when_nothing_is_lost() {
    let given = [("n", "42"), ("yes", "true"), ("zip", "01234"), ("commit", "1234e56"), ("none", "null")];
    let vars = given.map(|(name, value)| (name.to_owned(), value.to_owned())).to_vec();
    let project = load("vars = { n = 1 }", &Settings { vars, ..Settings::default() }, &[]).unwrap();
    let expected = json!({"n": 42, "yes": true, "zip": "01234", "commit": "1234e56", "none": "null"});
    assert_eq!(Value::Object(project.vars), expected);
}

#[test]
fn a_spec_url_follows_the_target_and_never_leaves_it() {
    let url = |spec: &str| {
        let file = format!("spec = '{spec}'\n[env.a]\nbase_url = 'http://a.test'");
        load(&file, &at("http://b.test/api"), &[]).map(|project| project.spec_url().unwrap().to_string())
    };
    assert_eq!(url("http://a.test/docs.json?v=1").unwrap(), "http://b.test/docs.json?v=1");
    assert_eq!(url("${base_url}/docs.json").unwrap(), "http://b.test/api/docs.json");
    assert!(url("http://c.test/docs.json").unwrap_err().to_string().contains("not on the target"));
}

#[test]
fn the_built_in_project_has_one_operation_and_its_rules_belong_to_it() {
    let project = Project::for_test(None, None);
    assert_eq!((project.catalogue.operations.len(), project.rules.len(), project.always.len()), (1, 2, 0));
    assert_eq!(project.catalogue.operations[0].always.len(), 2);
    assert_eq!(project.target.timeout, Duration::from_secs(2));
    assert!(project.catalogue.find("GET", "/health").is_none());
}

#[test]
fn the_fingerprint_follows_the_file_the_spec_and_the_variables() {
    let spec = |title| json!({"openapi": "3.0.0", "info": {"title": title}}).to_string();
    let of = |file, title| Project::for_test(Some(file), Some(&spec(title))).fingerprint();
    let mut varied = Project::for_test(Some(""), Some(&spec("a")));
    assert_eq!(of("", "a"), varied.fingerprint());
    varied.vars.insert("n".to_owned(), json!(1));
    for other in [of("", "b"), of("about = 'x'", "a"), varied.fingerprint()] {
        assert_ne!(of("", "a"), other);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_read_or_refused_with_a_reason(start in 0..EVERY_KEY.len(), cut in 0..30_usize, new in "[\\[\\]{}=\"'$.,\n a1中]{0,4}") {
        let (from, to) = (EVERY_KEY.floor_char_boundary(start), EVERY_KEY.floor_char_boundary(start + cut));
        if let Err(error) = load(&format!("{}{new}{}", &EVERY_KEY[..from], &EVERY_KEY[to..]), &Settings::default(), &[]) {
            prop_assert!(!error.to_string().is_empty());
        }
    }
}

#[test]
fn a_fault_in_an_agent_is_told_with_its_line() {
    let toml = "[agent.a]\nurl = '/chat'\nrespons = '$.a'\nmethod = 1\n[agent.b]\ncommand = 'bot.py'\n[agent.c]\n";
    let project = super::load(toml, &Default::default(), &[]).unwrap();
    let report: String = project.agents.values().map(|agent| agent.as_ref().err().unwrap().to_string()).collect();
    let faults =
        [":3: unknown key `respons` in [agent.a]", ":4: `agent.a.method`", ":6: `agent.b.command`", ":7: `agent.c`"];
    assert!(faults.iter().all(|fault| report.contains(fault)), "{report}");
}
