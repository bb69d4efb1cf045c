//! What every command starts from: the shared flags, resolved once.

use agent_core::{ErrorKind, Interrupt, Lang, Settings, Tester};

use crate::args::{Language, Shared};
use crate::output;

/// A command could not do its work.
pub(crate) struct Failure {
    pub message: String,
    pub code: u8,
}

impl Failure {
    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self { message: message.into(), code: ErrorKind::Usage.exit_code() }
    }
}

impl From<agent_core::Error> for Failure {
    fn from(error: agent_core::Error) -> Self {
        Self { message: error.to_string(), code: error.exit_code() }
    }
}

pub(crate) struct Context {
    pub shared: Shared,
}

impl Context {
    pub(crate) fn new(shared: Shared) -> Self {
        if shared.verbose > 1 {
            tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG).with_writer(std::io::stderr).init();
        }
        Self { shared }
    }

    pub(crate) fn settings(&self) -> Settings {
        let shared = &self.shared;
        let mut settings = Settings::default();
        settings.config.clone_from(&shared.config);
        settings.env.clone_from(&shared.env);
        settings.base_url.clone_from(&shared.base_url);
        settings.spec.clone_from(&shared.spec);
        settings.allow_writes = shared.allow_writes;
        settings.vars.clone_from(&shared.vars);
        settings.lang = shared.lang.map(|lang| match lang {
            Language::En => Lang::En,
            Language::Zh => Lang::Zh,
        });
        settings
    }

    /// The project, with progress on stderr and Ctrl-C wired to a clean stop.
    pub(crate) async fn tester(&self) -> Result<Tester, Failure> {
        Ok(self.watched(Tester::open(self.settings()).await?))
    }

    pub(crate) fn watched(&self, tester: Tester) -> Tester {
        tester.with_progress(output::progress(self.shared.verbose > 0)).with_interrupt(on_signal())
    }
}

/// The first Ctrl-C (or SIGTERM, which is how CI cancels a job) stops the run cleanly; the second leaves at once.
/// A hang-up only ever stops it cleanly, since a terminal that closes sends more than one.
fn on_signal() -> Interrupt {
    let interrupt = Interrupt::default();
    let trigger = interrupt.clone();
    tokio::spawn(async move {
        tokio::select! {
            () = signal() => {}
            () = hang_up() => {}
        }
        trigger.trigger();
        output::notice(&output::translated("Stopping and cleaning up. Press Ctrl-C again to leave at once."));
        signal().await;
        std::process::exit(ErrorKind::Interrupted.exit_code().into());
    });
    interrupt
}

async fn hang_up() {
    #[cfg(unix)]
    if !is_under_nohup()
        && let Ok(mut hang_up) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup())
    {
        hang_up.recv().await;
        return;
    }
    std::future::pending().await
}

/// Listening for SIGHUP would undo `nohup`. Where the system does not tell, its mark is that no output is a terminal.
#[cfg(unix)]
fn is_under_nohup() -> bool {
    use std::io::IsTerminal;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.map_or_else(|| !std::io::stdout().is_terminal() && !std::io::stderr().is_terminal(), |mask| mask & 1 == 1)
}

async fn signal() {
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => {}
        () = terminate() => {}
    }
}

async fn terminate() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        terminate.recv().await;
        return;
    }
    std::future::pending().await
}

/// The terminal has closed, or the system asks the program to end.
pub(crate) async fn told_to_leave() {
    tokio::select! {
        () = hang_up() => {}
        () = terminate() => {}
    }
}
