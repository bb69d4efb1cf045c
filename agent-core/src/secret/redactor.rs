//! Hides secrets in text, JSON and headers.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use serde_json::Value;

use super::Secret;
use super::known::Known;
use super::names::{self, is_reference, is_secret_name};

/// What stands in for a secret.
pub(crate) const MASK: &str = "***";
/// A value that is secret only by its field's name is not looked for elsewhere when shorter than this: it is as likely
/// to be a test's deliberately wrong password, "wrong", as a real one.
const SHORTEST_BY_NAME: usize = 8;

/// Knows the secrets of a run. Clones share what they learn.
#[derive(Clone, Default)]
pub(crate) struct Redactor {
    known: Arc<RwLock<Known>>,
    /// Saves the lock, which every string of every record would take.
    knows_any: Arc<AtomicBool>,
}

impl Redactor {
    /// From now on `secret` is hidden, in every encoding that a run can produce.
    pub(crate) fn learn(&self, secret: &str) {
        let secret = secret.trim();
        if !secret.is_empty() && secret != MASK && !self.read().contains(secret) {
            self.knows_any.store(true, Ordering::SeqCst);
            self.known.write().unwrap_or_else(PoisonError::into_inner).add(secret);
        }
    }

    /// Learns a value that is a secret only by the name of its field, unless it could be an ordinary word.
    pub(crate) fn learn_if_distinctive(&self, secret: &str) {
        if is_distinctive(secret) {
            self.learn(secret);
        }
    }

    /// Learns that part of `text` if it has only a piece of a secret, which would not be recognised by itself.
    pub(crate) fn learn_if_cut(&self, text: &str, part: Range<usize>) {
        let cuts =
            |secret: &Range<usize>| [part.start, part.end].iter().any(|at| secret.start < *at && *at < secret.end);
        let is_cut = self.read().find(text).iter().any(cuts);
        text.get(part).into_iter().filter(|_| is_cut).for_each(|piece| self.learn(piece));
    }

    /// Learns the password in `scheme://user:password@host`, if there is one.
    pub(crate) fn learn_password_of(&self, url: &str) {
        // A proxy is often written without its scheme.
        let url = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
        if let Some(password) = url::Url::parse(&url).ok().as_ref().and_then(url::Url::password) {
            self.learn(&percent_encoding::percent_decode_str(password).decode_utf8_lossy());
        }
    }

    /// Learns the strings that `value` holds under secret names, so that an echo under another name is hidden too.
    pub(crate) fn learn_fields(&self, value: &Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.learn_fields(item)),
            Value::Object(fields) => fields.iter().for_each(|(name, field)| match field {
                Value::String(text) if text.len() >= SHORTEST_BY_NAME && is_secret_name(name) => {
                    self.learn_if_distinctive(text);
                }
                Value::Array(items) if items.first().is_some_and(Value::is_string) && is_secret_name(name) => {
                    items.iter().filter_map(Value::as_str).for_each(|text| self.learn_if_distinctive(text));
                }
                _ => self.learn_fields(field),
            }),
            Value::String(text) if text.starts_with(['{', '[']) => {
                crate::json::parse(text).iter().for_each(|inner| self.learn_fields(inner));
            }
            _ => {}
        }
    }

    /// Hides known secrets, and the values of well-known secret names (`password=…`, `"token": "…"`, `Bearer …`).
    pub(crate) fn text(&self, text: &str) -> String {
        let mut ranges = self.find(text);
        ranges.extend(names::find(text));
        hide(text, ranges)
    }

    /// Hides known secrets only; for prompts and case files, where `"password": "${…}"` must survive.
    pub(crate) fn known(&self, text: &str) -> String {
        hide(text, self.find(text))
    }

    /// Puts what `stand_in` gives in the place of each known secret.
    pub(crate) fn replace_known(&self, text: &str, stand_in: impl FnMut(Secret) -> String) -> String {
        let ranges = self.find(text);
        replace(text, ranges, stand_in)
    }

    /// The known secrets that `text` holds, as it spells them.
    pub(crate) fn found_in(&self, text: &str) -> Vec<Secret> {
        self.find(text).into_iter().filter_map(|range| text.get(range).map(Secret::new)).collect()
    }

    /// [`Redactor::known`] in place, which costs nothing when there is nothing to hide.
    pub(super) fn hide_known(&self, text: &mut String) {
        let ranges = self.find(text);
        if !ranges.is_empty() {
            *text = hide(text, ranges);
        }
    }

    /// [`Redactor::text`] for a whole value, where even the shortest secret can be told from other text.
    pub(crate) fn string(&self, text: &str) -> String {
        if self.read().contains(text) { MASK.to_owned() } else { self.text(text) }
    }

    /// Whether a number spells a secret, such as a PIN.
    pub(crate) fn is_secret_number(&self, value: &Value) -> bool {
        value.as_number().is_some_and(|number| !self.find(number.as_str()).is_empty())
    }

    /// [`Redactor::text`] on every string, and all that stands under a secret name hidden.
    pub(crate) fn value(&self, value: &Value) -> Value {
        self.walk(value, true)
    }

    /// [`Redactor::known`] on every string.
    pub(crate) fn known_value(&self, value: &Value) -> Value {
        self.walk(value, false)
    }

    /// A header's value, keeping what helps a reader: the scheme of a credential, the names and attributes of cookies.
    pub(crate) fn header(&self, name: &str, value: &str) -> String {
        let cookie = |pair: &str| pair.split_once('=').map_or(MASK.to_owned(), |(name, _)| format!("{name}={MASK}"));
        if name.eq_ignore_ascii_case("cookie") {
            value.split(';').map(cookie).collect::<Vec<_>>().join(";")
        } else if name.eq_ignore_ascii_case("set-cookie") {
            let (pair, attributes) = value.split_at(value.find(';').unwrap_or(value.len()));
            cookie(pair) + &self.known(attributes)
        } else if is_secret_name(name) {
            let is_scheme = |word: &&str| word.len() <= 10 && word.bytes().all(|byte| byte.is_ascii_alphabetic());
            let scheme = value.split_once(' ').map(|(scheme, _)| scheme).filter(is_scheme);
            let scheme = scheme.filter(|_| name.to_ascii_lowercase().ends_with("authorization"));
            scheme.map_or(MASK.to_owned(), |scheme| format!("{scheme} {MASK}"))
        } else {
            self.text(value)
        }
    }

    /// `value` with each string and number hidden; its structure, booleans and nulls tell nothing.
    pub(crate) fn masked(value: &Value) -> Value {
        match value {
            Value::String(text) if is_reference(text) => value.clone(),
            Value::String(_) | Value::Number(_) => MASK.into(),
            Value::Array(items) => items.iter().map(Self::masked).collect(),
            Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), Self::masked(field))).collect(),
            Value::Bool(_) | Value::Null => value.clone(),
        }
    }

    fn walk(&self, value: &Value, by_name: bool) -> Value {
        match value {
            Value::String(text) if by_name => self.string(text).into(),
            Value::String(text) => self.known(text).into(),
            Value::Number(_) if self.is_secret_number(value) => MASK.into(),
            Value::Array(items) => items.iter().map(|item| self.walk(item, by_name)).collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(name, field)| {
                    let field = self.walk(field, by_name);
                    (self.known(name), if by_name && is_secret_name(name) { Self::masked(&field) } else { field })
                })
                .collect(),
            _ => value.clone(),
        }
    }

    /// If not, only names and forms can show a secret.
    pub(crate) fn knows_any(&self) -> bool {
        self.knows_any.load(Ordering::SeqCst)
    }

    fn find(&self, text: &str) -> Vec<Range<usize>> {
        if self.knows_any() { self.read().find(text) } else { Vec::new() }
    }

    fn read(&self) -> RwLockReadGuard<'_, Known> {
        self.known.read().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether a value that is a secret only by its name is unlike a word, and so can be looked for elsewhere.
pub(crate) fn is_distinctive(value: &str) -> bool {
    let word = value.len() < 2 * SHORTEST_BY_NAME && value.bytes().all(|byte| byte.is_ascii_lowercase());
    value.len() >= SHORTEST_BY_NAME && !word && !is_reference(value)
}

fn hide(text: &str, ranges: Vec<Range<usize>>) -> String {
    replace(text, ranges, |_| MASK.to_owned())
}

/// Ranges that overlap are replaced as one.
fn replace(text: &str, mut ranges: Vec<Range<usize>>, mut stand_in: impl FnMut(Secret) -> String) -> String {
    ranges
        .iter_mut()
        .for_each(|range| *range = text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end));
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    let mut replaced = String::with_capacity(text.len());
    let mut done = 0;
    for range in ranges {
        replaced.push_str(text.get(done..range.start).unwrap_or_default());
        done = range.end;
        replaced.push_str(&stand_in(Secret::new(text.get(range).unwrap_or_default())));
    }
    replaced + text.get(done..).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
    use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    const SECRET: &str = "s3 cr/et+\"密码&?>>>";

    fn knowing(secret: &str) -> Redactor {
        let redactor = Redactor::default();
        redactor.learn(secret);
        redactor
    }

    #[test]
    fn a_secret_is_hidden_in_every_escaped_form() {
        let percent = utf8_percent_encode(SECRET, NON_ALPHANUMERIC).to_string();
        let spellings = [
            SECRET.to_owned(),
            percent.to_lowercase(),
            percent.replace('%', "%25"),
            percent,
            form_urlencoded::byte_serialize(SECRET.as_bytes()).collect(),
            r#"s3 cr\/et+\"\u5bc6\u7801\u0026?>>>"#.to_owned(),
            r#"s3 cr/et+\\\"密码&?>>>"#.to_owned(),
            "s3 cr/et&#43;&quot;密码&amp;?&gt;&gt;&gt;".to_owned(),
        ];
        for spelling in spellings {
            assert_eq!(knowing(SECRET).known(&format!("a {spelling} b")), "a *** b", "{spelling}");
        }
    }

    #[test]
    fn a_secret_is_hidden_inside_base64_at_any_alignment() {
        for lead in ["", "a", "ab", "abc"] {
            let plain = format!("{lead}{SECRET}!");
            for encoded in [BASE64_STANDARD.encode(&plain), BASE64_URL_SAFE_NO_PAD.encode(&plain)] {
                let hidden = knowing(SECRET).known(&encoded);
                assert!(hidden.contains(MASK) && hidden.len() <= 12, "{hidden}");
            }
        }
    }

    #[test]
    fn a_short_secret_does_not_garble_other_words() {
        assert_eq!(knowing("a").text("a banana"), "a banana");
        assert_eq!(knowing("a").value(&json!({"echo": "a"})), json!({"echo": "***"}));
        assert_eq!(knowing("test").text("latest test-agent, test!"), "latest test-agent, ***!");
    }

    #[test]
    fn secrets_that_overlap_or_share_a_beginning_are_all_hidden() {
        let redactor = knowing("eyJhbGci");
        (0..2000).for_each(|n| redactor.learn(&format!("eyJhbGci.{n}.tail")));
        redactor.learn("tail-of-another");
        assert_eq!(redactor.known("eyJhbGci.77.tail-of-another eyJhbGci.x"), "*** ***.x");
    }

    #[test]
    fn well_known_names_are_hidden_without_being_learnt() {
        for (text, hidden) in [
            ("/a?api_key=abc&page=2", "/a?api_key=***&page=2"),
            (r#"{"accessToken": "a\"b", "n": 1}"#, r#"{"accessToken": "***", "n": 1}"#),
            (r#"body={\"password\":\"x y\"}"#, r#"body={\"password\":\"***\"}"#),
            ("Authorization: token abc\nnext", "Authorization: ***\nnext"),
            ("sent Bearer ab12.cd to it", "sent Bearer *** to it"),
            (
                "<a><w:Password t=\"x\">p w</w:Password><b>1</b></a>",
                "<a><w:Password t=\"x\">***</w:Password><b>1</b></a>",
            ),
            ("<token><![CDATA[a<b]]></token>", "<token>***</token>"),
            ("session_id=1&tokens=2&api_keys=3", "session_id=***&tokens=***&api_keys=***"),
            ("credentials=1&password_old=2&threshold=3", "credentials=***&password_old=***&threshold=3"),
            ("postgres://app:p@ss@db/x", "postgres://app:***@db/x"),
        ] {
            assert_eq!(Redactor::default().text(text), hidden);
        }
    }

    #[test]
    fn words_about_secrets_stay_readable() {
        for text in ["invalid token: expired", "$.token == null", "password: ${env.P}", "total_tokens=7", "pageToken=9"]
        {
            assert_eq!(Redactor::default().text(text), text);
        }
    }

    #[test]
    fn a_field_is_hidden_by_its_name_and_then_wherever_it_is_echoed() {
        let body = json!({"user": {"password": "Hunter-2024", "reset_password": true}, "echo": "got Hunter-2024"});
        let redactor = Redactor::default();
        redactor.learn_fields(&body);
        assert_eq!(
            redactor.value(&body),
            json!({"user": {"password": "***", "reset_password": true}, "echo": "got ***"})
        );
    }

    #[test]
    fn headers_keep_their_scheme_and_attributes() {
        let redactor = Redactor::default();
        assert_eq!(redactor.header("Authorization", "Bearer x"), "Bearer ***");
        assert_eq!(redactor.header("set-cookie", "sid=1; Path=/; HttpOnly"), "sid=***; Path=/; HttpOnly");
        assert_eq!(redactor.header("cookie", "a=1; b=2"), "a=***; b=***");
    }

    proptest! {
        #[test]
        fn no_surroundings_keep_a_secret_visible(before in "[%\\\\&#;:=\"u0-9a-f密 ]{0,12}", after in "\\PC{0,12}") {
            let hidden = knowing("Zq-9-secret").text(&format!("{before}Zq-9-secret{after}"));
            prop_assert!(!hidden.contains("Zq-9"), "{}", hidden);
        }
    }
}
