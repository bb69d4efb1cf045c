//! Variables in a request's path and query.

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use super::{Form, Piece, TemplateError, Variables, as_text, pieces};
use crate::json;

/// Everything that could end a path segment or a query value.
pub(crate) const IN_VALUE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// What a URL cannot hold as typed. A `#` would silently cut the request short, and a `\` would be read as `/`.
const IN_TARGET: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'#').add(b'\\');

/// A request target (`/a/${id}?q=${q}`), percent-encoded so that each value stays in its segment or query value.
/// `.`, `..` and empty segments from a value are refused. A variable that starts the target (`${next}`) is a URL, and
/// is kept as it is, for the caller to hold to the origin.
pub(crate) fn fill_target(target: &str, variables: &dyn Variables) -> Result<String, TemplateError> {
    let pieces = pieces(target)?;
    let mut filled = String::with_capacity(target.len());
    for (position, piece) in pieces.into_iter().enumerate() {
        let (name, form) = match piece {
            Piece::Text(text) => {
                filled.extend(utf8_percent_encode(text, IN_TARGET));
                continue;
            }
            Piece::Variable(name, form) | Piece::Expression(name, form) => (name, form),
        };
        let text = url_text(name, piece.value(variables)?)?;
        if position == 0 {
            filled = text;
        } else if filled.contains('?') {
            filled.extend(utf8_percent_encode(&text, IN_VALUE));
        } else {
            filled.push_str(&path_value(name, form, &text)?);
        }
    }
    let path = filled.split('?').next().unwrap_or_default();
    if path.split('/').any(|segment| is_dots(&percent_decode_str(segment).decode_utf8_lossy())) {
        return Err(TemplateError::Invalid("the path has a `.` or `..` segment, which would lead elsewhere".into()));
    }
    Ok(filled)
}

fn url_text(name: &str, value: Value) -> Result<String, TemplateError> {
    match value {
        value @ (Value::Null | Value::Array(_) | Value::Object(_)) => Err(TemplateError::Invalid(format!(
            "`${{{name}}}` is of type {}, and a URL takes only text, numbers and booleans",
            json::type_name(&value)
        ))),
        value => Ok(as_text(value)),
    }
}

fn path_value(name: &str, form: Form, text: &str) -> Result<String, TemplateError> {
    let refuse = |cause| TemplateError::Invalid(format!("`${{{name}}}` {cause}, so the path would lead elsewhere"));
    // Proxies decode `%2F` before they resolve a path, so encoding alone would not hold `../x` in its segment.
    if text.split(['/', '\\']).any(is_dots) {
        return Err(refuse("has a `.` or `..` segment"));
    }
    let segments: Vec<&str> = if form == Form::Path { text.split('/').collect() } else { vec![text] };
    if segments.contains(&"") {
        return Err(refuse("makes an empty segment"));
    }
    Ok(segments.iter().map(|segment| utf8_percent_encode(segment, IN_VALUE).to_string()).collect::<Vec<_>>().join("/"))
}

fn is_dots(segment: &str) -> bool {
    matches!(segment, "." | "..")
}

#[cfg(test)]
mod tests {
    use serde_json::{Map, json};

    use super::super::tests::with_v;
    use super::*;

    #[test]
    fn a_value_stays_in_its_segment_or_query_value() {
        let fill = |target, value: &str| fill_target(target, &with_v(value.into())).unwrap();
        assert_eq!(
            fill("/a/${v}?q=${v}", "x/y?z=1&w #%"),
            "/a/x%2Fy%3Fz%3D1%26w%20%23%25?q=x%2Fy%3Fz%3D1%26w%20%23%25"
        );
        assert_eq!(fill("/a/${v:path}/单", "me/my repo"), "/a/me/my%20repo/%E5%8D%95");
        assert_eq!(fill("/a?q=${v}#1", ".."), "/a?q=..%231");
        assert_eq!(fill("${v}", "/a?page=2&q=%20"), "/a?page=2&q=%20");
        assert_eq!(fill("${v}/pay", "/orders/1"), "/orders/1/pay");
    }

    #[test]
    fn a_value_cannot_lead_to_another_path() {
        for value in [json!(".."), json!("."), json!(""), json!("../a"), json!("a/../b"), json!("..\\a"), json!(null)] {
            for target in ["/a/${v}", "/a/${v:path}/b"] {
                assert!(fill_target(target, &with_v(value.clone())).is_err(), "{target} {value}");
            }
        }
        assert!(fill_target("/a/%2e%2E/b", &Map::new()).is_err());
    }
}
