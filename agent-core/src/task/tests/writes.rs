//! A write is made only for a plain command in a task that is understood whole.

use super::*;

const PROJECT: &str = r#"
    [operation.get_ticket]
    request = "GET /tickets/{id}"
    [operation.delete_ticket]
    request = "DELETE /tickets/{id}"
    [operation.close_ticket]
    request = "POST /tickets/{id}/close"
"#;

fn writes(task: &str) -> Vec<String> {
    let reading = Reading::new(task, &Project::for_test(Some(PROJECT), None));
    let writes = reading.calls.iter().filter(|call| call.method != "GET");
    writes.map(|call| format!("{} {}", call.method, call.target)).collect()
}

#[test]
fn a_plain_command_writes_once_to_the_thing_that_it_names() {
    for task in [
        "Please delete ticket 4",
        "Remove ticket 4, then look up ticket 5",
        "Deleting ticket 4 should return 204",
        "把工单 4 删掉",
        "删除工单 4，应返回 204",
        "DELETE /tickets/4",
        "DELETE /tickets/4 -> 204",
        "Check that DELETE /tickets/4 returns 204. GET /tickets/4 returns 404.",
    ] {
        assert_eq!(writes(task), ["DELETE /tickets/4"], "{task}");
    }
    assert_eq!(writes("Look up ticket 4 and close it"), ["POST /tickets/4/close"]);
    assert_eq!(writes("Close ticket 4. Closing ticket 4 again returns 409.").len(), 2);
}

#[test]
fn anything_less_than_a_plain_command_writes_nothing() {
    for task in [
        "Delete ticket 4?",
        "Delete ticket 4. On second thoughts, leave it.",
        "Next week we will do this.\nDELETE /tickets/4",
        "Delete ticket 4 data",
        "Delete ticket 4 and ticket 5 should return 200",
        "Deleting ticket 4",
        "Look up ticket 4. Remove it.",
        "Look up ticket 4 and ticket 5. Close it.",
        "Inspect DELETE /tickets/4",
        "TODO: delete ticket 4",
        "- [x] Delete ticket 4",
        "Delete ticket 4. Close it.",
        "# DELETE /tickets/4",
        "DELETE /tickets/4 is forbidden",
        "DELETE /tickets/4 returned 500",
        "DELETE /tickets/4, without a token, returns 401",
        "DELETE /tickets/4 returns 204. DELETE /tickets/4 responds within 1 s.",
        "删除了工单 4",
        "工单 4 将删除",
        "删除工单 4 的记录",
        "关闭工单 4。算了",
    ] {
        assert_eq!(writes(task), [""; 0], "{task}");
    }
}
