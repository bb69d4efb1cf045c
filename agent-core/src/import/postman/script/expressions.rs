//! Expressions: literals, names, assignments and calls.

use std::rc::Rc;

use indexmap::IndexMap;

use super::choice::choose;
use super::compare::truthy;
use super::machine::Frame;
use super::operators::arithmetic;
use super::syntax::{self, Node};
use super::tallies::Gathering;
use super::{Closure, Cond, Machine};
use crate::import::postman::value::{Term, Val};

impl Machine {
    pub(super) fn evaluate(&mut self, node: &Rc<Node>) -> Val {
        match self.deeper(|machine| machine.expression(node)) {
            Val::List(list) => self.unless_in_loop(list).map_or(Val::Unknown, Val::List),
            value => value,
        }
    }

    pub(super) fn field(&mut self, node: &Node, field: &str) -> Val {
        node.get(field).map(|child| self.evaluate(child)).unwrap_or_default()
    }

    fn expression(&mut self, node: &Rc<Node>) -> Val {
        match node.kind() {
            "parenthesized_expression"
            | "sequence_expression"
            | "expression_statement"
            | "template_substitution"
            | "computed_property_name"
            | "await_expression" => {
                node.children.iter().map(|child| self.evaluate(child)).fold(Val::Unknown, |_, last| last)
            }
            "identifier" | "shorthand_property_identifier" => {
                self.growing.take_if(|growing| growing.name == node.text());
                self.look_up(node.text()).unwrap_or_else(|| self.global(node.text()))
            }
            "undefined" => Val::Undefined,
            "null" | "true" | "false" | "number" => match crate::json::scalar(node.text()) {
                // `1.0` is written `1` in JavaScript, and a long whole number keeps its digits here.
                Some(constant) if !node.text().contains('.') => Val::Const(constant),
                _ => node.text().replace('_', "").parse().map_or(Val::Unknown, Val::number),
            },
            "string" | "template_string" => {
                let part = |child: &Rc<Node>| match child.kind() {
                    "template_substitution" => self.evaluate(child),
                    _ => Val::text(child.characters()),
                };
                Val::joined(node.children.iter().map(part).collect::<Vec<_>>())
            }
            "regex" => syntax::pattern(node.text_of("pattern"), node.text_of("flags"))
                .map_or(Val::Unknown, |pattern| {
                    Val::Regex(Val::text(pattern).into(), node.text_of("flags").contains('g'))
                }),
            "array" => self.array(node),
            "object" => self.object(node, true),
            "arrow_function" | "function_expression" | "method_definition" => {
                Val::Function(Closure { node: node.clone(), scope: self.scope })
            }
            "member_expression" | "subscript_expression" => {
                let (object, key) = self.object_and_key(node);
                self.either_way(&[object], &mut |own, object| {
                    object.first().map_or(Val::Unknown, |object| own.member(object, &key))
                })
            }
            "call_expression" | "new_expression" => self.call(node, false),
            "assignment_expression" | "augmented_assignment_expression" | "update_expression" => self.assignment(node),
            "unary_expression" => self.unary(node),
            "binary_expression" => self.binary(node),
            "ternary_expression" => self.choice(node),
            _ => Val::Unknown,
        }
    }

    fn array(&mut self, node: &Node) -> Val {
        if let [only] = node.children.as_slice()
            && let Some(spread) = only.children.first().filter(|_| only.kind() == "spread_element")
        {
            let whole = self.evaluate(spread);
            return whole.items().map_or_else(|| self.copy_of(&whole), Val::array);
        }
        self.listed(&node.children).map_or(Val::Unknown, Val::array)
    }

    /// The values of a list of expressions, with each `...` spread out.
    fn listed(&mut self, nodes: &[Rc<Node>]) -> Option<Vec<Val>> {
        let values = nodes.iter().map(|node| match node.children.first().filter(|_| node.kind() == "spread_element") {
            Some(spread) => self.evaluate(spread).items(),
            None => Some(vec![self.evaluate(node)]),
        });
        Some(values.collect::<Vec<_>>().into_iter().collect::<Option<Vec<_>>>()?.concat())
    }

    /// One that `lasts` may be read twice, so what is drawn in it gets a name.
    fn object(&mut self, node: &Node, lasts: bool) -> Val {
        let mut fields = IndexMap::new();
        for child in &node.children {
            let key = child.get("key").or(child.get("name")).unwrap_or(child);
            let key = if key.kind().ends_with("identifier") {
                Val::text(key.text())
            } else {
                Val::joined([self.evaluate(key)])
            };
            let spread = child.children.first().filter(|_| child.kind() == "spread_element");
            match (spread.and_then(|spread| self.evaluate(spread).fields()), key.as_str()) {
                (Some(more), _) => fields.extend(more),
                (None, Some(key)) => {
                    let value = self.evaluate(child.get("value").unwrap_or(child));
                    fields.insert(key.to_owned(), if lasts { self.fixed(value, key) } else { value });
                }
                (None, None) => return Val::Unknown,
            }
        }
        Val::object(fields)
    }

    pub(super) fn object_and_key(&mut self, node: &Node) -> (Val, Val) {
        // `prices[i]` is the element in hand, where the list as a whole cannot be used.
        let is_indexed = matches!(self.look_up(node.text_of("index")), Some(Val::Index(..)));
        let mut object = match node.get("object").filter(|_| is_indexed) {
            Some(list) => self.deeper(|own| own.expression(list)),
            None => self.field(node, "object"),
        };
        if node.get("optional_chain").is_some() {
            object = match &object {
                Val::Term(term) if term.is_path() => {
                    Term { optional: [term.optional.clone(), vec![term.text.clone()]].concat(), ..Term::clone(term) }
                        .into()
                }
                Val::Undefined | Val::Const(serde_json::Value::Null) => Val::object(IndexMap::new()),
                _ => object,
            };
        }
        let key =
            if node.get("index").is_some() { self.field(node, "index") } else { Val::text(node.text_of("property")) };
        (object, key)
    }

    pub(super) fn call(&mut self, node: &Rc<Node>, for_effect: bool) -> Val {
        let Some(callee) = node.get("function").or(node.get("constructor")) else { return Val::Unknown };
        let is_method = matches!(callee.kind(), "member_expression" | "subscript_expression");
        let (object, key) =
            if is_method { self.object_and_key(callee) } else { (self.evaluate(callee), Val::Undefined) };
        let written = node.get("arguments").map_or(&[][..], |list| &list.children);
        let arguments = match written {
            // `Math.max(...prices)`
            [only] if only.kind() == "spread_element" && matches!(&object, Val::Host(name) if name == "Math") => {
                only.children.first().map(|list| self.evaluate(list)).map(|list| list.items().unwrap_or(vec![list]))
            }
            [only] if only.kind() == "object" && matches!(&object, Val::Host(name) if name == "pm.request.headers") => {
                Some(vec![self.object(only, self.sending.is_read_back)])
            }
            _ => self.listed(written),
        };
        let Some(arguments) = arguments else { return Val::Unknown };
        let (key, receiver) = (is_method.then_some(&key), callee.get("object"));
        let is_own = matches!(object, Val::Function(_));
        let all = [vec![object], arguments].concat();
        let mut apply = |own: &mut Self, all: &[Val]| match all {
            [object, arguments @ ..] => own.apply(object, key, arguments, receiver, for_effect),
            [] => Val::Unknown,
        };
        if is_own { apply(self, &all) } else { self.either_way(&all, &mut apply) }
    }

    /// Calls `object`, or its method `key`.
    fn apply(
        &mut self,
        object: &Val,
        key: Option<&Val>,
        arguments: &[Val],
        receiver: Option<&Rc<Node>>,
        for_effect: bool,
    ) -> Val {
        let known = match (object, key.map(Val::as_str)) {
            (Val::Function(_), None) => Some(self.invoke(object, arguments, for_effect)),
            (Val::Validator(schema), None) => arguments.first().map(|value| self.conforms(value, schema, false).into()),
            (Val::Host(name), None) => self.call_host(name, arguments),
            (Val::Host(owner), Some(Some(name))) => self.call_host(&self.host_name(owner, name), arguments),
            (Val::Chain(chain), Some(Some(name))) => Some(self.chai(chain, name, Some(arguments))),
            (_, Some(Some(name))) => match object.fields().and_then(|mut fields| fields.shift_remove(name)) {
                Some(function) => Some(self.invoke(&function, arguments, for_effect)),
                None => self.method(object, name, arguments, receiver),
            },
            _ => None,
        };
        known.unwrap_or_else(|| {
            // It may change what it is given, and call what it is given any number of times.
            for argument in arguments.iter().chain([object]) {
                spoil(argument);
                if let Val::Function(_) = argument {
                    self.each_of(&Val::Unknown, &mut |own, _, _| {
                        own.invoke(argument, &[Val::Unknown, Val::Unknown, Val::Unknown], true);
                        super::statements::Flow::Next
                    });
                }
            }
            Val::Unknown
        })
    }

    fn assignment(&mut self, node: &Node) -> Val {
        let Some(target) = node.get("left").or(node.get("argument")) else { return Val::Unknown };
        let given = if node.get("right").is_some() { self.field(node, "right") } else { Val::number(1.0) };
        if node.text_of("operator") == "+=" && self.draw_on(target.text(), &given) {
            return self.look_up(target.text()).unwrap_or_default();
        }
        let (value, result) = match node.text_of("operator") {
            "" | "=" => {
                self.tally(target.text(), &Gathering::Assign, &given);
                (given.clone(), given)
            }
            operator => {
                let symbol = operator.strip_suffix('=').or(operator.get(..1)).unwrap_or_default();
                let (before, is_step) = (self.evaluate(target), node.get("right").is_none());
                if symbol == "+" {
                    self.tally(target.text(), &Gathering::Add, &given);
                }
                let sides = [if is_step { before.numeric() } else { before.clone() }, given];
                let after = self.either_way(&sides, &mut |_, sides| match sides {
                    [left, right] => arithmetic(left, symbol, right),
                    _ => Val::Unknown,
                });
                (after.clone(), if is_step && node.text().ends_with(operator) { before } else { after })
            }
        };
        match target.kind() {
            "identifier" => self.assign(target.text(), value),
            "member_expression" | "subscript_expression" => {
                let (object, key) = self.object_and_key(target);
                self.put(&object, &key, Some(value));
            }
            _ => self.bind(target, value, true),
        }
        result
    }

    /// Sets a field, or with no value deletes it.
    pub(super) fn put(&mut self, object: &Val, key: &Val, value: Option<Val>) {
        match (object, key.as_str(), value) {
            (Val::Host(name), _, Some(value)) if name == "tests" => self.old_test(key, &value),
            (Val::Host(name), Some(key), Some(Val::Function(own)))
                if name == "Date.prototype" && super::dates::is_formatter(own.node.text()) =>
            {
                self.date_formatters.insert(key.to_owned());
            }
            (Val::Object(fields), Some(key), Some(value)) => {
                let value = if self.frames.is_empty() { self.fixed(value, key) } else { Val::Unknown };
                fields.borrow_mut().iter_mut().for_each(|fields| drop(fields.insert(key.to_owned(), value.clone())));
            }
            (Val::Object(fields), Some(key), None) if self.frames.is_empty() => {
                fields.borrow_mut().iter_mut().for_each(|fields| drop(fields.shift_remove(key)));
            }
            (Val::Object(_) | Val::Array(_), ..) => spoil(object),
            _ => self.leave_change(object),
        }
    }

    fn choice(&mut self, node: &Node) -> Val {
        let test = self.field(node, "condition");
        if test.term().is_some_and(|term| term.text == super::random::COIN) {
            let ways = Val::array(["consequence", "alternative"].map(|field| self.field(node, field)).to_vec());
            return self.member(&ways, &Val::between(0, 1));
        }
        let cond = truthy(&test);
        if let Cond::Always(holds) = cond {
            return self.field(node, if holds { "consequence" } else { "alternative" });
        }
        let [then, otherwise] = [(cond.clone(), "consequence"), (cond.clone().not(), "alternative")]
            .map(|(cond, field)| self.under(Frame::If(cond), |own| own.field(node, field)).0);
        choose(cond, then, otherwise)
    }
}

pub(super) fn spoil(value: &Val) {
    match value {
        Val::Array(items) => drop(items.take()),
        Val::Object(fields) => drop(fields.take()),
        _ => {}
    }
}
