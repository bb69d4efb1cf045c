//! Which checks parse, how they print, and what the others are told.

use crate::check::{Check, JsonPath, Segment};

#[track_caller]
fn assert_refused(cases: &[(&str, &str)]) {
    let message = |check: &str| Check::parse(check).map_or_else(|error| error.message, |_| "accepted".to_owned());
    let wrong: Vec<_> = cases.iter().map(|(check, advice)| (check, advice, message(check))).collect();
    let wrong: Vec<_> = wrong.into_iter().filter(|(_, advice, message)| !message.contains(**advice)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_check_prints_in_its_normal_form() {
    for (written, normal) in [
        ("  $['data'][\"amount\"]==199.00 ", "$.data.amount == 199.00"),
        ("every $.a.*['b-c'] not in['x',1]", r#"every $.a[*]['b-c'] not in ["x", 1]"#),
        ("$.a[?(@.b=='x'&&(@.c>1||!@.d))] exists", r#"$.a[?@.b == "x" && (@.c > 1 || !@.d)] exists"#),
        ("(1 + 2) * (3 * 4) == ((5)) - (6 - 7)", "(1 + 2) * (3 * 4) == 5 - (6 - 7)"),
        ("cookie.sid.httponly", "cookie.sid.HttpOnly == true"),
        ("http_status in [4XX,${a}]", "http_status in [4xx, ${a}]"),
        ("duration<1.5s", "duration < 1500ms"),
        ("$.金额 == {\"a\":${b}}", r#"$.金额 == {"a": "${b}"}"#),
    ] {
        assert_eq!(Check::parse(written).unwrap().to_string(), normal);
        assert_eq!(Check::parse(written), Check::parse(normal));
    }
}

#[test]
fn any_name_survives_the_trip_through_a_path() {
    for name in ["a", "a b", "a'b\"", "${x}", "1", "", "a.b", "a\n", "＝", "金额（元）"] {
        let segments = [Segment::Name(name.to_owned()), Segment::Wildcard, Segment::Index(-1)];
        let printed = JsonPath::from_segments(&segments).to_string();
        assert_eq!(JsonPath::parse(&printed).unwrap().segments().unwrap(), segments, "{printed}");
    }
}

#[test]
fn smart_quotes_and_full_width_operators_get_the_mended_check() {
    assert_refused(&[
        ("$.status == “paid”", r#"smart quote; write it in ASCII: $.status == "paid""#),
        ("$.status == ‘已支付，谢谢’", r#"$.status == "已支付，谢谢""#),
        ("$.status == \"paid”", r#"ASCII: $.status == "paid""#),
        ("$.amount＝＝199", "full-width or typographic character; write it in ASCII: $.amount==199"),
        ("$.amount ≥ 1", "$.amount >= 1"),
        ("$.amount ＞ １", "$.amount > 1"),
        ("count（$.a） == 1", "count($.a) == 1"),
        ("$.a in [1，2]", "$.a in [1,2]"),
        ("$.a\u{3000}== 1", "U+3000"),
        ("$.data。secret missing", "$.data.secret missing"),
        ("$.secret\u{200b} missing", "U+200B"),
    ]);
    assert!(Check::parse("$.title == \"他说：“好”\"").is_ok());
}

#[test]
fn habits_from_other_languages_get_the_fix() {
    assert_refused(&[
        ("$.a = 1", "did you mean `==`"),
        ("$.a === 1", "did you mean `==`"),
        ("$.a == paid", "write \"paid\""),
        ("$.a == True", "did you mean `true`"),
        ("$.a == 01234", "write \"01234\""),
        ("$.a == \"paid", "unclosed quote"),
        ("$.a contain 1", "did you mean `contains`"),
        ("$.a not exists", "write `missing`"),
        ("$.a is not int", "`integer`"),
        ("$.a == 1 || $.b == 2", "write `or`"),
        ("$.a == 1 or", "expected a value"),
        ("$.a == 1 or 2", "needs a comparison"),
        ("$.a == 1 or $.b in []", "empty"),
        ("outcome != \"failed\"", "\"rejected\""),
        ("$.a is int", "`integer`"),
        ("$.a == 1 and $.b == 2", "a check of its own"),
        ("$.a == $.b*2", "a space on each side"),
        ("$.user-id == 1", "['user-id']"),
        ("$.a.0 == 1", "[0]"),
        ("$.a[?@.b = 1] exists", "write `==`"),
        ("$.a == $id", "`${id}`"),
        ("status == 200", "`http_status`"),
        ("data.amount > 0", "`$.data.amount`"),
        ("headers.ETag exists", "did you mean `header`"),
        ("cuont($.a) == 1", "did you mean `count`"),
        ("all $.a[*] > 0", "did you mean `every`"),
        ("duration < 500", "needs a unit"),
        ("$.a matches \"(\"", "not a valid regular expression"),
    ]);
}

#[test]
fn a_check_that_could_hold_by_accident_is_refused() {
    assert_refused(&[
        ("$.a", "needs a comparison"),
        ("count($.a)", "needs a comparison"),
        ("", "expected a value"),
        ("$.a not in []", "empty"),
        ("$.a in \"abc\"", "takes a list"),
        ("count($.a) exists", "take a path"),
        ("$.data conforms", "body conforms"),
        ("every http_status == 200", "need a path"),
        ("cookie.sid.HttpOnyl missing", "did you mean `HttpOnly`"),
        ("count($[?match(@, '(')]) == 0", "not a valid regular expression"),
        ("$.a == \"\u{7}\"", "control character"),
    ]);
}

#[test]
fn deep_nesting_is_refused_before_the_stack_runs_out() {
    for opening in ["(", "[", "{\"a\":", "ceil(", "1 + ", "1 * ", "$[?", "$[?!("] {
        assert_refused(&[(&opening.repeat(20_000), "limit of 48 levels")]);
    }
    assert_refused(&[(&format!("$[?{}", "length(".repeat(20_000)), "limit of 48 levels")]);
}
