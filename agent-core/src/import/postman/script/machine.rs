//! The state of a translation: JavaScript's variables, and the conditions under which the code in hand runs.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::assertions::Test;
use super::flow::Jump;
use super::sending::{Callback, Sending};
use super::syntax::{self, Node};
use super::tallies::Tally;
use super::variables::Growing;
use super::{Cond, List};
use crate::import::postman::store::{Layer, Store};
use crate::import::postman::value::{Term, Val};
use crate::import::source::{Source, Uncovered};
use crate::phrases::Lang;

/// For one script. Loops over constants are unrolled, so a script could go on for ever.
const MOST_STEPS: usize = 200_000;
const MOST_DEPTH: usize = 160;
/// It lasts from script to script, as Postman's undeclared names do.
pub(super) const GLOBAL: usize = 0;

#[derive(Clone)]
pub(in crate::import::postman) struct Closure {
    pub(super) node: Rc<Node>,
    pub(super) scope: usize,
}

#[derive(Default)]
pub(super) struct Scope {
    parent: Option<usize>,
    is_function: bool,
    pub values: HashMap<String, Val>,
}

/// What stands between the start of the script and the code in hand.
#[derive(Clone)]
pub(super) enum Frame {
    If(Cond),
    Each(Rc<List>),
}

#[derive(Default)]
pub(in crate::import::postman) struct Machine {
    pub source: Source,
    pub store: Store,
    pub lang: Lang,
    pub sending: Sending,
    pub aliases: usize,
    parsed: HashMap<String, Option<Rc<Node>>>,
    pub(super) scopes: Vec<Scope>,
    pub(super) scope: usize,
    pub(super) frames: Vec<Frame>,
    /// Each variable that was assigned, by its scope and name.
    pub(super) writes: Vec<(usize, String)>,
    pub(super) tallies: Vec<Tally>,
    /// The names under which scripts have given `Date` the usual method for `yyyy-MM-dd hh:mm:ss`.
    pub(super) date_formatters: HashSet<String>,
    pub(super) growing: Option<Growing>,
    /// The parts of the body that the script in hand has changed in its own copy.
    pub(super) changed: Vec<String>,
    /// The loop in hand has met a `break`.
    pub(super) has_broken: bool,
    /// How many times the function in hand has met a `return`.
    pub(super) returns: usize,
    /// The parts of the body that the script reads a field of outside any test. It throws where one is not there.
    pub(super) touched: Vec<String>,
    /// For each captured variable, its call and what it was captured from.
    pub(super) origins: HashMap<String, (usize, Rc<Term>)>,
    pub(super) statement: Option<Rc<Node>>,
    pub(super) test: Option<Test>,
    /// Inside a `try`, which would swallow a failed assertion.
    pub(super) is_trying: bool,
    /// A first pass over a loop only finds what it assigns.
    pub(super) is_dry: bool,
    /// The call whose response is in hand.
    pub(super) current: Option<usize>,
    /// Of the request in hand: the first call that it or its scripts make, and its own once it is sent.
    pub(super) first_call: usize,
    pub(super) own_call: Option<usize>,
    pub(super) jumps: Vec<Jump>,
    /// The Postman variables that its scripts set.
    pub(super) keys_set: Vec<String>,
    /// The captures that stand for no Postman variable.
    pub(super) helpers: HashSet<String>,
    /// Of the pre-request scripts, for the call that is still to come.
    pub(super) early: Vec<Uncovered>,
    pub(super) callbacks: Vec<Callback>,
    pub(super) is_in_callback: bool,
    /// What Postman's variables are once the response in hand is gone.
    pub(super) captured: Vec<(Layer, String, Val)>,
    steps: usize,
    depth: usize,
    was_cut: bool,
}

impl Machine {
    pub(in crate::import::postman) fn new(source: Source, lang: Lang) -> Self {
        Self { source, lang, scopes: vec![Scope { is_function: true, ..Scope::default() }], ..Self::default() }
    }

    pub(in crate::import::postman) fn finish(self) -> Source {
        Source { variables: self.store.variables, ..self.source }
    }

    pub(in crate::import::postman) fn run(&mut self, script: &str) {
        (self.steps, self.was_cut) = (0, false);
        let Some(program) = self.parse(script) else { return self.leave_script(script, "bad_script") };
        let (first, own) = (self.scopes.len(), self.current);
        self.scope = GLOBAL;
        self.enter(true);
        self.block(&program);
        self.frames.clear();
        self.require_touched();
        self.writes.clear();
        self.changed.clear();
        self.call_back(first);
        self.current = own;
        if self.was_cut {
            self.leave_script(script, "long_script");
        }
    }

    pub(super) fn parse(&mut self, script: &str) -> Option<Rc<Node>> {
        self.parsed.entry(script.to_owned()).or_insert_with(|| syntax::parse(script)).clone()
    }

    /// `work` one level deeper, unless the script has gone beyond the limits.
    pub(super) fn deeper<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.steps += 1;
        self.was_cut |= self.steps > MOST_STEPS || self.depth > MOST_DEPTH;
        if self.was_cut {
            return T::default();
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Opens a scope inside the one in hand, and gives that.
    pub(super) fn enter(&mut self, is_function: bool) -> usize {
        self.scopes.push(Scope { parent: Some(self.scope), is_function, values: HashMap::new() });
        std::mem::replace(&mut self.scope, self.scopes.len() - 1)
    }

    pub(super) fn outward(&self) -> impl Iterator<Item = (usize, &Scope)> {
        let at = |index: usize| Some((index, self.scopes.get(index)?));
        std::iter::successors(at(self.scope), move |(_, scope)| at(scope.parent?))
    }

    pub(super) fn scope_of(&self, name: &str) -> Option<usize> {
        self.outward().find(|(_, scope)| scope.values.contains_key(name)).map(|(index, _)| index)
    }

    pub(super) fn look_up(&self, name: &str) -> Option<Val> {
        self.outward().find_map(|(_, scope)| scope.values.get(name)).cloned()
    }

    /// `var` belongs to the function, and `let` to the block.
    pub(super) fn declare(&mut self, name: &str, value: Val, is_var: bool) {
        let scope = self.outward().find(|(_, scope)| scope.is_function || !is_var).map_or(GLOBAL, |(index, _)| index);
        self.write(scope, name, value);
    }

    pub(super) fn assign(&mut self, name: &str, value: Val) {
        self.write(self.scope_of(name).unwrap_or(GLOBAL), name, value);
    }

    pub(super) fn write(&mut self, scope: usize, name: &str, value: Val) {
        let value = self.fixed(value, name);
        self.writes.push((scope, name.to_owned()));
        self.scopes
            .get_mut(scope)
            .into_iter()
            .for_each(|scope| drop(scope.values.insert(name.to_owned(), value.clone())));
    }

    /// What was assigned since `mark` may or may not have been, so it is unknown. Scopes from `newest` on are left.
    pub(super) fn doubt_writes(&mut self, mark: usize, newest: usize) {
        for (scope, name) in self.writes.iter().skip(mark).filter(|(scope, _)| *scope < newest) {
            self.scopes
                .get_mut(*scope)
                .into_iter()
                .for_each(|scope| drop(scope.values.insert(name.clone(), Val::Unknown)));
        }
    }

    /// `work` under `frame`; what it assigns outside is unknown afterwards. Also gives the conditions under which it
    /// got to its end.
    pub(super) fn under<T>(&mut self, frame: Frame, work: impl FnOnce(&mut Self) -> T) -> (T, Cond) {
        let (frames, mark, newest) = (self.frames.len(), self.writes.len(), self.scopes.len());
        self.frames.push(frame);
        let result = work(self);
        let reached = conjunction(self.frames.get(frames + 1..).unwrap_or_default());
        self.frames.truncate(frames);
        self.doubt_writes(mark, newest);
        (result, reached)
    }
}

/// That all of the frames' conditions hold; unknown inside a loop.
pub(super) fn conjunction(frames: &[Frame]) -> Cond {
    Cond::all(frames.iter().map(|frame| if let Frame::If(cond) = frame { cond.clone() } else { Cond::Unknown }))
}
