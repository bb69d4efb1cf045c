//! Values that are new in each execution, so that no existing record has them.

use serde_json::Value;

pub(super) const UNIQUE: &str = "${unique}";
/// How many characters `${unique}` becomes.
pub(super) const UNIQUE_LENGTH: usize = 12;
/// A number that is unlikely to be anybody's id, and fits in 32 bits.
pub(super) const UNLIKELY_ID: i64 = 2_147_480_001;
pub(super) const UNLIKELY_UUID: &str = "7e57da7a-0000-4000-8000-000000000001";
/// What a drawn number is between.
pub(super) const NUMBERS: [i64; 2] = [1_000_000_000, 2_000_000_000];

// A drawn value is a variable of the case, so that a later step can compare with it. Its name says how it is drawn.

pub(super) fn number(suffix: &str) -> String {
    format!("${{drawn_number{suffix}}}")
}

pub(super) fn uuid(suffix: &str) -> String {
    format!("${{drawn_uuid{suffix}}}")
}

pub(super) fn digits(count: usize, suffix: &str) -> String {
    format!("${{drawn_{count}_digits{suffix}}}")
}

/// What the case's `vars` hold under one of those names.
pub(super) fn definition(name: &str) -> Option<Value> {
    let call = match name.strip_prefix("drawn_")?.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "number" => format!("random_int({}, {})", NUMBERS[0], NUMBERS[1]),
        "uuid" => "uuid()".to_owned(),
        other => format!("random_digits({})", other.strip_suffix("_digits")?),
    };
    Some(format!("${{{call}}}").into())
}

pub(super) fn is_fresh(value: &Value) -> bool {
    value.as_str().is_some_and(|text| {
        let text = text.replace("$${", "");
        text.contains(UNIQUE) || text.contains("${drawn_")
    })
}
