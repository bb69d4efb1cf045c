//! Why a service turned a request down inside a 200, as far as its code and message tell.

use serde_json::Value;

/// In the order in which they are tried. The words are in lower case.
const SIGNS: [(Rejection, &str, &str); 4] = [
    (
        Rejection::NotLoggedIn,
        "401",
        "未登录|请先登录|请登录|重新登录|登录已过期|登录过期|登录失效|认证失败|未认证|令牌|token|unauthori|unauthenticated|not logged in|log in|session",
    ),
    (Rejection::Forbidden, "403", "无权|没有权限|权限不足|禁止访问|forbidden|permission|access denied|not allowed to"),
    (Rejection::NotFound, "404", "不存在|未找到|找不到|not found|not exist|no such"),
    (
        Rejection::Conflict,
        "409",
        "不足|已存在|已注册|已被|重复|状态|已售|insufficient|out of stock|already|duplicate|conflict",
    ),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rejection {
    NotLoggedIn,
    Forbidden,
    NotFound,
    Conflict,
    /// Anything else: the request itself is at fault.
    Invalid,
}

impl Rejection {
    /// The message decides first. Many services build their codes on HTTP's, as in `40301`, and others only count up.
    pub(crate) fn of(code: Option<&Value>, message: &str) -> Self {
        let code = code.map(|code| crate::template::as_text(code.clone())).unwrap_or_default();
        let said = format!("{message} {}", code.replace('_', " ")).to_lowercase();
        let says = |word: &str| said.contains(word);
        let by_words = SIGNS.iter().find(|(_, _, words)| words.split('|').any(says));
        let by_code = || SIGNS.iter().find(|(_, status, _)| code.starts_with(status));
        by_words.or_else(by_code).map_or(Self::Invalid, |(rejection, ..)| *rejection)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_rejection_is_known_by_its_message_or_else_by_its_code() {
        for (code, message, rejection) in [
            (json!(7), "登录已过期", Rejection::NotLoggedIn),
            (json!(40301), "no", Rejection::Forbidden),
            (json!(40101), "权限不足", Rejection::Forbidden),
            (json!("BOOK_NOT_FOUND"), "", Rejection::NotFound),
            (json!(30002), "库存不足", Rejection::Conflict),
            (json!(40001), "参数错误", Rejection::Invalid),
        ] {
            assert_eq!(Rejection::of(Some(&code), message), rejection, "{code} {message}");
        }
    }
}
