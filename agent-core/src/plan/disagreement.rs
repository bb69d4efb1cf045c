//! Where the task and the spec disagree. The task is what is tested; the report says so.

use super::parts;
use crate::case::Step;
use crate::check::{Check, Comparison, Expr, JsonPath, Segment, Subject, Test};
use crate::json;
use crate::phrases::{Lang, Phrases};
use crate::project::Project;
use crate::template::as_text;

static SAY: Phrases = Phrases::new(include_str!("../../data/phrases/plan.toml"));

pub(crate) fn disagreements(project: &Project, steps: &[Step], lang: Lang) -> Vec<String> {
    let checks = steps.iter().flat_map(|step| step.checks.iter().map(move |expectation| (step, &expectation.check)));
    checks.filter_map(|(step, check)| disagreement(project, step, check, lang)).collect()
}

fn disagreement(project: &Project, step: &Step, check: &Check, lang: Lang) -> Option<String> {
    let operation = parts::operation(project, step)?;
    let (Expr::Subject(subject), Test::Compare(Comparison::Eq, Expr::Literal(expected))) = (&check.left, &check.test)
    else {
        return None;
    };
    let listed: Vec<String> = match subject {
        Subject::HttpStatus => {
            let code = expected.to_string();
            let class = code.get(..1)?;
            // Specs seldom list every refusal, so only another status of the same class is a disagreement.
            let statuses = operation.responses.iter().map(|response| response.status.to_uppercase());
            let alike: Vec<String> = statuses.filter(|status| class == "2" && status.starts_with(class)).collect();
            if alike.iter().any(|status| *status == code || status.ends_with("XX")) { Vec::new() } else { alike }
        }
        Subject::Path(path) if !parts::expects_refusal(step) => {
            let any_element = |segment| if let Segment::Index(_) = segment { Segment::Wildcard } else { segment };
            let outline: Vec<Segment> = path.outline()?.into_iter().map(any_element).collect();
            let path = JsonPath::from_segments(&outline).to_string();
            let values =
                project.catalogue.response_fields(operation).into_iter().find(|field| field.path == path)?.values;
            let is_listed = expected.is_null() || values.iter().any(|value| json::same(value, expected));
            values.iter().filter(|_| !is_listed).cloned().map(as_text).collect()
        }
        _ => Vec::new(),
    };
    let values: [(&str, &dyn std::fmt::Display); 3] =
        [("check", check), ("operation", &operation.id), ("listed", &listed.join(", "))];
    (!listed.is_empty()).then(|| SAY.say(lang, "disagreement", &values))
}
