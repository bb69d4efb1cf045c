//! From a concrete path to its operation.

use indexmap::IndexSet;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Number, Value};

use super::{Catalogue, Operation, Place, schema_type};
use crate::case::Request;
use crate::json::JsonKind;

/// Each way to split a segment among its parameters is tried, so their number is bounded.
const MOST_PARAMETERS_IN_A_SEGMENT: usize = 3;

type Values<'a> = Vec<(&'a str, String)>;

impl Catalogue {
    /// [`Catalogue::find_on`] the default service.
    pub(crate) fn find(&self, method: impl AsRef<str>, path: &str) -> Option<(&Operation, Map<String, Value>)> {
        self.find_on(None, method, path)
    }

    pub(crate) fn find_request(&self, request: &Request) -> Option<(&Operation, Map<String, Value>)> {
        self.find_on(request.service.as_deref(), &request.method, &request.target)
    }

    /// The operations that fit a path best, whatever their service. More than one means that services share the path.
    pub(crate) fn find_anywhere(&self, method: impl AsRef<str>, path: &str) -> Vec<&Operation> {
        let services: IndexSet<_> = self.operations.iter().map(|operation| operation.service.as_deref()).collect();
        let found = services.into_iter().filter_map(|service| Some(self.find_on(service, &method, path)?.0));
        let mut found: Vec<&Operation> = found.collect();
        let best = found.iter().map(|operation| specificity(&operation.path)).max();
        found.retain(|operation| Some(specificity(&operation.path)) == best);
        found
    }

    /// The service for a request that names none: the one that has its operation. If several have it, or none, that
    /// is the `usual` one. `Err` has the operations to choose from, when it is not among them.
    pub(crate) fn service_for<'a>(
        &'a self,
        method: impl AsRef<str>,
        path: &str,
        usual: Option<&'a str>,
    ) -> Result<Option<&'a str>, Vec<&'a Operation>> {
        let found = self.find_anywhere(method, path);
        match found.as_slice() {
            [] => Ok(usual),
            [only] => Ok(only.service.as_deref()),
            several if several.iter().any(|operation| operation.service.as_deref() == usual) => Ok(usual),
            _ => Err(found),
        }
    }

    /// The service's most specific operation for a concrete path (a `${variable}` segment matches any parameter), with the
    /// decoded values of its path parameters.
    pub(crate) fn find_on(
        &self,
        service: Option<&str>,
        method: impl AsRef<str>,
        path: &str,
    ) -> Option<(&Operation, Map<String, Value>)> {
        let path = path.split(['?', '#']).next().unwrap_or_default();
        let given: Vec<String> =
            segments(path).map(|segment| percent_decode_str(segment).decode_utf8_lossy().into_owned()).collect();
        // Reversed, because of equals `max_by_key` takes the last, and the first in the spec should win.
        let (operation, values) = (self.operations.iter().rev())
            .filter(|operation| operation.service.as_deref() == service)
            .filter(|operation| operation.method.as_str().eq_ignore_ascii_case(method.as_ref()))
            .filter_map(|operation| Some((operation, fit(&operation.path, &given)?)))
            .max_by_key(|(operation, _)| {
                (specificity(&operation.path), operation.path.ends_with('/') == path.ends_with('/'))
            })?;
        let values = values.into_iter().map(|(name, text)| (name.to_owned(), self.typed(operation, name, text)));
        Some((operation, values.collect()))
    }

    /// A number where the spec says so, since checks never coerce.
    fn typed(&self, operation: &Operation, name: &str, text: String) -> Value {
        let parameter = operation.parameters_in(Place::Path).find(|parameter| parameter.name == name);
        let numeric = parameter
            .is_some_and(|p| matches!(schema_type(&self.resolve(&p.schema)), JsonKind::Integer | JsonKind::Number));
        text.parse::<Number>().ok().filter(|_| numeric).map_or(Value::String(text), Value::Number)
    }
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}

/// Compared from the left: a literal beats a mixed segment, which beats a parameter.
fn specificity(template: &str) -> Vec<u8> {
    let rank = |segment: &str| match segment.matches('{').count() {
        0 => 2,
        1 if segment.starts_with('{') && segment.ends_with('}') => 0,
        _ => 1,
    };
    segments(template).map(rank).collect()
}

fn fit<'a>(template: &'a str, given: &[String]) -> Option<Values<'a>> {
    let (mut values, mut parts, mut rest) = (Values::new(), segments(template).peekable(), given);
    while let Some(part) = parts.next() {
        let (segment, after) = rest.split_first()?;
        if parts.peek().is_none() && !after.is_empty() {
            // OpenAPI cannot say that a parameter spans segments, so its name has to.
            let name =
                part.strip_prefix('{')?.strip_suffix('}').filter(|name| name.to_lowercase().ends_with("path"))?;
            values.push((name, rest.join("/")));
            return Some(values);
        }
        if part.matches('{').count() > MOST_PARAMETERS_IN_A_SEGMENT || !fit_segment(part, segment, &mut values) {
            return None;
        }
        rest = after;
    }
    rest.is_empty().then_some(values)
}

fn fit_segment<'a>(part: &'a str, segment: &str, values: &mut Values<'a>) -> bool {
    let Some((literal, (name, tail))) = part.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?))) else {
        return part == segment || (part.contains('%') && percent_decode_str(part).decode_utf8_lossy() == segment);
    };
    // The dot of `${env.ID}` is not one of the segment's own.
    let is_variable = segment.starts_with("${") && segment.find('}') == Some(segment.len() - 1);
    let Some(rest) = segment.strip_prefix(literal).filter(|_| !is_variable || tail.is_empty()) else { return false };
    (1..=rest.len()).rev().filter_map(|end| rest.split_at_checked(end)).any(|(value, after)| {
        let fits = fit_segment(tail, after, values);
        if fits {
            values.push((name, value.to_owned()));
        }
        fits
    })
}
