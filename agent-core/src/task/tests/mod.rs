//! The reader's tests. A reading is compared as one line, its clauses parted by ` | `.

mod curl;
mod misreadings;
mod properties;
mod turns;
mod wordings;
mod writes;

use super::{Clause, Meaning, Reading};
use crate::project::Project;

fn orders() -> Project {
    Project::for_test(None, None)
}

fn clause(clause: &Clause, reading: &Reading) -> String {
    let name = |call: usize| {
        let call = &reading.calls[call];
        let identity = call.identity.as_ref().map(|name| format!(" as {name}")).unwrap_or_default();
        match call.method.as_str() {
            "GET" => format!("{}{identity}", call.target.rsplit('/').next().unwrap()),
            method => format!("{method} {}{identity}", call.target),
        }
    };
    match &clause.meaning {
        None => "?".into(),
        Some(Meaning::Directive) => "-".into(),
        Some(Meaning::Action) => {
            format!("do {}", clause.calls.iter().map(|&call| name(call)).collect::<Vec<_>>().join(", "))
        }
        Some(Meaning::Missing { parameter, .. }) => format!("ask {parameter}"),
        Some(Meaning::SavedCases(words)) => format!("cases {words:?}"),
        Some(Meaning::Expectation(claims)) => {
            let claims =
                claims.iter().map(|claim| format!("{}: {}", name(claim.call), claim.check).replace("$.data.", ""));
            claims.collect::<Vec<_>>().join(" & ")
        }
    }
}

fn line(reading: &Reading) -> String {
    reading.clauses.iter().map(|one| clause(one, reading)).collect::<Vec<_>>().join(" | ")
}
