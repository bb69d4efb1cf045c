//! Tests of the source itself: its layers, and the keys that tie it to the data files.

use std::collections::HashSet;
use std::path::PathBuf;

use regex::Regex;

/// A module uses only those of its own layer and of the layers before it. `docs/architecture.md` has the same table.
const LAYERS: [(&str, &str); 9] = [
    ("Basics", "text words json yaml table secret phrases translate prompts monitor exit error options"),
    ("Language", "check template shape case outcome"),
    ("Project", "project"),
    ("Running", "tools runner"),
    ("Reports", "report"),
    ("Models", "llm"),
    ("Planning", "task plan guard review diagnosis agent"),
    ("Features", "scenario generate import eval setup mcp"),
    ("Public", "api"),
];

/// What a module may not use, although the layers would allow it.
const KEPT_APART: [(&str, &str); 4] = [
    ("llm", "runner"),
    ("task", "llm runner tools agent"),
    ("plan", "llm runner tools agent"),
    ("guard", "llm runner tools agent"),
];

fn files(pattern: &str) -> Vec<(PathBuf, String)> {
    let root = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    let paths = glob::glob(root.join(pattern).to_str().unwrap()).unwrap().map(Result::unwrap);
    paths.map(|path| (path.strip_prefix(&root).unwrap().to_owned(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Without tests, which may reach anywhere.
fn sources() -> Vec<(PathBuf, String)> {
    let is_test =
        |path: &PathBuf| path.iter().any(|part| ["tests", "tests.rs", "structure.rs"].iter().any(|name| part == *name));
    let own = files("src/**/*.rs").into_iter().filter(|(path, _)| !is_test(path) && !path.ends_with("lib.rs"));
    own.map(|(path, text)| (path, text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned())).collect()
}

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|(_, modules)| modules.split(' ').any(|name| name == module))
}

#[test]
fn a_module_uses_only_the_layers_before_its_own() {
    let (path, grouped) = (Regex::new(r"\bcrate::(\{[^;]*|\w+)").unwrap(), Regex::new(r"(?:^|[{,])\s*(\w+)").unwrap());
    let mut faults = Vec::new();
    for (file, text) in sources() {
        let module = file.iter().nth(1).unwrap().to_str().unwrap().trim_end_matches(".rs");
        let own = layer(module).unwrap_or_else(|| panic!("`{module}` is in no layer"));
        let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        for found in path.captures_iter(&code) {
            for used in grouped.captures_iter(&found[1]).map(|name| name[1].to_owned()) {
                let is_apart =
                    KEPT_APART.iter().any(|(name, others)| *name == module && others.split(' ').any(|one| one == used));
                // A public name such as `crate::Tester` is `api` by another road.
                let is_above = layer(&used).map_or(!found[1].starts_with('{'), |other| other > own);
                faults.extend((is_apart || is_above).then(|| format!("{} uses {used}", file.display())));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_manual_has_the_same_layers() {
    let manual = include_str!("../../docs/architecture.md");
    for (name, modules) in LAYERS {
        let row = format!("| {name} | `{}` |", modules.replace(' ', "`, `"));
        assert!(manual.contains(&row), "{row}");
    }
}

/// The places that write a file, or vouch for a value, without a redactor; each with why no secret leaves there.
const PAST_THE_REDACTOR: [(&str, &str); 13] = [
    ("text/files.rs", "the one writer of whole files, which takes a `Redacted`"),
    ("runner/journal", "the journal, whose entries are redacted on the way in"),
    ("runner/history.rs", "an empty lock file"),
    ("review/results.rs", "an empty lock file, and a score"),
    ("project/load.rs", "a fixed .gitignore"),
    ("tools/logs", "what a log's command prints, in a temporary folder"),
    ("generate/output.rs", "names and hashes of files"),
    ("import/secrets.rs", ".env itself, and files whose secrets have become variables"),
    ("mcp/saving.rs", "a client's own case for the length of its run, and a `Redacted` one that must be a new file"),
    ("api/approve.rs", "the user's own file, with one more line"),
    ("api/report.rs", "an outcome that was redacted when it was stored"),
    ("api/stored.rs", "a run's settings, without the secret ones"),
    ("secret/", "the redactor itself"),
];

#[test]
fn nothing_else_is_written_without_being_redacted() {
    let way_round = r"as_is\(|Redactor::default\(\)\s*\.redact|fs::write\(|File::(create|options)|OpenOptions|println!";
    let way_round = Regex::new(way_round).unwrap();
    let is_listed =
        |path: &PathBuf| PAST_THE_REDACTOR.iter().any(|(place, _)| path.starts_with(format!("src/{place}")));
    let has_one =
        |text: &str| text.lines().any(|line| !line.trim_start().starts_with("//") && way_round.is_match(line));
    let found = sources().into_iter().filter(|(path, text)| !is_listed(path) && has_one(text));
    let found: Vec<_> = found.map(|(path, _)| path).collect();
    assert!(found.is_empty(), "give `text::write_atomically` what a run's redactor has made: {found:?}");
}

fn keys() -> HashSet<String> {
    let data = [files("data/phrases/*.toml"), files("data/prompts/*.toml")].concat();
    let data: Vec<_> = data.into_iter().filter(|(path, _)| !path.ends_with("diagnose-tools.toml")).collect();
    data.iter()
        .flat_map(|(_, text)| toml::from_str::<toml::Table>(text).unwrap().into_iter().map(|(key, _)| key))
        .collect()
}

#[test]
fn every_phrase_and_prompt_that_the_code_names_is_in_a_data_file() {
    let named =
        Regex::new(r#"(?:\bsay|\bplural|PROMPTS\s*\.text)\(\s*(?:[\w.]+(?:\(\))?,\s*)?"(\w+)"|\bCode::([A-Z]\w+)"#)
            .unwrap();
    let keys = keys();
    let mut count = 0;
    for (file, text) in sources() {
        for found in named.captures_iter(&text) {
            let key = found
                .get(1)
                .map_or_else(|| crate::words::split_words(&found[2]).join("_"), |key| key.as_str().to_owned());
            assert!(keys.contains(&key), "{} names `{key}`", file.display());
            count += 1;
        }
    }
    assert!(count > 200, "only {count} uses were found");
}

/// A key that is chosen at run time escapes the test above. If it is misspelt, the right one is left unused.
#[test]
fn every_phrase_and_prompt_is_used() {
    let texts = [sources(), files("data/report/*")].concat();
    let all: String = texts.into_iter().map(|(_, text)| text).collect();
    let word = Regex::new(r#""(\w+)"|Code::(\w+)"#).unwrap();
    let spelt = |found: regex::Captures<'_>| {
        found.get(1).map_or_else(|| crate::words::split_words(&found[2]).join("_"), |key| key.as_str().to_owned())
    };
    let used: HashSet<String> = word.captures_iter(&all).map(spelt).collect();
    // Some keys are put together: `signal_{name}`, `{kind}_fix`.
    let signals = include_str!("../data/signals.toml");
    let is_used = |key: &String| {
        let stem = key.trim_start_matches("heading_").trim_end_matches("_one").trim_end_matches("_fix");
        used.contains(key)
            || used.contains(stem)
            || key.strip_prefix("signal_").is_some_and(|name| signals.contains(name))
    };
    let unused: Vec<String> = keys().into_iter().filter(|key| !is_used(key)).collect();
    assert!(unused.is_empty(), "{unused:?}");
}

/// The string literals of these sources, with each `{name}` as `{}`.
fn messages(sources: &[(PathBuf, String)]) -> Vec<String> {
    let literal = Regex::new(r##"(?s)//[^\n]*|r#".*?"#|\br"[^"]*"|'(?:\\.|[^'\\])'|"((?:\\.|[^"\\])*)""##).unwrap();
    let (wrapped, slot) = (Regex::new(r"\\\n\s*").unwrap(), Regex::new(r"\{\w*(:\S*?)?\}").unwrap());
    let plain = |text: &str| {
        let text = wrapped.replace_all(text, "").replace("\\\"", "\"").replace("\\\\", "\\");
        slot.replace_all(&text, "{}").into_owned()
    };
    sources
        .iter()
        .flat_map(|(_, text)| literal.captures_iter(text).filter_map(|found| Some(plain(found.get(1)?.as_str()))))
        .collect()
}

/// The longest run of a message that has no value in it.
fn wording(message: &str) -> &str {
    message.split(['{', '}']).max_by_key(|piece| piece.len()).unwrap().trim_matches([' ', ';'])
}

/// A message is translated by its English, so one that is reworded or added would silently stay English.
#[test]
fn the_chinese_errors_keep_up_with_the_english() {
    let catalogue = include_str!("../data/errors/zh.txt");
    let cli = glob::glob(concat!(env!("CARGO_MANIFEST_DIR"), "/../agent-cli/src/**/*.rs")).unwrap().map(Result::unwrap);
    let cli: Vec<_> = cli.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect();
    let written = messages(&[sources(), cli].concat()).join("\n") + include_str!("../data/phrases/runner.toml");
    let english = catalogue.lines().filter_map(|line| Some(line.split_once(" ⇒ ")?.0));
    // Some entries spell out a message that the code puts together, so its ending is enough.
    let is_written =
        |wording: &str| written.contains(&wording[wording.floor_char_boundary(wording.len().saturating_sub(18))..]);
    let unused: Vec<_> = english.filter(|message| !is_written(wording(message))).collect();
    assert!(unused.is_empty(), "no code writes these lines of data/errors/zh.txt: {unused:#?}");

    let reads_files =
        |path: &PathBuf| ["src/yaml", "src/case", "src/project/file"].iter().any(|it| path.starts_with(it));
    let readers: Vec<_> = sources().into_iter().filter(|(path, _)| reads_files(path)).collect();
    let has_a_fix = |message: &String| message.contains("; ");
    let is_known = |message: &String| message.split("; ").all(|part| catalogue.contains(wording(part)));
    let missing: Vec<_> =
        messages(&readers).into_iter().filter(|message| has_a_fix(message) && !is_known(message)).collect();
    assert!(missing.is_empty(), "add these to data/errors/zh.txt: {missing:#?}");
}
