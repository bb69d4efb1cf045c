//! Recognises an open task: one that names operations or a module and expects nothing, as "test the orders API" does.
//!
//! Every word must be part of the request or of a topic, so that no expectation is lost on the way.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

const LONGEST_TASK: usize = 400;

struct Grammar {
    /// Each has the group `topics`.
    requests: Vec<Regex>,
    separator: Regex,
    /// What stands around a topic and says nothing about it.
    padding: Regex,
    /// Words that make a statement.
    claim: Regex,
}

static GRAMMAR: LazyLock<Option<Grammar>> = LazyLock::new(|| {
    let words: HashMap<String, String> = toml::from_str(include_str!("../../data/lexicon/open.toml")).ok()?;
    let compile = |pattern: &str| {
        let whole = words.iter().fold(pattern.to_owned(), |whole, (name, any)| {
            whole.replace(&format!("<{name}>"), &format!("(?:{})", any.replace('\n', "")))
        });
        Regex::new(&format!("(?i){}", whole.replace(r"\b", r"(?-u:\b)"))).ok()
    };
    let request = |middle: &str| compile(&format!(r"^(?:<before>[ ,，]*)*{middle}(?:[ ,，]*<after>)*[ .。!！?？~]*$"));
    let route = r"[A-Z]+ /[!-+\--~]*?";
    Some(Grammar {
        requests: vec![
            request(r"(?:<test>|<check>) ?(?P<topics>.*?<api>)")?,
            request(r"<about>? ?(?P<topics>.*?<api>) ?<test_last>")?,
            request(&format!(r"<test> ?(?P<topics>{route}(?:<and>{route})*)"))?,
        ],
        separator: compile("<and>")?,
        padding: compile(r"^(?: *<lead>)+ *|(?: *(?:<trail>|<api>))+ *$")?,
        claim: compile("<claim>")?,
    })
});

/// What the task asks to have tested, in its own words. An empty topic is the whole API.
/// `is_name` tells the spec's own names, in which any word may stand.
pub(crate) fn topics(task: &str, is_name: impl Fn(&str) -> bool) -> Option<Vec<String>> {
    let task = Some(task.trim()).filter(|task| task.len() <= LONGEST_TASK && !task.contains(['\n', '=', '"']))?;
    let grammar = GRAMMAR.as_ref()?;
    let found = grammar.requests.iter().find_map(|request| request.captures(task))?;
    let topics = grammar.separator.split(found.name("topics")?.as_str());
    let topics: Vec<String> = topics.map(|topic| grammar.padding.replace_all(topic.trim(), "").into_owned()).collect();
    let is_plain = |topic: &String| topic.contains(" /") || !grammar.claim.is_match(topic) || is_name(topic);
    (topics.iter().all(is_plain) && (topics.len() == 1 || !topics.contains(&String::new()))).then_some(topics)
}

#[cfg(test)]
mod tests {
    use super::topics;

    #[test]
    fn an_open_task_gives_its_topics() {
        for (task, expected) in [
            ("test the books API", vec!["books"]),
            ("Please test the create-book endpoint thoroughly.", vec!["create-book"]),
            ("Can you write tests for the loan and reader modules?", vec!["loan", "reader"]),
            ("test POST /books and GET /books/{id}.", vec!["POST /books", "GET /books/{id}"]),
            ("测试一下创建图书接口", vec!["创建图书"]),
            ("帮我测下图书相关的所有接口，谢谢", vec!["图书"]),
            ("对借书接口、还书接口做一次全面测试", vec!["借书", "还书"]),
            ("测试智能客服功能", vec!["智能客服"]),
            ("测试所有接口", vec![""]),
            ("test the whole API", vec![""]),
        ] {
            assert_eq!(topics(task, |name| name == "智能客服").unwrap_or_default(), expected, "{task}");
        }
    }

    #[test]
    fn a_task_that_expects_something_or_names_a_record_is_not_open() {
        for task in [
            "test that the books API returns 200",
            "test whether guests can use the books API",
            "test the books API without a token",
            "测试未登录不能调用图书接口",
            "测试图书接口，价格应为 5",
            "测试图书 B1001 的查询接口",
            "不要测试删除接口",
            "测试除了删除以外的接口",
            "test everything except the delete endpoint",
            "check GET /books",
        ] {
            assert_eq!(topics(task, |_| false), None, "{task}");
        }
    }
}
