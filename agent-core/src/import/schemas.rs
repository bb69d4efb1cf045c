//! A long schema would bury its case, so it gets a file of its own.

use std::path::Path;

use super::cases::Imported;
use super::secrets::Secrets;
use crate::case::Case;
use crate::check::{Check, Expr, Subject, Test};
use crate::generate::output::{GeneratedFile, file_stem};

/// As compact JSON.
const LONGEST_IN_CASE: usize = 400;

/// The files for the long schemas of `cases`, below `out`. A case reads no file outside the project at `root`.
pub(super) fn move_out(
    cases: &mut [Imported],
    root: &Path,
    out: &Path,
    stem: &str,
    secrets: &Secrets,
) -> Vec<GeneratedFile> {
    let below = std::path::absolute(out)
        .ok()
        .and_then(|out| Some(out.strip_prefix(root).ok()?.to_string_lossy().replace('\\', "/")));
    let mut files = Vec::new();
    if let Some(below) =
        below.filter(|below| !below.split('/').any(|part| part.starts_with('.')) && !below.contains('$'))
    {
        let folder = if below.is_empty() { below } else { below + "/" };
        cases.iter_mut().for_each(|own| move_from(&mut own.case, &folder, stem, secrets, &mut files));
    }
    files
}

fn move_from(case: &mut Case, folder: &str, stem: &str, secrets: &Secrets, files: &mut Vec<GeneratedFile>) {
    for (name, schema) in case.vars.clone() {
        let (text, variable) = (secrets.replaced(&schema.to_string()), Test::ConformsTo(Expr::Variable(name.clone())));
        if text.len() <= LONGEST_IN_CASE || text.contains("${") || !schema.is_object() {
            continue;
        }
        let content = format!("{schema:#}\n");
        let place = |own: &str| format!("{stem}/schemas/{own}.json");
        let is_taken = |own: &str| files.iter().any(|file| file.name == place(own) && *file.text != content);
        let file = place(&super::free_name(&file_stem(name.trim_end_matches("_schema")), '-', is_taken));
        let in_file = |side: Check| match side.test == variable {
            true => Check { test: Test::ConformsTo(Subject::File(format!("{folder}{file}")).into()), ..side },
            false => side,
        };
        let mut moved = case.steps.clone();
        for own in moved.iter_mut().flat_map(|step| &mut step.checks) {
            own.check =
                own.check.sides().into_iter().map(in_file).reduce(Check::or).map_or(own.check.clone(), Into::into);
        }
        if moved != case.steps
            && moved.iter().all(|step| !step.judged_with().contains(&name) && !step.inputs().contains(&name))
        {
            case.steps = moved;
            case.vars.shift_remove(&name);
            if files.iter().all(|own| own.name != file) {
                files.push(GeneratedFile { name: file, text: Secrets::cleared(&content) });
            }
        }
    }
}
