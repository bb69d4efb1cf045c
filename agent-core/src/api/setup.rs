//! `init`, `doctor` and `operations`.

use super::{Error, Settings};
use crate::project::Project;
use crate::setup;

/// Loads the project, fetching its spec from the target where it is a URL.
pub(super) async fn load_project(settings: &Settings) -> Result<Project, Error> {
    let mut project = Project::load(settings).map_err(Error::usage)?;
    if let Some(url) = project.spec_url() {
        let text = setup::fetch_spec(&project, &url).await.map_err(Error::environment)?;
        project.add_spec(&text).map_err(Error::usage)?;
    }
    Ok(project)
}
