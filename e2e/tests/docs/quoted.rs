//! Commands with their output, as a page quotes them.

use e2e::Output;
use regex::Regex;

/// Each command of an `sh` or `console` block, with the output that is shown for it.
pub fn commands(block: &str) -> Vec<(&str, &str)> {
    match block.strip_prefix("$ ") {
        Some(session) => session.split("\n$ ").map(|part| part.split_once('\n').unwrap_or((part, ""))).collect(),
        None => block.lines().map(|line| (line, "")).collect(),
    }
}

/// `urls` pairs each address of the page with the real one. A command that is shown without output must succeed.
#[track_caller]
pub fn assert_as_shown(run: &Output, shown: &str, urls: &[(&str, String)]) {
    let says = |verdict: &str| shown.lines().any(|line| line.starts_with(verdict));
    run.assert_code([("FAIL", 1), ("INCONCLUSIVE", 4)].iter().find(|(verdict, _)| says(verdict)).map_or(0, |it| it.1));
    let printed = urls.iter().fold(run.stdout.clone(), |text, (written, real)| text.replace(real, written));
    assert!(shown.is_empty() || is_quoted(&printed, shown), "the page shows\n{shown}\nbut the output is\n{printed}");
}

/// `…` stands for a part of a line, or on a line of its own for any lines. Times and the width of columns may differ.
fn is_quoted(printed: &str, shown: &str) -> bool {
    let (varying, spaces) = (Regex::new(r" +[\d.]+ m?s\b| +\d+ (requests|次请求)").unwrap(), Regex::new(" +").unwrap());
    let plain = |text: &str| spaces.replace_all(&varying.replace_all(text.trim(), ""), " ").into_owned() + "\n";
    let pattern = |line: &str| match line.trim() {
        "…" => r"(?:.*\n)*".to_owned(),
        _ => regex::escape(line).replace('…', ".*") + r"\n",
    };
    Regex::new(&format!("^{}$", plain(shown).lines().map(pattern).collect::<String>()))
        .unwrap()
        .is_match(&plain(printed))
}

#[test]
fn a_quotation_may_leave_out_only_what_it_marks() {
    let printed = "PASS  a  3 ms\n\n  Calls: 1 ok.\n";
    for shown in ["PASS a 12 ms\n\n Calls: 1 ok.", "PASS  a\n…", "…\n  Calls: …"] {
        assert!(is_quoted(printed, shown), "{shown}");
    }
    for shown in ["PASS  a", "PASS  b\n…", "…\n  Calls: 2 ok.", "PASS …"] {
        assert!(!is_quoted(printed, shown), "{shown}");
    }
}
