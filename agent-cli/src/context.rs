//! What every command starts from: the shared flags, resolved once.

use agent_core::{ErrorKind, Lang, Settings, Tester};

use crate::args::{Language, Shared};
use crate::{output, signals};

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
        tester.with_progress(output::progress(self.shared.verbose > 0)).with_interrupt(signals::interrupt())
    }
}
