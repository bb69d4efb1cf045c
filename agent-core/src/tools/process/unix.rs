//! A child and all that it starts, as a process group.

use std::io;
use std::process::ExitStatus;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::{Child, Command};

use super::Pipes;

/// Dropping it kills the group.
pub(super) struct Group {
    child: Child,
    /// Forgotten once the group is killed, since the system may then reuse the number.
    id: Option<Pid>,
}

impl Group {
    pub(super) fn spawn(mut command: Command) -> io::Result<(Self, Pipes)> {
        let mut child = command.process_group(0).kill_on_drop(true).spawn()?;
        let pipes = Pipes { stdin: child.stdin.take(), stdout: child.stdout.take(), stderr: child.stderr.take() };
        let id = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        Ok((Self { child, id }, pipes))
    }

    /// Waits for the child itself, and not for what it started.
    pub(super) async fn child_ended(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    pub(super) fn kill(&mut self) {
        // Either call fails only when nothing is left to kill.
        if let Some(id) = self.id.take() {
            let _ = kill_process_group(id, Signal::KILL);
        }
        // The child may have left its group.
        let _ = self.child.start_kill();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}
