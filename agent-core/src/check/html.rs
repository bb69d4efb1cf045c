//! The fields of the forms in an HTML page.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Comments and scripts match too, so that a field inside one is passed over.
static TAG: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let attributes = r#"((?:"[^"]*"|'[^']*'|[^'">])*)"#;
    Regex::new(&format!(
        r"(?is)<!--.*?-->|<script.*?</script|<(input|textarea|select|option|button|meta)(\s{attributes})?>([^<]*)"
    ))
    .ok()
});
static ATTRIBUTE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"([^\s=/]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?"#).ok());
static ENTITY: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new("&(#?[0-9A-Za-z]+);").ok());

struct Tag<'a> {
    name: String,
    attributes: &'a str,
    text: &'a str,
}

impl Tag<'_> {
    fn attribute(&self, name: &str) -> Option<String> {
        let mut all = ATTRIBUTE.as_ref()?.captures_iter(self.attributes);
        let found = all.find(|found| group(found, 1).eq_ignore_ascii_case(name))?;
        Some(decode(&[2, 3, 4].map(|index| group(&found, index)).concat()))
    }
}

fn group<'a>(captures: &Captures<'a>, index: usize) -> &'a str {
    captures.get(index).map_or("", |group| group.as_str())
}

/// The value of the field `name`: of the ticked one among several, or else of the first. A `<meta>` of that name
/// stands in when no form has it, since pages keep their CSRF token there too.
pub(super) fn form_field(page: &str, name: &str) -> Option<String> {
    let tag =
        |found| Tag { name: group(&found, 1).to_lowercase(), attributes: group(&found, 2), text: group(&found, 4) };
    let tags: Vec<Tag<'_>> = TAG.as_ref()?.captures_iter(page).map(tag).collect();
    let named = tags.iter().enumerate().filter(|(_, tag)| tag.attribute("name").as_deref() == Some(name));
    let (position, field) = named.min_by_key(|(_, tag)| (tag.name == "meta", tag.attribute("checked").is_none()))?;
    let value = match field.name.as_str() {
        "meta" => field.attribute("content"),
        "textarea" => Some(decode(field.text)),
        "select" => {
            let options = tags.iter().skip(position + 1).take_while(|tag| tag.name == "option");
            let chosen = options.min_by_key(|option| option.attribute("selected").is_none());
            chosen.map(|option| option.attribute("value").unwrap_or_else(|| decode(option.text.trim())))
        }
        _ => field.attribute("value"),
    };
    Some(value.unwrap_or_default())
}

fn decode(text: &str) -> String {
    let character = |name: &str| match name {
        "amp" => Some('&'),
        "lt" => Some('<'),
        "gt" => Some('>'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        "nbsp" => Some('\u{a0}'),
        _ => {
            let number = name.strip_prefix('#')?;
            let code = number.strip_prefix(['x', 'X']).map_or(number.parse(), |hex| u32::from_str_radix(hex, 16));
            char::from_u32(code.ok()?)
        }
    };
    let replace =
        |found: &Captures<'_>| character(group(found, 1)).map_or_else(|| group(found, 0).into(), String::from);
    ENTITY.as_ref().map_or_else(|| text.to_owned(), |entity| entity.replace_all(text, replace).into_owned())
}
