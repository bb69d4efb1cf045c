//! Configuration and the catalogue of operations, as data.

mod agent;
mod catalogue;
mod dotenv;
mod file;
mod flows;
mod load;
mod origin;
mod parts;
mod pattern;
mod policy;
mod secrets;
mod service;
mod service_specs;
mod signer;
mod target;
#[cfg(test)]
mod tests;
mod typed;

pub(crate) use agent::{
    AgentKind, AgentSettings, BareSettings, ProgramSettings, ServiceSettings, StubbedTool, SystemPrompt,
};
pub(crate) use catalogue::{
    Catalogue, Field, Handover, Operation, Parameter, Place, RequestBody, SPEC_LIMIT, Style, UnusedKeywords, glossary,
    keywords, placeholders, route, schema_type, stem,
};
pub(crate) use dotenv::{FillError, ignores_env};
pub(crate) use load::{FILE_NAME, Project, ProjectError};
pub(crate) use origin::{BASE_URL, is_web_url, without_query};
pub(crate) use parts::{Command, Connection, Identity, LogSource, OAuth2, Query, Rule, Target};
pub(crate) use policy::Access;
pub(crate) use secrets::SpecPlace;
pub(crate) use service::{Service, below};
pub(crate) use signer::{REQUEST_VARIABLES, Recipe, Signer};
pub(crate) use typed::{escape_task, typed_variables};
