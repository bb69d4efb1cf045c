//! Wordings for the built-in project. A line is `task ==> reading`, and `\n` in a task is a line break.

use super::*;

fn read(task: &str, project: &Project) -> Reading {
    Reading::new(&task.replace("\\n", "\n"), project)
}

fn assert_read_as_listed(list: &str) {
    let project = orders();
    let wrong = list.lines().filter_map(|entry| {
        let (task, wanted) = entry.split_once(" ==> ").unwrap();
        let got = line(&read(task, &project));
        (got != wanted).then(|| format!("{task}\n  wanted {wanted}\n  got    {got}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn english_wordings_mean_what_they_say() {
    assert_read_as_listed(include_str!("wordings/en.txt"));
}

#[test]
fn chinese_wordings_mean_what_they_say() {
    assert_read_as_listed(include_str!("wordings/zh.txt"));
}

#[test]
fn hedged_conditional_and_ambiguous_wordings_claim_nothing_and_write_nothing() {
    let project = orders();
    for task in include_str!("wordings/unclear.txt").lines() {
        let reading = read(task, &project);
        let meanings = || reading.clauses.iter().map(|clause| &clause.meaning);
        let claims = meanings().any(|meaning| matches!(meaning, Some(Meaning::Expectation(_))));
        assert!(!claims && meanings().any(Option::is_none), "{task} ==> {}", line(&reading));
        assert!(reading.calls.iter().all(|call| call.method == "GET"), "{task}");
    }
}

#[test]
fn identities_and_project_words_are_part_of_the_vocabulary() {
    let file = r#"
        [identity.bob]
        headers = { Authorization = "x" }
        [operation.get_parcel]
        request = "GET /parcels/{id}"
        [rule.is_light]
        about = ["fits through the letterbox"]
        check = "$.grams < 100"
        [words]
        parcels = ["consignment"]
    "#;
    let project = Project::for_test(Some(file), None);
    for (task, wanted) in [
        ("consignment 12 fits through the letterbox", "12: $.grams < 100"),
        ("As bob, GET /parcels/1 returns 403", "1 as bob: http_status == 403"),
        ("以 bob 的身份查询包裹 1，应返回 403", "do 1 as bob | 1 as bob: http_status == 403"),
        ("As bob, GET /a returns 403. GET /b returns 200", "a as bob: http_status == 403 | ?"),
    ] {
        assert_eq!(line(&read(task, &project)), wanted, "{task}");
    }
}
