//! `if` and `switch`. Where the condition is not known, each way is taken under it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::choice::choose;
use super::compare::equal;
use super::machine::Frame;
use super::statements::Flow;
use super::syntax::Node;
use super::{Cond, Machine};
use crate::import::postman::value::Val;

/// One way of an `if`.
struct Way {
    /// How it ended, and the conditions under which it got there.
    end: (Flow, Cond),
    /// The values that it left, by scope and name.
    assigned: HashMap<(usize, String), Val>,
}

impl Machine {
    /// Takes both ways unless `cond` is known. After a way that leaves, the rest runs only on the other.
    pub(super) fn branch(
        &mut self,
        cond: Cond,
        then: impl FnOnce(&mut Self) -> Flow,
        otherwise: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        match cond {
            Cond::Always(true) => return then(self),
            Cond::Always(false) => return otherwise(self),
            _ => {}
        }
        let (first, second) = (self.take_way(&cond, then), self.take_way(&cond.clone().not(), otherwise));
        self.merge(&cond, [&first, &second]);
        let ways = [(cond.clone(), first.end), (cond.not(), second.end)];
        let goes_on = ways.map(|(cond, (flow, reached))| {
            cond.implies(Cond::all([Cond::Always(matches!(flow, Flow::Next)), reached]))
        });
        let goes_on = Cond::all(goes_on);
        if !matches!(goes_on, Cond::Always(true)) {
            self.frames.push(Frame::If(goes_on));
        }
        Flow::Next
    }

    /// Goes one way of an `if`, and then puts back what that assigned.
    fn take_way(&mut self, cond: &Cond, work: impl FnOnce(&mut Self) -> Flow) -> Way {
        let before: Vec<_> = self.outward().map(|(index, scope)| (index, scope.values.clone())).collect();
        let (mark, mut assigned) = (self.writes.len(), HashMap::new());
        let end = self.under(Frame::If(cond.clone()), |own| {
            let flow = work(own);
            let value = |(scope, name): &(usize, String)| own.scopes.get(*scope)?.values.get(name).cloned();
            assigned.extend(own.writes.iter().skip(mark).filter_map(|place| Some((place.clone(), value(place)?))));
            flow
        });
        assigned.retain(|(scope, _), _| before.iter().any(|(own, _)| own == scope));
        for (index, values) in before {
            self.scopes.get_mut(index).into_iter().for_each(|scope| scope.values.clone_from(&values));
        }
        Way { end, assigned }
    }

    /// After an `if`, a name that either way assigned stands for one value or the other. In a loop, or where a way may
    /// have left early, it is unknown.
    fn merge(&mut self, cond: &Cond, ways: [&Way; 2]) {
        let is_plain = ways.iter().all(|way| matches!(way.end, (Flow::Next, Cond::Always(true))))
            && !self.frames.iter().any(|frame| matches!(frame, Frame::Each(_)));
        let places: HashSet<_> = ways.iter().flat_map(|way| way.assigned.keys()).collect();
        for place @ (scope, name) in places {
            let Some(scope) = self.scopes.get_mut(*scope) else { continue };
            let [then, otherwise] =
                ways.map(|way| way.assigned.get(place).or(scope.values.get(name)).cloned().unwrap_or(Val::Undefined));
            let is_known = is_plain && !matches!(cond, Cond::Unknown);
            scope
                .values
                .insert(name.clone(), if is_known { choose(cond.clone(), then, otherwise) } else { Val::Unknown });
        }
    }

    pub(super) fn switch(&mut self, node: &Rc<Node>) -> Flow {
        let value = self.field(node, "value");
        let cases = node.get("body").map(|body| body.children.clone()).unwrap_or_default();
        let tests: Vec<Option<Cond>> =
            cases.iter().map(|case| case.get("value").map(|own| equal(&value, &self.evaluate(own)))).collect();
        for (index, test) in tests.iter().enumerate() {
            let cond = test.clone().unwrap_or_else(|| Cond::any(tests.iter().flatten().cloned()).not());
            // A case runs on into the next until a `break`.
            let bodies = cases
                .iter()
                .skip(index)
                .flat_map(|case| case.children.iter().skip(usize::from(case.get("value").is_some())));
            let body: Vec<Rc<Node>> = bodies.take_while(|own| own.kind() != "break_statement").cloned().collect();
            let run = |own: &mut Self| match own.sequence(&body) {
                Flow::Break => Flow::Next,
                flow => flow,
            };
            match self.branch(cond, run, |_| Flow::Next) {
                Flow::Next => {}
                flow => return flow,
            }
        }
        Flow::Next
    }
}
