//! Child processes that end with their whole group. There is never a shell.

use std::collections::VecDeque;
use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use indexmap::IndexMap;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::task::JoinHandle;

use crate::project::Project;
use crate::text;

const TAIL_BYTES: usize = 16 * 1024;
const MAX_LINE_BYTES: u64 = 16 * 1024 * 1024;
/// A descendant that left the group may hold a pipe open for ever.
const PIPE_GRACE: Duration = Duration::from_millis(500);

#[derive(Debug, thiserror::Error)]
pub(crate) enum ProcessError {
    #[error("the command is empty: give a program and its arguments")]
    Empty,
    #[error("cannot start `{program}`: {cause}. Check that it is installed and on PATH")]
    Start { program: String, cause: io::Error },
    #[error("it wrote more than {} MiB", .0 >> 20)]
    TooMuchOutput(u64),
    #[error("{0}")]
    Io(#[from] io::Error),
}

/// What to start, where, and with which variables.
#[derive(Clone)]
pub(crate) struct Launch {
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    pub environment: IndexMap<String, String>,
}

/// How a process ended. The texts are the last lines, without escape codes and not redacted.
#[derive(Debug)]
pub(crate) struct Finished {
    /// `None` when it ran out of time and was killed.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

impl Launch {
    /// In the project's folder and environment, less the model's API keys.
    pub(crate) fn new(project: &Project, arguments: Vec<String>) -> Self {
        let mut environment = project.environment.clone();
        environment.retain(|name, _| !is_model_key(name));
        Self { arguments, folder: project.root.clone(), environment }
    }

    /// Runs to the end, with nothing on standard input.
    pub(crate) async fn run(&self, timeout: Duration) -> Result<Finished, ProcessError> {
        let mut group = self.spawn(Stdio::null())?;
        let mut stdout = Tail::of(group.child.stdout.take());
        let mut stderr = Tail::of(group.child.stderr.take());
        let status = group.wait(timeout).await?;
        let (stdout, stderr) = tokio::join!(stdout.complete(), stderr.complete());
        Ok(Finished { status, stdout, stderr })
    }

    /// Like [`Launch::run`], but copies standard output and standard error, up to `limit` bytes each, to the sinks.
    pub(crate) async fn run_into<W: AsyncWrite + Unpin>(
        &self,
        sinks: [&mut W; 2],
        limit: u64,
        timeout: Duration,
    ) -> Result<Option<ExitStatus>, ProcessError> {
        let mut group = self.spawn(Stdio::null())?;
        let (stdout, stderr) = (group.child.stdout.take(), group.child.stderr.take());
        let [out, err] = sinks;
        let all = async { tokio::try_join!(group.wait(timeout), copy(stdout, out, limit), copy(stderr, err, limit)) };
        match tokio::time::timeout(timeout.saturating_add(PIPE_GRACE), all).await {
            Ok(ended) => Ok(ended?.0),
            Err(_) => Ok(None),
        }
    }

    /// Starts a process to talk to, a line at a time.
    pub(crate) fn converse(&self) -> Result<Dialogue, ProcessError> {
        let mut group = self.spawn(Stdio::piped())?;
        let stdout = group.child.stdout.take().ok_or_else(|| io::Error::from(io::ErrorKind::BrokenPipe))?;
        Ok(Dialogue {
            stdin: group.child.stdin.take(),
            stdout: BufReader::new(stdout),
            stderr: Tail::of(group.child.stderr.take()),
            group,
        })
    }

    fn spawn(&self, stdin: Stdio) -> Result<Group, ProcessError> {
        let (program, arguments) = self.arguments.split_first().ok_or(ProcessError::Empty)?;
        // Platforms disagree on whether `./gradlew` is found from the old or the new working folder.
        let is_path = program.contains(std::path::is_separator);
        let located = if is_path { std::path::absolute(self.folder.join(program))? } else { program.into() };
        let mut command = tokio::process::Command::new(located);
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_model_key)) {
            command.env_remove(name);
        }
        command.args(arguments).current_dir(&self.folder).envs(&self.environment).kill_on_drop(true);
        command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        command.process_group(0);
        let child = command.spawn().map_err(|cause| ProcessError::Start { program: program.clone(), cause })?;
        Ok(Group { id: child.id(), child })
    }
}

fn is_model_key(name: &str) -> bool {
    name == "AI_API_KEY" || (name.starts_with("LLM_") && name.ends_with("_KEY"))
}

async fn copy(
    pipe: Option<impl AsyncRead + Unpin>,
    sink: &mut (impl AsyncWrite + Unpin),
    limit: u64,
) -> Result<(), ProcessError> {
    let Some(pipe) = pipe else { return Ok(()) };
    let copied = tokio::io::copy(&mut pipe.take(limit + 1), sink).await?;
    if copied > limit { Err(ProcessError::TooMuchOutput(limit)) } else { Ok(()) }
}

/// A long-lived child that reads and writes lines. Dropping it kills its group. The caller sets the time limits.
pub(crate) struct Dialogue {
    group: Group,
    stdin: Option<ChildStdin>,
    stdout: BufReader<ChildStdout>,
    stderr: Tail,
}

impl Dialogue {
    pub(crate) async fn send(&mut self, line: &str) -> Result<(), ProcessError> {
        let stdin = self.stdin.as_mut().ok_or_else(|| io::Error::from(io::ErrorKind::BrokenPipe))?;
        stdin.write_all(format!("{line}\n").as_bytes()).await?;
        Ok(stdin.flush().await?)
    }

    /// Closes the child's input, for a child that reads all of it before it answers.
    pub(crate) fn end_input(&mut self) {
        self.stdin = None;
    }

    /// The next line without its ending, or `None` once the child has closed its output.
    pub(crate) async fn receive(&mut self) -> Result<Option<String>, ProcessError> {
        let mut line = Vec::new();
        let length = (&mut self.stdout).take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut line).await?;
        if length as u64 > MAX_LINE_BYTES {
            return Err(ProcessError::TooMuchOutput(MAX_LINE_BYTES));
        }
        Ok((length > 0).then(|| decode(&line).trim_end_matches(['\n', '\r']).to_owned()))
    }

    /// Closes the child's input, gives it `grace` to leave, and kills what remains. `stdout` of the result is empty.
    pub(crate) async fn close(mut self, grace: Duration) -> Result<Finished, ProcessError> {
        self.stdin = None;
        let status = self.group.wait(grace).await?;
        Ok(Finished { status, stdout: String::new(), stderr: self.stderr.complete().await })
    }
}

struct Group {
    child: tokio::process::Child,
    /// Forgotten once the group is killed, since the system may then reuse the number.
    id: Option<u32>,
}

impl Group {
    async fn wait(&mut self, timeout: Duration) -> Result<Option<ExitStatus>, ProcessError> {
        let ended = tokio::time::timeout(timeout, self.child.wait()).await;
        self.kill();
        if ended.is_err() {
            self.child.kill().await?;
        }
        Ok(ended.ok().transpose()?)
    }

    fn kill(&mut self) {
        let Some(id) = self.id.take() else { return };
        // Either call fails only when nothing is left to kill.
        #[cfg(unix)]
        if let Some(group) = i32::try_from(id).ok().and_then(rustix::process::Pid::from_raw) {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
        #[cfg(windows)]
        let _ = std::process::Command::new("taskkill").args(["/T", "/F", "/PID", &id.to_string()]).output();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Drains a pipe, so that the child never blocks on it, and keeps its end.
struct Tail {
    kept: Arc<Mutex<VecDeque<u8>>>,
    reader: JoinHandle<()>,
}

impl Tail {
    fn of(pipe: Option<impl AsyncRead + Unpin + Send + 'static>) -> Self {
        let kept = Arc::new(Mutex::new(VecDeque::new()));
        let shared = Arc::clone(&kept);
        let reader = tokio::spawn(async move {
            let Some(mut pipe) = pipe else { return };
            let mut block = Vec::with_capacity(64 * 1024);
            while pipe.read_buf(&mut block).await.is_ok_and(|length| length > 0) {
                let mut kept = shared.lock().unwrap_or_else(PoisonError::into_inner);
                kept.extend(&block);
                let excess = kept.len().saturating_sub(TAIL_BYTES);
                kept.drain(..excess);
                block.clear();
            }
        });
        Self { kept, reader }
    }

    async fn complete(&mut self) -> String {
        let _ = tokio::time::timeout(PIPE_GRACE, &mut self.reader).await;
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if kept.len() < TAIL_BYTES {
            return text::printable(&decode(kept.make_contiguous())).into_owned();
        }
        // The first line is cut, and half a secret would not be recognised as one.
        let whole_lines = kept.make_contiguous().splitn(2, |byte| *byte == b'\n').nth(1).unwrap_or_default();
        format!("…\n{}", text::printable(&decode(whole_lines)))
    }
}

impl Drop for Tail {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

/// Another program's output as text: UTF-8, else GBK, else whatever can be made out.
pub(crate) fn decode(bytes: &[u8]) -> String {
    match std::str::from_utf8(bytes) {
        Ok(text) => text.to_owned(),
        Err(_) => encoding_rs::GBK
            .decode_without_bom_handling_and_without_replacement(bytes)
            .unwrap_or_else(|| String::from_utf8_lossy(bytes))
            .into_owned(),
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    const AMPLE: Duration = Duration::from_secs(60);

    fn script(text: &str) -> Launch {
        let arguments = ["sh", "-c", text].map(String::from).to_vec();
        Launch { arguments, folder: std::env::temp_dir(), environment: IndexMap::new() }
    }

    #[tokio::test]
    async fn endless_output_is_cut_to_its_last_whole_lines() {
        let finished = script("seq 1 200000; echo oops >&2; exit 3").run(AMPLE).await.unwrap();
        assert_eq!(finished.status.unwrap().code(), Some(3));
        assert!(finished.stdout.len() <= TAIL_BYTES + 4 && finished.stdout.ends_with("199999\n200000\n"));
        assert_eq!(finished.stdout.lines().nth(1).unwrap().len(), 6);
        assert_eq!(finished.stderr, "oops\n");
    }

    #[tokio::test]
    async fn a_dialogue_answers_line_by_line_and_keeps_its_last_words() {
        let mut child = script("while read x; do echo \"got $x\"; done; echo bye >&2").converse().unwrap();
        child.send("一").await.unwrap();
        assert_eq!(child.receive().await.unwrap().as_deref(), Some("got 一"));
        let finished = child.close(AMPLE).await.unwrap();
        assert!(finished.status.unwrap().success());
        assert_eq!(finished.stderr, "bye\n");
    }

    #[tokio::test]
    async fn dropping_a_child_ends_its_grandchildren() {
        let mut child = script("sleep 600 & echo started; wait").converse().unwrap();
        child.receive().await.unwrap();
        let Dialogue { group, mut stdout, .. } = child;
        drop(group);
        // The pipe closes only when `sleep`, which shares it, is gone too.
        let rest = tokio::time::timeout(AMPLE, stdout.read_to_end(&mut Vec::new())).await;
        assert_eq!(rest.unwrap().unwrap(), 0);
    }

    #[tokio::test]
    async fn copied_output_is_limited() {
        let (mut out, mut err) = (Vec::new(), Vec::new());
        let outcome = script("yes").run_into([&mut out, &mut err], 1 << 20, AMPLE).await;
        assert_eq!(outcome.unwrap_err().to_string(), "it wrote more than 1 MiB");
    }
}
