//! Functions and times, in checks and in templates.

use jiff::tz::TimeZone;
use serde_json::{Map, Value, json};

use super::response::Response;
use crate::check::Check;
use crate::template::{self, TemplateError, Variables};

struct InBerlin(Value);

impl Variables for InBerlin {
    fn get(&self, name: &str) -> Option<Value> {
        self.0.get(name).cloned()
    }

    fn time_zone(&self) -> TimeZone {
        TimeZone::get("Europe/Berlin").unwrap()
    }
}

fn fill(text: &str) -> Result<Value, TemplateError> {
    let variables = json!({"price": 2.5, "body": "b", "a-b": 7, "day": "2024-10-27", "at": "2024-05-01 12:00:00"});
    template::fill_value(&text.into(), &InBerlin(variables))
}

#[test]
fn text_functions_give_the_published_values() {
    Response::new(r#"{"parts": [{"t": "a"}, {}, {"t": null}, {"t": "b"}], "none": []}"#)
        .passes(&[r#"md5("abc") == "900150983cd24fb0d6963f7d28e17f72""#, r#"md5(123) == md5("123")"#])
        .passes(&[r#"sha1("abc") == "a9993e364706816aba3e25717850c26c9cd0d89d""#])
        .passes(&[r#"hmac_sha256("Jefe", "what do ya want for nothing?") matches "^5bdcc146bf60754e6a04""#])
        .passes(&[r#"base64("茶") == "6Iy2""#, r#"base64_decode("Pz8_") == "???""#, r#"base64_decode("YQ") == "a""#])
        .passes(&[r#"url_encode("a b&茶") == "a%20b%26%E8%8C%B6""#, r#"url_decode("a+b%26") == "a b&""#])
        .passes(&[r#"concat(upper("a"), 1.50, true) == "A1.50true""#, r#"join($.parts[*].t, "-") == "a-b""#])
        .fails(&[r#"join($.none) == """#, r#"join($.parts[*].text) == """#, r#"base64_decode("*") != "a""#])
        .fails(&[r#"concat(null) != "a""#, r#"md5($.absent) != "a""#]);
}

#[test]
fn random_data_has_its_form_and_is_new_each_time() {
    Response::new("{}")
        .passes(&[r#"uuid() matches "^[0-9a-f]{8}-[0-9a-f]{4}-4""#, "uuid() != uuid()", "random_int(3, 3) == 3"])
        .passes(&[r#"random_digits(6) matches "^\d{6}$""#, r#"random_phone() matches "^1[3-9]\d{9}$""#])
        .passes(&[r#"random_email() matches "^\w+@example.com$""#]);
}

#[test]
fn times_are_added_subtracted_and_compared() {
    Response::new(r#"{"from": "2024-05-01T12:00:00+08:00", "to": "2024-05-01T04:30:00Z", "n": 5}"#)
        .passes(&["$.to - $.from == 30m", "$.from + 30m == $.to", "$.from < now() - 5m", "today() + 1d > now()"])
        .passes(&["timestamp($.to) == 1714537800", "now() is datetime", "now() != null", "$.to < today()"])
        .fails(&["$.from > now() - 5m", "$.n > now()", "$.n != now()", "$.absent < now()"]);
    assert!(Response::new("{}").evaluate("now() + 5 > now()").is_err());
}

#[test]
fn a_time_without_an_offset_is_in_the_environments_zone() {
    assert_eq!(fill("${at + 1h}"), Ok(json!("2024-05-01T13:00:00+02:00")));
    assert_eq!(fill("${format_time('2024-05-01T23:00:00Z', '%d %H:%M')}"), Ok(json!("02 01:00")));
    // That day has 25 hours.
    assert_eq!(fill("${day + 1d}"), Ok(json!("2024-10-28")));
}

#[test]
fn in_a_template_a_bare_name_is_a_variable() {
    assert_eq!(fill("${price * 2}").unwrap().to_string(), "5.0");
    assert_eq!(fill("${a-b}/${a-b - 1}/${a-b*2}/${concat(body, '}')}"), Ok(json!("7/6/14/b}")));
    assert_eq!(fill("${a-b + 1:string}"), Ok(json!("8")));
    assert_eq!(fill("${md5(nobody)}"), Err(TemplateError::Undefined("nobody".into())));
}

#[test]
fn a_faulty_expression_is_refused_with_its_fix() {
    for (text, fix) in [
        ("${uuidd()}", "unknown function `uuidd`; did you mean `uuid`"),
        ("${random_int(5)}", "random_int(1, 100)"),
        ("${random_int(5, 1)}", "the smaller first"),
        ("${format_time(now(), 'yyyy-MM-dd')}", "%Y"),
        ("${count($.items)}", "capture the value"),
        ("${base64(file('.env'))}", "only a check or a capture"),
        ("${md5(${md5(a)})}", "inside another expression"),
    ] {
        let error = template::names(text).unwrap_err().to_string();
        assert!(error.contains(fix), "{text}: {error}");
    }
    assert!(template::names(&format!("{}a{}", "${(".repeat(9_000), ")}".repeat(9_000))).is_err());
}

#[test]
fn variables_are_listed_wherever_they_stand() {
    assert_eq!(template::names("${md5(concat(env.KEY, '${b}', [c]))}").unwrap(), ["env.KEY", "b", "c"]);
    let check = Check::parse(r#"$.a[${i + 1}] == "x${upper(j)}" or $.b[?@.c == ${md5(env.K)}] == ${k * 2}"#).unwrap();
    assert_eq!(check.variables(), ["i", "j", "env.K", "k"]);
    let filled = check.with("j", &json!("y")).with("i", &json!(0));
    assert_eq!(filled.variables(), ["env.K", "k"]);
    let response = Response::new(r#"{"a": [0, "xY"]}"#);
    assert!(response.within(|scope| filled.evaluate(scope)).unwrap().passed);
}

#[test]
fn a_condition_on_values_that_cannot_be_compared_is_an_error() {
    let variables = Map::from_iter([("n".to_owned(), json!("1"))]);
    let decide = |text: &str| Check::parse_condition(text).unwrap().decide(&variables, Default::default()).ok();
    assert_eq!(["n == '1'", "${n} == '2'", "n is number"].map(decide), [Some(true), Some(false), Some(false)]);
    assert_eq!(["id exists", "id missing or id > 1"].map(decide), [Some(false), Some(true)]);
    assert_eq!(["n == 1", "id == 1"].map(decide), [None, None]);
}

#[test]
fn texts_and_values_are_taken_apart() {
    Response::new(r#"{"note": "order 17 of 20", "inner": "{\"a\": [1, {\"b\": true}]}", "rows": [{"id": 1}, {"id": 2}], "none": []}"#)
        .passes(&[r#"replace($.note, "[0-9]", "") == "order  of ""#, r#"replace("a-b-c", "-", "+", 1) == "a+b-c""#])
        .passes(&[r#"replace("13800138000", "^(.{3}).{4}", "$1x$2") == "138x$28000""#, r#"pad(7, 3, "0") == "007""#])
        .passes(&[r#"extract($.note, "of (\d+)") == "20""#, r#"extract($.note, "(\d+) of", 0) == "17 of""#])
        .passes(&[r#"at(parse_json($.inner), "a", -1, "b") == true"#, r#"at("茶叶", 1) == "叶""#])
        .passes(&[r#"at($.rows, 0, "no") missing"#, r#"split($.note, " ", 3) exists"#])
        .fails(&[r#"at($.rowz, 0) missing"#, r#"at($.rows, 9, "id") missing"#, r#"at($.rows, "id") missing"#])
        .passes(&[r#"keys($.rows[0]) == ["id"]"#, "list($.rows[*].id) == [1, 2]", "list($.none[*].id) == []"])
        .fails(&[r#"extract($.note, "x") != "a""#, r#"at(parse_json($.inner), "b") != 1"#, "parse_json($.note) != 1"]);
}

#[test]
fn numbers_and_digests_are_written_out() {
    Response::new("{}")
        .passes(&["abs(0 - 1.5) == 1.5", "trunc(0 - 1.5) == -1", r#"decimals(2.5, 2) == "2.50""#])
        .passes(&[r#"to_base(255, 16) == "ff""#, r#"random_text(9, "ab") matches "^[ab]{9}$""#])
        .passes(&[r#"sha512("abc") matches "^ddaf35a193617aba""#, r#"hex_to_base64("4d616e") == "TWFu""#])
        .passes(&[r#"hmac_sha1("Jefe", "what do ya want for nothing?") matches "^effcdf6ae5eb2fa2""#])
        .passes(&[r#"hmac_sha512("Jefe", "what do ya want for nothing?") matches "^164b7a7bfcf819e2""#]);
    assert_eq!(fill(r#"${add_months("2024-01-31", 1)}"#).unwrap(), "2024-02-29");
    assert_eq!(fill(r#"${format_time(1714564800000, "%H")}"#).unwrap(), "14");
    for wrong in ["format_time(1714564800, '%H')", "to_base(1, 37)", "random_text(1, '')", "hex_to_base64('abc')"] {
        assert!(fill(&format!("${{{wrong}}}")).is_err(), "{wrong}");
    }
}

#[test]
fn a_filter_that_could_keep_nothing_does_not_show_that_there_is_nothing() {
    Response::new(r#"{"rows": [{"fee": "125.00"}], "events": [{"data": {"seq": 2}}, {"data": "[DONE]"}]}"#)
        .fails(&["count($.rows[?@.fee > 100]) == 0", "count($.events[?@.data.sqe > 1]) == 0"])
        .fails(&["count($.events[?@.seq > 1]) == 0"])
        .passes(&["count($.rows[?@.fee > 200]) == 0", "count($.events[?@.data.seq > 2]) == 0"]);
}
