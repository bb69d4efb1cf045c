//! Writing to stdout and stderr. Colour is kept on a terminal only, and obeys `NO_COLOR` and `CLICOLOR_FORCE`.

use std::io::{ErrorKind, Write};

use super::{clear_progress, is_english, translated};

/// To stdout, ending in one newline.
pub(crate) fn print(text: &str) {
    emit(anstream::stdout().lock(), text);
}

/// As [`print`], byte for byte: for what programs read.
pub(super) fn print_raw(text: &str) {
    emit(std::io::stdout().lock(), text);
}

fn emit(mut stdout: impl Write, text: &str) {
    clear_progress();
    let written = stdout.write_all(text.trim_end_matches('\n').as_bytes()).and_then(|()| writeln!(stdout));
    match written.and_then(|()| stdout.flush()) {
        // A reader that has seen enough, such as `head`, is no fault.
        Err(failure) if failure.kind() != ErrorKind::BrokenPipe => error(&format!("cannot write to stdout: {failure}")),
        _ => {}
    }
}

/// A line on stderr.
pub(crate) fn notice(text: &str) {
    clear_progress();
    // There is nowhere left to report a failure of stderr.
    let _ = writeln!(anstream::stderr().lock(), "{}", text.trim_end_matches('\n'));
}

/// `error: …` on stderr. The message may quote a file or a server, so its control characters are dropped.
pub(crate) fn error(message: &str) {
    let message: String = message.chars().filter(|c| !c.is_control() || matches!(c, '\n' | '\t')).collect();
    let (label, gap) = if is_english() { ("error:", " ") } else { ("错误：", "") };
    notice(&format!("\x1b[1;31m{label}\x1b[0m{gap}{}", translated(&message)));
}
