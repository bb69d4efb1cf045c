//! After a run: the cases that vary a request which the service refuses even as it stands.
//!
//! If `POST /claims` is refused whatever its amount, "rejects amount = 0" has not passed and "accepts amount = 1" has
//! not failed. The happy path in the same file shows that, so no case has to send the request twice.

use std::collections::HashMap;

use super::{SAY, checks};
use crate::outcome::{CaseOutcome, Packed, Role, StepOutcome, Verdict};
use crate::phrases::Lang;

/// How a happy path's own request was refused.
struct Refusal {
    operation: String,
    status: Option<u16>,
    reason: String,
}

/// Makes INCONCLUSIVE each generated case that met the same refusal as the happy path in its file.
pub(crate) fn set_aside_moot_cases(cases: &mut Vec<CaseOutcome>, packed: &mut Packed, lang: Lang) {
    let by_file = |case: &CaseOutcome| Refusal::of(case, lang).and_then(|refusal| Some((case.file.clone()?, refusal)));
    let refusals: HashMap<String, Refusal> = cases.iter().filter_map(by_file).collect();
    if refusals.is_empty() {
        return;
    }
    packed.unpack_into(cases);
    for case in cases.iter_mut().filter(|case| has_tag(case, "spec") && !has_tag(case, "happy")) {
        let refusal = case.file.as_ref().and_then(|file| refusals.get(file));
        let Some(refusal) = refusal.filter(|refusal| refusal.explains(case)) else { continue };
        for step in case.steps.iter_mut().filter(|step| refusal.was_met_by(step)) {
            step.checks.iter_mut().for_each(|check| (check.passed, check.note) = (None, None));
            step.tolerated.clear();
        }
        case.stopped = Some(refusal.reason.clone());
        case.decide(lang);
    }
}

impl Refusal {
    fn of(case: &CaseOutcome, lang: Lang) -> Option<Self> {
        let is_candidate = matches!(case.verdict, Verdict::Fail | Verdict::Inconclusive);
        (is_candidate && has_tag(case, "spec") && has_tag(case, "happy")).then_some(())?;
        // The steps that set it up have no such check, and the read-back comes later.
        let succeeds = checks::outcome("ok").to_string();
        let mut own = case.steps_of(Role::Test).filter(|step| step.flow.is_none());
        let step = own.find(|step| step.checks.iter().any(|check| check.check == succeeds))?;
        let reason = match case.verdict {
            Verdict::Inconclusive if step.unmet_premise().is_some() => case.reason.clone(),
            Verdict::Fail if is_refused(step) => SAY.say(lang, "happy_path_refused", &[("case", &case.name)]),
            _ => return None,
        };
        Some(Self { operation: step.tool.clone(), status: step.http_status, reason })
    }

    fn was_met_by(&self, step: &StepOutcome) -> bool {
        step.role == Role::Test && step.tool == self.operation && step.http_status == self.status && is_refused(step)
    }

    /// The case met this refusal, and nothing else went wrong in it.
    fn explains(&self, case: &CaseOutcome) -> bool {
        matches!(case.verdict, Verdict::Pass | Verdict::Fail)
            && case.steps.iter().any(|step| self.was_met_by(step))
            && case.steps.iter().all(|step| self.was_met_by(step) || !step.went_wrong())
    }
}

fn has_tag(case: &CaseOutcome, tag: &str) -> bool {
    case.tags.iter().any(|own| own == tag)
}

/// Inside a 200, only a check on `outcome` has recorded it.
fn is_refused(step: &StepOutcome) -> bool {
    matches!(step.http_status, Some(400..500))
        || step.checks.iter().any(|check| check.check.starts_with("outcome ") && check.actual == "rejected")
}
