//! `init`, `doctor` and `operations`.

use super::{Error, Settings};
use crate::project::Project;

/// Loads the project, fetching its spec from the target where it is a URL.
pub(super) async fn load_project(settings: &Settings) -> Result<Project, Error> {
    todo!()
}
