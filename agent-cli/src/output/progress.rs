//! What a run is waiting for, on stderr. A thread draws it, so a fast run shows nothing and pays nothing for it.

use std::io::{IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(200);
/// Between two lines in a log, where they cannot be rewritten.
const LOG_INTERVAL: Duration = Duration::from_secs(10);
/// With the spinner and the seconds, this fits an 80-column terminal; a line that wraps cannot be erased.
const COLUMNS: usize = 68;
const ERASE_LINE: &str = "\r\x1b[2K";
const SPINNER: [char; 4] = ['|', '/', '-', '\\'];

struct Status {
    line: String,
    /// When the wait began; `None` while nothing is waited for.
    since: Option<Instant>,
    drawn: bool,
}

static STATUS: Mutex<Status> = Mutex::new(Status { line: String::new(), since: None, drawn: false });

fn status() -> MutexGuard<'static, Status> {
    STATUS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// On a terminal, one line that is rewritten and then cleared; elsewhere a line now and then, or each when `verbose`.
pub(crate) fn progress(verbose: bool) -> impl Fn(&str) + Send + Sync + 'static {
    static DRAWING: Once = Once::new();
    move |line: &str| {
        let line = line.replace(char::is_control, " ");
        if verbose {
            return write(&format!("{line}\n"));
        }
        let mut status = status();
        status.line = line;
        status.since.get_or_insert_with(Instant::now);
        // Without the thread there is no progress line, and the run goes on.
        DRAWING.call_once(|| drop(std::thread::Builder::new().spawn(draw)));
    }
}

/// Ends the wait: call it before reading from the terminal. Printing calls it by itself.
pub(crate) fn clear_progress() {
    let mut status = status();
    status.since = None;
    if std::mem::take(&mut status.drawn) {
        write(ERASE_LINE);
    }
}

fn draw() {
    let rewritable = std::io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    let mut logged = Instant::now();
    for spinner in SPINNER.iter().cycle() {
        std::thread::sleep(TICK);
        let mut status = status();
        let Some(waited) = status.since.map(|since| since.elapsed()) else { continue };
        if rewritable {
            write(&format!("{ERASE_LINE}{spinner} {} ({} s)", fitted(&status.line), waited.as_secs()));
            status.drawn = true;
        } else if waited.min(logged.elapsed()) >= LOG_INTERVAL {
            write(&format!("{} ({} s)\n", status.line, waited.as_secs()));
            logged = Instant::now();
        }
    }
}

/// Any character outside ASCII is taken to be wide, which can only make the line shorter than it might be.
fn fitted(line: &str) -> String {
    let mut columns = 0;
    let fits = |c: &char| {
        columns += if c.is_ascii() { 1 } else { 2 };
        columns <= COLUMNS
    };
    line.chars().take_while(fits).collect()
}

fn write(text: &str) {
    // Progress is a courtesy; a closed stderr must not stop the run.
    // The wrapper makes an older Windows console obey escape codes.
    let _ = anstream::AutoStream::always(std::io::stderr()).write_all(text.as_bytes());
}
