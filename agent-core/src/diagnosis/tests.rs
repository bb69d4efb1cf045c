//! The model's part, with a model that cannot be trusted.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{diagnose, explain};
use crate::llm::Model;
use crate::monitor::Monitor;
use crate::outcome::{CaseOutcome, Category, Diagnosis, ErrorKind, StepOutcome, Verdict, samples};
use crate::phrases::Lang;
use crate::project::Project;
use crate::runner::Runner;

const SOURCES: &str = "[logs.app]\npath = 'app.log'\n\
    [database.main]\nurl = 'sqlite:shop.db'\n[database.gone]\nurl = 'sqlite:gone.db'\n\
    [query.stock]\ndatabase = 'main'\nsql = \"select :sku sku, 'tok-5f1d' || char(27) || '[1m9c2ab7' note, 'x1' password\"\n\
    [query.lost]\ndatabase = 'gone'\nsql = 'select 1'\n";
const LOG: &str = "ERROR trace-000001 KeyError: 'TEA' with tok-5f1d\x1b[1m9c2ab7\n\
    ERROR trace-000002 KeyError: 'TEA' with tok-5f1d9c2ab7\nWARN the price list of TEA did not load\n";

struct Bench {
    runner: Runner,
    model: Model,
    requests: Arc<Mutex<Vec<Value>>>,
    _folder: TempDir,
}

impl Bench {
    /// The model gives these replies, and then the last one for ever.
    fn new(sources: &str, replies: Vec<Value>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut project = Project::for_test(Some(sources), None);
        project.root = folder.path().to_owned();
        let runner = Runner::unrecorded(Arc::new(project), Lang::En, Monitor::default()).unwrap();
        runner.redactor().learn("tok-5f1d9c2ab7");
        std::fs::write(folder.path().join("app.log"), LOG).unwrap();
        std::fs::write(folder.path().join("shop.db"), "").unwrap();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = Arc::clone(&requests);
        let model = Model::scripted(runner.handle(), move |request| {
            let mut seen = seen.lock().unwrap();
            seen.push(request.clone());
            replies[(seen.len() - 1).min(replies.len() - 1)].clone()
        });
        Self { runner, model, requests, _folder: folder }
    }

    async fn diagnose(&self, ids: &[&str]) -> Vec<Diagnosis> {
        let mut cases: Vec<_> = ids.iter().map(|id| failed(id)).collect();
        diagnose(&self.runner, Some(&self.model), &mut cases).await;
        assert!(cases.iter().all(|case| case.verdict == Verdict::Error));
        cases.into_iter().map(|case| case.diagnosis.unwrap()).collect()
    }

    fn calls(&self) -> usize {
        self.requests.lock().unwrap().len()
    }

    fn transcript(&self) -> String {
        self.requests.lock().unwrap().last().unwrap().to_string()
    }
}

fn failed(id: &str) -> CaseOutcome {
    let mut step =
        StepOutcome { http_status: Some(500), trace_ids: vec![id.into()], ..samples::broken(ErrorKind::HttpStatus) };
    step.response.body = Some(json!({"padding": "x".repeat(9000), "detail": "see the \u{1b}[1mprice list"}));
    samples::case(vec![step])
}

fn call(name: &str, arguments: Value) -> Value {
    let function = json!({"name": name, "arguments": arguments.to_string()});
    json!({"role": "assistant", "tool_calls": [{"id": "call", "type": "function", "function": function}]})
}

fn conclude(summary: &str, quotations: &[&str]) -> Value {
    call("conclude", json!({"category": "data", "summary": summary, "quotations": quotations}))
}

fn lines(diagnosis: &Diagnosis) -> Vec<u64> {
    diagnosis.evidence.iter().filter_map(|evidence| evidence.line).collect()
}

#[tokio::test]
async fn one_cause_is_put_to_the_model_once_and_each_failure_keeps_its_own_lines() {
    let replies =
        vec![call("search_logs", json!({"text": "TEA"})), conclude("No prices.", &["price list of TEA did not"])];
    let bench = Bench::new(SOURCES, replies);
    let found = bench.diagnose(&["trace-000001", "trace-000002"]).await;
    assert_eq!((bench.calls(), lines(&found[0]), lines(&found[1])), (2, vec![1, 3], vec![2]));
    assert!(found.iter().all(|it| it.category == Category::Data && it.summary == "No prices." && it.by_model));
    assert!(!bench.transcript().contains("trace-000002"));
}

#[tokio::test]
async fn an_invented_line_is_dropped_and_so_is_a_conclusion_that_rests_on_it() {
    let invented = "ERROR the disk is on fire";
    for conclusion in [
        conclude("Fire.", &[invented]),
        conclude("Fire.", &["E"]),
        conclude(&format!("It says {invented}"), &["KeyError: 'TEA'", invented]),
    ] {
        let found = Bench::new(SOURCES, vec![conclusion]).diagnose(&["trace-000001"]).await.remove(0);
        assert_eq!((found.category, found.by_model, lines(&found)), (Category::Code, false, vec![1]));
        assert!(found.notes[0].contains("dropped: 1") && !format!("{found:?}").contains("fire"));
    }
}

#[tokio::test]
async fn without_evidence_the_models_guess_stays_unknown() {
    let found = Bench::new(SOURCES, vec![conclude("A guess.", &[])]).diagnose(&["trace-000009"]).await.remove(0);
    assert_eq!((found.category, found.by_model, found.evidence), (Category::Unknown, false, Vec::new()));
}

#[tokio::test]
async fn rows_logs_and_responses_reach_the_model_without_secrets_or_escape_codes() {
    let replies = vec![
        call("run_query", json!({"name": "stock", "values": {"sku": "TEA"}})),
        call("run_query", json!({"name": "lost"})),
        call("read_response", json!({"step": 1, "path": "$.detail"})),
        call("search_logs", json!({"text": "tok-5f"})),
        conclude("See \u{1b}[1mtok-5f1d9c2ab7.", &[r#""sku": "TEA""#, "see the price list"]),
    ];
    let bench = Bench::new(SOURCES, replies);
    let found = bench.diagnose(&["trace-000001"]).await.remove(0);
    let sources: Vec<_> = found.evidence.iter().map(|evidence| evidence.source.as_str()).collect();
    assert_eq!(sources, ["app.log", r#"query.stock {"sku":"TEA"}"#, "response of step 1"]);
    assert!(found.by_model && found.notes[0].contains("cannot reach the database"), "{found:?}");
    assert!(bench.transcript().contains("No entry holds that text"));
    for text in [bench.transcript(), format!("{found:?}")] {
        assert!(!text.contains("9c2ab7") && !text.contains("[1m") && !text.contains("x1"), "{text}");
    }
}

#[tokio::test]
async fn a_model_that_never_concludes_runs_out_of_budget_and_the_codes_answer_stands() {
    for (reply, calls) in [
        (call("search_logs", json!({"text": "TEA"})), 5),
        (call("run_query", json!({"name": "stock", "sql": "drop table t"})), 5),
        (call("delete_logs", json!({})), 5),
        (json!({"role": "assistant", "content": "It is the data."}), 2),
    ] {
        let bench = Bench::new(SOURCES, vec![reply]);
        let found = bench.diagnose(&["trace-000001"]).await.remove(0);
        assert_eq!((found.category, found.by_model, bench.calls()), (Category::Code, false, calls));
    }
}

#[tokio::test]
async fn the_model_is_not_asked_when_it_has_nothing_to_look_at() {
    let bench = Bench::new("", vec![conclude("A guess.", &[])]);
    assert_eq!((bench.diagnose(&["trace-000001"]).await[0].category, bench.calls()), (Category::Unknown, 0));
}

#[tokio::test]
async fn an_explanation_is_clean_and_capped_and_a_pass_gets_none() {
    let words = format!("\u{1b}[31mtok-5f1d9c2ab7 broke. {}", "And so on. ".repeat(500));
    let bench = Bench::new("", vec![json!({"role": "assistant", "content": words})]);
    let (mut failing, mut passing) = (failed("trace-000001"), samples::case(vec![samples::passing()]));
    explain(&bench.runner, &bench.model, &mut failing).await;
    explain(&bench.runner, &bench.model, &mut passing).await;
    let explanation = failing.explanation.unwrap();
    assert!(explanation.contains(" broke.") && !explanation.contains(['\u{1b}', '9']) && explanation.len() < 1000);
    assert_eq!((failing.verdict, passing.explanation, bench.calls()), (Verdict::Error, None, 1));
    assert!(bench.transcript().len() < 6000);
}
