//! Finds the POSTs that only read, such as `POST /books/search`. They are proposed for `safe`, and never put there:
//! a name is no proof.

use crate::case::Method;
use crate::project::{Access, Operation, Project};
use crate::words::split_words;

const READING: [&str; 12] =
    ["list", "page", "search", "query", "find", "get", "detail", "info", "count", "select", "filter", "lookup"];
const READING_ZH: [&str; 6] = ["查询", "分页", "搜索", "检索", "列表", "详情"];
const WRITING: &str = "create add new save insert update edit modify set delete remove send submit import token code \
                       创建 新建 新增 添加 保存 修改 更新 编辑 删除 发送 提交 导入 验证码";
const MOST: usize = 50;

/// The `safe` line for those that are still taken for writes; `None` if there are none.
pub(super) fn line(project: &Project) -> Option<String> {
    let is_write = |operation: &&Operation| project.access_to(operation) != Access::Read;
    let found = project.catalogue.operations.iter().filter(|operation| sounds_like_a_read(operation)).filter(is_write);
    let pattern = |operation: &Operation| {
        let segments = operation.path.split('/').map(|segment| if segment.contains('{') { "*" } else { segment });
        toml::Value::from(format!("POST {}", segments.collect::<Vec<_>>().join("/")))
    };
    let patterns: Vec<toml::Value> = found.take(MOST).map(pattern).collect();
    (!patterns.is_empty()).then(|| format!("safe = {}", toml::Value::from(patterns)))
}

fn sounds_like_a_read(operation: &Operation) -> bool {
    let last = split_words(operation.path.trim_end_matches('/').rsplit('/').next().unwrap_or_default());
    let summary = split_words(&operation.summary);
    let has = |word: &str| {
        last.iter().chain(&summary).any(|own| if word.is_ascii() { own == word } else { own.contains(word) })
    };
    let by_path = [last.first(), last.last()].into_iter().flatten().any(|word| READING.contains(&word.as_str()));
    let by_summary = READING_ZH.iter().any(|word| operation.summary.starts_with(word));
    operation.method == Method::POST
        && (by_path || by_summary)
        && operation.responses.iter().all(|response| response.status != "201")
        && !operation.sounds_like_a_write()
        && !WRITING.split_whitespace().any(has)
}
