//! Child processes that end with their whole group. There is never a shell.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod group;
mod pathext;
mod tail;

use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use indexmap::IndexMap;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

use self::group::Group;
use self::tail::Tail;
use crate::project::Project;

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

struct Pipes {
    stdin: Option<ChildStdin>,
    stdout: Option<ChildStdout>,
    stderr: Option<ChildStderr>,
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
        let (mut group, pipes) = self.spawn(Stdio::null())?;
        let (mut stdout, mut stderr) = (Tail::of(pipes.stdout), Tail::of(pipes.stderr));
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
        let (mut group, Pipes { stdout, stderr, .. }) = self.spawn(Stdio::null())?;
        let [out, err] = sinks;
        let all = async { tokio::try_join!(group.wait(timeout), copy(stdout, out, limit), copy(stderr, err, limit)) };
        match tokio::time::timeout(timeout.saturating_add(PIPE_GRACE), all).await {
            Ok(ended) => Ok(ended?.0),
            Err(_) => Ok(None),
        }
    }

    /// Starts a process to talk to, a line at a time.
    pub(crate) fn converse(&self) -> Result<Dialogue, ProcessError> {
        let mut launch = self.clone();
        // On a pipe Python holds its output back, and takes its encoding from the locale, which on Windows is not UTF-8.
        for (name, value) in [("PYTHONUNBUFFERED", "1"), ("PYTHONIOENCODING", "utf-8")] {
            launch.environment.entry(name.to_owned()).or_insert_with(|| value.to_owned());
        }
        let (group, Pipes { stdin, stdout, stderr }) = launch.spawn(Stdio::piped())?;
        let stdout = stdout.ok_or_else(|| io::Error::from(io::ErrorKind::BrokenPipe))?;
        Ok(Dialogue { group, stdin, stdout: BufReader::new(stdout), stderr: Tail::of(stderr) })
    }

    /// Whether Windows would hand the arguments to its command prompt, as for `mvn` and `npm`.
    pub(crate) fn starts_batch_file(&self) -> bool {
        let located = || self.locate(self.arguments.first()?).ok();
        cfg!(windows) && located().is_some_and(|program| pathext::is_batch_file(&program))
    }

    fn locate(&self, program: &str) -> io::Result<PathBuf> {
        // Platforms disagree on whether `./gradlew` is found from the old or the new working folder.
        let is_path = program.contains(std::path::is_separator);
        let program = if is_path { std::path::absolute(self.folder.join(program))? } else { program.into() };
        Ok(if cfg!(windows) { pathext::find(&program, &self.environment).unwrap_or(program) } else { program })
    }

    fn spawn(&self, stdin: Stdio) -> Result<(Group, Pipes), ProcessError> {
        let (program, arguments) = self.arguments.split_first().ok_or(ProcessError::Empty)?;
        let mut command = tokio::process::Command::new(self.locate(program)?);
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_model_key)) {
            command.env_remove(name);
        }
        command.args(arguments).current_dir(&self.folder).envs(&self.environment);
        command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        Group::spawn(command).map_err(|cause| ProcessError::Start { program: program.clone(), cause })
    }
}

impl Group {
    /// `None` when the child ran out of time. Either way, nothing that it started is left.
    async fn wait(&mut self, timeout: Duration) -> Result<Option<ExitStatus>, ProcessError> {
        let ended = tokio::time::timeout(timeout, self.child_ended()).await;
        self.kill();
        if ended.is_err() {
            // A child that cannot be killed, such as one under `sudo`, must not hold up the run.
            let _ = tokio::time::timeout(PIPE_GRACE, self.child_ended()).await;
        }
        Ok(ended.ok().transpose()?)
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
        assert!(finished.stdout.len() <= tail::TAIL_BYTES + 4 && finished.stdout.ends_with("199999\n200000\n"));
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
    async fn python_is_told_to_talk_utf_8_unless_the_user_says_otherwise() {
        let mut launch = script("echo $PYTHONIOENCODING");
        assert_eq!(launch.converse().unwrap().receive().await.unwrap().as_deref(), Some("utf-8"));
        launch.environment.insert("PYTHONIOENCODING".into(), "gbk".into());
        assert_eq!(launch.converse().unwrap().receive().await.unwrap().as_deref(), Some("gbk"));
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
