//! An evaluation for people, and as JSON.

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::score::{Score, Trial};
use crate::phrases::{Lang, Phrases};
use crate::secret::Redacted;
use crate::text::shorten;

static SAY: Phrases = Phrases::new(include_str!("../../data/phrases/eval.toml"));

const FORMAT: u64 = 1;
const LONGEST_LINE: usize = 100;

fn one_line(text: &str) -> String {
    shorten(&crate::text::one_line(text), LONGEST_LINE).into_owned()
}

fn judgement(trial: &Trial) -> &'static str {
    if trial.is_right() {
        "right"
    } else if trial.is_false_pass() {
        "false_pass"
    } else if trial.is_false_fail() {
        "false_fail"
    } else {
        "wrong"
    }
}

/// One line for a task that has just ended.
pub(crate) fn progress(trial: &Redacted<Trial>, done: usize, total: usize, lang: Lang) -> String {
    let judgement = SAY.say(lang, judgement(trial), &[]);
    format!("[{done}/{total}] {judgement} ({}): {}", trial.verdict.label(), one_line(&trial.labelled.task))
}

fn planners(trials: &[Trial]) -> Vec<&str> {
    let mut planners: Vec<&str> = trials.iter().filter_map(|trial| trial.planner.as_deref()).collect();
    planners.sort_unstable();
    planners.dedup();
    planners
}

pub(crate) fn to_text(trials: &[Trial], model: Option<&str>, lang: Lang) -> String {
    let mut text = String::new();
    for trial in trials.iter().filter(|trial| !trial.is_right()) {
        let task = &trial.labelled;
        let place = format!("{}:{}", task.file.display(), task.line);
        let verdicts = SAY.say(
            lang,
            "verdicts",
            &[("wanted", &task.label.name().to_uppercase()), ("got", &trial.verdict.label())],
        );
        let judgement = SAY.say(lang, judgement(trial), &[]);
        text +=
            &format!("{judgement}  {place}  {verdicts}\n  {}\n  {}\n\n", one_line(&task.task), one_line(&trial.reason));
    }
    let rows = rows(trials, model, lang);
    let names: Vec<String> = rows.iter().map(|(key, _)| SAY.say(lang, key, &[])).collect();
    let widest = names.iter().map(|name| name.width()).max().unwrap_or_default();
    for (name, (_, value)) in names.iter().zip(&rows) {
        text += &format!("{name}{}  {value}\n", " ".repeat(widest - name.width()));
    }
    text
}

fn rows(trials: &[Trial], model: Option<&str>, lang: Lang) -> Vec<(&'static str, String)> {
    let score = Score::of(trials);
    let share =
        |part: usize, whole: usize| format!("{part}/{whole} ({:.1}%)", 100.0 * part as f64 / whole.max(1) as f64);
    let seconds = |milliseconds: u64| format!("{:.2}", milliseconds as f64 / 1000.0);
    let calls = SAY.say(
        lang,
        "calls",
        &[("all", &score.model_calls), ("planning", &score.planning_calls), ("median", &score.median_planning_calls)],
    );
    let tokens = SAY.say(lang, "tokens", &[("prompt", &score.prompt_tokens), ("completion", &score.completion_tokens)]);
    let time =
        SAY.say(lang, "time", &[("all", &seconds(score.duration_ms)), ("median", &seconds(score.median_duration_ms))]);
    let rows = [
        ("row_planner", Some(planners(trials).join(", "))),
        ("row_model", model.map(one_line)),
        ("row_right", Some(share(score.right, score.trials))),
        ("row_pairs", (score.pairs > 0).then(|| share(score.pairs_right, score.pairs))),
        ("row_always", (score.tasks < score.trials).then(|| share(score.always_right, score.tasks))),
        ("row_false_pass", Some(score.false_pass.to_string())),
        ("row_false_fail", Some(score.false_fail.to_string())),
        ("row_inconclusive", Some(score.inconclusive.to_string())),
        ("row_other", Some(score.other_wrong.to_string())),
        ("row_outages", (score.outages > 0).then(|| SAY.say(lang, "outages", &[("count", &score.outages)]))),
        ("row_refused", Some(score.refused_tool_calls.to_string())),
        ("row_calls", Some(calls)),
        ("row_tokens", Some(tokens)),
        ("row_time", Some(time)),
    ];
    rows.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

pub(crate) fn to_json(trials: &[Trial], model: Option<&str>, interrupted: bool) -> Value {
    let entry = |trial: &Trial| {
        json!({
            "file": trial.labelled.file.display().to_string(),
            "line": trial.labelled.line,
            "round": trial.round,
            "pair": trial.labelled.pair,
            "task": trial.labelled.task,
            "expected": trial.labelled.label.name(),
            "verdict": trial.verdict,
            "result": judgement(trial),
            "reason": trial.reason,
            "run": trial.run,
            "model": trial.model,
            "duration_ms": trial.duration_ms,
        })
    };
    json!({
        "format": FORMAT,
        "planners": planners(trials),
        "model": model,
        "interrupted": interrupted,
        "summary": Score::of(trials),
        "trials": trials.iter().map(entry).collect::<Vec<_>>(),
    })
}
