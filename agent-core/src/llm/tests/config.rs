use std::time::Duration;

use crate::llm::config::Environment;
use crate::llm::{ModelConfig, ModelError};

type Read = Result<Option<ModelConfig>, ModelError>;

fn read(variables: &str) -> (Read, Read) {
    let pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
    let variables = pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
    (Environment(&variables).main(), Environment(&variables).fallback())
}

fn main(variables: &str) -> ModelConfig {
    read(variables).0.unwrap().unwrap()
}

#[test]
fn a_base_url_gets_v1_only_when_it_is_a_bare_host() {
    for (given, endpoint) in [
        ("http://localhost:11434", "http://localhost:11434/v1/chat/completions"),
        ("https://a.test/v1//", "https://a.test/v1/chat/completions"),
        ("https://a.test/api/paas/v4", "https://a.test/api/paas/v4/chat/completions"),
        ("https://a.test/v1/chat/completions/", "https://a.test/v1/chat/completions"),
        ("https://a.test/d?api-version=1", "https://a.test/d/chat/completions?api-version=1"),
    ] {
        assert_eq!(ModelConfig::new(given, "m", None).unwrap().url.as_str(), endpoint);
    }
    assert_eq!(main("AI_API_URL=https://a.test/gateway/ask AI_MODEL=m").url.path(), "/gateway/ask");
}

#[test]
fn half_a_configuration_names_what_is_missing() {
    for (variables, named) in [
        ("LLM_MODEL=m AI_API_URL=http://a.test AI_MODEL=m", "set LLM_BASE_URL too"),
        ("LLM_API_KEY=k", "set LLM_BASE_URL and LLM_MODEL too"),
        ("AI_API_URL=http://a.test", "set AI_MODEL too"),
        ("LLM_BASE_URL=localhost:11434 LLM_MODEL=m", "LLM_BASE_URL must be a URL"),
        ("LLM_BASE_URL=http://a.test LLM_MODEL=m LLM_TIMEOUT=soon", "LLM_TIMEOUT"),
        ("LLM_BASE_URL=http://a.test LLM_MODEL=m LLM_EXTRA_BODY=[]", "LLM_EXTRA_BODY"),
    ] {
        let error = read(variables).0.err().unwrap().to_string();
        assert!(error.contains(named), "{error}");
    }
    assert!(read("LLM_API_KEY= LLM_TIMEOUT=5s").0.unwrap().is_none());
}

#[test]
fn the_main_key_reaches_the_fallback_only_at_the_same_endpoint() {
    let main = "LLM_BASE_URL=http://a.test LLM_MODEL=small LLM_API_KEY=k LLM_TIMEOUT=90 LLM_FALLBACK_MODEL=large";
    let same = read(main).1.unwrap().unwrap();
    assert_eq!((same.name(), same.api_key.as_ref().map(crate::secret::Secret::expose)), ("large", Some("k")));
    let other = read(&format!("{main} LLM_FALLBACK_BASE_URL=http://b.test")).1.unwrap().unwrap();
    assert_eq!((other.api_key.is_some(), other.timeout), (false, Duration::from_secs(90)));
}

#[test]
fn azure_deployments_get_the_key_in_their_own_header() {
    let headers = |url: &str| ModelConfig::new(url, "m", Some("k")).unwrap().header_map().unwrap();
    assert_eq!(headers("https://a.test/openai/deployments/d?api-version=1")["api-key"], "k");
    assert_eq!(headers("https://a.test/openai/v1")["authorization"], "Bearer k");
    let extra = main(r#"LLM_BASE_URL=http://a.test LLM_MODEL=m LLM_HEADERS={"x-team":"qa"}"#);
    assert_eq!(extra.header_map().unwrap()["x-team"], "qa");
}

#[test]
fn the_fingerprint_holds_no_secret() {
    let config = ModelConfig::new("https://me:hidden@a.test/v1?key=hidden", "m", Some("hidden")).unwrap();
    assert_eq!(config.fingerprint(), "m at https://a.test/v1/chat/completions");
}
