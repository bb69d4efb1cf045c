//! Seeded random checks.

use fastrand::Rng;

use super::response::Response;
use crate::check::Check;
use crate::template::{self, Variables};

/// Each `<rule>` is replaced by one of its choices; past a depth, by the first, which always ends.
const GRAMMAR: &[(&str, &[&str])] = &[
    (
        "check",
        &[
            "<expr> <test>",
            "every <expr> <test>",
            "any <expr> <test>",
            "sorted(<path>)",
            "every unique(<path>)",
            "<check> or <check>",
        ],
    ),
    (
        "test",
        &[
            "== <expr>",
            "<cmp><expr>",
            "<cmp> <expr>",
            "in [<expr>, <expr>]",
            "not in <path>",
            "contains <expr>",
            "not contains <string>",
            "matches <string>",
            r#"not matches "\b\d+\.\"""#,
            "is datetime",
            "is null",
            "is not string",
            "exists",
            "missing",
        ],
    ),
    (
        "inside",
        &["v", "1", "<inside>*<inside>", "<inside> - <inside>", "md5(<inside>)", "[<inside>]", "<string>", "uuid()"],
    ),
    ("cmp", &["==", "!=", ">", ">=", "<=", "< "]),
    (
        "expr",
        &[
            "<path>",
            "<path>",
            "<path>",
            "<literal>",
            "<literal>",
            "<expr> + <expr>",
            "<expr> - <expr>",
            "<expr> * <expr>",
            "<expr> / <expr>",
            "( <expr>)",
            "count(<path>)",
            "sum(<path>)",
            "round(<expr>)",
            "length(<expr>)",
            "number(<expr>)",
            "sha256(<expr>)",
            "concat(<expr>, <expr>)",
            "join(<path>)",
            "format_time(<expr>, '%Y')",
            "now()",
            "2d",
            "${<inside>}",
            "${<inside>:string}",
            "[<expr>,<literal>]",
            "{<string>: <literal>}",
            "${v}",
            "${v:string}",
            "4xx",
            "1.5s",
            "0.001ms",
            "http_status",
            "outcome",
            "duration",
            "body",
            "header.X-A",
            "header[<string>]",
            "cookie.a.b",
            "cookie[<string>].Secure",
            "form._a",
            "file(<string>)",
        ],
    ),
    (
        "literal",
        &["1", "-0", "0.10", "1e3", "-2.5E-2", "9007199254740993", "1e99999", "null", "true", "<string>", "[]", "{}"],
    ),
    (
        "string",
        &[
            r#""a""#,
            "'b'",
            r#""""#,
            r#"'it\'s "x"'"#,
            r#""支付 🧾""#,
            r#""\\\n\u0008\u007f""#,
            r#""x${v}""#,
            r#""${v}""#,
            r#""$${v}""#,
        ],
    ),
    ("path", &["$.a", "$<step>", "$.a<step>", "$.a<step><step>"]),
    (
        "step",
        &[
            ".b",
            ".a",
            ".*",
            "[*]",
            "[*]",
            "..b",
            "..*",
            "[0]",
            "[${v - 1}]",
            "[-1]",
            "[1:]",
            "[::-2]",
            "[ 0 , 'b' ]",
            "[<string>]",
            ".金额",
            ".${v}",
            "[?<filter>]",
            "..[?<filter>]",
        ],
    ),
    (
        "filter",
        &[
            "@.b",
            "!@<step>",
            "<term> <cmp> <term>",
            "<filter>&&<filter>",
            "<filter> || <filter>",
            "(<filter>)",
            "!(<filter>)",
            "match(@.b, <string>)",
            "!search(<term>, '.')",
        ],
    ),
    (
        "term",
        &["@.b", "@", "$.a[0]", "1.0", "null", "<string>", "${v}", "length(<term>)", "count(@<step>)", "value(<path>)"],
    ),
];

fn expand(text: &str, depth: usize, rng: &mut Rng) -> String {
    let rule = GRAMMAR.iter().find_map(|(name, choices)| Some((text.split_once(&format!("<{name}>"))?, choices)));
    let Some(((before, after), choices)) = rule else { return text.to_owned() };
    let choice = if depth > 5 { choices[0] } else { choices[rng.usize(..choices.len())] };
    [expand(before, depth, rng), expand(choice, depth + 1, rng), expand(after, depth, rng)].concat()
}

fn response() -> Response {
    Response::new(
        r#"{"a": [{"b": 1, "a": [2, 0]}, {"b": "x"}, {"b": null}, [1e99999], 2.5], "b": "2024-05-01T00:00:00Z"}"#,
    )
    .variables(r#"{"v": 1}"#)
}

#[test]
fn printing_then_parsing_is_the_identity() {
    let (mut rng, mut parsed) = (Rng::with_seed(1), 0);
    for _ in 0..2_000 {
        let text = expand("<check>", 0, &mut rng);
        let Ok(check) = Check::parse(&text) else { continue };
        assert_eq!(Check::parse(&check.to_string()).as_ref(), Ok(&check), "{text} printed as {check}");
        parsed += 1;
    }
    assert!(parsed > 1_000, "only {parsed} of the random checks were valid");
}

#[test]
fn no_damaged_check_panics_and_none_passes_with_a_note() {
    let (mut rng, response) = (Rng::with_seed(2), response());
    for _ in 0..4_000 {
        let mut text: Vec<char> = expand("<check>", 0, &mut rng).chars().collect();
        for _ in 0..rng.usize(..3) {
            let (place, noise) = (
                rng.usize(..text.len()),
                rng.choice("$@.[](){}\"'\\-e0 \0＝“é🧾".chars().collect::<Vec<_>>()).unwrap(),
            );
            text.splice(place..place + rng.usize(..2), rng.bool().then_some(noise));
        }
        let text: String = text.into_iter().collect();
        match Check::parse(&text) {
            Ok(check) => {
                assert_eq!(Check::parse(&check.to_string()).as_ref(), Ok(&check), "{text} printed as {check}");
                let judgement = response.within(|scope| check.evaluate(scope));
                assert!(!judgement.is_ok_and(|judgement| judgement.passed && judgement.note.is_some()), "{text}");
            }
            Err(error) => assert!(!error.message.is_empty(), "{text}"),
        }
    }
}

#[test]
fn a_template_lists_every_variable_that_filling_it_reads() {
    struct Spy(std::cell::RefCell<Vec<String>>);
    impl Variables for Spy {
        fn get(&self, name: &str) -> Option<serde_json::Value> {
            self.0.borrow_mut().push(name.to_owned());
            Some(1.into())
        }
    }
    let (mut rng, mut filled) = (Rng::with_seed(4), 0);
    for _ in 0..2_000 {
        let mut text: Vec<char> = expand("a${<inside>}${<inside>}", 2, &mut rng).chars().collect();
        if rng.bool() {
            text.insert(rng.usize(..text.len()), rng.choice(['$', '{', '}', '"', '.', 'é', ':', ' ']).unwrap());
        }
        let (text, spy) = (text.into_iter().collect::<String>(), Spy(Default::default()));
        filled += usize::from(template::fill_text(&text, &spy).is_ok());
        let names = template::names(&text).unwrap_or_default();
        assert!(spy.0.borrow().iter().all(|read| names.contains(read)), "{text}");
    }
    assert!(filled > 300, "only {filled} of the random templates were valid");
}

#[test]
fn no_check_of_a_path_passes_on_a_body_without_its_parent() {
    let (mut rng, response) = (Rng::with_seed(3), Response::new(r#"{"other": 1}"#).variables(r#"{"v": 1}"#));
    for _ in 0..1_000 {
        let shape =
            rng.choice(["$.a<step> <test>", "every $.a<step> <test>", "count($.a<step><step>) <test>"]).unwrap();
        let Ok(check) = Check::parse(&expand(shape, 1, &mut rng)) else { continue };
        assert!(!response.within(|scope| check.evaluate(scope)).is_ok_and(|judgement| judgement.passed), "{check}");
    }
}
