//! `A or B`: a check with several sides, of which one must hold.

use serde_json::{Map, Value};

use super::ast::{Check, Expr, Subject, Test};
use super::compute::Evaluator;
use super::scope::{Judgement, Unreadable};

impl Check {
    /// `self or other`. A quantifier of `self` also covers the sides of `other` that read the same elements.
    pub(crate) fn or(self, other: Self) -> Self {
        let test = match self.test {
            Test::Or(own, rest) => Test::Or(own, Box::new(rest.or(other))),
            own => Test::Or(Box::new(own), Box::new(other)),
        };
        Self { test, ..self }
    }

    /// The checks between its `or`s, or else the check itself.
    pub(crate) fn sides(&self) -> Vec<Self> {
        let (mut sides, mut rest) = (Vec::new(), self);
        while let Test::Or(own, other) = &rest.test {
            sides.push(Self { quantifier: rest.quantifier, left: rest.left.clone(), test: Test::clone(own) });
            rest = other;
        }
        sides.push(rest.clone());
        sides
    }

    /// The sides that are judged apart. In `every $.a[*] is number or $.a[*] is null or $.total == 0` the first two
    /// stay together, because each element may satisfy either.
    pub(super) fn groups(&self) -> Vec<Self> {
        let mut groups: Vec<Self> = Vec::new();
        for side in self.sides() {
            let covers = |group: &Self| group.quantifier.is_some() && side.quantifier.is_none() && group.reaches(&side);
            match groups.iter_mut().rfind(|group| covers(group)) {
                Some(group) => *group = group.clone().or(side),
                None => groups.push(side),
            }
        }
        groups
    }
}

impl Evaluator<'_> {
    /// The first side that holds, or else what each of them saw.
    pub(super) fn either(&self, sides: &[Check]) -> Result<Judgement, Unreadable> {
        let (mut failed, mut unreadable) = (Vec::new(), None);
        for side in sides {
            match self.whole(side).map(|judgement| self.unless_misspelt(side, judgement)) {
                Ok(judgement) if judgement.passed => return Ok(judgement),
                Ok(judgement) => failed.push((side, judgement)),
                Err(why @ Unreadable::Other(_)) => return Err(why),
                // `$.ok == true or http_status == 204` holds for a response without a body.
                Err(why) => unreadable = unreadable.or(Some(why)),
            }
        }
        unreadable.map_or_else(|| Ok(self.none_held(&failed)), Err)
    }

    /// `$.nmae missing or $.nmae is string` would hold for every response, so `missing` gives way to a likely slip.
    fn unless_misspelt(&self, side: &Check, judgement: Judgement) -> Judgement {
        let (true, Test::Missing, Expr::Subject(Subject::Path(path))) = (judgement.passed, &side.test, &side.left)
        else {
            return judgement;
        };
        let gap = self.follow(path).ok().and_then(|followed| followed.selection.end);
        let Some(meant) = gap.and_then(|gap| path.respelt(gap)) else { return judgement };
        let failure = self.absent(Some(meant.to_string()), false);
        Judgement { passed: false, note: failure.note, near_miss: failure.near_miss, ..judgement }
    }

    fn none_held(&self, failed: &[(&Check, Judgement)]) -> Judgement {
        let (mut seen, mut note) = (Map::new(), Some(self.say("no_side", &[])));
        for (number, (side, judgement)) in (1..).zip(failed) {
            seen.extend(judgement.actual.clone().map(|actual| (side.left.to_string(), actual)));
            let absent = judgement.actual.is_none().then(|| self.say("side_absent", &[("left", &side.left)]));
            let own = self.join(absent, judgement.note.clone());
            note = self.join(note, own.map(|own| self.say("side", &[("n", &number), ("note", &own)])));
        }
        let has_one_subject = failed.windows(2).all(|pair| matches!(pair, [(a, _), (b, _)] if a.left == b.left));
        let expected: Vec<Value> = failed.iter().filter_map(|(_, judgement)| judgement.expected.clone()).collect();
        Judgement {
            passed: false,
            expected: (!expected.is_empty()).then_some(Value::Array(expected)),
            actual: if has_one_subject || seen.is_empty() { seen.into_values().next() } else { Some(seen.into()) },
            note,
            near_miss: failed.iter().find_map(|(_, judgement)| judgement.near_miss.clone()),
        }
    }
}
