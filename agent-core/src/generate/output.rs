//! Writes generated files, and never over one that the user has edited.
//!
//! A manifest in the folder holds a hash of each file as it was written. A file that no longer has that hash, or that
//! the manifest does not know, is the user's.

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::SAY;
use crate::phrases::Lang;
use crate::secret::Redacted;
use crate::text;

const MANIFEST: &str = ".generated.json";
const FORMAT: u64 = 1;
const LONGEST_STEM: usize = 60;

#[derive(Clone)]
pub(crate) struct GeneratedFile {
    /// Below the output folder, with `/` between its parts.
    pub name: String,
    pub text: Redacted<String>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum OutputError {
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: std::io::Error },
    #[error("{} was written by a later test-agent; upgrade, or choose another folder", .0.display())]
    LaterFormat(PathBuf),
    #[error("`{0}` is not a name for a file inside the output folder")]
    Name(String),
}

/// What became of each file, by name.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Written {
    pub created: Vec<String>,
    pub updated: Vec<String>,
    pub unchanged: Vec<String>,
    /// Left as they are, because the user edited or made them.
    pub kept: Vec<String>,
    /// Generated earlier from the same source, not edited, and not generated this time.
    pub removed: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    format: u64,
    #[serde(default)]
    files: BTreeMap<String, Record>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    source: String,
    sha256: String,
}

/// `source` names what the files were made from (`spec`, `requirements:shop.md`), so that several sources can share a
/// folder: each replaces and removes only its own files.
pub(crate) fn write(folder: &Path, source: &str, files: &[GeneratedFile]) -> Result<Written, OutputError> {
    if let Some(file) = files.iter().find(|file| !stays_inside(&file.name)) {
        return Err(OutputError::Name(file.name.clone()));
    }
    let mut manifest = Manifest::read(&folder.join(MANIFEST))?;
    let mut written = Written::default();
    let outcome = manifest.apply(folder, source, files, &mut written);
    // Also after a failure, or the files that were written would count as the user's from now on.
    let saved = save(&folder.join(MANIFEST), &Redacted::as_is(format!("{:#}\n", serde_json::json!(manifest))));
    outcome.and(saved).map(|()| written)
}

impl Manifest {
    /// A damaged manifest is an empty one, which only makes more files count as the user's.
    fn read(path: &Path) -> Result<Self, OutputError> {
        let value: serde_json::Value =
            text::read(path, u64::from(u32::MAX)).ok().and_then(|text| text.parse().ok()).unwrap_or_default();
        if value.get("format").and_then(serde_json::Value::as_u64).is_some_and(|format| format > FORMAT) {
            return Err(OutputError::LaterFormat(path.to_owned()));
        }
        let mut manifest = Self { format: FORMAT, ..serde_json::from_value(value).unwrap_or_default() };
        manifest.files.retain(|name, _| stays_inside(name));
        Ok(manifest)
    }

    fn apply(
        &mut self,
        folder: &Path,
        source: &str,
        files: &[GeneratedFile],
        written: &mut Written,
    ) -> Result<(), OutputError> {
        for file in files {
            let (path, sha256) = (folder.join(&file.name), hash(file.text.as_bytes()));
            let list = match present(&path) {
                Some(found) if found == sha256 => &mut written.unchanged,
                Some(found) if !self.is_untouched(&file.name, source, &found) => {
                    written.kept.push(file.name.clone());
                    continue;
                }
                found => {
                    save(&path, &file.text)?;
                    if found.is_some() { &mut written.updated } else { &mut written.created }
                }
            };
            list.push(file.name.clone());
            self.files.insert(file.name.clone(), Record { source: source.to_owned(), sha256 });
        }
        let own = self.files.iter().filter(|(_, record)| record.source == source).map(|(name, _)| name);
        let stale: Vec<String> = own.filter(|name| files.iter().all(|file| file.name != **name)).cloned().collect();
        for name in stale {
            let path = folder.join(&name);
            match present(&path) {
                Some(found) if self.is_untouched(&name, source, &found) => {
                    std::fs::remove_file(&path).map_err(|cause| OutputError::Write { path, cause })?;
                    written.removed.push(name.clone());
                }
                Some(_) => written.kept.push(name.clone()),
                None => {}
            }
            self.files.remove(&name);
        }
        Ok(())
    }

    fn is_untouched(&self, name: &str, source: &str, found: &str) -> bool {
        self.files.get(name).is_some_and(|record| record.source == source && record.sha256 == found)
    }
}

fn stays_inside(name: &str) -> bool {
    !name.is_empty() && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

fn save(path: &Path, text: &Redacted<String>) -> Result<(), OutputError> {
    text::write_atomically(path, text).map_err(|cause| OutputError::Write { path: path.to_owned(), cause })
}

/// The hash of what is at `path`. Anything but a readable plain file gets one that nothing matches.
fn present(path: &Path) -> Option<String> {
    let is_file = path.symlink_metadata().ok()?.is_file();
    Some(
        is_file
            .then(|| std::fs::read(path).ok())
            .flatten()
            .map_or_else(|| "unreadable".to_owned(), |bytes| hash(&bytes)),
    )
}

/// Git on Windows rewrites line ends, which is no edit.
fn hash(bytes: &[u8]) -> String {
    let plain: Vec<u8> = bytes.iter().copied().filter(|byte| *byte != b'\r').collect();
    Sha256::digest(plain).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Any text as part of a file's name. Windows keeps some names for devices, and git cannot check those out there.
pub(crate) fn file_stem(text: &str) -> String {
    let stem = slug(text);
    let numbered = stem.strip_suffix(|c: char| c.is_ascii_digit() || "¹²³".contains(c));
    let is_device = ["con", "prn", "aux", "nul"].contains(&stem.as_str()) || matches!(numbered, Some("com" | "lpt"));
    if is_device { stem + "_" } else { stem }
}

/// Letters and digits of any language, in lower case, joined by `-`.
pub(crate) fn slug(text: &str) -> String {
    let stem: String = crate::words::split_words(text).join("-").chars().take(LONGEST_STEM).collect();
    if stem.is_empty() { "case".to_owned() } else { stem.trim_end_matches('-').to_owned() }
}

/// Text that stays text in a Markdown table. The `_` inside a name such as `order_id` marks nothing, and is left as it is.
pub(crate) fn cell(words: &str) -> String {
    let chars: Vec<char> = text::one_line(words).chars().collect();
    let is_letter = |at: Option<usize>| at.and_then(|at| chars.get(at)).is_some_and(|c| c.is_alphanumeric());
    let escaped = |(at, c): (usize, &char)| {
        let is_in_name = *c == '_' && is_letter(at.checked_sub(1)) && is_letter(Some(at + 1));
        ("\\`*_[]<>|&!~".contains(*c) && !is_in_name).then_some('\\').into_iter().chain([*c])
    };
    chars.iter().enumerate().flat_map(escaped).collect()
}

/// The names that the files of one folder have been given.
#[derive(Default)]
pub(crate) struct FileNames(HashSet<String>);

impl FileNames {
    /// `wanted`, or `a-2.yaml` if `a.yaml` is taken.
    pub(crate) fn take(&mut self, wanted: &str) -> String {
        let (stem, ending) = wanted.split_at(wanted.rfind('.').unwrap_or(wanted.len()));
        let mut names =
            std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{stem}-{number}{ending}")));
        names.find(|name| self.0.insert(name.clone())).unwrap_or_default()
    }
}

impl Written {
    pub(crate) fn absorb(&mut self, other: Self) {
        self.created.extend(other.created);
        self.updated.extend(other.updated);
        self.unchanged.extend(other.unchanged);
        self.kept.extend(other.kept);
        self.removed.extend(other.removed);
    }

    /// The counts on one line, then a line for each file that was kept.
    pub(crate) fn describe(&self, folder: &Path, lang: Lang) -> String {
        let counts = SAY.say(
            lang,
            "files",
            &[
                ("folder", &folder.display()),
                ("created", &self.created.len()),
                ("updated", &self.updated.len()),
                ("unchanged", &self.unchanged.len()),
                ("removed", &self.removed.len()),
            ],
        );
        std::iter::once(counts).chain(self.notes_on_kept(folder, lang)).collect::<Vec<_>>().join("\n")
    }

    pub(crate) fn notes_on_kept(&self, folder: &Path, lang: Lang) -> impl Iterator<Item = String> {
        self.kept.iter().map(move |name| SAY.say(lang, "kept", &[("file", &folder.join(name).display())]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(texts: &[(&str, &str)]) -> Vec<GeneratedFile> {
        texts
            .iter()
            .map(|(name, text)| GeneratedFile { name: (*name).to_owned(), text: Redacted::as_is((*text).to_owned()) })
            .collect()
    }

    #[test]
    fn an_edited_file_is_neither_replaced_nor_removed() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        write(folder, "spec", &files(&[("a", "1\n"), ("b", "1\n"), ("c", "1\n"), ("d/e", "1\n")])).unwrap();
        for (name, text) in [("a", "mine"), ("b", "1\r\n"), ("c", "mine"), ("f", "mine")] {
            std::fs::write(folder.join(name), text).unwrap();
        }
        for _ in 0..2 {
            write(folder, "spec", &files(&[("a", "2"), ("b", "2"), ("f", "2")])).unwrap();
            let texts = ["a", "b", "c", "f"].map(|name| std::fs::read_to_string(folder.join(name)).unwrap());
            assert_eq!(texts, ["mine", "2", "mine", "mine"]);
            assert!(!folder.join("d/e").exists());
        }
    }

    #[test]
    fn one_source_leaves_the_files_of_another_alone() {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), "spec", &files(&[("a", "1"), ("b", "1")])).unwrap();
        let written = write(folder.path(), "requirements:r.md", &files(&[("a", "2")])).unwrap();
        assert_eq!((written.kept, written.removed), (vec!["a".to_owned()], vec![]));
    }

    #[test]
    fn without_a_readable_manifest_every_differing_file_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), "spec", &files(&[("a", "1")])).unwrap();
        std::fs::write(folder.path().join(MANIFEST), "<<<<<<< HEAD").unwrap();
        assert_eq!(write(folder.path(), "spec", &files(&[("a", "2")])).unwrap().kept, ["a"]);
        std::fs::write(folder.path().join(MANIFEST), r#"{"format": 2, "files": []}"#).unwrap();
        assert!(matches!(write(folder.path(), "spec", &[]), Err(OutputError::LaterFormat(_))));
    }

    #[test]
    fn a_cell_holds_no_markup() {
        assert_eq!(cell("_a_ order_id |\n<b>"), r"\_a\_ order_id \| \<b\>");
    }

    #[test]
    fn no_name_leads_out_of_the_folder() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("out");
        assert!(matches!(write(&folder, "spec", &files(&[("../a", "1")])), Err(OutputError::Name(_))));
        std::fs::write(root.path().join("a"), "1").unwrap();
        let manifest = serde_json::json!({"format": 1, "files": {"../a": {"source": "spec", "sha256": hash(b"1")}}});
        save(&folder.join(MANIFEST), &Redacted::as_is(manifest.to_string())).unwrap();
        write(&folder, "spec", &[]).unwrap();
        assert!(root.path().join("a").exists());
    }
}
