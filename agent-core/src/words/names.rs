//! The words inside names: `getOrderItems` has three, and its last is the plural of `item`.

use crate::phrases::is_han;

/// The words of an identifier or a sentence, in lower case: `getHTTPStatus_v2` is `get`, `http`, `status`, `v2`.
/// A run of Chinese characters is one word.
pub(crate) fn split_words(text: &str) -> Vec<String> {
    let (mut words, mut word, mut previous) = (Vec::new(), String::new(), ' ');
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        let before_lower = characters.peek().is_some_and(|next| next.is_lowercase() && *next != 's');
        let starts = is_han(c) != is_han(previous) || (c.is_uppercase() && (!previous.is_uppercase() || before_lower));
        if (starts || !c.is_alphanumeric()) && !word.is_empty() {
            words.push(std::mem::take(&mut word));
        }
        if c.is_alphanumeric() {
            word.extend(c.to_lowercase());
        }
        previous = c;
    }
    words.extend(Some(word).filter(|word| !word.is_empty()));
    words
}

/// The singular of an English noun in lower case, by its ending alone.
pub(crate) fn singular(noun: &str) -> String {
    let endings = [("ies", "y"), ("sses", "ss"), ("ches", "ch"), ("xes", "x"), ("ss", "ss"), ("us", "us"), ("s", "")];
    let changed = endings.iter().find_map(|(old, new)| Some(format!("{}{new}", noun.strip_suffix(old)?)));
    changed.unwrap_or_else(|| noun.to_owned())
}

/// `id`, `bookId`, `serial_no`.
pub(crate) fn is_id_name(name: &str) -> bool {
    split_words(name).last().is_some_and(|last| ["id", "ids", "uid", "uuid", "no"].contains(&last.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_split_into_words() {
        assert_eq!(
            split_words("getHTTPStatus_v2 关闭issue IDs"),
            ["get", "http", "status", "v2", "关闭", "issue", "ids"]
        );
    }
}
