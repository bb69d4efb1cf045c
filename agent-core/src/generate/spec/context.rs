//! What every case of a suite is designed against: the project, its things, and its identities.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde_json::Value;

use super::addresses::{Address, WHOLE_BODY};
use super::lexicon::WORDS;
use super::lookups::Listing;
use super::names::{id_names, last_fixed, plain, singular};
use super::obstacle::Obstacle;
use super::resources::Resources;
use super::roles;
use crate::case::{Body, Method};
use crate::phrases::Lang;
use crate::project::{Access, Operation, Project, route};
use crate::secret::{Secret, is_secret_name};
use crate::template;

/// The file that is written beside the cases, for them to upload.
pub(super) const UPLOAD: &str = "upload.txt";
/// The variable that names a file of the user's own to upload.
const UPLOAD_VARIABLE: &str = "upload";

pub(super) struct Context<'a> {
    pub project: &'a Project,
    pub resources: Resources<'a>,
    pub lang: Lang,
    pub leave_data: bool,
    /// The project's variables as templates, by plain name.
    pub given: HashMap<String, String>,
    /// The file to upload, from the project's folder.
    pub upload: Option<String>,
    pub has_credentials: bool,
    /// The identity that cases name, when the environment has no default.
    pub stand_in: Option<&'a str>,
    /// The ids of the operations that change no data.
    harmless: OnceCell<HashSet<&'a str>>,
    listings: OnceCell<Vec<Listing<'a>>>,
}

impl<'a> Context<'a> {
    pub(super) fn new(project: &'a Project, folder: &Path, leave_data: bool, lang: Lang) -> Self {
        let variables = project.vars.keys().filter(|name| template::is_name(name));
        let given: HashMap<_, _> = variables.map(|name| (plain(name), format!("${{{name}}}"))).collect();
        let first = project.identities.keys().next().map(String::as_str);
        Self {
            project,
            resources: Resources::of(&project.catalogue),
            lang,
            leave_data,
            upload: given.get(UPLOAD_VARIABLE).cloned().or_else(|| upload_path(&project.root, folder)),
            given,
            has_credentials: first.is_some() || project.target.headers.keys().any(|name| is_secret_name(name)),
            stand_in: first.filter(|_| project.target.identity.is_none()),
            harmless: OnceCell::new(),
            listings: OnceCell::new(),
        }
    }

    pub(super) fn identity(&self) -> Option<&'a str> {
        self.project.target.identity.as_deref().or(self.stand_in)
    }

    pub(super) fn is_read(&self, operation: &Operation) -> bool {
        self.project.access_to(operation) == Access::Read
    }

    /// It changes no data.
    pub(super) fn is_harmless(&self, operation: &Operation) -> bool {
        let all = self.resources.catalogue.operations.iter().filter(|own| self.changes_nothing(own));
        self.harmless.get_or_init(|| all.map(|own| own.id.as_str()).collect()).contains(operation.id.as_str())
    }

    fn changes_nothing(&self, operation: &Operation) -> bool {
        let is_misnamed = operation.method == Method::GET && roles::is_misnamed(self.resources.catalogue, operation);
        (self.is_read(operation) && !is_misnamed)
            || (roles::only_reads(operation) && !self.resources.creates(operation))
            || self.login_body(operation).is_some()
    }

    pub(super) fn listings(&self) -> &[Listing<'a>] {
        let all = || self.resources.catalogue.operations.iter().filter_map(|own| Listing::of(self, own)).collect();
        self.listings.get_or_init(all)
    }

    /// What a creation's thing is called, and the plain names of its id.
    pub(super) fn naming(&self, operation: &Operation) -> (String, Vec<String>) {
        let (creators, own) = (self.resources.made_by(operation), route(&operation.path));
        let spoken = singular(last_fixed(&roles::of_route(&own).map_or(own, |(_, family)| family)));
        let noun = self.resources.product(operation).map_or(spoken, |creator| creator.noun.clone());
        let ids = creators.iter().flat_map(|creator| creator.id_names()).chain(id_names("id", &noun)).collect();
        (noun, ids)
    }

    /// The schema of the parameter or the field.
    pub(super) fn schema_of(&self, operation: &Operation, address: &Address) -> Value {
        let catalogue = &self.project.catalogue;
        let parameter = operation.parameters.iter().find(|own| own.name == address.name).map(|own| &own.schema);
        let body = operation.body.as_ref().map(|body| catalogue.resolve(&body.schema)).unwrap_or_default();
        let field = body.get("properties").and_then(|all| all.get(&address.name));
        let schema = parameter.or(field).or(Some(&*body).filter(|_| address.name == WHOLE_BODY));
        schema.map(|schema| catalogue.resolve(schema).into_owned()).unwrap_or_default()
    }

    /// The signer that a step must name, where the operation asks for a signature and would get none.
    pub(super) fn signer_for(&self, operation: &Operation) -> Result<Option<String>, Obstacle> {
        let project = self.project;
        let usual = self.identity().and_then(|name| project.identities.get(name)?.signer.as_ref());
        let is_asked = [&operation.summary, &operation.description].iter().any(|text| WORDS.signed.is_in(text));
        match project.signers.keys().collect::<Vec<_>>().as_slice() {
            _ if !is_asked || usual.or(project.target.signer.as_ref()).is_some() => Ok(None),
            [only] => Ok(Some((*only).clone())),
            _ => Err(Obstacle::NoSigner),
        }
    }

    /// The identity for an operation that only an administrator may call, when the usual one is none.
    pub(super) fn privileged_for(&self, operation: &Operation) -> Option<&'a str> {
        let is_needed =
            is_for_the_privileged(operation) && !self.identity().is_some_and(|own| WORDS.privileged.is_in(own));
        self.project.identities.keys().map(String::as_str).find(|name| is_needed && WORDS.privileged.is_in(name))
    }

    /// The body with which an identity logs in through this operation, with no secret spelt out in it.
    pub(super) fn login_body(&self, operation: &Operation) -> Option<Value> {
        let mut identities: Vec<_> =
            self.project.identities.iter().filter(|_| operation.method == Method::POST).collect();
        identities.sort_by_key(|(name, _)| Some(name.as_str()) != self.identity());
        identities.into_iter().find_map(|(name, identity)| {
            let request = identity.login.as_ref()?.request()?;
            let same_path = request.service == operation.service
                && request.target.trim_end_matches('/') == operation.path.trim_end_matches('/');
            let body = match request.body.as_ref().filter(|_| same_path && request.method == operation.method)? {
                Body::Json(value) => value.clone(),
                Body::Form(fields) => Value::Object(fields.clone()),
                _ => return None,
            };
            without_secrets(
                "",
                body,
                &format!("${{identity.{name}.password}}"),
                identity.password.as_ref().map(Secret::expose),
            )
        })
    }
}

/// Its 403 names an administrator, and not an owner beside them.
pub(super) fn is_for_the_privileged(operation: &Operation) -> bool {
    let refusal = operation.responses.iter().find(|response| response.status == "403");
    refusal.map(|response| &response.description).is_some_and(|said| {
        WORDS.privileged.is_in(said) && !WORDS.ownership.is_in(said) && !said.to_lowercase().contains("owner")
    })
}

/// `None` when a secret other than the password is written out.
fn without_secrets(name: &str, value: Value, reference: &str, password: Option<&str>) -> Option<Value> {
    match value {
        Value::Object(fields) => (fields.into_iter())
            .map(|(name, field)| without_secrets(&name, field, reference, password).map(|field| (name, field)))
            .collect(),
        Value::String(text) if text.starts_with("${") => Some(text.into()),
        Value::String(text) if Some(text.as_str()) == password => Some(reference.into()),
        other => (!is_secret_name(name)).then_some(other),
    }
}

/// A case can upload only what is inside the project and not hidden.
fn upload_path(root: &Path, folder: &Path) -> Option<String> {
    let file = std::path::absolute(folder.join(UPLOAD)).ok()?;
    let parts = file.strip_prefix(std::path::absolute(root).ok()?).ok()?.iter().map(|part| part.to_str());
    let parts: Vec<&str> = parts.collect::<Option<_>>()?;
    (!parts.iter().any(|part| part.starts_with('.'))).then(|| template::escape(&parts.join("/")))
}
