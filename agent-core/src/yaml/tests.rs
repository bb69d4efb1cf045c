use fastrand::Rng;
use serde_json::{Value, json};

use super::{Faults, parse_lenient, parse_strict, print};
use crate::json;

fn strict(text: &str) -> Result<Value, String> {
    let mut faults = Faults::default();
    let value = parse_strict(text, &mut faults).first().map(|document| document.value(&mut faults));
    faults.finish(value.unwrap_or_default()).map_err(|faults| faults.iter().map(|fault| format!("{fault}\n")).collect())
}

#[test]
fn scalars_follow_json_and_keep_their_digits() {
    let read =
        strict("[01234, NO, 12:30, True, ~, 0x1F, 1_000, .5, +1, 1.10, 9007199254740993, '1', !!str 2, null, true]");
    let wanted =
        r#"["01234","NO","12:30","True","~","0x1F","1_000",".5","+1",1.10,9007199254740993,"1","2",null,true]"#;
    assert_eq!(read.unwrap().to_string(), wanted);
}

#[test]
fn each_trap_is_refused_with_its_line_and_its_fix() {
    let traps = [
        ("a: 1\nb: 2\na: 3", "line 3: the key `a` is repeated (first on line 1)"),
        ("a: 1\nb: {name:123}", "line 2: `name:123` is a key with no value (an implicit null); write `name: 123`"),
        ("a:\nb: 1", "line 1: `a` is empty"),
        ("a:\n  - 1\n  -\n  - 2", "line 3: an item of this list is empty"),
        ("a: 1\nb: \"x\nc: 2", "line 2: an unclosed quote"),
        ("a:\n  - b: \"x\n    c: \"y\"", "line 2: an unclosed quote"),
        ("a:\n  - 'x\n    - y'", "line 2: an unclosed quote"),
        ("a:\n  - x\n    - y", "line 2: this value runs over two lines"),
        ("a: 1\nb: x\u{1b}y", "line 2: this line holds the control character U+001B"),
        ("a: \"\\bword\"", "line 1: inside double quotes a backslash makes the control character U+0008"),
        ("a: \"\\d+\"", "use single quotes"),
        ("- ! x", "line 1: `!` starts a YAML tag"),
        ("标题: 问题 #12", "write \"问题 #12\""),
        ("a: {id: ${id}}", "put variables and checks in quotes"),
        ("a: x: y", "put the whole value in quotes: \"x: y\""),
        ("a:\n\tb: 1", "line 2: not valid YAML"),
        ("a: 1\nb：2\nc: 3", "full-width"),
        ("```yaml\na: 1\n```", "line 1: this line is a Markdown code fence"),
        ("a:\u{a0}1\nb: 2", "line 1: a no-break or full-width space"),
        ("a: &x [*x]", "inside its own anchor"),
    ];
    let wrong: Vec<_> =
        traps.iter().filter(|(text, advice)| !strict(text).is_err_and(|why| why.contains(advice))).collect();
    assert!(wrong.is_empty(), "{:#?}", wrong.iter().map(|(text, _)| (text, strict(text))).collect::<Vec<_>>());
}

#[test]
fn comments_long_text_anchors_and_spelt_out_control_characters_are_ordinary() {
    let text = "a: &a {x: 1, y: 2} # why\nb: {<<: *a, y: 3}\nc: word #note\nd: one\n  two\ne: \"\\u001B\\n\"\nf: |\n  - k: v\n";
    let wanted = json!({"a": {"x": 1, "y": 2}, "b": {"y": 3, "x": 1}, "c": "word", "d": "one two", "e": "\u{1b}\n", "f": "- k: v\n"});
    assert_eq!(strict(text), Ok(wanted));
}

#[test]
fn a_spec_may_redefine_anchors_repeat_keys_and_leave_values_out() {
    let read = parse_lenient("200: &a 1\nb: &a 2\nc: *a\nd:\ne: True\nb: !custom 0.10\n").unwrap();
    assert_eq!(read.to_string(), r#"{"200":1,"b":0.10,"c":2,"d":null,"e":true}"#);
}

#[test]
fn alias_bombs_and_deep_nesting_are_refused() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let bomb = format!("a0: &a0 x\n{}", (1..12).map(level).collect::<String>());
    let tower = format!("a0: &a0 x\n{}", (1..300).map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1)).collect::<String>());
    for text in [bomb, tower, "[".repeat(5_000), "- ".repeat(5_000), "{a: ".repeat(200) + &"}".repeat(200)] {
        assert!(parse_lenient(&text).unwrap_err().message.contains("limit"));
        assert!(strict(&text).unwrap_err().contains("limit"));
    }
}

const FRAGMENTS: [&str; 38] = [
    "a", "支", " ", "\n", "\n", ": ", ":", " #", "#1", "- ", "'", "\"", "\\", "[", "]", "{", "}", ",", "&a ", "*a",
    "!", "|", ">", "?", "<<", "---", "null", "1", "$", "%", "\t", "\r", "\0", "\u{1b}", "\u{85}", "\u{a0}", "\u{2028}",
    "\u{feff}",
];

fn random_text(rng: &mut Rng, most: usize) -> String {
    (0..rng.usize(..most)).map(|_| rng.choice(FRAGMENTS).unwrap()).collect()
}

fn random_value(rng: &mut Rng, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 3 } else { 6 }) {
        0 => json::scalar(rng.choice(["null", "true", "-0.10", "1e+400", "9007199254740993"]).unwrap()).unwrap(),
        1 | 2 => random_text(rng, 6).into(),
        3 => (0..rng.usize(..4)).map(|_| random_value(rng, depth - 1)).collect(),
        _ => (0..rng.usize(..4)).map(|_| (random_text(rng, 4), random_value(rng, depth - 1))).collect(),
    }
}

#[test]
fn what_is_printed_reads_back_the_same() {
    let mut rng = Rng::with_seed(1);
    let values = (0..5_000).map(|_| random_value(&mut rng, 3)).chain([json!([{"a": 1, "k".repeat(2_000): {"b": 1}}])]);
    for value in values {
        assert_eq!(strict(&print(&value)).as_ref(), Ok(&value), "\n{}", print(&value));
    }
}

#[test]
fn no_text_panics_and_both_readers_agree_on_what_the_strict_one_accepts() {
    let mut rng = Rng::with_seed(2);
    for text in (0..20_000).map(|_| random_text(&mut rng, 12)) {
        let lenient = parse_lenient(&text);
        assert!(strict(&text).is_err() || lenient.is_ok(), "{text:?}");
    }
}
