//! Starting the binary and waiting for it.

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::{Output, binary};

/// Not a measure of speed: it only turns a hang into a failure that shows the output.
const PATIENCE: Duration = Duration::from_secs(120);

/// The starts of the names of variables that would make a test depend on who runs it.
const AMBIENT: [&str; 11] = [
    "LLM_",
    "AI_",
    "TEST_API_",
    "TEST_AGENT_",
    "GITHUB_",
    "LC_",
    "LANG",
    "NO_COLOR",
    "CLICOLOR",
    "COLUMNS",
    "RUST_LOG",
];

/// A run of the binary that is being prepared. It inherits no model, target, proxy, colour, language or CI setting.
#[must_use = "nothing runs before `run` or `spawn`"]
pub struct Invocation {
    command: Command,
    root: PathBuf,
    input: Vec<u8>,
    patience: Duration,
}

impl Invocation {
    pub(crate) fn new(root: &Path) -> Self {
        let mut command = Command::new(binary());
        for (name, _) in std::env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            if upper == "CI" || upper.ends_with("_PROXY") || AMBIENT.iter().any(|start| upper.starts_with(start)) {
                command.env_remove(name);
            }
        }
        command.env("LANG", "C.UTF-8").env("TEST_AGENT_CACHE", root.join(".test-agent-cache")).current_dir(root);
        Self { command, root: root.to_owned(), input: Vec::new(), patience: PATIENCE }
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn envs(mut self, pairs: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>) -> Self {
        self.command.envs(pairs);
        self
    }

    /// Runs in a folder of the sandbox instead of its root.
    pub fn current_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(self.root.join(folder));
        self
    }

    pub fn stdin(mut self, input: impl AsRef<[u8]>) -> Self {
        self.input = input.as_ref().to_vec();
        self
    }

    /// How long to wait before calling the run a hang; two minutes unless set.
    pub fn timeout(mut self, patience: Duration) -> Self {
        self.patience = patience;
        self
    }

    /// The bare command, for a test that wires up the streams itself (a pseudo-terminal, a closed pipe).
    pub fn into_command(self) -> Command {
        self.command
    }

    #[track_caller]
    pub fn run(self) -> Output {
        self.spawn().wait()
    }

    /// Starts the run and leaves its standard input open.
    pub fn spawn(mut self) -> Running {
        let description = format!("test-agent {:?}", self.command.get_args().collect::<Vec<_>>());
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = self.command.spawn().expect("test-agent starts");
        let (input, queued) = mpsc::channel::<Vec<u8>>();
        let mut stdin = child.stdin.take().expect("a pipe");
        // A program may exit without reading its input, so a failed write is no fault.
        thread::spawn(move || queued.iter().try_for_each(|bytes| stdin.write_all(&bytes)));
        let running = Running {
            description,
            input: Some(input),
            stdout: Capture::start(child.stdout.take().expect("a pipe")),
            stderr: Capture::start(child.stderr.take().expect("a pipe")),
            deadline: Instant::now() + self.patience,
            child,
        };
        running.send(self.input);
        running
    }
}

/// A run in progress, killed if dropped.
pub struct Running {
    description: String,
    child: Child,
    input: Option<mpsc::Sender<Vec<u8>>>,
    stdout: Capture,
    stderr: Capture,
    deadline: Instant,
}

impl Running {
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Writes to its standard input.
    pub fn send(&self, bytes: impl AsRef<[u8]>) {
        if let Some(input) = &self.input {
            input.send(bytes.as_ref().to_vec()).ok();
        }
    }

    /// What it has written to standard output so far.
    pub fn stdout(&self) -> String {
        self.stdout.text()
    }

    pub fn stderr(&self) -> String {
        self.stderr.text()
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().expect("the child's status").is_some()
    }

    /// Waits until the text has appeared on either stream.
    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        let seen = || self.stdout().contains(text) || self.stderr().contains(text);
        poll(self.deadline, || seen() || self.streams_closed());
        assert!(seen(), "{text:?} never appeared\n{}", self.output(None));
    }

    /// Sends what Ctrl-C sends.
    #[cfg(unix)]
    pub fn interrupt(&self) {
        use rustix::process::{Pid, Signal, kill_process};
        kill_process(Pid::from_child(&self.child), Signal::INT).expect("the child can be signalled");
    }

    /// Ends it as `kill -9` does.
    pub fn kill(mut self) -> Output {
        self.child.kill().expect("the child can be killed");
        self.wait()
    }

    /// Closes its standard input and waits for its end.
    #[track_caller]
    pub fn wait(mut self) -> Output {
        self.input = None;
        assert!(poll(self.deadline, || self.has_ended()), "the run hangs\n{}", self.output(None));
        // A process that it left behind may hold the pipes open for good.
        poll(Instant::now() + Duration::from_secs(10), || self.streams_closed());
        let code = self.child.wait().expect("the child's status").code();
        self.output(code)
    }

    fn streams_closed(&self) -> bool {
        self.stdout.reader.is_finished() && self.stderr.reader.is_finished()
    }

    fn output(&self, code: Option<i32>) -> Output {
        let (stdout, stderr) = (self.stdout(), self.stderr());
        Output { description: self.description.clone(), code: code.unwrap_or(-1), stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Capture {
    fn start(mut stream: impl Read + Send + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let sink = Arc::clone(&bytes);
        let reader = thread::spawn(move || {
            let mut buffer = [0; 16 * 1024];
            while let Ok(count @ 1..) = stream.read(&mut buffer) {
                sink.lock().unwrap().extend_from_slice(&buffer[..count]);
            }
        });
        Self { bytes, reader }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock().unwrap()).into_owned()
    }
}

/// Waits for a condition, such as a server having seen a request; `what` names it if it never comes.
#[track_caller]
pub fn wait_until(what: &str, condition: impl FnMut() -> bool) {
    assert!(poll(Instant::now() + PATIENCE, condition), "gave up waiting until {what}");
}

fn poll(deadline: Instant, mut condition: impl FnMut() -> bool) -> bool {
    while !condition() {
        if Instant::now() > deadline {
            return false;
        }
        thread::sleep(Duration::from_millis(2));
    }
    true
}
