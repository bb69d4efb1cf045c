//! The files and folders that a client may name.

use std::path::{Component, Path, PathBuf};

use super::variables::holds_a_secret;
use super::{PROMPTS, refusal};
use crate::case::{self, near, yaml_files};
use crate::error::Error;
use crate::project::{FILE_NAME, Project};
use crate::runner::project_redactor;
use crate::secret::is_secret_name;
use crate::text;

const LARGEST_FILE: u64 = 64 << 20;
/// Keys, settings, databases and logs, which hold secrets that the project does not know of.
const PRIVATE_KINDS: [&str; 13] =
    ["env", "pem", "key", "p12", "pfx", "jks", "keystore", "properties", "db", "sqlite", "sqlite3", "log", "har"];

#[derive(Debug, Clone, Copy)]
pub(super) enum Objection {
    Computed,
    Outside,
    Hidden,
    Missing,
    Private,
}

impl Objection {
    pub(super) fn about(self, name: &str) -> String {
        let key = match self {
            Self::Computed => "file_computed",
            Self::Outside => "file_outside",
            Self::Hidden => "file_hidden",
            Self::Missing => "file_missing",
            Self::Private => "file_private",
        };
        PROMPTS.text(key, &[("name", &text::shorten(name, 200))])
    }
}

/// Whether a case may send this file, compare with it or take its rows from it.
pub(super) fn may_read(project: &Project, name: &str) -> Result<(), Objection> {
    if name.contains("${") {
        return Err(Objection::Computed);
    }
    let file = inside(project, Path::new(name))?;
    let connection = &project.target.connection;
    let own = [&project.file, &connection.client_key, &connection.client_cert];
    let is_own = own.into_iter().flatten().any(|own| own.canonicalize().is_ok_and(|own| own == file));
    if is_own || is_private(project, &file) {
        return Err(Objection::Private);
    }
    let bytes = Some(&file).filter(|file| file.is_file()).and_then(|file| text::read_bytes(file, LARGEST_FILE).ok());
    let bytes = bytes.ok_or(Objection::Missing)?;
    let content = text::decode(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into_owned());
    let is_secret = content.contains("PRIVATE KEY-----") || holds_a_secret(&content, &project_redactor(project));
    if is_secret { Err(Objection::Private) } else { Ok(()) }
}

/// The case files and folders of a suite.
pub(crate) fn suite(project: &Project, names: &[String]) -> Result<Vec<PathBuf>, Error> {
    let locate = |name: &String| {
        let place = inside(project, Path::new(name)).map_err(|objection| Error::usage(objection.about(name)))?;
        // What is wrong with a file is told by quoting it, so no other kind of file is read as a case.
        let may_be_a_case = || is_yaml(&place) && (!is_private(project, &place) || case::read(&place).is_ok());
        if !place.is_dir() && !may_be_a_case() {
            return Err(refusal("not_a_case_file", &[("name", name)]));
        }
        for found in yaml_files(std::slice::from_ref(&place)).0 {
            inside(project, &found.path)
                .map_err(|why| Error::usage(why.about(&near(&found.path).to_string_lossy())))?;
        }
        Ok(near(&place))
    };
    names.iter().map(locate).collect()
}

pub(super) fn is_yaml(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("yaml") || end.eq_ignore_ascii_case("yml"))
}

/// Whether the path only goes down, and through nothing hidden.
pub(super) fn descends(path: &Path) -> Result<(), Objection> {
    path.components().try_for_each(|part| match part {
        Component::CurDir => Ok(()),
        Component::Normal(name) if name.as_encoded_bytes().starts_with(b".") => Err(Objection::Hidden),
        // On Windows a colon names another stream of a file, under a name that no rule here would know.
        Component::Normal(name) if !name.as_encoded_bytes().contains(&b':') => Ok(()),
        _ => Err(Objection::Outside),
    })
}

/// The place with its links followed. The name is judged first, so a refusal does not tell what exists outside.
fn inside(project: &Project, name: &Path) -> Result<PathBuf, Objection> {
    let root = project.root.canonicalize().map_err(|_| Objection::Missing)?;
    // Hosts start a server in one of these when they are told no folder, and neither is a project.
    if project.file.is_none() && (root.parent().is_none() || dirs::home_dir().is_some_and(|home| home == root)) {
        return Err(Objection::Outside);
    }
    let name = name.strip_prefix(&root).or_else(|_| name.strip_prefix(&project.root)).unwrap_or(name);
    descends(name)?;
    let place = root.join(name).canonicalize().map_err(|_| Objection::Missing)?;
    descends(place.strip_prefix(&root).map_err(|_| Objection::Outside)?)?;
    Ok(place)
}

/// By its kind, its name or the name of a folder above it.
fn is_private(project: &Project, file: &Path) -> bool {
    let root = project.root.canonicalize().unwrap_or_default();
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut parts = file.strip_prefix(root).unwrap_or(file).iter().map(|part| part.to_string_lossy());
    name == FILE_NAME
        || name.split('.').skip(1).any(|kind| PRIVATE_KINDS.contains(&kind))
        || parts.any(|part| part.split('.').any(is_secret_name))
}
