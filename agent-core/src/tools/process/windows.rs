//! A child and all that it starts, as a Job Object.

use std::io;
use std::process::ExitStatus;

use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use tokio::process::Command;

use super::Pipes;

/// Ctrl-C then reaches only us, and a batch file does not stop to ask whether to go on.
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// Windows kills the job when its handle is closed: when this is dropped, or when our own process is killed.
pub(super) struct Group(Box<dyn ChildWrapper>);

impl Group {
    pub(super) fn spawn(command: Command) -> io::Result<(Self, Pipes)> {
        let mut flags = CreationFlags(Default::default());
        flags.0.0 = CREATE_NEW_PROCESS_GROUP;
        let mut job = CommandWrap::from(command).wrap(flags).wrap(KillOnDrop).wrap(JobObject).spawn()?;
        let pipes = Pipes { stdin: job.stdin().take(), stdout: job.stdout().take(), stderr: job.stderr().take() };
        Ok((Self(job), pipes))
    }

    /// Waits for the child itself, and not for what it started.
    pub(super) async fn child_ended(&mut self) -> io::Result<ExitStatus> {
        self.0.inner_mut().wait().await
    }

    pub(super) fn kill(&mut self) {
        // Closing the handle tries again.
        let _ = self.0.start_kill();
    }
}
