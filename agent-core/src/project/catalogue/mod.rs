//! The operations of the API, from Swagger 2.0, OpenAPI 3 or the project file.

mod conform;
mod declared;
mod dialect;
mod discriminator;
mod document;
mod fields;
pub(crate) mod glossary;
mod index;
mod joined;
pub(crate) mod keywords;
mod limits;
mod links;
mod lookup;
mod media;
mod mount;
mod openapi;
mod operation;
mod schema;
mod search;
mod style;
mod terms;
mod topic;
mod unused;
mod uploads;

pub(super) use declared::Declared;
pub(crate) use document::SPEC_LIMIT;
pub(crate) use index::Catalogue;
pub(crate) use links::Handover;
pub(super) use mount::Mount;
pub(super) use operation::is_fit_id;
pub(crate) use operation::{Field, Operation, Parameter, Place, RequestBody, Response, placeholders, route};
pub(crate) use schema::schema_type;
pub(crate) use style::Style;
pub(crate) use terms::stem;
pub(crate) use unused::UnusedKeywords;
