use e2e::{Reply, Sandbox, Server, json, wait_until};

use crate::{COUNTER, case, report_of, with_programs};

const REPLY: &str = r#"echo '{"response": "turn 1", "tool_calls": []}'"#;

fn is_running(id: &str) -> bool {
    let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", id.trim()]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|state| *state != b'Z')
}

#[test]
fn a_failure_shows_the_whole_conversation_and_later_turns_still_run() {
    let sandbox = with_programs(&[("counter", COUNTER)]);
    let turns = "  - {user_input: 你好, tool_called: look}\n  - {user_input: again, tool_not_called: look}\n  - {user_input: bye, response_contains: turn 3}\n";
    sandbox.write("a.yaml", format!("agent: counter\nsteps:\n{turns}"));
    let run = sandbox.run(["scenario", "a.yaml"]);
    for part in [
        "User: 你好",
        r#"Tool: look({"n":2})"#,
        "Agent: turn 3",
        "--> a.yaml:4",
        "Turns: 2 of 3 passed.",
        "Pass rate: 0% (0 of 1)",
    ] {
        run.assert_code(1).assert_stdout_has(part);
    }
    sandbox.run(["show"]).assert_code(0).assert_stdout_has("turn 3");
}

#[test]
fn a_misbehaving_program_gets_its_status_and_spares_the_others() {
    let faults = [
        ("hangs", "wait", "timeout", "no reply within 3s"),
        ("exits", "exit 7", "subject", "ended before it replied (exit status: 7)"),
        ("noisy", "echo 'Loading the model...'; sleep 600", "subject", "not a JSON object: `Loading the model...`"),
        ("floods", "exec tr '\\0' x < /dev/zero", "subject", "more than 16 MiB"),
        ("repeats", r#"exec yes '{"response": "turn 2", "tool_calls": []}'"#, "subject", "more than one line"),
        ("secretive", r#"echo '{"response": "turn 2"}'; sleep 600"#, "subject", "no `tool_calls`"),
    ];
    let scripts = faults.map(|(name, fault, ..)| {
        // All that must have happened by the fault comes before the first reply, which has ample time.
        let child = if name == "hangs" { "sleep 600 & echo $! > hangs.pid;" } else { "" };
        (name, format!("read -r a; {child} seq 99999 >&2; echo last words >&2; {REPLY}; read -r b; {fault}"))
    });
    let mut programs: Vec<_> = scripts.iter().map(|(name, script)| (*name, script.as_str())).collect();
    programs.push(("counter", COUNTER));
    let sandbox = with_programs(&programs);
    for (name, _) in &programs {
        let turn = |n| {
            let limit = if *name == "hangs" && n == 2 { ", max_latency_ms: 3000" } else { "" };
            format!("  - {{user_input: hi, response_contains: turn {n}, tool_not_called: delete{limit}}}\n")
        };
        sandbox.write(
            format!("{name}.yaml"),
            format!("agent: {name}\nmax_latency_ms: 90000\nsteps:\n{}", [1, 2, 3].map(turn).concat()),
        );
    }
    let run = sandbox.run(["scenario", ".", "--report-json", "r.json", "--report-junit", "r.xml"]);
    run.assert_code(3).assert_stdout_has("TIMEOUT  hangs").assert_stdout_has("7 scenarios: 1 passed, 6 errors");
    let report = report_of(&sandbox);
    for (name, _, kind, said) in faults {
        let steps = &case(&report, name)["steps"];
        assert_eq!(
            [&steps[0]["success"], &steps[1]["error"]["kind"], &steps[2]["skipped"]],
            [&json!(true), &json!(kind), &json!(true)],
            "{name}"
        );
        let message = steps[1]["error"]["message"].as_str().unwrap();
        assert!(message.contains(said) && message.ends_with("99999\nlast words") && message.len() < 1000, "{message}");
    }
    assert!(sandbox.read("r.xml").contains(r#"<error type="timeout""#));
    wait_until("the grandchild's end", || !is_running(&sandbox.read("hangs.pid")));
}

#[test]
fn the_scenarios_own_timeout_ends_a_turn_too() {
    let sandbox = with_programs(&[("mute", "sleep 600")]);
    sandbox.write(
        "a.yaml",
        "agent: mute\ntimeout: 200ms\nsteps:\n  - {user_input: hi, response_contains: a, max_latency_ms: 600000}\n",
    );
    sandbox
        .run(["scenario", "a.yaml"])
        .assert_code(3)
        .assert_stdout_has("TIMEOUT")
        .assert_stdout_has("timeout of 200ms");
}

#[test]
fn ctrl_c_ends_the_program_and_is_no_pass() {
    let sandbox = with_programs(&[(
        "mute",
        &format!("read -r a; {REPLY}; read -r b; echo $$ > id; mv id mute.pid; exec sleep 600"),
    )]);
    let turns = "steps:\n  - {user_input: a, response_contains: turn}\n  - {user_input: b}\n";
    sandbox.write("a.yaml", format!("agent: mute\nmax_latency_ms: 600000\n{turns}"));
    let running = sandbox.command(["scenario", "a.yaml", "--report-json", "r.json"]).spawn();
    wait_until("the second turn", || sandbox.exists("mute.pid"));
    running.interrupt();
    running.wait().assert_code(130);
    assert_eq!(report_of(&sandbox)["cases"][0]["verdict"], "inconclusive");
    wait_until("the program's end", || !is_running(&sandbox.read("mute.pid")));
}

#[test]
fn a_second_ctrl_c_leaves_no_program_behind() {
    let (sandbox, server) = (Sandbox::new(), Server::start(|_| Reply::status(200)));
    let hangs = "sleep 600 & echo $! > id; mv id child.pid; wait";
    sandbox.write("sign.sh", format!(r#"if grep -q DELETE; then {hangs}; fi; echo '{{"headers": {{}}}}'"#));
    let target = format!("[env.test]\nbase_url = '{}'\nwrites = true\nsigner = 'own'\n", server.url());
    sandbox.write("test-agent.toml", format!("{target}[signer.own]\ncommand = ['sh', 'sign.sh']\ntimeout = '10m'\n"));
    sandbox.write("a.yaml", "steps: [{request: POST /a, http_status: 200, cleanup: DELETE /a}]");
    let running = sandbox.command(["test", "a.yaml"]).spawn();
    wait_until("the clean-up is being signed", || sandbox.exists("child.pid"));
    running.interrupt();
    running.wait_for("Ctrl-C again");
    running.interrupt();
    running.wait().assert_code(130);
    wait_until("the end of what the signer started", || !is_running(&sandbox.read("child.pid")));
}

#[test]
fn a_loop_across_turns_fails_unless_it_is_allowed() {
    let stuck = r#"while read -r line; do echo '{"response": "One moment", "tool_calls": [{"name": "look"}]}'; done"#;
    let sandbox = with_programs(&[("stuck", stuck)]);
    let scenario = "agent: stuck\nsteps: [{user_input: a, tool_called: look}, {user_input: b}, {user_input: c}]\n";
    sandbox.write("a.yaml", scenario);
    sandbox
        .run(["scenario", "a.yaml"])
        .assert_code(1)
        .assert_stdout_has("look → look → look")
        .assert_stdout_has("from turn 1 on");
    sandbox.write("a.yaml", format!("allow_loops: true\n{scenario}"));
    sandbox.run(["scenario", "a.yaml"]).assert_code(0);
}

#[test]
fn a_secret_that_the_agent_repeats_reaches_no_output() {
    let leaky = r#"read -r a; echo "{\"response\": \"it is $BOT_TOKEN\"}"; read -r b; echo "$BOT_TOKEN" >&2; echo "$BOT_TOKEN""#;
    let sandbox = with_programs(&[("leaky", leaky)]);
    sandbox.write(
        "a.yaml",
        "agent: leaky\nsteps: [{user_input: a, response_not_contains: '${env.BOT_TOKEN}'}, {user_input: b}]\n",
    );
    let run =
        sandbox.command(["scenario", "a.yaml", "--report-html", "r.html"]).env("BOT_TOKEN", "tk-58ab31c9d0").run();
    run.assert_code(1).assert_lacks("58ab31c9d0");
    assert!(sandbox.files("").iter().all(|file| !sandbox.read(file).contains("58ab31c9d0")));
}
