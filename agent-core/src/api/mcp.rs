//! The tools of `test-agent mcp`, as JSON text. The protocol around them is the caller's.

use std::pin::Pin;

use serde_json::Value;

use super::{Error, SuiteOptions, TaskOptions, Tester};
use crate::llm::ModelConfig;
use crate::mcp::{self, Call, briefing, details, files, results, saving};
use crate::project::Project;

impl Tester {
    /// What an MCP server tells its client of this project.
    pub fn mcp_instructions(&self) -> String {
        briefing::instructions(&self.project)
    }

    /// The tools, as the JSON array that `tools/list` gives.
    pub fn mcp_tools(&self) -> String {
        mcp::definitions().to_string()
    }

    /// Calls a tool with a JSON object of arguments, which are not trusted, and gives its result as a JSON object.
    /// That has the field `refused`, with the cause and the fix, if the call was not carried out.
    pub fn mcp_call<'a>(
        &'a self,
        tool: &'a str,
        arguments: &'a str,
    ) -> Pin<Box<dyn Future<Output = String> + Send + 'a>> {
        Box::pin(async move {
            let refused = |error| results::refused(&self.project, &error, Call::gives_verdict(tool));
            self.answer(tool, arguments).await.unwrap_or_else(refused).to_string()
        })
    }

    async fn answer(&self, tool: &str, arguments: &str) -> Result<Value, Error> {
        // The server lives long, so each call reads the flows as they are now.
        let project = self.project.with_flows_unread();
        let with = |project: Project| Self { project: project.into(), ..self.clone() };
        let (paths, options, folder) = match Call::read(tool, arguments)? {
            Call::SearchOperations { query, limit } => return Ok(briefing::search(&project, &query, limit)),
            Call::DescribeOperations { operations } => return Ok(briefing::describe(&project, &operations)),
            Call::SaveCase { path, case, replace } => return saving::save(&project, &path, &case, replace),
            Call::ShowRun { run, case, step, offset } => {
                return details::show(&project, run.as_deref(), case, step, offset);
            }
            Call::RunTask { task } => {
                let has_model = ModelConfig::main(&project).map_err(Error::usage)?.is_some();
                // The client is a model, and needs no other to put the result into words.
                let options = TaskOptions { no_explain: true, ..TaskOptions::default() };
                let report = with(mcp::for_task(&project, &task)?).run(&task, &options).await?;
                return Ok(results::of_task(&report.outcome, has_model));
            }
            Call::RunSuite { paths, tags } => {
                (files::suite(&project, &paths)?, SuiteOptions { tags, ..SuiteOptions::default() }, None)
            }
            Call::RunCase { case } => {
                mcp::admit_to_run(&project, &case)?;
                let (folder, file) = saving::for_a_run(&project, &case)?;
                (vec![file], SuiteOptions { detailed: true, ..SuiteOptions::default() }, Some(folder))
            }
        };
        let report = self.test(&paths, &options).await?;
        if let Some(mut folder) = folder {
            folder.disable_cleanup(report.outcome.interrupted);
        }
        Ok(results::of_run(&report.outcome))
    }
}
