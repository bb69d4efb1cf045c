//! Finds a program as the Windows command prompt does: `mvn` is `mvn.cmd`, and `./gradlew` is `gradlew.bat`.
//! The standard library tries `.exe` alone.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

/// The part of `PATHEXT` that starts with no other program's help, in its usual order.
const STARTABLE: [&str; 4] = [".com", ".exe", ".bat", ".cmd"];

/// `program` is a bare name or an absolute path. Unlike the prompt, this never looks in the current folder unasked.
pub(super) fn find(program: &Path, environment: &IndexMap<String, String>) -> Option<PathBuf> {
    // Windows spells it `Path`. A later entry overrides an earlier one.
    let variable = |name| environment.iter().rfind(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
    let listed = variable("PATHEXT").map_or_else(|| STARTABLE.join(";"), |list| list.to_ascii_lowercase());
    let mut endings: Vec<&str> = listed.split(';').filter(|ending| STARTABLE.contains(ending)).collect();
    if ends_in(program, &STARTABLE) {
        endings = vec![""];
    }
    let with_ending = |stem: PathBuf| {
        let mut candidates = endings.iter().map(|ending| {
            let mut name = stem.clone().into_os_string();
            name.push(ending);
            PathBuf::from(name)
        });
        // The Store's `python.exe` is a kind of link that cannot be followed.
        candidates.find(|file| file.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir()))
    };
    if program.is_absolute() {
        return with_ending(program.to_owned());
    }
    let mut folders = std::env::split_paths(variable("PATH")?).filter(|folder| folder.is_absolute());
    folders.find_map(|folder| with_ending(folder.join(program)))
}

pub(super) fn is_batch_file(program: &Path) -> bool {
    ends_in(program, &[".bat", ".cmd"])
}

fn ends_in(program: &Path, endings: &[&str]) -> bool {
    let name = program.to_string_lossy().to_ascii_lowercase();
    // Windows drops these from the end of a name.
    endings.iter().any(|ending| name.trim_end_matches(['.', ' ']).ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gets_the_first_ending_in_the_first_folder_that_has_one() {
        let root = tempfile::tempdir().unwrap();
        let at = |name: &str| root.path().join(name);
        for file in ["a/npm", "a/npm.ps1", "a/npm.cmd", "b/npm.exe", "b/py3.12.exe", "b/t.bat", "b/t.exe", "a/t.exe/x"]
        {
            std::fs::create_dir_all(at(file).parent().unwrap()).unwrap();
            std::fs::write(at(file), "").unwrap();
        }
        let path = std::env::join_paths([at("a"), at("b")]).unwrap().into_string().unwrap();
        let mut environment = IndexMap::from([("PATH".to_owned(), "overridden".to_owned()), ("Path".to_owned(), path)]);
        for (name, file) in
            [("npm", "a/npm.cmd"), ("npm.exe", "b/npm.exe"), ("py3.12", "b/py3.12.exe"), ("t", "b/t.exe")]
        {
            assert_eq!(find(Path::new(name), &environment), Some(at(file)));
        }
        assert_eq!(find(&at("a/npm"), &environment), Some(at("a/npm.cmd")));
        assert_eq!(find(Path::new("mvn"), &environment), None);

        environment.insert("PATHEXT".to_owned(), ".PS1;.BAT;.EXE".to_owned());
        assert_eq!(find(Path::new("t"), &environment), Some(at("b/t.bat")));
        assert_eq!(find(Path::new("npm"), &environment), Some(at("b/npm.exe")));
    }

    #[test]
    fn a_batch_file_is_known_however_it_is_spelt() {
        assert!(["mvn.cmd", "A.BAT", "a.cmd. "].iter().all(|name| is_batch_file(Path::new(name))));
        assert!(!is_batch_file(Path::new("cmd.exe")));
    }
}
