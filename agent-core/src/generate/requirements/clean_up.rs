//! A designer may close a task with "Clean up.", though the document never asked for that. Planners clean up wherever
//! the API lets them, so such a sentence must not be what keeps a case from being finished.

use super::document::Document;
use super::points::Point;

const WORDS: [&str; 8] = ["clean up", "cleanup", "clean-up", "cleaned up", "tidy up", "tear down", "清理", "清除测试"];
/// A sentence with one of these may expect something, and so is never dropped.
const DEMANDS: [&str; 6] = ["must", "should", "expect", "必须", "应", "预期"];

/// The point's task without its last sentence, if that only asks for a clean-up of which its requirements say nothing.
pub(crate) fn without_added_clean_up<'a>(point: &'a Point, document: &Document) -> Option<&'a str> {
    let has = |text: &str, words: &[&str]| words.iter().any(|word| text.to_lowercase().contains(word));
    let task = point.task.trim_end().trim_end_matches(['.', '。']);
    let ends = [". ", "。", "\n"].into_iter().filter_map(|end| Some(task.rfind(end)? + end.len()));
    let (rest, last) = task.split_at_checked(ends.max()?)?;
    let mut own = document.requirements.iter().filter(|item| point.requirements.contains(&item.id));
    (has(last, &WORDS) && !has(last, &DEMANDS) && !own.any(|item| has(&item.text, &WORDS))).then(|| rest.trim_end())
}
