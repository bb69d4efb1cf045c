//! The language of errors and notices. It is needed before the flags are understood, since a flag may be the error.

use std::ffi::OsString;
use std::sync::LazyLock;

use agent_core::Lang;

static LANG: LazyLock<Lang> = LazyLock::new(|| {
    let words: Vec<_> = std::env::args_os().take_while(|word| word != "--").collect();
    let is_given = |pair: &[OsString]| matches!(pair, [flag, value] if flag == "--lang" && value == "zh");
    if words.windows(2).any(is_given) || words.iter().any(|word| word == "--lang=zh") { Lang::Zh } else { Lang::En }
});

pub(crate) fn is_english() -> bool {
    *LANG == Lang::En
}

pub(crate) fn translated(message: &str) -> String {
    LANG.translate_error(message)
}
