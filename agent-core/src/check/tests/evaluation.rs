//! Which checks hold.

use serde_json::json;

use super::response::Response;
use crate::check::{Check, Subject, Unreadable};

fn shop() -> Response {
    Response::new(
        r#"{"code": 200, "limit": 30, "none": [], "blank": {}, "nothing": null, "tags": ["a", "b"], "ids": [3, 2, 1],
            "facets": {"tea": 3, "coffee": 2},
            "data": {"amount": 199.00, "text": "199", "status": "paid", "at": "2024-05-01T12:00:00+08:00"},
            "hits": [{"id": 1, "price": 0.10, "qty": 2, "total": 0.2, "tags": ["x"], "note": "n"},
                     {"id": 2, "price": 0.20, "qty": 3, "total": 0.6, "tags": ["x", "y"]}]}"#,
    )
}

#[test]
fn numbers_are_exact_decimals_of_any_size() {
    Response::new(r#"{"id": 9007199254740993, "near": 199.000000000000001, "huge": 1e999999999, "zero": -0.0}"#)
        .passes(&["199 == 199.00", "0.10 + 0.20 == 0.30", "$.id != 9007199254740992", "$.id - 1 == 9007199254740992"])
        .passes(&["$.near > 199", "1.99e2 == 199", "$.zero == 0", "-2 < -1.5", "0.05 < 0.5", "$.huge > 1e999999998"])
        .passes(&["$.huge is integer", "1.0 is integer", "0 is integer", "1e2 * 0 == 0"])
        .fails(&["$.id == 9007199254740992", "$.near == 199", "$.near <= 199", "$.near is integer"]);
}

#[test]
fn a_filter_compares_exactly_too() {
    Response::new(r#"[{"id": 9007199254740992, "n": "a"}, {"id": 9007199254740993, "n": "b"}]"#)
        .passes(&[r#"$[?@.id == 9007199254740993].n == "b""#, "count($[?@.id > 9007199254740992]) == 1"]);
}

#[test]
fn a_huge_exponent_is_refused_before_any_arithmetic() {
    for check in ["$[0] + 1 > 0", "sum($) > 0", "ceil($[0]) > 0"] {
        let error = Response::new("[1e999999999]").evaluate(check).unwrap_err();
        assert!(error.to_string().contains("10,000 digits"), "{error}");
    }
}

#[test]
fn arithmetic_has_precedence_and_loses_nothing_to_division() {
    shop()
        .passes(&["1 + 2 * 3 == 7", "(1 + 2) * 3 == 9", "10 - 2 - 3 == 5", "1 / 3 * 3 == 1", "ceil(2 / 3 * 3) == 2"])
        .passes(&["ceil(5 / 2) == 3", "floor(-5 / 2) == -3", "round(2.5) == 3", "round(-2.5) == -3", "round(0.4) == 0"])
        .passes(&["number($.data.text) == 199", r#"number(" 007.50") == 7.5"#, r#"length("支付🧾") == 3"#])
        .fails(&["1 / 0 != 1", "$.data.text + 1 != 0", "number($.data.status) != 0", r#"number("") == 0"#])
        .fails(&["length($.code) != 0", "length($.nothing) == 0"]);
}

#[test]
fn types_are_never_coerced_whichever_way_the_check_points() {
    shop()
        .fails(&[
            "$.data.text == 199",
            "$.data.text != 199",
            "$.data.text != 5",
            "$.data.text > 0",
            "$.data.text <= 999",
        ])
        .fails(&["$.data.text in [199]", "$.data.text not in [199]", "$.data.text not in [1, null]"])
        .fails(&[r#"$.data.text not in [199, "x"]"#, r#"$.ids != ["3", "2", "1"]"#, r#"$.ids not contains "9""#])
        .fails(&["$.hits not contains 1", r#"$.code not matches "x""#, "$.data.text not contains 5"])
        .fails(&[r#"$.data not contains "x""#, r#"$.nothing not contains "x""#, "$.nothing < 1", "$.nothing >= 1"])
        .passes(&["$.data.text != null", "$.nothing == null", "$.nothing != 1", r#"$.nothing not in ["a"]"#])
        .passes(&["$.code in [null, 200]", "$.ids not contains 9", "$.none not contains 9", "$.ids contains 2.0"]);
}

#[test]
fn an_absent_value_fails_every_check_but_missing() {
    for test in [
        "== 1",
        "!= 1",
        "== null",
        "!= null",
        "< 1",
        "not in [1]",
        "not contains 1",
        "not matches 'x'",
        "is null",
        "exists",
    ] {
        shop().fails(&[&format!("$.data.nope {test}"), &format!("header.Nope {test}"), &format!("cookie.no {test}")]);
    }
    shop()
        .fails(&["$.nope == $.nada", "$.code != $.nope", "$.code not in $.nope", "$.code not in $.hits[*].nope"])
        .passes(&["$.data.nope missing", "header.Nope missing", "cookie.no missing", "$.nothing exists"])
        .fails(&["$.nothing missing"]);
}

#[test]
fn missing_and_a_count_of_zero_need_the_parent() {
    shop()
        .passes(&["$.hits[2] missing", "$.hits[*].secret missing", "$..secret missing", "$.hits[?@.id == 3] missing"])
        .passes(&["count($.none) == 0", "count($.none[*]) == 0", "count($.none[*].id) == 0", "count($.blank.*) == 0"])
        .passes(&["count($.hits[?@.id > 2]) == 0", "count($.hits[?@.error]) == 0", "count($.hits[*].note) == 1"])
        .fails(&["$.dat.secret missing", "$.nothing.secret missing", "$.hits.secret missing", "$.code.x missing"])
        .fails(&["$.none[*].secret missing", "$.hits[?@.id == 3].secret missing", "$.hits[*].note missing"])
        .fails(&["count($.hit) == 0", "count($.hit[*]) == 0", "count($.nothing) == 0", "count($.nothing[*]) == 0"])
        .fails(&["count($.hits[*].nope[*]) == 0", "count($.blank) == 0", "count($.hit[?@.id == 1]) < 1"]);
}

#[test]
fn a_filter_that_keeps_nothing_by_mistake_passes_nothing() {
    shop()
        .fails(&[
            "count($.hits[?@.pirce > 0]) == 0",
            "$.hits[?@.ID == 1] missing",
            r#"count($.hits[?@.id == "1"]) == 0"#,
        ])
        .passes(&[r#"count($.hits[?@.colour == "red"]) == 0"#, r#"$.hits[?@.id == "7"] missing"#]);
}

#[test]
fn many_values_fail_over_nothing_and_when_an_element_lacks_the_field() {
    for path in ["$.none", "$.none[*]", "$.none[*].id", "$.nope[*]", "$.hits[*].note", "$.hits[0, 5].id", "$.code"] {
        let checks =
            ["every P != null", "sum(P) >= 0", "sorted(P)", "sorted_desc(P)", "unique(P)", "unique(P) != false"];
        shop().fails(&checks.map(|check| check.replace('P', path)).each_ref().map(String::as_str));
    }
    shop().fails(&["any $.none[*] != 1", "$.hits[*].note exists", "every $.none[*].secret missing"]).passes(&[
        r#"any $.hits[*].note == "n""#,
        "any $.hits[*].note missing",
        "$.hits[*].id exists",
    ]);
    shop().fails(&["list($.hits[*].zzz) == []"]).passes(&["list($.none[*].id) == []"]);
    Response::new(r#"[{"a": [1]}, {"b": [2]}]"#).fails(&["every $[*].a[*] > 0", "sum($[*].a[*]) == 1"]);
}

#[test]
fn a_plain_comparison_needs_exactly_one_value() {
    shop()
        .fails(&["$.hits[*].id > 0", "$.hits[*].id != 7", "$.hits[*].id == [1, 2]", "$.hits[?@.id > 5].id != 1"])
        .passes(&["$.hits[?@.id == 2].qty == 3", "$.ids == [3, 2, 1.0]", "2 in $.hits[*].id"])
        .passes(&[r#"$.facets == {"coffee": 2, "tea": 3}"#, r#"$.tags != ["b", "a"]"#]);
}

#[test]
fn every_and_any_go_element_by_element() {
    shop()
        .passes(&["every $.hits[*].price > 0", "every $.tags is string", "every length($.tags) == 1", "any $.ids == 2"])
        .passes(&["every $.hits[*].total == $.hits[*].price * $.hits[*].qty", "every $.hits[*].qty * 10 <= $.limit"])
        .passes(&["every 0 < $.hits[*].id", "every $.hits[*].price < sum($.hits[*].price)", "every $.facets.* >= 2"])
        .passes(&["every count($.hits[*].tags) == $.hits[*].id", "every $.hits[*].id == count($.hits[*].tags)"])
        .passes(&[
            r#"every $.hits[*].tags contains "x""#,
            "every $.hits[*].id in $.ids",
            "every unique($.hits[*].tags)",
        ])
        .passes(&["every $..id is integer", "every $.hits[*].secret missing", "every $.ids <= count($.ids)"])
        .fails(&["every $.hits[*].id == 1", "any $.hits[*].id == 3", "every count($.hits[*].tags) == 1"])
        .fails(&["every $.ids in $.hits[*].id", "any $.hits[*].total != $.hits[*].price * $.hits[*].qty"]);
}

#[test]
fn functions_of_many_values_take_arrays_objects_and_wildcards() {
    shop()
        .passes(&["count($.hits) == 2", "count($.hits[*].tags[*]) == 3", "sum($.hits[*].price) == 0.3"])
        .passes(&[
            "sum($.facets.*) == 5",
            "sorted($.tags)",
            "sorted_desc($.ids)",
            "unique($.hits)",
            "sorted([1, 1, 2])",
        ])
        .fails(&["sorted($.ids)", "sorted_desc($.tags)", "unique($.hits[*].tags[*])", "sum($.tags) != 1"])
        .fails(&["unique([1, 1.0])", r#"unique([{"a": 1, "b": 2}, {"b": 2.0, "a": 1}])"#])
        .fails(&["sorted([null])", r#"sorted([1, "2"])"#, "sorted($.hits)"]);
}

#[test]
fn datetimes_are_ordered_as_instants_and_numbers_in_text_are_not_guessed_at() {
    shop()
        .passes(&["$.data.at is datetime", r#""2024-05-01 12:00:00" is datetime"#, r#""a" < "b""#, r#""3" < "4""#])
        .passes(&[r#"$.data.at < "2024-05-01T05:00:00Z""#, r#"$.data.at >= "2024-05-01T04:00:00.000Z""#])
        .fails(&[r#""2024-02-30T00:00:00Z" is datetime"#, r#""2024-05-01" is datetime"#, "$.code is datetime"])
        .fails(&[r#""9" > "10""#, r#""9" < "10""#, r#"$.data.at < "2020-01-01T00:00:00""#])
        .passes(&[r#"$.data.at > "2020-01-01T00:00:00""#, r#"$.data.at > "2024-04""#])
        .passes(&[r#""2024-05-01T09:00:00" < "2024-05-01 10:00""#, r#""2024-05-05T23:00:00-20:00" > "2024-05-06""#])
        .fails(&[r#""Invalid Date" > $.data.at"#, r#""" <= "2024-05-01""#, r#""2024/01/01" > "2024-06-01""#])
        .fails(&[r#""9999-99-99" > "2024-01-01""#, r#""2024-13-45T99:00:00Z" > $.data.at"#]);
}

#[test]
fn status_and_duration_have_literals_of_their_own() {
    shop()
        .variables(r#"{"limit": "1s"}"#)
        .passes(&["http_status == 2xx", "http_status != 5xx", "http_status in [404, 2xx]", "http_status not in [4xx]"])
        .passes(&["duration < 500ms", "duration >= 0.12s", "duration < 100ms * 2", "duration < ${limit}"])
        .fails(&["http_status == 4xx", "http_status != 2xx", r#"http_status == "200""#, "duration < 120ms"])
        .fails(&["duration < $.code"]);
}

#[test]
fn only_a_check_that_says_which_status_names_one() {
    let names = |check: &str| Check::parse(check).unwrap().names_status();
    assert!(
        ["http_status == 404", "http_status in [4xx]", "http_status >= 400", "404 == http_status"]
            .into_iter()
            .all(names)
    );
    assert!(
        !["http_status != 200", "http_status not in [200]", "$.code == 404", "http_status == $.code"]
            .into_iter()
            .any(names)
    );
}

#[test]
fn a_header_is_a_string_in_any_letter_case() {
    shop()
        .header("x-total-count", "7")
        .header("vary", "a")
        .header("vary", "b")
        .variables(r#"{"n": 7}"#)
        .passes(&[r#"header.X-Total-Count == "7""#, "number(header.x-total-count) == 7", r#"header["Vary"] == "a, b""#])
        .passes(&[r#"header.X-Total-Count == "${n}""#])
        .fails(&["header.X-Total-Count == 7", "header.X-Total-Count == ${n}"]);
}

#[test]
fn a_cookie_is_the_last_one_set_and_its_flags_are_booleans() {
    shop()
        .header("set-cookie", "sid=old; Secure")
        .header("set-cookie", "sid=a=b; path=/; httponly; SameSite=lax; Max-Age=60")
        .header("set-cookie", "connect.sid=c; HttpOnly")
        .passes(&[
            r#"cookie.sid == "a=b""#,
            "cookie.sid.HttpOnly == true",
            "cookie.sid.httponly",
            "cookie.sid.Max-Age > 1",
        ])
        .passes(&[r#"cookie.sid.SameSite == "Lax""#, "cookie.sid.Secure == false", "cookie.sid.Domain missing"])
        .passes(&[r#"cookie.connect.sid == "c""#, "cookie.connect.sid.HttpOnly exists", "cookie.sid.Secure missing"])
        .fails(&[
            "cookie.sid.Secure exists",
            "cookie.sid.Secure",
            "cookie.no.Secure == false",
            "cookie.no.Path missing",
        ]);
}

#[test]
fn form_fields_are_read_as_a_browser_would_send_them() {
    Response::new(
        r#"<meta name="_csrf" content="meta"><meta name=token content=t><!-- <input name="_csrf" value="old"> -->
           <FORM><INPUT required data-x="a>b" value='x&amp;y&#43;' name="_csrf"/><input name=empty>
           <input type=radio name=r value=1><input type=radio checked name=r value=2><textarea name=t>a &lt; b</textarea>
           <select name=s><option value=1>one<option selected>two</select></FORM>"#,
    )
    .passes(&[r#"form._csrf == "x&y+""#, r#"form.empty == """#, r#"form.r == "2""#, r#"form.t == "a < b""#])
    .passes(&[r#"form.s == "two""#, r#"form.token == "t""#, "form.nope missing"]);
    shop().fails(&["form.password missing"]);
}

#[test]
fn the_body_and_a_file_are_compared_by_their_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let mut response = Response::new("\u{fffd}\n");
    response.root = folder.path().join("project");
    response.observation.bytes = vec![0xff, b'\n'].into();
    for (name, bytes) in [("project/same", [0xff, b'\n']), ("project/other", [0xfe, b'\n']), ("outside", [0xff, b'\n'])]
    {
        crate::text::write_atomically(&folder.path().join(name), &crate::secret::Redacted::as_is(bytes)).unwrap();
    }
    response
        .passes(&[r#"body == file("same")"#, r#"sha256(body) == sha256(file("same"))"#, r#"length(file("same")) == 2"#])
        .passes(&[r#"sha256("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad""#])
        .fails(&[r#"body == file("other")"#, r#"sha256(body) == sha256(file("other"))"#]);
    assert!(
        response.evaluate(r#"body == file("../outside")"#).unwrap_err().to_string().contains("outside the project")
    );
    assert!(response.evaluate(r#"body != file("absent")"#).is_err());
}

#[test]
fn patterns_are_unanchored_and_keep_their_backslashes() {
    Response::new("order A12 paid")
        .variables(r#"{"dot": "A.2", "id": "A12", "pattern": "A\\d+"}"#)
        .passes(&[r#"body matches "A\d+""#, r#"body matches "A\\d+""#, r#"body matches "\bpaid\b""#])
        .passes(&[r#"body matches " ${id} ""#, "body matches ${pattern}", r#"body contains "paid""#])
        .fails(&[r#"body matches " ${dot} ""#, r#"body not matches "\bpaid\b""#, r#"body contains """#]);
}

#[test]
fn a_variable_stays_a_value_in_strings_filters_and_names() {
    let response =
        shop().variables(r#"{"id": 2, "key": "tea", "sly": "x\" || @.id > \"", "more": "${id}", "ids": [1, 2]}"#);
    let passing = [
        "$.hits[?@.id == ${id}].qty == 3",
        r#"$.hits[1].id == "${id}""#,
        r#""a${id}" == "a2""#,
        r#"${id:string} == "2""#,
        "$.ids[${id}] == 1",
        "$.facets.${key} == 3",
        "$.facets['${key}'] == 3",
        r#"count($.hits[?@.note == "${sly}"]) == 0"#,
        r#"${more} == "$${id}""#,
        "$.ids == [3, ${id}, 1]",
        "every ${ids} in $.ids",
    ];
    response.passes(&passing).fails(&["$.hits[1].id == ${id:string}"]);
    for text in passing {
        let check = Check::parse(text).unwrap();
        let filled =
            check.variables().iter().fold(check.clone(), |check, name| check.with(name, &response.variables[name]));
        assert_eq!(filled.variables(), [""; 0], "{filled}");
        shop().passes(&[&filled.to_string()]);
    }
}

#[test]
fn what_cannot_be_read_is_an_error_and_not_a_verdict() {
    assert!(matches!(Response::new("<html>").evaluate("$.a missing"), Err(Unreadable::Body(_))));
    assert!(matches!(Response::new(r#"{"a": 1, "a": 2}"#).evaluate("$.a == 2"), Err(Unreadable::Body(_))));
    for check in ["$.code != ${nope}", "$.hits[?@.id == ${nope}] missing", "every $.ids != ${nope}"] {
        assert!(matches!(shop().evaluate(check), Err(Unreadable::Other(why)) if why.contains("`nope`")));
    }
}

#[test]
fn the_result_of_a_query_has_a_body_but_no_status() {
    let mut result = Response::new(r#"{"rows": ["paid"]}"#);
    (result.observation.status, result.observation.text) = (None, String::new());
    result.fails(&[r#"body not contains "paid""#]);
    assert!(result.evaluate("header.X missing").is_err());
}

#[test]
fn conformance_needs_a_schema_and_no_violations() {
    let mut response = shop();
    response.passes(&["body conforms"]);
    response.violations = Ok(vec!["$.id is not a number".into()]);
    response.fails(&["body conforms"]);
    response.violations = Err(crate::check::NoSchema::Reply);
    assert!(response.evaluate("body conforms").is_err());
}

#[test]
fn a_capture_reads_exactly_one_value() {
    let read = |subject: &str| shop().within(|scope| Subject::parse(subject).unwrap().read(scope));
    assert_eq!(read("$.hits[?@.id == 2].qty").unwrap(), Some(json!(3)));
    assert_eq!(read("$.nope").unwrap(), None);
    assert!(read("$.hits[*].id").is_err());
}

#[test]
fn a_broken_pattern_from_a_variable_is_an_error_and_not_a_filter_that_finds_nothing() {
    let response = shop().variables(r#"{"sound": "^n", "broken": "(n", "number": 5}"#);
    let none = |name: &str| format!("count($.hits[?search(@.note, ${{{name}}})]) == 0");
    response.fails(&[&none("sound")]);
    assert!(response.evaluate(&none("broken")).is_err() && response.evaluate(&none("number")).is_err());
}
