//! Follows each guide from top to bottom: saves the files that it says to save, and runs its commands.
//!
//! `UPDATE_PICTURES=1 cargo test --workspace --test docs guide` also takes the pictures of the report again, with Chromium.

use std::fs::read_to_string;
use std::process::Command;

use e2e::{Mock, Sandbox, ScriptedModel, Shown, json, model, repo_dir};
use regex::Regex;

use crate::arguments;
use crate::quoted::{assert_as_shown, commands};

const SHOP: &str = "http://127.0.0.1:8000";
const LOGIN: &str = "http://127.0.0.1:8001";

#[derive(Default)]
struct Reader {
    folder: Sandbox,
    mock: Option<Mock>,
    model: Option<ScriptedModel>,
    pipelines: usize,
}

impl Reader {
    /// `refund` is the model's quotes from the last task: for the order, the refund and the check.
    fn follow(page: &str, refund: [&'static str; 3]) -> Self {
        let (mut reader, page) = (Self::default(), read_to_string(repo_dir().join("docs").join(page)).unwrap());
        let (example, named) =
            (Regex::new(r"\]\(examples/guide/(.+?)\)").unwrap(), Regex::new(r"`([^`]+)`[:：]\s*$").unwrap());
        let picture = Regex::new(r"\]\((images/.+?)\)").unwrap();
        let parts: Vec<&str> = page.split("```").collect();
        for [prose, block] in parts.as_chunks().0 {
            for link in example.captures_iter(prose) {
                reader.save(&link[1], &read_to_string(repo_dir().join("docs/examples/guide").join(&link[1])).unwrap());
            }
            if let Some(link) = picture.captures(prose).filter(|_| std::env::var_os("UPDATE_PICTURES").is_some()) {
                reader.take_picture(&link[1]);
            }
            match (block.split_once('\n').unwrap(), named.captures(prose)) {
                (("sh" | "console", block), _) => {
                    commands(block).iter().for_each(|(line, shown)| reader.enter(line, shown))
                }
                ((_, block), Some(name)) if name[1].ends_with(".yml") => reader.run_pipeline(prose, block),
                ((_, block), Some(name)) => reader.save(&name[1], block),
                ((_, block), None) if block.starts_with("LLM_") => reader.model = Some(refunding_model(refund)),
                ((_, block), None) => {
                    let cases = reader.folder.files("cases");
                    assert!(cases.iter().any(|file| reader.folder.read(file).contains(block)), "no case has\n{block}");
                }
            }
        }
        reader
    }

    fn urls(&self) -> Vec<(&'static str, String)> {
        self.mock.iter().flat_map(|mock| [(SHOP, mock.url().to_owned()), (LOGIN, mock.login_url())]).collect()
    }

    fn with_real_urls(&self, text: &str) -> String {
        self.urls().iter().fold(text.to_owned(), |text, (written, real)| text.replace(written, real))
    }

    fn save(&self, name: &str, text: &str) {
        self.folder.write(name, self.with_real_urls(text));
    }

    fn enter(&mut self, line: &str, shown: &str) {
        // What PowerShell and bash would each read in their own way.
        let portable = Regex::new(r#"^([\w ./:-]|"[^"$`\\!“”]*")+$"#).unwrap();
        assert!(portable.is_match(line), "not the same in every shell: {line}");
        match line.split(' ').next().unwrap() {
            "mock-server" => self.start_mock(line),
            // The sandbox is the new folder, and scripts/check-install installs the wheel.
            "pip" | "mkdir" | "cd" => {}
            _ => {
                let command = self.folder.command(arguments(&self.with_real_urls(line)).expect(line));
                let run = command.envs(self.model.iter().flat_map(ScriptedModel::env)).run();
                assert_as_shown(&run, shown, &self.urls());
            }
        }
    }

    /// Each start takes new ports, which the project file follows.
    fn start_mock(&mut self, line: &str) {
        let bugs = line.strip_prefix("mock-server --envelope").expect(line).split(" --bug ").skip(1);
        let before = self.urls();
        self.mock = Some(bugs.fold(Mock::builder().envelope(), |mock, bug| mock.bug(bug)).start());
        if self.folder.exists("test-agent.toml") {
            let project = self.folder.read("test-agent.toml");
            self.save(
                "test-agent.toml",
                &before.iter().fold(project, |text, (written, real)| text.replace(real, written)),
            );
        }
    }

    /// In a checkout without `.env`, and with only the secrets that the page says to set.
    fn run_pipeline(&mut self, prose: &str, pipeline: &str) {
        let (checkout, dotenv) = (Sandbox::copy_of(self.folder.root()), self.folder.read(".env"));
        let secrets = dotenv.lines().filter_map(|line| line.split_once('=')).filter(|(name, _)| prose.contains(name));
        let line = pipeline.lines().find_map(|line| Some(&line[line.find("test-agent test ")?..])).unwrap();
        let command = checkout.command(arguments(line).unwrap());
        command.envs(secrets.map(|(name, value)| (name, value.trim_matches('\'')))).run().assert_code(0);
        assert!(checkout.exists("junit.xml") && checkout.exists("report.html"));
        self.pipelines += 1;
    }

    fn take_picture(&self, name: &str) {
        let mut chromium = Command::new("chromium");
        chromium.args([
            "--headless",
            "--no-sandbox",
            "--hide-scrollbars",
            "--disable-lcd-text",
            "--window-size=1000,654",
        ]);
        chromium.arg(format!("--screenshot={}", repo_dir().join("docs").join(name).display()));
        assert!(chromium.arg(self.folder.path("report.html")).status().unwrap().success());
    }

    fn assert_finished(&self, cases: usize) {
        assert_eq!(self.pipelines, 1);
        assert!(self.folder.read("cases/refund.yaml").contains("approved:"));
        assert!(!self.folder.read("report.html").contains("alice-password"));
        assert_eq!(self.folder.run(["test", "--format", "json"]).assert_code(0).json()["summary"]["pass"], cases);
        self.folder.run(["run", "GET /api/orders: count($.data.items) == 1"]).assert_code(0);
    }
}

fn refunding_model([order, refund, check]: [&'static str; 3]) -> ScriptedModel {
    ScriptedModel::qualified(move |request| match Shown::of(request) {
        Some(shown) => model::text(shown.approval().to_string()),
        None => {
            let checks = json!([{"check": "$.data.refunded_amount == 10", "quote": check}]);
            let request = "POST /api/orders/${order_id}/refund";
            model::tool_calls([
                ("call", json!({"step": "order", "use": "paid_order", "quote": order})),
                (
                    "call",
                    json!({"step": "refund", "request": request, "json": {"amount": 10}, "quote": refund, "checks": checks}),
                ),
                ("finish", json!({})),
            ])
        }
    })
}

#[test]
fn the_english_guide_works_as_written() {
    Reader::follow("guide.md", ["Take a paid order", "refund 10 of it", "The refunded amount must be 10"])
        .assert_finished(9);
}

#[test]
fn the_chinese_guide_works_as_written() {
    Reader::follow("guide.zh-CN.md", ["准备一笔已支付的订单", "退 10 元", "退款金额应为 10"]).assert_finished(11);
}
