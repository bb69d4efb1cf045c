//! Tests and their assertions: what becomes checks, and what is reported as not carried over.

use super::compare::truthy;
use super::machine::Frame;
use super::{Chain, Cond, Machine};
use crate::case::Expectation;
use crate::check::{self, Check, Subject};
use crate::import::SAY;
use crate::import::postman::value::{Form, Val};
use crate::import::source::Uncovered;
use crate::text::{one_line, shorten};

/// Of the script that a model is shown beside an assertion.
const LONGEST_SCRIPT: usize = 6000;

/// One `pm.test`, one `tests[…] = …`, or an assertion that stands alone.
#[derive(Default)]
pub(super) struct Test {
    pub name: Option<String>,
    pub checks: Vec<Check>,
    /// The source of each statement that was not translated.
    unread: Vec<String>,
    has_asserted: bool,
    /// The parts of the body that it reads a field of. It throws where one is not there.
    touched: Vec<String>,
    /// A statement that was not followed, and may throw.
    doubt: Option<String>,
    /// Its assertions are in the callback of a request that it sends.
    pub is_deferred: bool,
}

/// For a script that could not be followed.
pub(in crate::import::postman) fn count_tests(script: &str) -> usize {
    script.matches("pm.test(").count() + script.matches("tests[").count()
}

/// A name as it reads best: a part that only a run can tell is shown as the expression.
pub(super) fn label(name: &Val) -> Option<String> {
    let part = |part: &Val| match (part.settled(), part.term()) {
        (Val::Const(constant), _) => crate::template::as_text(constant.clone()),
        (_, Some(term)) if !matches!(term.form, Form::Joined(_)) => format!("<{}>", term.bare()),
        _ => "…".to_owned(),
    };
    // A secret must not be filled in.
    let shown =
        |own: &Val| match own.term().and_then(|term| term.name()).filter(|name| crate::secret::is_secret_name(name)) {
            Some(name) => format!("<{name}>"),
            None => part(own),
        };
    Some(one_line(&name.parts().iter().map(shown).collect::<String>())).filter(|name| !name.is_empty() && name != "…")
}

impl Machine {
    pub(super) fn in_test(&mut self, name: Option<String>, body: impl FnOnce(&mut Self)) {
        let outer = self.test.replace(Test { name, ..Test::default() });
        let was_trying = std::mem::take(&mut self.is_trying);
        body(self);
        let has_response = self.current.is_some();
        if let Some(test) = self.test.as_mut().filter(|test| test.unread.is_empty() && !test.is_deferred) {
            // With no assertion, a test still fails if its code throws.
            test.unread.extend(test.doubt.take().filter(|_| !test.has_asserted));
            test.checks.extend(presence(&test.touched, &test.checks).into_iter().filter(|_| has_response));
        }
        self.is_trying = was_trying;
        if let Some(test) = std::mem::replace(&mut self.test, outer).filter(|_| !self.is_dry) {
            self.record(test);
        }
    }

    /// `tests[name] = value`
    pub(super) fn old_test(&mut self, name: &Val, value: &Val) {
        self.in_test(label(name), |own| own.assert(truthy(value)));
    }

    pub(super) fn assert(&mut self, cond: Cond) {
        if self.test.is_none() {
            let cond = if self.is_trying { Cond::Unknown } else { cond };
            return self.in_test(None, |own| own.assert(cond));
        }
        let around = |cond: Cond, frame: &Frame| match frame {
            Frame::If(guard) => guard.clone().implies(cond),
            Frame::Each(list) => Cond::Every(list.clone(), cond.into()),
        };
        let checks = self.frames.iter().rev().fold(cond, around).checks();
        let checks = checks.filter(|checks| !self.is_trying && (self.current.is_some() || checks.is_empty()));
        let overlaps = |path: String| self.changed.iter().any(|part| path.starts_with(part) || part.starts_with(&path));
        let checks =
            checks.filter(|checks| !checks.iter().flat_map(Check::paths).map(ToString::to_string).any(overlaps));
        match (checks, &mut self.test) {
            (Some(checks), Some(test)) if !self.is_dry => {
                test.has_asserted = true;
                test.checks.extend(checks.into_iter().filter(|check| !test.checks.contains(check)).collect::<Vec<_>>());
            }
            _ => self.leave_statement(),
        }
    }

    fn record(&mut self, test: Test) {
        if test.is_deferred && !test.has_asserted && test.unread.is_empty() {
            return;
        }
        self.source.assertions += 1;
        if !test.unread.is_empty() {
            let text = test.unread.join(" ");
            let script = self.statement.as_ref().map(|node| shorten(node.script(), LONGEST_SCRIPT).into_owned());
            let task =
                SAY.say(self.lang, "script_task", &[("assertion", &text), ("script", &script.unwrap_or_default())]);
            let (name, task) = (test.name.clone(), Some(task).filter(|_| self.current.is_some()));
            self.report(Uncovered { name, text, reason: SAY.say(self.lang, "untranslated", &[]), task });
        } else {
            self.source.translated += 1;
            if test.checks.is_empty() {
                let name = test.name.clone().unwrap_or_else(|| self.source_in_hand());
                self.source.notes.insert(SAY.say(self.lang, "always_holds", &[("name", &name)]));
            }
        }
        let Some(call) = self.current.and_then(|current| self.source.calls.get_mut(current)) else { return };
        let expectation = |check| Expectation { clause: test.name.clone(), ..Expectation::new(check) };
        call.step.checks.extend(simplified(test.checks).into_iter().map(expectation));
    }

    fn source_in_hand(&self) -> String {
        self.statement.as_ref().map(|node| node.text().trim().to_owned()).unwrap_or_default()
    }

    /// Reports the statement in hand as not carried over.
    pub(super) fn leave_statement(&mut self) {
        let text = self.source_in_hand();
        match &mut self.test {
            _ if self.is_dry => {}
            Some(test) if test.unread.contains(&text) => {}
            Some(test) => test.unread.push(text),
            None => self.leave(text, "unfollowed"),
        }
    }

    /// The same for one that changes `object`. Later code sees what no check would, so what it asserts of that is left too.
    pub(super) fn leave_change(&mut self, object: &Val) {
        self.changed.extend(object.term().filter(|term| term.is_path()).map(|term| term.text.clone()));
        if let Val::Host(part) = object {
            self.alter(part);
        }
        self.leave_statement();
    }

    pub(super) fn leave(&mut self, text: String, reason: &str) {
        self.report(Uncovered { name: None, text, reason: SAY.say(self.lang, reason, &[]), task: None });
    }

    pub(super) fn leave_script(&mut self, script: &str, reason: &str) {
        self.source.assertions += count_tests(script);
        self.leave(script.trim().to_owned(), reason);
    }

    fn report(&mut self, gap: Uncovered) {
        let of_call = self.current.and_then(|current| self.source.calls.get_mut(current));
        let gaps = of_call.map_or(&mut self.early, |call| &mut call.uncovered);
        if gap.task.is_some() || gaps.iter().all(|own| own.text != gap.text) {
            gaps.push(gap);
        }
    }

    /// Grows with each report, so that one cause is not reported again by the statements around it.
    pub(super) fn gaps(&self) -> usize {
        let of_call =
            self.current.and_then(|current| self.source.calls.get(current)).map_or(0, |call| call.uncovered.len());
        of_call + self.early.len() + self.test.as_ref().map_or(0, |test| test.unread.len())
    }

    pub(super) fn touch(&mut self, path: &str) {
        let touched = self.test.as_mut().map_or(&mut self.touched, |test| &mut test.touched);
        if self.frames.is_empty() && !self.is_trying && !touched.iter().any(|own| own == path) {
            touched.push(path.to_owned());
        }
    }

    /// A script that throws is a failure too, even if each of its tests would hold.
    pub(super) fn require_touched(&mut self) {
        let touched = std::mem::take(&mut self.touched);
        let call = self.current.and_then(|current| self.source.calls.get_mut(current));
        let Some(step) = call.map(|call| &mut call.step).filter(|step| !step.checks.is_empty()) else { return };
        let checks: Vec<Check> = step.checks.iter().map(|own| Check::clone(&own.check)).collect();
        let clause = Some(SAY.say(self.lang, "script_reads", &[]));
        let expectation = |check| Expectation { clause: clause.clone(), ..Expectation::new(check) };
        step.checks.extend(presence(&touched, &checks).into_iter().map(expectation));
    }

    pub(super) fn doubt_test(&mut self) {
        let text = self.source_in_hand();
        self.test.iter_mut().for_each(|test| test.doubt = Some(text.clone()));
    }

    /// `pm.expect(a === b);` looks like an assertion, and is none.
    pub(super) fn note_if_idle(&mut self, chain: &Chain) {
        if !chain.has_asserted {
            let note = SAY.say(self.lang, "asserts_nothing", &[("code", &shorten(&self.source_in_hand(), 100))]);
            self.source.notes.insert(note);
        }
    }
}

/// Checks that the `touched` parts are there, for those where none of `checks` would fail already.
fn presence(touched: &[String], checks: &[Check]) -> Vec<Check> {
    let is_below = |text: &str, part: &str| [".", "["].iter().any(|step| text.contains(&format!("{part}{step}")));
    let needs = |side: &Check, part: &str| {
        let mut paths =
            side.subjects().into_iter().filter(|own| matches!(own, Subject::Path(_))).map(ToString::to_string);
        let is_whole = matches!(side.test, check::Test::ConformsTo(_)) && part == "$";
        is_whole
            || paths.any(|path| {
                is_below(&path, part) || (path == part && (part == "$" || side.test != check::Test::Missing))
            })
    };
    // As a check prints them, which is how the paths of `checks` are compared.
    let touched: Vec<String> = touched.iter().filter_map(|part| Some(Subject::parse(part).ok()?.to_string())).collect();
    let is_implied = |part: &&String| {
        touched.iter().any(|deeper| is_below(deeper, part))
            || checks.iter().any(|check| check.sides().iter().all(|side| needs(side, part)))
    };
    let written = touched
        .iter()
        .filter(|part| !is_implied(part))
        // `$` alone would also read CSV.
        .map(|part| if part == "$" { "$ == parse_json(body)".to_owned() } else { format!("{part} is not null") });
    written.filter_map(|text| Check::parse(&text).ok()).collect()
}

/// Leaves out what the test's other checks make needless.
fn simplified(checks: Vec<Check>) -> Vec<Check> {
    let texts: Vec<String> = checks.iter().map(ToString::to_string).collect();
    let says = |text: String| texts.contains(&text);
    let is_filled = |side: &Check| {
        let text = side.to_string();
        let Some(array) = text.strip_prefix("count(").and_then(|rest| rest.strip_suffix("[*]) == 0")) else {
            return false;
        };
        let sizes = texts.iter().filter_map(|text| text.strip_prefix(&format!("length({array}) "))?.split_once(' '));
        sizes
            .filter_map(|(test, size)| Some((test, size.parse::<u32>().ok()?)))
            .any(|(test, size)| test == ">" || (size > 0 && [">=", "=="].contains(&test)))
    };
    // `$.id missing or $.id != null`, beside a check that `$.id` exists.
    let is_there =
        |side: &Check| side.to_string().strip_suffix(" missing").is_some_and(|part| says(format!("{part} exists")));
    let is_typed = |check: &Check| {
        check
            .to_string()
            .strip_suffix(" is not object")
            .is_some_and(|part| says(format!("{part} is array")) || says(format!("{part} is string")))
    };
    let shorter =
        |check: &Check| check.sides().into_iter().filter(|side| !is_filled(side) && !is_there(side)).reduce(Check::or);
    checks
        .iter()
        .filter(|check| !is_typed(check))
        .map(|check| shorter(check).unwrap_or_else(|| check.clone()))
        .collect()
}
