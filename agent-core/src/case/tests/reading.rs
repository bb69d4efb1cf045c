//! Cases that are read, and written back.

use serde_json::json;

use crate::case::{Case, Step, parse, read};

pub(super) const EVERY_KEY: &str = include_str!("every_key.yaml");

fn only(text: &str) -> Case {
    parse(text).unwrap().remove(0)
}

#[test]
fn a_case_with_every_key_is_written_back_as_it_was_read() {
    assert_eq!(only(EVERY_KEY).to_yaml(), EVERY_KEY);
}

#[test]
fn a_step_survives_the_trip_through_json() {
    for step in only(EVERY_KEY).steps {
        assert_eq!(Step::from_value(&step.to_value()).unwrap().to_value(), step.to_value());
    }
}

#[test]
fn short_forms_mean_their_long_ones() {
    let case = only(
        "steps:\n- {request: get /a, http_status: [200, 4xx], expect: $.a exists, paginate: true, idempotency_key: true}",
    );
    let long = json!({
        "request": "GET /a",
        "idempotency_key": true,
        "paginate": {"next": "header.Link", "items": "$"},
        "expect": ["http_status in [200, 4xx]", "$.a exists"],
    });
    assert_eq!(case.steps[0].to_value(), long);
}

#[test]
fn a_switch_is_read_however_it_is_spelt_and_data_is_not() {
    let case = only("skip: False\nserial: yes\nvars: {a: False}\nsteps: [request: GET /a]");
    assert_eq!((case.skip, case.serial, &case.vars["a"]), (None, true, &json!("False")));
}

#[test]
fn steps_and_checks_know_their_lines() {
    let case = only(
        "# why\nname: a\nsteps:\n  - request: GET /a\n    http_status: 200\n    expect:\n      - >-\n        $.a ==\n        1\n      - $.b == 2 # two\n",
    );
    let lines: Vec<_> = case.steps[0].checks.iter().map(|expectation| expectation.line.unwrap()).collect();
    assert_eq!((case.line, case.steps[0].line, lines), (Some(2), Some(4), vec![5, 7, 10]));
}

#[test]
fn a_steps_inputs_leave_out_its_checks_and_clean_up() {
    assert_eq!(only(EVERY_KEY).steps[0].inputs(), ["sku", "unique", "token"]);
}

#[test]
fn a_case_with_no_name_is_called_after_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("订单 list.yaml");
    let names = |text: &str| {
        std::fs::write(&file, text).unwrap();
        read(&file).unwrap().into_iter().map(|case| case.name).collect::<Vec<_>>()
    };
    assert_eq!(names("---\nsteps: [request: GET /a]\n---\n"), ["订单 list"]);
    assert_eq!(names("name: a\nsteps: [request: GET /a]\n---\nsteps: [request: GET /a]"), ["a", "订单 list (2)"]);
}

#[test]
fn a_task_that_was_not_planned_is_saved_with_what_it_left_out() {
    let case = Case { name: "a".into(), uncovered: vec!["it is fast".into()], line: Some(1), ..Case::default() };
    assert_eq!(only(&case.to_yaml()), case);
}

#[test]
fn a_damaged_file_is_read_whole_or_refused_with_a_reason() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let mut lines: Vec<String> = EVERY_KEY.lines().map(String::from).collect();
        let line = rng.choice(lines.iter_mut()).unwrap();
        let key = line.split(':').next().unwrap();
        *line = format!(
            "{key}{}",
            rng.choice(["", ":", ": []", ": {}", ": null", ": 0", ": ''", ": [[1]]", ": {a: 1}", "x: 1"]).unwrap()
        );
        match parse(&lines.join("\n")) {
            Ok(cases) => {
                assert_eq!(cases[0].steps.len(), 12, "{}", lines.join("\n"));
                assert_eq!(only(&cases[0].to_yaml()).to_yaml(), cases[0].to_yaml());
            }
            Err(problems) => assert!(!problems.is_empty() && problems.iter().all(|problem| problem.line.is_some())),
        }
    }
}
