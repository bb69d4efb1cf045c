//! `chat`, through a pipe and through a terminal.

use e2e::{Mock, Output, Reply, Sandbox, ScriptedModel, Server, Shown, Value, json, model};

use crate::support::{bare_orders, check, finish, query, shop, writable};

fn verdicts(run: &Output) -> Vec<String> {
    let turn = |line: &str| serde_json::from_str::<Value>(line).unwrap()["verdict"].as_str().unwrap().to_owned();
    run.assert_code(0).stdout.lines().map(turn).collect()
}

#[test]
fn follow_ups_work_with_no_model_and_the_conversation_saves_as_a_case() {
    let (sandbox, server) = (Sandbox::new(), bare_orders());
    let lines = "帮我检查一下订单金额是否为 199\nORDER1001\n那它的状态是 paid 吗?\n/save ok.yaml\nnow do the same for ORDER1002\n";
    let run = sandbox
        .command(["chat", "--base-url", server.url(), "--format", "json", "--save", "all.yaml"])
        .stdin(lines)
        .run();
    assert_eq!(verdicts(&run), ["inconclusive", "pass", "pass", "fail"]);
    sandbox.run(["test", "ok.yaml", "--base-url", server.url()]).assert_code(0);
    sandbox.run(["test", "all.yaml", "--base-url", server.url()]).assert_code(1);
}

#[test]
fn the_answer_to_the_models_question_carries_the_task_on() {
    let llm = ScriptedModel::qualified(|request| match model::last_message(request).contains("ORDER1001") {
        true => model::tool_calls([query("ORDER1001"), check("$.data.status == \"paid\"", "sailed"), finish()]),
        false => model::tool_call("ask_user", json!({"question": "Which order?"})),
    });
    let server = bare_orders();
    let args = ["chat", "--base-url", server.url(), "--planner", "tool-calling", "--no-explain"];
    let run = Sandbox::new().command(args).envs(llm.env()).stdin("Has that purchase sailed?\nORDER1001\n").run();
    run.assert_stdout_has("Which order?");
    assert!(model::last_message(&llm.task_requests()[1]).contains("<task>\nHas that purchase sailed"));
    assert_eq!(server.lines(), ["GET /api/orders/ORDER1001"]);
}

#[test]
fn a_long_conversation_neither_grows_the_prompt_nor_shows_the_planner_a_value() {
    let llm = ScriptedModel::start(|request| match request.get("tools") {
        Some(_) => model::tool_calls([query("ORDER1002"), ("check_order_amount", json!({"expected": 199}))]),
        None => model::text("It belongs to USER002."),
    });
    let server = bare_orders();
    let lines: String =
        (10..40).map(|n| format!("{}ORDER1002 costs 199\n", ["Please check that ", "Check that "][n % 2])).collect();
    Sandbox::new().command(["chat", "--base-url", server.url()]).envs(llm.env()).stdin(lines).run().assert_code(0);
    let plans: Vec<String> =
        llm.requests().iter().filter(|request| request.get("tools").is_some()).map(Value::to_string).collect();
    assert_eq!((plans.len(), plans[11].len()), (30, plans[29].len()));
    assert!(plans.iter().all(|plan| !plan.contains("USER002")));
}

#[test]
fn a_write_is_sent_only_after_a_yes() {
    let mock = Mock::start();
    let sandbox = shop(&mock);
    sandbox.write("test-agent.toml", sandbox.read("test-agent.toml").replace("writes = true", ""));
    let refund = "POST /api/orders/ORDER500001/refund must return 200";
    let lines = format!("{refund}\nORDER500001 is paid\n{refund}\ny\nORDER500001 is refunded\n");
    assert_eq!(
        verdicts(&sandbox.command(["chat", "--format", "json"]).stdin(lines).run()),
        ["error", "pass", "pass", "pass"]
    );
}

#[test]
fn after_a_turn_that_was_not_understood_it_has_no_subject() {
    let server = bare_orders();
    let lines = "ORDER1001 is paid\nNow swing over to the other one\nIs it paid?\n";
    let run = Sandbox::new().command(["chat", "--base-url", server.url(), "--format", "json"]).stdin(lines).run();
    assert_eq!(verdicts(&run), ["pass", "inconclusive", "inconclusive"]);
}

#[test]
fn what_a_turn_creates_stays_for_the_next_unless_it_asks_for_clean_up() {
    let llm = ScriptedModel::qualified(|request| {
        let create = json!({"request": "POST /notes", "quote": "Jot", "capture": {"id": "$.id"}, "cleanup": "DELETE /notes/${id}"});
        let mut call = create;
        match (Shown::of(request), model::last_message(request).rsplit("<task>").next().unwrap()) {
            (Some(shown), _) => return model::text(shown.approval().to_string()),
            (_, task) if task.contains("Scrap") => {
                call = json!({"request": "DELETE /notes/${id}", "quote": "Scrap it"})
            }
            (_, task) if task.contains("tidy") => call["cleanup_quote"] = "tidy up".into(),
            _ => {}
        }
        model::tool_calls([("call", call), finish()])
    });
    let server = Server::start(|_| Reply::json(200, json!({"id": 7})));
    let lines = "Jot down a note\nJot down another and tidy up\nJot down a third\nScrap it\n";
    writable(server.url()).command(["chat", "--no-explain"]).envs(llm.env()).stdin(lines).run().assert_code(0);
    assert_eq!(server.lines(), ["POST /notes", "POST /notes", "DELETE /notes/7", "POST /notes", "DELETE /notes/7"]);
}

#[test]
fn a_creation_that_failed_does_not_make_an_older_id_the_conversations_own() {
    let llm = ScriptedModel::qualified(|request| {
        let call = match (Shown::of(request), model::last_message(request).rsplit("<task>").next().unwrap()) {
            (Some(shown), _) => return model::text(shown.approval().to_string()),
            (_, task) if task.contains("Nab") => json!({"request": "GET /notes", "capture": {"id": "$[0].id"}}),
            (_, task) if task.contains("Jot") => {
                json!({"request": "POST /notes", "quote": "Jot", "capture": {"id": "$.id"}})
            }
            _ => json!({"request": "DELETE /notes/${id}", "quote": "Scrap it"}),
        };
        model::tool_calls([("call", call), finish()])
    });
    let server = Server::replies([Reply::json(200, json!([{"id": 7}])), Reply::status(501)]);
    let lines = "Nab the first note\nJot down another\nScrap it\n";
    writable(server.url()).command(["chat", "--no-explain"]).envs(llm.env()).stdin(lines).run().assert_code(0);
    assert_eq!(server.lines(), ["GET /notes", "POST /notes"]);
    assert!(llm.transcript().contains("foreign_write"));
}

#[test]
fn a_value_that_an_earlier_turn_captured_stays_text() {
    let llm = ScriptedModel::qualified(|request| {
        let call = match (Shown::of(request), model::last_message(request).contains("Echo")) {
            (Some(shown), _) => return model::text(shown.approval().to_string()),
            (_, false) => json!({"request": "GET /motto", "capture": {"motto": "$.text"}}),
            (_, true) => json!({"request": "GET /echo", "query": {"text": "${motto}"}}),
        };
        model::tool_calls([("call", call), finish()])
    });
    let server = Server::start(|_| Reply::json(200, json!({"text": "${env.LANG}"})));
    let sandbox = writable(server.url());
    sandbox.command(["chat", "--no-explain"]).envs(llm.env()).stdin("Nab the motto\nEcho it\n").run().assert_code(0);
    assert_eq!(server.lines(), ["GET /motto", "GET /echo?text=%24%7Benv.LANG%7D"]);
}

#[cfg(unix)]
mod terminal {
    use std::fs::File;
    use std::io::{Read, Write};
    use std::sync::{Arc, Mutex};

    use e2e::{Sandbox, wait_until};
    use rustix::process::{Pid, Signal, kill_process};
    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

    use crate::support::bare_orders;

    #[test]
    fn a_person_edits_chinese_answers_a_question_refuses_a_write_and_stops_a_turn() {
        let (sandbox, server) = (Sandbox::patient_orders(), bare_orders());
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let path = ptsname(&master, Vec::new()).unwrap().into_string().unwrap();
        let side = || File::options().read(true).write(true).open(&path).unwrap();
        let mut command =
            sandbox.command(["chat", "--base-url", server.url(), "--lang", "en"]).env("TERM", "xterm").into_command();
        let mut child = command.stdin(side()).stdout(side()).stderr(side()).spawn().unwrap();

        let mut keys = File::from(master);
        let screen = Arc::new(Mutex::new(Vec::new()));
        let (mut display, written) = (keys.try_clone().unwrap(), screen.clone());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = display.read(&mut buffer) {
                written.lock().unwrap().extend(&buffer[..count]);
            }
        });
        // Waits for `shown` and then `prompt`, and clears the screen.
        let expect = |shown: &str, prompt: &str| {
            let text = || String::from_utf8_lossy(&screen.lock().unwrap()).into_owned();
            wait_until(shown, || text().split_once(shown).is_some_and(|(_, rest)| rest.contains(prompt)));
            screen.lock().unwrap().clear();
        };
        let mut press = |typed: &str| keys.write_all(typed.as_bytes()).unwrap();

        expect("Ctrl-C", "> ");
        press("检查订单状态\x7f\x7f金额是否为 199\r");
        expect("Which order_id", "> ");
        press("ORDER1001\r");
        expect("$.data.amount == 199", "> ");
        press("DELETE /api/orders/ORDER1001 should return 204\r");
        expect("wants to change data", "[y/N]");
        press("n\r");
        expect("ERROR", "> ");
        press("SLOW is paid\r");
        server.wait_for_requests(2);
        // What the terminal does on Ctrl-C for its foreground process.
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        expect("nterrupted", "> ");
        press("ORDER1002 is paid\r");
        expect("FAIL", "> ");
        press("\x04");
        assert!(child.wait().unwrap().success());
        assert!(server.lines().iter().all(|line| line.starts_with("GET")));
    }
}
