//! The manual is true: its output is real, its commands and files are accepted, and its links lead somewhere.

mod guide;
mod quoted;

use std::path::PathBuf;

use e2e::{Mock, Recording, Reply, Sandbox, Server, json, repo_dir};
use regex::Regex;

fn pages() -> Vec<(PathBuf, String)> {
    let docs = std::fs::read_dir(repo_dir().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain(["README.md", "README.zh-CN.md"].map(|name| repo_dir().join(name)));
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn readmes() -> impl Iterator<Item = String> {
    pages().into_iter().filter(|(path, _)| path.parent() == Some(&repo_dir())).map(|(_, page)| page)
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// The arguments of a `test-agent` command line, up to a comment or a pipe.
fn arguments(line: &str) -> Option<Vec<String>> {
    let rest = line.trim_start_matches("$ ").strip_prefix("test-agent")?;
    let word = Regex::new(r#""([^"]*)"|\S+"#).unwrap();
    let words = word.captures_iter(rest).map(|found| found.get(1).or(found.get(0)).unwrap().as_str().to_owned());
    Some(words.take_while(|word| !["#", "|", ">", "\\"].contains(&word.as_str())).collect())
}

#[test]
fn the_output_in_the_readmes_is_what_the_binary_prints() {
    for page in readmes() {
        let sandbox = Sandbox::copy_of(repo_dir().join("docs/examples/shop"));
        let mock = Mock::builder().bug("cancel-paid").log_file(sandbox.path("logs/app.log")).start();
        let url = "http://127.0.0.1:8000";
        sandbox.write("test-agent.toml", sandbox.read("test-agent.toml").replace(url, mock.url()));
        sandbox.write(".env", sandbox.read(".env.example"));
        let model = Recording::serve_qualified("e2e/recordings/large-readme.jsonl");
        let (command, shown) = quoted::commands(blocks(&page, "console")[0])[0];
        // The page quotes no explanation, so none is recorded.
        let run = sandbox.command(arguments(command).unwrap()).args(["--no-explain"]).envs(model.env()).run();
        model.assert_all_matched();
        quoted::assert_as_shown(&run, shown, &[(url, mock.url().to_owned())]);
        sandbox.run(["test", "cases/cancel.yaml"]).assert_code(1).assert_stdout_has(r#"outcome == "rejected""#);
    }
}

#[test]
fn the_steps_for_your_own_api_work_as_written() {
    let server = Server::start(|_| Reply::json(200, json!({"status": "up"})));
    let health = json!({"get": {"responses": {"200": {"description": "Alive"}}}});
    let spec = json!({"openapi": "3.0.0", "info": {"title": "Mine", "version": "1"}, "paths": {"/health": health}});
    for page in readmes() {
        let sandbox = Sandbox::new();
        sandbox.write("openapi.json", spec.to_string());
        let steps = blocks(&page, "sh").into_iter().find(|block| block.contains("test-agent init")).unwrap();
        for line in steps.replace("http://localhost:3000", server.url()).lines() {
            sandbox.run(arguments(line).unwrap()).assert_code(0);
        }
        assert!(sandbox.read("junit.xml").contains("/health"));
    }
}

#[test]
fn every_command_in_the_manual_has_only_flags_that_exist() {
    let sandbox = Sandbox::new();
    for (_, page) in pages() {
        let lines = ["sh", "console"].into_iter().flat_map(|language| blocks(&page, language)).flat_map(str::lines);
        for arguments in lines.filter_map(arguments) {
            sandbox.command(arguments).args(["--help"]).run().assert_code(0);
        }
    }
}

#[test]
fn every_project_file_in_the_manual_loads() {
    for (_, page) in pages() {
        for file in blocks(&page, "toml").into_iter().filter(|block| block.starts_with("# test-agent.toml")) {
            let sandbox = Sandbox::new();
            sandbox.write("test-agent.toml", file);
            sandbox.write("openapi.json", r#"{"openapi": "3.0.0", "paths": {}}"#);
            sandbox.run(["operations"]).assert_code(0);
        }
    }
}

/// The anchor that GitHub gives each heading.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.split("```").step_by(2).flat_map(str::lines).filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.chars().filter(|letter| letter.is_alphanumeric() || "-_".contains(*letter)).collect()
    };
    headings.map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    for (path, page) in pages() {
        let prose: String = page.split("```").step_by(2).collect();
        for found in link.captures_iter(&prose) {
            let target = if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            assert!(target.exists(), "{path:?} links to {}", &found[1]);
            if let Some(anchor) = found.get(2) {
                let headings = anchors(&std::fs::read_to_string(target).unwrap());
                assert!(headings.iter().any(|it| it == anchor.as_str()), "{path:?} has the dead link {}", &found[0]);
            }
        }
    }
}

#[test]
fn each_readme_leads_to_every_page() {
    let docs =
        pages().into_iter().filter_map(|(path, _)| Some(path.strip_prefix(repo_dir().join("docs")).ok()?.to_owned()));
    for name in docs {
        // A page in two languages is listed in one.
        let stem = name.to_str().unwrap().split('.').next().unwrap().to_owned();
        assert!(readmes().all(|readme| readme.contains(&format!("](docs/{stem}."))), "a README does not list {name:?}");
    }
}
