//! Taking personal data and secrets out of a conversation. A value gets the same stand-in wherever it occurs, so the
//! conversation still makes sense.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::secret::{MASK, Redactor};

/// Word boundaries are ASCII, since Chinese text runs straight into an address or a number.
const PATTERN: &str = r"(?x)
      (?<email>[A-Za-z0-9._%+'-]+[@＠][A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,})
    | (?<key>(?-u:\b)(?:(?:sk|pk|rk|ghp|gho|ghs|github_pat|glpat|xox[abps])[-_][A-Za-z0-9_-]{12,}
        | AKIA[A-Z0-9]{16} | AIza[A-Za-z0-9_-]{30,} | eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]+\.[A-Za-z0-9_-]*))
    | (?<lead>(?i:(?-u:\b)(?:password|passcode|pin|token|secret|api\ key)\ (?:is\ |was\ )?|(?:密码|口令|验证码|密钥)\s*(?:是|为|改成|改为)?\s*[:：=]?\s*))
        (?<told>[!-~]*[A-Za-z0-9])
    | (?<number>(?-u:\b)(?:[0-9]{17}[0-9Xx] | [0-9]{4}(?:[\ -]?[0-9]{4}){3}[0-9]{0,3})(?-u:\b))
    | (?<phone>\+[0-9](?:[\ ().-]{0,2}[0-9]){7,14}
        | \([0-9]{3,4}\)\ ?[0-9]{3,4}[\ .-]?[0-9]{4}
        | (?-u:\b)(?:(?:86)?1[3-9][0-9][\ -]?[0-9]{4}[\ -]?[0-9]{4} | 0[0-9]{2,3}[\ -][0-9]{3,4}[\ -]?[0-9]{4}
            | [0-9]{3}[\ .-][0-9]{3}[\ .-][0-9]{4})(?-u:\b))
";
static SENSITIVE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(PATTERN).ok());

pub(super) struct Masker<'a> {
    redactor: &'a Redactor,
    emails: HashMap<String, usize>,
    phones: HashMap<String, usize>,
}

impl<'a> Masker<'a> {
    pub(super) fn new(redactor: &'a Redactor) -> Self {
        Self { redactor, emails: HashMap::new(), phones: HashMap::new() }
    }

    pub(super) fn text(&mut self, text: &str) -> String {
        let Some(pattern) = SENSITIVE.as_ref() else { return MASK.to_owned() };
        let narrow = |c: char| {
            c.to_digit(10).map_or_else(|| "０１２３４５６７８９".chars().position(|wide| wide == c), |_| None)
        };
        let text: String =
            text.chars().map(|c| narrow(c).and_then(|digit| char::from_digit(digit as u32, 10)).unwrap_or(c)).collect();
        pattern.replace_all(&self.redactor.text(&text), |found: &Captures<'_>| self.stand_in(found)).into_owned()
    }

    /// Whether `value` holds nothing that would be masked.
    pub(super) fn leaves(&mut self, value: &Value) -> bool {
        let text = value.to_string();
        self.redactor.value(value) == *value && self.text(&text) == text
    }

    fn stand_in(&mut self, found: &Captures<'_>) -> String {
        let part = |name: &str| found.name(name).map(|part| part.as_str());
        let number_of = |seen: &mut HashMap<String, usize>, key: String| {
            let next = seen.len() + 1;
            *seen.entry(key).or_insert(next)
        };
        if let Some(email) = part("email") {
            format!("user{}@example.com", number_of(&mut self.emails, email.to_lowercase()))
        } else if let Some(phone) = part("phone") {
            let last_digits = phone.chars().rev().filter(char::is_ascii_digit).take(10).collect();
            format!("555-01{:02}", number_of(&mut self.phones, last_digits))
        } else if let (Some(lead), Some(told)) = (part("lead"), part("told")) {
            // "password reset" and "my password is wrong" name no secret.
            let is_word = lead.is_ascii() && told.chars().all(|c| c.is_ascii_lowercase());
            let is_stated = lead.ends_with("is ") && !ORDINARY.contains(&told);
            format!("{lead}{}", if is_word && !is_stated { told } else { MASK })
        } else {
            MASK.to_owned()
        }
    }
}

const ORDINARY: [&str; 9] = ["wrong", "not", "incorrect", "invalid", "expired", "too", "lost", "correct", "still"];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn personal_data_and_secrets_get_stand_ins() {
        let redactor = Redactor::default();
        let mut masker = Masker::new(&redactor);
        for (text, masked) in [
            (
                "邮箱是li.lei+a@mail.test.cn谢谢，或 LI.LEI+A@mail.test.cn",
                "邮箱是user1@example.com谢谢，或 user1@example.com",
            ),
            ("电话13912345678或+86 139-1234-5678", "电话555-0101或555-0101"),
            ("手机１３９１２３４５６７８", "手机555-0101"),
            ("call (202) 555-0177, 202.555.0177 or 010-66667777", "call 555-0102, 555-0102 or 555-0103"),
            ("key sk-abcdefgh12345678, card 4111 1111 1111 1111", "key #, card #"),
            ("我的密码是Abc@1234，my password is swordfish.", "我的密码是#，my password is #."),
        ] {
            assert_eq!(masker.text(text), masked.replace('#', MASK));
        }
    }

    #[test]
    fn ids_dates_amounts_and_talk_about_passwords_stay() {
        let text =
            "Order 12345 and ORDER13912345678 of 2026-01-02 cost 1999.00; my password is wrong, send a password reset";
        assert_eq!(Masker::new(&Redactor::default()).text(text), text);
    }
}
