//! `mcp`: the Model Context Protocol on standard input and output. The tools themselves are in `agent-core`.

use std::time::Duration;

use agent_core::{ErrorKind, Interrupt, Tester};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult, PaginatedRequestParams,
    ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use tokio::sync::watch;

use crate::context::{Context, Failure};
use crate::signals::{ctrl_c, told_to_leave};

const BETWEEN_PROGRESS: Duration = Duration::from_millis(100);
/// For a client that has stopped reading.
const LAST_ANSWERS: Duration = Duration::from_secs(2);
const INPUT_BUFFER: usize = 64 * 1024;

struct Server {
    tester: Tester,
    about: ServerConfig,
    tools: Vec<Tool>,
    /// True once the server is to end. Each call holds a receiver until it has cleaned up.
    closing: watch::Sender<bool>,
}

/// Serves until the input closes or a signal comes. Either stops the calls under way, and waits for their clean-up.
pub(crate) async fn serve(context: &Context) -> Result<u8, Failure> {
    let tester = Tester::open(context.settings()).await?;
    let about = ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
        .with_server_info(Implementation::new("test-agent", env!("CARGO_PKG_VERSION")))
        .with_instructions(tester.mcp_instructions());
    let tools = serde_json::from_str(&tester.mcp_tools()).map_err(cannot_serve)?;
    let closing = watch::Sender::new(false);
    let server = Server { tester, about, tools, closing: closing.clone() };

    // The SDK would let calls run on for seconds after the input has closed, and by then a host kills the process.
    let (input, mut pipe) = tokio::io::duplex(INPUT_BUFFER);
    let at_end_of_input = closing.clone();
    let reading = tokio::spawn(async move {
        // An input that cannot be read has ended too.
        let _ = tokio::io::copy(&mut tokio::io::stdin(), &mut pipe).await;
        at_end_of_input.send_replace(true);
    });
    let mut serving = Box::pin(async {
        match rmcp::serve_server(server, (input, tokio::io::stdout())).await {
            Ok(running) => running.waiting().await.map(drop).map_err(cannot_serve),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(cannot_serve(error)),
        }
    });
    let ended = tokio::select! {
        biased;
        () = told_to_leave() => None,
        () = ctrl_c() => None,
        ended = &mut serving => Some(ended),
    };
    closing.send_replace(true);
    // A host closes the input and sends SIGTERM soon after, so only Ctrl-C cuts the clean-up short.
    tokio::select! {
        () = closing.closed() => {}
        () = ctrl_c() => return Ok(ErrorKind::Interrupted.exit_code()),
    }
    match ended {
        Some(ended) => ended.map(|()| 0),
        None => {
            // That ends the SDK's input, whereupon it sends the answers that it still holds.
            reading.abort();
            let _ = tokio::time::timeout(LAST_ANSWERS, serving).await;
            Ok(ErrorKind::Interrupted.exit_code())
        }
    }
}

fn cannot_serve(error: impl std::fmt::Display) -> Failure {
    Failure::usage(format!("cannot serve MCP: {error}"))
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        self.about.clone()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if !self.tools.iter().any(|tool| tool.name == call.name) {
            return Err(ErrorData::invalid_params(format!("there is no tool `{}`", call.name), None));
        }
        let mut closing = self.closing.subscribe();
        let (interrupt, (progress, lines)) = (Interrupt::default(), watch::channel(String::new()));
        let tester = self.tester.clone().with_interrupt(interrupt.clone());
        let tester = tester.with_progress(move |line| drop(progress.send_replace(line.to_owned())));
        let arguments = Value::from(call.arguments.unwrap_or_default()).to_string();
        let stop = async {
            tokio::select! {
                () = request.ct.cancelled() => {}
                _ = closing.wait_for(|is_closing| *is_closing) => {}
            }
            interrupt.trigger();
        };
        let beside = async {
            tokio::join!(stop, report(lines, &request));
            std::future::pending().await
        };
        // The call is never dropped, since its clean-up would be dropped with it.
        let result: String = tokio::select! {
            biased;
            never = beside => never,
            result = tester.mcp_call(&call.name, &arguments) => result,
        };
        let result: Value =
            serde_json::from_str(&result).map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        let is_refused = result.get("refused").is_some();
        Ok(if is_refused { CallToolResult::structured_error(result) } else { CallToolResult::structured(result) }
            .into())
    }
}

/// Sends the latest line of progress, to a client that asked for it.
async fn report(mut lines: watch::Receiver<String>, request: &RequestContext<RoleServer>) {
    let Some(token) = request.meta.get_progress_token() else { return };
    let mut count = 0.0;
    while lines.changed().await.is_ok() {
        count += 1.0;
        let progress =
            ProgressNotificationParam::new(token.clone(), count).with_message(lines.borrow_and_update().clone());
        if request.peer.notify_progress(progress).await.is_err() {
            return;
        }
        tokio::time::sleep(BETWEEN_PROGRESS).await;
    }
}
