//! Gives a proposed step its service. A model need name one only where services share a path, or have no spec.

use serde_json::Value;

use crate::case::{DEFAULT_SERVICE, Step};
use crate::guard::{Code, Refusal};
use crate::project::Project;

/// `written` is the step as the model wrote it.
pub(super) fn route(step: &mut Step, written: &Value, project: &Project) -> Result<(), Refusal> {
    if project.services.is_empty() {
        return Ok(());
    }
    if written.get("service").is_none() {
        send(step, None, project)?;
    }
    let own = step.service().map(str::to_owned);
    match &mut step.cleanup {
        // An unknown service is for the guards to refuse.
        _ if project.base_url(own.as_deref()).is_err() => Ok(()),
        Some(cleanup) if written.pointer("/cleanup/service").is_none() => send(cleanup, own.as_deref(), project),
        _ => Ok(()),
    }
}

fn send(step: &mut Step, usual: Option<&str>, project: &Project) -> Result<(), Refusal> {
    let Some(request) = step.request() else { return Ok(()) };
    let service = project.catalogue.service_for(&request.method, &request.target, usual).map_err(|choices| {
        let known: Vec<&str> = choices.iter().map(|it| it.service.as_deref().unwrap_or(DEFAULT_SERVICE)).collect();
        Refusal::new(Code::WhichService, &[("request", &step.action.title()), ("known", &known.join(", "))])
    })?;
    step.send_to(service);
    Ok(())
}
