//! A finished run: its report on stdout and in files, and its exit code.

use agent_core::{Format, Report};

use super::streams::{error, print, print_raw};
use crate::args::OutputFormat;
use crate::context::{Context, Failure};

/// Prints the report as the flags ask, writes the report files, and gives the exit code.
pub(crate) fn report(report: &Report, context: &Context) -> Result<u8, Failure> {
    let shared = &context.shared;
    let files = [
        (Format::Json, &shared.report_json),
        (Format::Junit, &shared.report_junit),
        (Format::Markdown, &shared.report_md),
        (Format::Html, &shared.report_html),
    ];
    // Files come first: stdout may be a pipe that nobody reads.
    let mut unwritten: Vec<_> =
        files.into_iter().filter_map(|(format, path)| report.write(format, path.as_ref()?).err()).collect();
    match shared.format {
        OutputFormat::Text => print(&report.render_coloured(shared.verbose > 0)),
        OutputFormat::Json => print_raw(&report.render(Format::Json)),
    }
    // A lost report spoils a pass, but does not hide a failure behind another exit code.
    let fatal = if report.exit_code() == 0 { unwritten.pop() } else { None };
    for failure in unwritten {
        error(&failure.to_string());
    }
    fatal.map_or(Ok(report.exit_code()), |failure| Err(failure.into()))
}
