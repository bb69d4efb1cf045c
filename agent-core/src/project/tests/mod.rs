//! Tests that start from a project file's text. Nothing here sends a request.

mod catalogue;
mod conformance;
mod file;
mod policy;

use super::load::Sources;
use super::{Project, ProjectError};
use crate::options::Settings;

fn load(toml: &str, settings: &Settings, variables: &[(&str, &str)]) -> Result<Project, ProjectError> {
    let environment = variables.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect();
    Project::assemble(Sources { text: Some(toml.to_owned()), environment, ..Sources::default() }, settings, None)
}

fn at(base_url: &str) -> Settings {
    Settings { base_url: Some(base_url.to_owned()), ..Settings::default() }
}

fn with_spec(toml: &str, spec: &serde_json::Value) -> Project {
    Project::for_test(Some(toml), Some(&spec.to_string()))
}
