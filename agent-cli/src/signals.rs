//! Ctrl-C and its kin. Each is listened for from the moment of the call, and not from when a task first runs: a
//! signal that came in between would end the program with no clean-up.

use std::task::{Context, Poll};
use std::time::Duration;

use agent_core::{ErrorKind, Interrupt};
use tokio::sync::Notify;

use crate::output;

/// How long leaving at once may take. The program gets that long to drop its work, which kills the processes it started.
pub(crate) const LAST_MOMENT: Duration = Duration::from_secs(1);

static AT_ONCE: Notify = Notify::const_new();

/// The first Ctrl-C (or SIGTERM, which is how CI cancels a job) stops the run cleanly; the second leaves at once.
/// A hang-up only ever stops it cleanly, since a terminal that closes sends more than one.
pub(crate) fn interrupt() -> Interrupt {
    let interrupt = Interrupt::default();
    let trigger = interrupt.clone();
    let (mut stop, mut hang_up) = (Signals::of(&[Kind::CtrlC, Kind::Terminate]), Signals::of(&[Kind::HangUp]));
    tokio::spawn(async move {
        tokio::select! {
            () = stop.next() => {}
            () = hang_up.next() => {}
        }
        trigger.trigger();
        output::notice(&output::translated("Stopping and cleaning up. Press Ctrl-C again to leave at once."));
        stop.next().await;
        AT_ONCE.notify_one();
        // In case the main thread is stuck, as on a full pipe.
        tokio::time::sleep(LAST_MOMENT).await;
        std::process::exit(ErrorKind::Interrupted.exit_code().into());
    });
    interrupt
}

/// Ends at the second Ctrl-C of [`interrupt`].
pub(crate) async fn told_twice() {
    AT_ONCE.notified().await;
}

pub(crate) fn ctrl_c() -> impl Future<Output = ()> {
    Signals::of(&[Kind::CtrlC]).first()
}

/// Ends when the terminal has closed, or the system asks the program to end.
pub(crate) fn told_to_leave() -> impl Future<Output = ()> {
    Signals::of(&[Kind::Terminate, Kind::HangUp]).first()
}

#[derive(Clone, Copy)]
enum Kind {
    CtrlC,
    Terminate,
    HangUp,
}

type Listener = Box<dyn FnMut(&mut Context<'_>) -> Poll<Option<()>> + Send>;

struct Signals(Vec<Listener>);

impl Signals {
    fn of(kinds: &[Kind]) -> Self {
        Self(kinds.iter().filter_map(|kind| listen(*kind)).collect())
    }

    async fn first(mut self) {
        self.next().await;
    }

    async fn next(&mut self) {
        std::future::poll_fn(|context| {
            let has_come = self.0.iter_mut().any(|listener| listener(context) == Poll::Ready(Some(())));
            if has_come { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }
}

#[cfg(unix)]
fn listen(kind: Kind) -> Option<Listener> {
    use tokio::signal::unix::{SignalKind, signal};
    let kind = match kind {
        Kind::CtrlC => SignalKind::interrupt(),
        Kind::Terminate => SignalKind::terminate(),
        Kind::HangUp if is_under_nohup() => return None,
        Kind::HangUp => SignalKind::hangup(),
    };
    let mut signal = signal(kind).ok()?;
    Some(Box::new(move |context| signal.poll_recv(context)))
}

#[cfg(windows)]
fn listen(kind: Kind) -> Option<Listener> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
    Some(match kind {
        Kind::CtrlC => {
            let mut signal = ctrl_c().ok()?;
            Box::new(move |context| signal.poll_recv(context))
        }
        Kind::Terminate => {
            let mut signal = ctrl_break().ok()?;
            Box::new(move |context| signal.poll_recv(context))
        }
        Kind::HangUp => {
            let mut signal = ctrl_close().ok()?;
            Box::new(move |context| signal.poll_recv(context))
        }
    })
}

/// Listening for SIGHUP would undo `nohup`. Where the system does not tell, its mark is that no output is a terminal.
#[cfg(unix)]
fn is_under_nohup() -> bool {
    use std::io::IsTerminal;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.map_or_else(|| !std::io::stdout().is_terminal() && !std::io::stderr().is_terminal(), |mask| mask & 1 == 1)
}
