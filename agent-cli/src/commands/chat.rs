//! `chat`.

use std::io::{BufRead, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use agent_core::{Chat, ErrorKind, Interrupt, Report, Tester};
use clap::Args;
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::run::PlanningArgs;
use crate::args::OutputFormat;
use crate::context::{Context, Failure};
use crate::{output, signals};

const HELP: &str = "Say what to test, in English or Chinese.  /save FILE keeps the checks so far as a case.  \
                    /quit or Ctrl-D ends.  Ctrl-C stops a turn.";
const TURN: &str = "> ";

#[derive(Args)]
pub(crate) struct ChatArgs {
    /// At the end, keep the conversation's checks as a case
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    planning: PlanningArgs,
}

/// The user's lines. A thread of its own reads them, since a read cannot be called off when we are told to leave.
struct Input {
    prompts: Sender<&'static str>,
    /// `None` for the end of the input, and from `leaving`.
    lines: Receiver<Option<String>>,
    leaving: Leaving,
    is_terminal: bool,
    /// A piped line that came where a yes or no was asked for, and is neither.
    unread: Option<String>,
}

impl Input {
    fn open() -> Self {
        let mut editor = std::io::stdin().is_terminal().then(DefaultEditor::new).and_then(Result::ok);
        let ((prompts, asked), (answers, lines)) = (channel(), channel());
        let (leaving, is_terminal) = (Leaving::watch(answers.clone()), editor.is_some());
        std::thread::spawn(move || asked.iter().try_for_each(|prompt| answers.send(read(editor.as_mut(), prompt))));
        Self { prompts, lines, leaving, is_terminal, unread: None }
    }

    /// `None` at the end of the input, and once we are told to leave.
    fn line(&mut self, prompt: &'static str) -> Option<String> {
        output::clear_progress();
        if self.leaving.state().is_told {
            return None;
        }
        self.unread.take().or_else(|| {
            self.prompts.send(prompt).ok()?;
            tokio::task::block_in_place(|| self.lines.recv()).ok()?
        })
    }

    fn consents(&mut self, write: &str) -> bool {
        output::notice(&format!("This turn wants to change data: {write}"));
        let line = self.line("Allow its writes? [y/N] ").unwrap_or_default();
        let answer = line.trim().to_lowercase();
        let is_yes = ["y", "yes", "是", "好", "可以", "确认"].contains(&answer.as_str());
        if !is_yes && !["", "n", "no", "否", "不", "不要"].contains(&answer.as_str()) && !self.is_terminal {
            self.unread = Some(line);
        }
        is_yes
    }
}

/// A line: edited on a terminal, plain from a pipe. `None` at the end of the input. Ctrl-C gives an empty line.
fn read(editor: Option<&mut DefaultEditor>, prompt: &str) -> Option<String> {
    let Some(editor) = editor else {
        let mut bytes = Vec::new();
        std::io::stdin().lock().read_until(b'\n', &mut bytes).ok().filter(|&read| read > 0)?;
        return Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned());
    };
    match editor.readline(prompt) {
        Ok(line) if prompt == TURN && !line.trim().is_empty() => {
            editor.add_history_entry(line.as_str()).ok();
            Some(line)
        }
        Ok(line) => Some(line),
        Err(ReadlineError::Interrupted) => Some(String::new()),
        Err(_) => None,
    }
}

pub(crate) async fn chat(args: ChatArgs, context: &Context) -> Result<u8, Failure> {
    let tester = Tester::open(context.settings()).await?.with_progress(output::progress(context.shared.verbose > 0));
    let input = Input::open();
    if input.is_terminal {
        output::notice(HELP);
    }
    let (leaving, input) = (input.leaving.clone(), Arc::new(Mutex::new(input)));
    let asker = input.clone();
    let consent = move |write: &str| asker.lock().unwrap_or_else(PoisonError::into_inner).consents(write);
    let mut chat = tester.chat(&args.planning.options())?.with_consent(consent);

    while let Some(line) = next_turn(&input) {
        let done = match line.split_once(' ').unwrap_or((&line, "")) {
            ("/quit" | "/exit", _) => break,
            ("/save", file) if !file.is_empty() => {
                chat.save(Path::new(file.trim())).map(|()| output::notice(&format!("Saved {}", file.trim())))
            }
            ("/help" | "/save", _) => {
                output::notice(HELP);
                continue;
            }
            _ => turn(&mut chat, &line, &leaving).await.map(|report| show(&report, context)),
        };
        done.unwrap_or_else(|error| output::error(&error.to_string()));
    }
    let saved = args.save.map(|file| chat.save(&file)).transpose();
    output::report_files(&chat.end(), context)?;
    saved?;
    Ok(if leaving.state().is_told { ErrorKind::Interrupted.exit_code() } else { 0 })
}

/// Ctrl-C ends one turn. A hang-up or SIGTERM ends the conversation, once the running turn has cleaned up.
#[derive(Clone, Default)]
struct Leaving(Arc<Mutex<LeavingState>>);

#[derive(Default)]
struct LeavingState {
    /// Of the latest turn.
    turn: Interrupt,
    is_told: bool,
}

impl Leaving {
    /// `lines` wakes whoever waits for input.
    fn watch(lines: Sender<Option<String>>) -> Self {
        let leaving = Self::default();
        let (shared, told) = (leaving.clone(), signals::told_to_leave());
        tokio::spawn(async move {
            told.await;
            let mut state = shared.state();
            state.is_told = true;
            state.turn.trigger();
            lines.send(None).ok();
        });
        leaving
    }

    fn new_turn(&self) -> Interrupt {
        let mut state = self.state();
        if !state.is_told {
            state.turn = Interrupt::default();
        }
        state.turn.clone()
    }

    fn state(&self) -> MutexGuard<'_, LeavingState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn next_turn(input: &Mutex<Input>) -> Option<String> {
    let mut input = input.lock().unwrap_or_else(PoisonError::into_inner);
    std::iter::from_fn(|| input.line(TURN)).map(|line| line.trim().to_owned()).find(|line| !line.is_empty())
}

async fn turn(chat: &mut Chat, line: &str, leaving: &Leaving) -> Result<Report, agent_core::Error> {
    let interrupt = leaving.new_turn();
    let (trigger, ctrl_c) = (interrupt.clone(), signals::ctrl_c());
    let watcher = tokio::spawn(async move {
        ctrl_c.await;
        trigger.trigger();
    });
    let report = chat.say(line, interrupt).await;
    watcher.abort();
    report
}

fn show(report: &Report, context: &Context) {
    output::clear_progress();
    match context.shared.format {
        OutputFormat::Text => {
            output::print(&format!("{}\n", report.render_coloured(context.shared.verbose > 0).trim_end()))
        }
        // One line a turn. A line break in JSON is never inside a string.
        OutputFormat::Json => {
            output::print(&report.render(agent_core::Format::Json).lines().map(str::trim).collect::<String>())
        }
    }
}
