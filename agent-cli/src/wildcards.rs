//! `*` and `?` in file names, which the shells of Windows leave for the program to expand.

use std::path::{Path, PathBuf};

use crate::context::Failure;

/// A path that exists is taken as it is. A pattern that matches nothing is refused, or its tests would go unrun unseen.
pub(crate) fn expand(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let mut all = Vec::new();
    for path in paths {
        match path.to_str().filter(|text| text.contains(['*', '?']) && !path.exists()) {
            Some(pattern) => all.extend(matches(pattern)?),
            None => all.push(path.clone()),
        }
    }
    Ok(all)
}

fn matches(pattern: &str) -> Result<Vec<PathBuf>, Failure> {
    let unreadable = |cause: &dyn std::fmt::Display| Failure::usage(format!("cannot read {pattern}: {cause}"));
    let options = glob::MatchOptions { case_sensitive: !cfg!(windows), ..glob::MatchOptions::new() };
    // Brackets are ordinary in the names of folders.
    let found = glob::glob_with(&pattern.replace('[', "[[]"), options).map_err(|error| unreadable(&error.msg))?;
    let mut found = found.collect::<Result<Vec<_>, _>>().map_err(|error| unreadable(&error))?;
    // As in a shell, a wildcard does not match a hidden name. The crate's own option panics on a name that is not UTF-8.
    found.retain(|path| hidden_parts(path) <= hidden_parts(Path::new(pattern)));
    if found.is_empty() { Err(unreadable(&"there is no such file")) } else { Ok(found) }
}

fn hidden_parts(path: &Path) -> usize {
    path.iter().filter(|part| *part != "." && part.as_encoded_bytes().starts_with(b".")).count()
}
