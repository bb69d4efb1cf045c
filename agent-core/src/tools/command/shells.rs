//! Where a shell would run a step's value, and not merely pass it on.

use serde_json::{Map, Value};

use super::arguments::refused;
use super::error::CommandError;

const POSIX_SHELLS: [&str; 5] = ["sh", "bash", "dash", "zsh", "ksh"];
const WINDOWS_SHELLS: [&str; 3] = ["cmd", "powershell", "pwsh"];
/// The standard library quotes these for a batch file, but the file's own `%~1` or `call` undoes that.
const BATCH_SIGNS: [char; 8] = ['"', '%', '!', '^', '&', '|', '<', '>'];

/// Why the argument after `before` would be run and not read.
pub(super) fn executed(before: &[String]) -> Option<&'static str> {
    if before.is_empty() {
        return Some("a value cannot name the program");
    }
    let lower: Vec<String> = before.iter().map(|word| word.to_ascii_lowercase()).collect();
    let mut rest = lower.as_slice();
    while let Some((word, after)) = rest.split_first() {
        let name = word.rsplit(['/', '\\']).next().unwrap_or_default();
        if script_follows(name.rsplit_once('.').map_or(name, |(stem, _)| stem), after) {
            return Some(
                "it would become part of a shell script; pass it after the script, and read it there as \"$1\"",
            );
        }
        rest = after;
    }
    None
}

/// Whether the word after `program` and its `arguments` belongs to a script.
fn script_follows(program: &str, arguments: &[String]) -> bool {
    if !POSIX_SHELLS.contains(&program) && !WINDOWS_SHELLS.contains(&program) {
        return false;
    }
    let is_script_flag =
        |flag: &String| flag == "-command" || (flag.len() <= 5 && flag.starts_with(['-', '/']) && flag.ends_with('c'));
    if arguments.last().is_some_and(is_script_flag) {
        return true;
    }
    // PowerShell takes any beginning of a flag's name.
    let flag = |name: &str| {
        let spells = |word: &str| !word.is_empty() && name.starts_with(word);
        arguments.iter().position(|word| word.starts_with(['-', '/']) && spells(word.trim_start_matches(['-', '/'])))
    };
    // The shells of Windows join all the rest of the line into the script.
    match (program, flag("command"), flag("file")) {
        ("cmd", ..) => arguments.iter().any(|word| ["/c", "/k", "/r"].iter().any(|flag| word.starts_with(flag))),
        ("powershell" | "pwsh", Some(command), Some(file)) => command < file,
        ("powershell", _, file) => file.is_none(),
        ("pwsh", command, _) => command.is_some(),
        _ => {
            let asks_for_script =
                |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
            let takes_a_name = |word: &String| word.starts_with(['-', '+']) && word.ends_with('o');
            let mut earlier = std::iter::once(None).chain(arguments.iter().map(Some));
            let are_options = arguments
                .iter()
                .all(|word| earlier.next().flatten().is_some_and(takes_a_name) || word.starts_with(['-', '+']));
            are_options && arguments.iter().any(asks_for_script)
        }
    }
}

pub(super) fn refuse_batch_signs(with: &Map<String, Value>) -> Result<(), CommandError> {
    let has_sign = |value: &Value| value.as_str().is_some_and(|text| text.contains(BATCH_SIGNS));
    let is_unfit = |value: &Value| has_sign(value) || value.as_array().is_some_and(|list| list.iter().any(has_sign));
    match with.iter().find(|(_, value)| is_unfit(value)) {
        Some((name, _)) => Err(refused(name, "the program is a batch file, which may run any of \" % ! ^ & | < >")),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn runs_next_word(line: &str) -> bool {
        executed(&line.split(' ').map(String::from).collect::<Vec<_>>()).is_some()
    }

    #[test]
    fn a_value_cannot_join_the_script_of_any_shell() {
        let lines = [
            "bash -ce",
            "sh -c --",
            "bash -c -o pipefail",
            "docker exec app /bin/sh -c -e",
            "cmd /c mvn test",
            r"C:\Windows\System32\CMD.EXE /D /K",
            "pwsh -NoProfile -Com Invoke-Pester -Path",
            "pwsh -c Invoke-Pester -File",
            "PowerShell.exe ./run.ps1",
        ];
        assert_eq!(lines.into_iter().find(|line| !runs_next_word(line)), None);
    }

    #[test]
    fn a_value_may_follow_a_script() {
        let lines =
            ["sh -c script sh", "sh mvnw -Dscope=it", "go test ./cmd", "pwsh run.ps1", "powershell -File run.ps1"];
        assert_eq!(lines.into_iter().find(|line| runs_next_word(line)), None);
    }

    #[test]
    fn a_batch_file_gets_no_sign_that_the_command_prompt_acts_on() {
        let check = |value: Value| refuse_batch_signs(json!({"x": value}).as_object().unwrap());
        for value in ["a&b", "%PATH%", "a|b", "a>b", "\"", "!a!"] {
            assert!(check(json!(value)).unwrap_err().to_string().contains("`x` is refused"));
            assert!(check(json!(["a", value])).is_err());
        }
        assert!(check(json!(["Order*Test#pays", "smoke and (not slow)", "订单", 2])).is_ok());
    }
}
