//! Statements, and calls of the script's own functions.

use std::rc::Rc;

use super::choice::choose;
use super::compare::{defined, truthy};
use super::machine::Frame;
use super::syntax::Node;
use super::{Closure, Cond, Machine};
use crate::import::postman::value::Val;

#[derive(Default)]
pub(super) enum Flow {
    #[default]
    Next,
    Continue,
    Break,
    Return(Val),
}

impl Machine {
    pub(super) fn block(&mut self, node: &Node) -> Flow {
        self.sequence(&node.children)
    }

    pub(super) fn sequence(&mut self, statements: &[Rc<Node>]) -> Flow {
        for function in statements.iter().filter(|child| child.is_function()) {
            let closure = Closure { node: function.clone(), scope: self.scope };
            self.declare(function.text_of("name"), Val::Function(closure), false);
        }
        let mut flows = statements.iter().map(|statement| self.execute(statement));
        flows.find(|flow| !matches!(flow, Flow::Next)).unwrap_or_default()
    }

    pub(super) fn execute(&mut self, node: &Rc<Node>) -> Flow {
        let outer = self.statement.replace(node.clone());
        let flow = self.deeper(|machine| machine.statement(node));
        self.statement = outer;
        flow
    }

    pub(super) fn execute_field(&mut self, node: &Node, field: &str) -> Flow {
        node.get(field).map(|child| self.execute(child)).unwrap_or_default()
    }

    fn statement(&mut self, node: &Rc<Node>) -> Flow {
        match node.kind() {
            "empty_statement" | "function_declaration" | "debugger_statement" => {}
            "expression_statement" => node.children.iter().for_each(|child| drop(self.perform(child))),
            "lexical_declaration" | "variable_declaration" => self.declarations(node),
            "statement_block" | "else_clause" => {
                let outer = self.enter(false);
                let flow = self.block(node);
                self.scope = outer;
                return flow;
            }
            "if_statement" => {
                let cond = truthy(&self.field(node, "condition"));
                return self.branch(
                    cond,
                    |own| own.execute_field(node, "consequence"),
                    |own| own.execute_field(node, "alternative"),
                );
            }
            "switch_statement" => return self.switch(node),
            "try_statement" => return self.attempt(node),
            "for_statement" | "while_statement" => return self.counted_loop(node),
            "for_in_statement" => return self.loop_over(node),
            "throw_statement" => {
                self.assert(Cond::Always(false));
                return Flow::Return(Val::Unknown);
            }
            "continue_statement" if node.children.is_empty() => return Flow::Continue,
            "break_statement" if node.children.is_empty() => {
                self.tally_break();
                return Flow::Break;
            }
            "return_statement" => {
                let value = node.children.first().map_or(Val::Undefined, |child| self.evaluate(child));
                self.returns += 1;
                return Flow::Return(value);
            }
            _ => self.abandon(node),
        }
        Flow::Next
    }

    /// An expression whose value is not used, so it is there for its effect. One that is not known must be reported.
    pub(super) fn perform(&mut self, node: &Rc<Node>) -> Val {
        let gaps = self.gaps();
        let value = if node.kind() == "call_expression" { self.call(node, true) } else { self.evaluate(node) };
        let is_followed = match (node.kind(), &value) {
            (_, Val::Chain(chain)) => {
                self.note_if_idle(chain);
                true
            }
            ("assignment_expression" | "augmented_assignment_expression" | "update_expression" | "string", _) => true,
            (kind, value) => is_done(value, kind == "member_expression"),
        };
        if !is_followed && gaps == self.gaps() {
            self.leave_statement();
        }
        value
    }

    fn declarations(&mut self, node: &Node) {
        let is_var = node.kind() == "variable_declaration";
        for declarator in node.children.iter().filter(|child| child.kind() == "variable_declarator") {
            let value = declarator.get("value").map(|value| self.evaluate(value));
            if matches!(value, Some(Val::Unknown)) {
                self.doubt_test();
            }
            // A second `var x;` leaves `x` as it is.
            if value.is_some() || !is_var || self.look_up(declarator.text_of("name")).is_none() {
                declarator
                    .get("name")
                    .into_iter()
                    .for_each(|name| self.bind(name, value.clone().unwrap_or(Val::Undefined), is_var));
            }
        }
    }

    /// Declares a name, or each name of `{a, b: c}` or `[a, b]`.
    pub(super) fn bind(&mut self, pattern: &Rc<Node>, value: Val, is_var: bool) {
        match pattern.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => self.declare(pattern.text(), value, is_var),
            "assignment_pattern" | "object_assignment_pattern" => {
                let value = match value {
                    Val::Undefined => self.field(pattern, "right"),
                    Val::Term(ref term) if term.reads_response => {
                        choose(defined(&value), value, self.field(pattern, "right"))
                    }
                    value => value,
                };
                pattern.get("left").into_iter().for_each(|left| self.bind(left, value.clone(), is_var));
            }
            "object_pattern" | "array_pattern" => {
                // Those at the start are counted, as in `[, payload]`.
                let written = pattern.text().replace(char::is_whitespace, "");
                let named = written.get(1..).unwrap_or_default().trim_start_matches(',');
                let (skipped, has_holes) = (written.len().saturating_sub(named.len() + 1), named.contains(",,"));
                for (index, part) in pattern.children.iter().enumerate() {
                    let key = part.get("key").or(part.get("left")).unwrap_or(part);
                    let key = match pattern.kind() {
                        _ if has_holes || key.kind() == "computed_property_name" => Val::Unknown,
                        "array_pattern" => Val::Const((index + skipped).into()),
                        _ => Val::text(key.text().trim_matches(['"', '\''])),
                    };
                    let member = self.member(&value, &key);
                    self.bind(part.get("value").unwrap_or(part), member, is_var);
                }
            }
            _ => pattern.children.iter().for_each(|part| self.bind(part, Val::Unknown, is_var)),
        }
    }

    /// The `catch` is taken to be for a body that is not JSON. A check on such a body never passes, so what the
    /// `catch` assigns does not matter.
    fn attempt(&mut self, node: &Node) -> Flow {
        let handler = node.get("handler");
        let was_trying = self.is_trying;
        self.is_trying |= handler.is_some();
        let flow = self.execute_field(node, "body");
        self.is_trying = was_trying;
        if let Some(handler) = handler {
            let parses = ["JSON.parse(responseBody)", ".json()", ".text())"]
                .iter()
                .any(|call| node.text_of("body").contains(call));
            let cond = if parses { Cond::of("$ exists".to_owned(), []).not() } else { Cond::Unknown };
            let before: Vec<_> = self.outward().map(|(index, scope)| (index, scope.values.clone())).collect();
            let outer = self.enter(false);
            self.declare(handler.text_of("parameter"), Val::Unknown, false);
            self.under(Frame::If(cond), |own| own.execute_field(handler, "body"));
            self.scope = outer;
            for (index, values) in before.into_iter().filter(|_| parses) {
                self.scopes.get_mut(index).into_iter().for_each(|scope| scope.values.clone_from(&values));
            }
        }
        node.get("finalizer").into_iter().for_each(|finalizer| drop(self.execute_field(finalizer, "body")));
        flow
    }

    /// Reports code that cannot be followed, and finds the tests and the variables that depend on it.
    pub(super) fn abandon(&mut self, node: &Rc<Node>) {
        let gaps = self.gaps();
        self.under(Frame::If(Cond::Unknown), |own| {
            for child in &node.children {
                let is_statement = ["statement", "declaration", "block"].iter().any(|end| child.kind().ends_with(end));
                if is_statement { drop(own.execute(child)) } else { drop(own.evaluate(child)) }
            }
        });
        if gaps == self.gaps() {
            self.leave_statement();
        }
    }

    /// With `for_effect`, the body of `() => …` counts as a statement.
    pub(super) fn invoke(&mut self, function: &Val, arguments: &[Val], for_effect: bool) -> Val {
        let Val::Function(Closure { node, scope }) = function else { return Val::Unknown };
        let (frames, mark, newest, returns) = (self.frames.len(), self.writes.len(), self.scopes.len(), self.returns);
        let outer = std::mem::replace(&mut self.scope, *scope);
        self.enter(true);
        let listed = node.get("parameters").into_iter().flat_map(|list| &list.children);
        for (index, parameter) in listed.chain(node.get("parameter")).enumerate() {
            self.bind(parameter, arguments.get(index).cloned().unwrap_or(Val::Undefined), false);
        }
        let value = match node.get("body") {
            Some(body) if body.kind() == "statement_block" => match self.block(body) {
                Flow::Return(value) => value,
                _ => Val::Undefined,
            },
            Some(body) => {
                let statement = self.statement.replace(body.clone());
                let value = if for_effect { self.perform(body) } else { self.evaluate(body) };
                self.statement = statement;
                value
            }
            None => Val::Unknown,
        };
        let may_have_left = self.frames.len() > frames;
        self.frames.truncate(frames);
        (self.scope, self.returns) = (outer, returns);
        if may_have_left {
            self.doubt_writes(mark, newest);
        }
        if may_have_left && !matches!(value, Val::Undefined if for_effect) { Val::Unknown } else { value }
    }
}

/// Whether all is known of what a statement with this value did. Reading a property does something only in Chai.
fn is_done(value: &Val, is_property: bool) -> bool {
    match value {
        Val::Chain(_) => true,
        Val::Choice(choice) => choice.ways.iter().all(|way| is_done(way, is_property)),
        Val::Unknown => false,
        _ => !is_property,
    }
}
