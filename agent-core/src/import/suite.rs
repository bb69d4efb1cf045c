//! One import: its sources made ready, and then written.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::cases::{Builder, Imported};
use super::hosts::Hosts;
use super::identities::{self, Identities};
use super::operations::Operations;
use super::project_file::{self, Needs};
use super::secrets::Secrets;
use super::source::{Credentials, Left, Source, Variable};
use super::summary::Summary;
use super::{SAY, chains};
use crate::case::{self, Body, Part, Step};
use crate::error::Error;
use crate::generate::output::{self, GeneratedFile, file_stem};
use crate::options::Settings;
use crate::phrases::Lang;
use crate::project::{FILE_NAME, Project, ignores_env};
use crate::{text, yaml};

/// What an existing project file lacks, in the folder of the cases.
const ADDITIONS: &str = "add-to-project.toml";
/// Keeps a file easy to read, and far below the limit of a case file.
const FILE_BYTES: usize = 200 << 10;

pub(crate) struct Destination<'a> {
    pub folder: &'a Path,
    /// The project in effect. If it has no file, one is written in its root.
    pub project: &'a Project,
    pub settings: &'a Settings,
}

pub(crate) struct Suite<'a> {
    pub(super) sources: Vec<Source>,
    pub(super) secrets: Secrets,
    pub(super) lang: Lang,
    /// How many assertions a model translated.
    pub(super) by_model: usize,
    to: Destination<'a>,
    hosts: Hosts,
    identities: Identities,
    operations: Operations,
    vars: Map<String, Value>,
    /// For each source, those of its variables that the project file holds.
    shared: Vec<Vec<String>>,
}

impl<'a> Suite<'a> {
    pub(crate) fn new(mut sources: Vec<Source>, to: Destination<'a>, lang: Lang) -> Self {
        let existing = to.project.file.is_some().then_some(to.project);
        for call in sources.iter_mut().flat_map(|source| &mut source.calls) {
            super::hosts::move_base_path(call, to.project);
        }
        let target = (existing.is_some() || to.settings.base_url.is_some()).then_some(to.project);
        sources.iter_mut().for_each(|source| super::hosts::name_the_unnamed(source, target));
        let hosts = Hosts::of(&sources, target);
        let (mut secrets, mut identities, mut operations) = <(Secrets, Identities, Operations)>::default();
        let (mut vars, mut shared) = (Map::new(), Vec::new());
        for source in &mut sources {
            hosts.assign(source);
            source.calls.iter_mut().for_each(identities::lift_headers);
            secrets.take_from(source);
            find_files(source, &to.project.root, lang);
            leave_unfit_calls(source, &secrets);
            chains::drop_unused_captures(&mut source.calls);
            let own = share_variables(source, &mut vars, existing, lang);
            identities.name(source, &own, existing, lang);
            shared.push(own);
        }
        sources.iter().for_each(|source| operations.add(source, existing, &secrets));
        let in_identities = identities.0.values_mut().flat_map(|(keys, _)| keys.values_mut());
        vars.values_mut().chain(in_identities).for_each(|value| secrets.replace_in(value));
        Self { sources, secrets, lang, by_model: 0, to, hosts, identities, operations, vars, shared }
    }

    pub(crate) fn write(mut self) -> Result<Summary, Error> {
        let (project, folder, lang) = (self.to.project, self.to.folder, self.lang);
        let mut summary = Summary::new(folder, lang, self.by_model);
        let has_credentials =
            |source: &Source| source.calls.iter().any(|call| call.credentials != Credentials::Unstated);
        let some_have_credentials = self.sources.iter().any(has_credentials);
        let mut batches = Vec::new();
        for (source, shared) in self.sources.iter_mut().zip(&self.shared) {
            summary.has_writes |= source.calls.iter().any(|call| !call.is_read());
            let marks_anonymous = some_have_credentials && !identities::leaves_it_to_the_project(source, project);
            let unstated = source.calls.iter().filter(|call| call.credentials == Credentials::Unstated).count();
            if marks_anonymous && source.is_prose && unstated > 0 {
                source.notes.insert(SAY.say(lang, "rows_anonymous", &[("count", &unstated)]));
            }
            let mut cases = Builder { secrets: &self.secrets, shared, marks_anonymous, lang }.cases(source);
            let unchecked = cases.iter().filter(|own| own.case.steps.iter().all(|step| step.checks.is_empty()));
            summary.unchecked +=
                unchecked.filter(|own| own.case.skip.is_none() && own.case.uncovered.is_empty()).count();
            cases.extend(super::tasks::cases(source, &self.secrets, lang));
            summary.has_writes |= cases.iter().any(|own| own.case.serial);
            let schemas = super::schemas::move_out(&mut cases, &project.root, folder, &source.stem, &self.secrets);
            let (mut files, count) = files(source, cases, &self.secrets, lang);
            files.extend(schemas);
            summary.add(source, count, &self.secrets);
            batches.push((format!("import:{}", source.stem), files));
        }

        let uncompared = if project.file.is_some() { self.operations.remove_uncompared(project) } else { 0 };
        summary.notes.extend((uncompared > 0).then(|| SAY.say(lang, "not_compared", &[("count", &uncompared)])));
        let tables = self.tables();
        self.advise(&tables, &mut summary);
        let texts = batches.iter().flat_map(|(_, files)| files).map(|file| file.text.as_str());
        self.secrets.retain_used(&texts.chain([tables.text.as_str()]).collect::<Vec<_>>());
        self.store_secrets(&mut summary)?;
        if project.file.is_none() {
            let file = project.root.join(FILE_NAME);
            text::write_atomically(&file, &Secrets::cleared(&tables.text))
                .map_err(|cause| unwritable(&file, &cause))?;
            summary.project = Some(file);
        } else if let Some(first) = self.sources.first() {
            let name = format!("{}/{ADDITIONS}", first.stem);
            let file = GeneratedFile { name, text: Secrets::cleared(tables.text.trim_start()) };
            batches
                .iter_mut()
                .take(1)
                .for_each(|(_, files)| files.extend((!file.text.is_empty()).then(|| file.clone())));
        }
        for (source, files) in &batches {
            summary.files.absorb(output::write(folder, source, files)?);
        }
        Ok(summary)
    }

    /// The project file, or what the existing one lacks.
    fn tables(&self) -> project_file::Written {
        let project = self.to.project;
        let needs =
            Needs { hosts: &self.hosts, vars: &self.vars, identities: &self.identities, operations: &self.operations };
        let titles: Vec<&str> = self.sources.iter().map(|source| source.title.as_str()).collect();
        match &project.file {
            Some(_) => needs.tables(project.target.name.as_deref().unwrap_or("test"), Some(project)),
            None => needs.whole_file(self.to.settings, &titles.join(", ")),
        }
    }

    /// For planning, which sends nothing and so may plan writes.
    pub(super) fn project_to_be(&self) -> Project {
        let (project, settings) = (self.to.project, Settings { allow_writes: true, ..self.to.settings.clone() });
        let mut with = [self.tables().text, String::new()].into_iter();
        with.find_map(|tables| project.with_tables(&tables, &settings).ok()).unwrap_or_else(|| project.clone())
    }

    /// What the user still has to put into the project file.
    fn advise(&self, tables: &project_file::Written, summary: &mut Summary) {
        let (project, lang) = (self.to.project, self.lang);
        let stem = self.sources.first().map_or("", |source| &source.stem);
        let additions: PathBuf = self.to.folder.join(stem).join(ADDITIONS);
        let place = project.file.as_ref().map_or(FILE_NAME.to_owned(), |file| file.display().to_string());
        let mut leave = |reason| summary.left.push(Left { place: place.clone(), reason });
        if project.file.is_some() && !tables.required.is_empty() {
            let values: [(_, &dyn std::fmt::Display); 2] =
                [("tables", &tables.required.join(", ")), ("file", &additions.display())];
            leave(SAY.say(lang, "must_add", &values));
        }
        for (name, _) in self.hosts.services.iter().filter(|(_, host)| host.url.is_none() && project.file.is_none()) {
            leave(SAY.say(lang, "no_service_url", &[("service", name)]));
        }
        for (name, host) in &self.hosts.services {
            let url = host.url.as_deref().map(|url| self.secrets.masked(url));
            summary.notes.extend(url.map(|url| SAY.say(lang, "other_service", &[("url", &url), ("name", name)])));
        }
        if project.file.is_some() && tables.operations > 0 {
            let values: [(_, &dyn std::fmt::Display); 2] =
                [("count", &tables.operations), ("file", &additions.display())];
            summary.notes.insert(SAY.say(lang, "may_add", &values));
        }
        if tables.operations < self.operations.declared.len() {
            summary.notes.insert(SAY.say(lang, "operations_cut", &[("count", &tables.operations)]));
        }
        summary.operations = tables.operations;
        summary.needs_url =
            project.file.is_none() && self.hosts.default.url.is_none() && self.to.settings.base_url.is_none();
        summary.has_writes &= !project.target.writes;
    }

    fn store_secrets(&self, summary: &mut Summary) -> Result<(), Error> {
        let (file, ignore) = (self.to.project.root.join(".env"), self.to.project.root.join(".gitignore"));
        let [added, differing] =
            self.secrets.store(&file, &self.to.project.environment).map_err(|cause| unwritable(&file, &cause))?;
        if !differing.is_empty() {
            summary.notes.insert(SAY.say(self.lang, "secrets_kept", &[("names", &differing.join(", "))]));
        }
        if !added.is_empty() && !ignore.exists() {
            text::write_atomically(&ignore, &Secrets::cleared(".env\n"))
                .map_err(|cause| unwritable(&ignore, &cause))?;
        } else if !added.is_empty() && !ignores_env(&self.to.project.root) {
            summary.notes.insert(SAY.say(self.lang, "ignore_env", &[]));
        }
        summary.secrets = added;
        Ok(())
    }
}

fn unwritable(file: &Path, cause: &std::io::Error) -> Error {
    Error::environment(format!("cannot write {}: {cause}", file.display()))
}

/// A file to upload lies in the project's folder or beside the source. Without it, its step is not sent.
fn find_files(source: &mut Source, root: &Path, lang: Lang) {
    let beside =
        Path::new(&source.file).parent().and_then(|folder| std::path::absolute(Path::new(".").join(folder)).ok());
    let below = beside.as_deref().and_then(|folder| folder.strip_prefix(root).ok()).unwrap_or(Path::new(""));
    let mut missing = Vec::new();
    for call in &mut source.calls {
        let place = call.place.clone();
        let files: Vec<&mut String> = match call.request_mut().and_then(|request| request.body.as_mut()) {
            Some(Body::File(file)) => vec![file],
            Some(Body::Multipart(parts)) => parts
                .iter_mut()
                .filter_map(|(_, part)| if let Part::File { file, .. } = part { Some(file) } else { None })
                .collect(),
            _ => Vec::new(),
        };
        for file in files.into_iter().filter(|file| !file.contains("${")) {
            let places = [file.clone(), below.join(&file).to_string_lossy().replace('\\', "/")];
            let is_there = |name: &String| {
                !name.split('/').any(|part| part.starts_with('.'))
                    && text::inside(root, name).is_ok_and(|file| file.is_file())
            };
            *file = places.into_iter().find(is_there).unwrap_or_else(|| {
                missing.push(format!("{place} › {file}"));
                let name = super::free_name(&format!("file_{}", file_stem(file).replace('-', "_")), '_', |name| {
                    source.variables.contains_key(name)
                });
                format!("${{{name}}}")
            });
        }
    }
    missing.iter().for_each(|place| source.leave(place, SAY.say(lang, "missing_file", &[])));
}

/// One step that a case file would refuse must not take the others with it.
fn leave_unfit_calls(source: &mut Source, secrets: &Secrets) {
    for call in std::mem::take(&mut source.calls) {
        let identity = if let Credentials::Given(given) = &call.credentials { Some(given.clone()) } else { None };
        match Step::from_value(&Step { identity, ..call.step.clone() }.to_value()) {
            Ok(_) => source.calls.push(call),
            Err(problems) => {
                let checked = call.step.checks.iter().map(|check| &check.clause).collect::<indexmap::IndexSet<_>>();
                source.translated = source.translated.saturating_sub(checked.len());
                let causes: Vec<&str> = problems.iter().map(|problem| problem.message.as_str()).collect();
                source.leave(&call.place, secrets.masked(&causes.join("; ")));
            }
        }
    }
}

/// The source's settings that the project file holds, or will hold. Any other goes into the cases that use it.
fn share_variables(
    source: &mut Source,
    vars: &mut Map<String, Value>,
    project: Option<&Project>,
    lang: Lang,
) -> Vec<String> {
    let mut shared = Vec::new();
    for name in chains::with_ingredients(source, source.calls.iter().flat_map(|call| call.variables())) {
        let Some(variable) = source.variables.get_mut(&name) else { continue };
        let (Variable::Setting { value, .. } | Variable::Undefined(value)) = variable.clone() else { continue };
        let is_shared = match project.map(|project| project.vars.get(&name)) {
            None => project_file::inline(&value).is_some() && *vars.entry(&name).or_insert(value.clone()) == value,
            Some(None) => false,
            Some(Some(own)) => {
                if !crate::json::same(own, &value) {
                    source.notes.insert(SAY.say(lang, "project_value", &[("name", &name)]));
                    *variable = Variable::Setting { value, is_secret: false };
                }
                true
            }
        };
        shared.extend(is_shared.then_some(name));
    }
    shared
}

/// A file for each run of cases from one folder, numbered because `test` takes files in the order of their names.
fn files(source: &mut Source, cases: Vec<Imported>, secrets: &Secrets, lang: Lang) -> (Vec<GeneratedFile>, usize) {
    let (mut runs, mut count): (Vec<(Option<String>, String)>, usize) = (Vec::new(), 0);
    for Imported { case, folder, rows } in cases {
        let Value::Object(mut document) = case.to_value() else { continue };
        if !rows.is_empty() {
            document.shift_insert(document.len() - 1, "data".to_owned(), rows.into());
        }
        document.iter_mut().filter(|(key, _)| *key != "tags").for_each(|(_, value)| secrets.replace_in(value));
        let text = yaml::print(&document.into());
        let problem = case::parse(&text).err().and_then(|problems| Some(problems.first()?.message.clone()));
        if let Some(problem) =
            problem.or_else(|| (text.len() as u64 > case::MAX_BYTES / 2).then(|| SAY.say(lang, "too_large", &[])))
        {
            source.leave(&case.name, problem);
            continue;
        }
        count += 1;
        match runs.last_mut() {
            Some((last, texts)) if *last == folder && texts.len() < FILE_BYTES => texts.extend(["---\n", &text]),
            _ => runs.push((folder, text)),
        }
    }
    let width = runs.len().to_string().len().max(2);
    let files = (1..).zip(runs).map(|(number, (folder, text))| GeneratedFile {
        name: format!("{}/{number:0width$}-{}.yaml", source.stem, file_stem(folder.as_ref().unwrap_or(&source.title))),
        text: Secrets::cleared(&text),
    });
    (files.collect(), count)
}
