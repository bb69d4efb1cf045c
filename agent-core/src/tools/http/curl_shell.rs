//! Writes curl's arguments for a shell, on one line: reports indent further lines, and drop control characters.

use crate::text::printable;

/// One of curl's flags, with its value if it takes one.
pub(super) type Flag = (&'static str, Option<String>);

pub(super) fn bash(flags: &[Flag], url: &str) -> String {
    format!("curl {}", arguments(flags, url, bash_word))
}

/// In Windows PowerShell, `curl` without `.exe` is another command.
pub(super) fn powershell(flags: &[Flag], url: &str) -> String {
    // Before version 7.3 it drops an argument's double quotes, and an empty argument. curl may garble what is not ASCII.
    let survives = |value: &String| {
        !value.is_empty() && !value.ends_with('\\') && value.chars().all(|c| matches!(c, ' '..='~') && c != '"')
    };
    if flags.iter().filter_map(|(_, value)| value.as_ref()).all(survives) {
        return format!("curl.exe {}", arguments(flags, url, powershell_word));
    }
    // Every version passes text through a pipe unchanged, so the values go there, as lines of a curl config file.
    let line = |(flag, value): &Flag| Some(powershell_word(&format!("{flag} \"{}\"", config_text(value.as_ref()?))));
    let config = flags.iter().filter_map(line).collect::<Vec<_>>().join(", ");
    let switches: Vec<Flag> = flags.iter().filter(|(_, value)| value.is_none()).cloned().collect();
    let encoding = if config.is_ascii() && !config.contains("[char]") {
        ""
    } else {
        "$OutputEncoding = [Text.UTF8Encoding]::new($false); "
    };
    format!("{encoding}{config} | curl.exe -K - {}", arguments(&switches, url, powershell_word))
}

fn arguments(flags: &[Flag], url: &str, word: fn(&str) -> String) -> String {
    let words = flags.iter().flat_map(|(flag, value)| [Some((*flag).to_owned()), value.as_deref().map(word)]);
    words.flatten().chain([word(url)]).collect::<Vec<_>>().join(" ")
}

fn is_hidden(c: char) -> bool {
    c.is_control() || (!c.is_ascii() && !printable(c.encode_utf8(&mut [0; 4])).contains(c))
}

fn bash_word(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:%@=+,".contains(c)) {
        return text.to_owned();
    }
    if !text.contains(is_hidden) {
        return format!("'{}'", text.replace('\'', r"'\''"));
    }
    let escape = |c: char| match c {
        '\n' => r"\n".to_owned(),
        '\\' | '\'' => format!("\\{c}"),
        _ if is_hidden(c) => c.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect(),
        _ => c.to_string(),
    };
    format!("$'{}'", text.chars().map(escape).collect::<String>())
}

fn powershell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:%=".contains(c);
    if text.starts_with(|c: char| c.is_ascii_alphabetic()) && text.chars().all(is_plain) {
        return text.to_owned();
    }
    let escape = |c: char| match c {
        // Curly quotes end a string too.
        '\'' | '\u{2018}'..='\u{201b}' => format!("{c}{c}"),
        _ if is_hidden(c) => format!("' + [char]{} + '", u32::from(c)),
        _ => c.to_string(),
    };
    let quoted = format!("'{}'", text.chars().map(escape).collect::<String>());
    if text.contains(is_hidden) { format!("({quoted})") } else { quoted }
}

fn config_text(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\r', r"\r").replace('\t', r"\t")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn posting(body: &str) -> String {
        powershell(&[("-X", Some("POST".into())), ("--data-raw", Some(body.into())), ("-k", None)], "http://h/a?b=1&c")
    }

    #[test]
    fn powershell_gets_plain_values_as_arguments() {
        assert_eq!(powershell(&[], "http://h:80/a"), "curl.exe http://h:80/a");
        assert_eq!(posting("it's $(id)"), "curl.exe -X POST --data-raw 'it''s $(id)' -k 'http://h/a?b=1&c'");
    }

    #[test]
    fn powershell_pipes_what_some_version_would_spoil() {
        let end = " | curl.exe -K - -k 'http://h/a?b=1&c'";
        assert_eq!(posting("{\"a\":\n1}"), format!(r#"'-X "POST"', '--data-raw "{{\"a\":\n1}}"'{end}"#));
        let start = "$OutputEncoding = [Text.UTF8Encoding]::new($false); '-X \"POST\"', ";
        assert_eq!(posting("单’\u{1b}"), format!("{start}('--data-raw \"单’’' + [char]27 + '\"'){end}"));
    }
}
