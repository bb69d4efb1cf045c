//! A finished run: its report on stdout and in files, and its exit code.

use agent_core::{Format, Report};

use super::github;
use super::streams::{error, notice, print, print_raw};
use crate::args::{OutputFormat, Shared};
use crate::context::{Context, Failure};

/// Prints the report as the flags ask, writes the report files, and gives the exit code.
pub(crate) fn report(report: &Report, context: &Context) -> Result<u8, Failure> {
    // Files come first: stdout may be a pipe that nobody reads.
    let written = report_files(report, context);
    show(report, &context.shared);
    // A lost report spoils a pass, but does not hide a failure behind another exit code.
    match (written, report.exit_code()) {
        (Err(failure), 0) => Err(failure),
        (written, code) => {
            written.unwrap_or_else(|failure| error(&failure.message));
            Ok(code)
        }
    }
}

/// Writes the files that the flags ask for. One that cannot be written does not stop the others.
pub(crate) fn report_files(report: &Report, context: &Context) -> Result<(), Failure> {
    let shared = &context.shared;
    let files = [
        (Format::Json, &shared.report_json),
        (Format::Junit, &shared.report_junit),
        (Format::Markdown, &shared.report_md),
        (Format::Html, &shared.report_html),
    ];
    let failures = files.into_iter().filter_map(|(format, path)| report.write(format, path.as_ref()?).err());
    let failures = failures.chain(shared.report_allure.iter().filter_map(|folder| report.write_allure(folder).err()));
    let join = |all: Failure, next: Failure| Failure { message: format!("{}\n{}", all.message, next.message), ..all };
    failures.map(Failure::from).reduce(join).map_or(Ok(()), Err)
}

fn show(report: &Report, shared: &Shared) {
    let on_github = github::is_running();
    match shared.format {
        OutputFormat::Text => github::print_inert(&report.render_coloured(shared.verbose > 0)),
        OutputFormat::Json => print_raw(&report.render(Format::Json)),
    }
    if on_github {
        // The runner reads both streams, and JSON stays alone on stdout.
        let emit = if shared.format == OutputFormat::Json { notice } else { print };
        github::annotations(report).iter().for_each(|text| emit(text));
        github::add_summary(report);
    }
}
