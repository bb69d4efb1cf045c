//! One outcome, many renderings.

pub(crate) mod allure;
mod bug_report;
mod causes;
mod excerpt;
pub(crate) mod github;
pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod junit;
pub(crate) mod markdown;
pub(crate) mod terminal;
mod terms;
mod totals;
mod trace;
mod words;
mod xml;
