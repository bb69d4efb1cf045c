use e2e::json;

use crate::{COUNTER, case, report_of, with_programs};

const FIRST_TURN: &str = "agent: counter\nsteps: [{user_input: hi, response_contains: turn 1}]\n";

#[test]
fn every_run_gets_a_fresh_program_and_shards_merge() {
    let sandbox = with_programs(&[("counter", COUNTER)]);
    (0..6).for_each(|number| drop(sandbox.write(format!("s/{number}.yaml"), FIRST_TURN)));
    sandbox.write("s/case.yaml", "steps:\n  - request: GET /health\n");
    for shard in ["1", "2"] {
        let flags = ["--jobs", "3", "--repeat", "2", "--shard", &format!("{shard}/2"), "--report-json", shard];
        sandbox.command(["scenario", "s"]).args(flags).run().assert_code(0);
    }
    let merged = sandbox.run(["merge", "1", "2"]);
    merged.assert_code(0).assert_stdout_has("6 scenarios: 6 passed").assert_stdout_has("100% (12 of 12), pass^2 100%");
}

#[test]
fn repeats_give_a_pass_rate_that_a_threshold_judges() {
    let every_fourth_fails =
        r#"read -r a; echo >> runs; echo "{\"response\": \"turn $(( $(wc -l < runs) % 4 > 0 ))\"}""#;
    let sandbox = with_programs(&[("counter", every_fourth_fails)]);
    sandbox.write("a.yaml", FIRST_TURN);
    let repeat = |flags: &[&str]| {
        sandbox.command(["scenario", "a.yaml", "--repeat", "4", "--report-json", "r.json"]).args(flags).run()
    };
    repeat(&[]).assert_code(1).assert_stdout_has("3 of 4 runs passed").assert_stdout_has("Agent: turn 0");
    assert_eq!(report_of(&sandbox)["scenarios"]["pass_k"], json!([0.75, 0.5, 0.25, 0.0]));
    repeat(&["--min-pass-rate", "75%"]).assert_code(0).assert_stdout_has("flaky");
    repeat(&["--min-pass-rate", "0.76"]).assert_code(1);
    repeat(&["--min-pass-rate", "75%", "--fail-on-flaky"]).assert_code(1);
    repeat(&["--min-pass-rate", "0"]).assert_code(2);
}

#[test]
fn a_scenario_with_no_assertion_is_no_pass() {
    let sandbox = with_programs(&[("counter", COUNTER)]);
    sandbox.write("a.yaml", "agent: counter\nmax_tool_calls: 3\nsteps: [{user_input: hi}]\n");
    sandbox.run(["scenario", "a.yaml"]).assert_code(4).assert_stdout_has("asserts nothing");
}

#[test]
fn suite_flags_select_and_stop() {
    let sandbox = with_programs(&[("counter", COUNTER)]);
    sandbox.write("s/a.yaml", FIRST_TURN.replace("turn 1", "turn 9"));
    sandbox.write("s/b.yaml", format!("tags: [smoke]\n{FIRST_TURN}"));
    sandbox.run(["scenario", "s", "--tag", "smoke"]).assert_code(0).assert_stdout_has("1 scenario:");
    sandbox.run(["scenario", "s", "--fail-fast", "--jobs", "1", "--report-json", "r.json"]).assert_code(1);
    assert_eq!(case(&report_of(&sandbox), "b")["verdict"], "skipped");
    sandbox.run(["scenario", "s", "--failed"]).assert_code(1).assert_stdout_has("1 scenario:");
}

#[test]
fn a_bad_file_stops_everything_before_any_program_starts() {
    let sandbox = with_programs(&[("counter", "touch started")]);
    sandbox.write("s/a.yaml", FIRST_TURN);
    for (bad, said) in [
        (FIRST_TURN.replace("counter", "conter"), "did you mean `counter`"),
        (FIRST_TURN.replace("hi", "'${nobody}'"), "`nobody` is not defined"),
        (FIRST_TURN.replace("user_input", "user_imput"), "did you mean `user_input`"),
        (format!("tool_results: {{look: 1}}\n{FIRST_TURN}"), "runs its own tools"),
    ] {
        sandbox.write("s/b.yaml", bad);
        sandbox.run(["scenario", "s"]).assert_code(2).assert_stderr_has("s/b.yaml:").assert_stderr_has(said);
    }
    assert!(!sandbox.exists("started"));
}

#[test]
fn skip_is_a_reason_or_a_switch_as_in_a_case() {
    let sandbox = with_programs(&[("counter", COUNTER)]);
    for skip in ["no", "False", "off", "true", "later"] {
        sandbox.write(format!("s/{skip}.yaml"), format!("skip: {skip}\n{FIRST_TURN}"));
    }
    sandbox.run(["scenario", "s", "--report-json", "r.json"]).assert_code(0);
    let report = report_of(&sandbox);
    let verdicts = ["no", "False", "off", "true", "later"].map(|name| case(&report, name)["verdict"].clone());
    assert_eq!(verdicts, ["pass", "pass", "pass", "skipped", "skipped"]);
}
