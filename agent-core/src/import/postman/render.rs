//! A value as JSON, as a template of a case, or as a side of a check.

use serde_json::Value;

use super::value::{Form, MOST_PARTS, Ty, Val};
use crate::template::{self, as_text};

const MOST_DEPTH: usize = 60;

impl Val {
    /// The value as JSON, with what `leaf` makes of each term.
    pub(super) fn to_json(&self, leaf: &mut dyn FnMut(&Self) -> Option<Value>) -> Option<Value> {
        self.json_within(leaf, &mut MOST_PARTS.clone(), 0)
    }

    fn json_within(
        &self,
        leaf: &mut dyn FnMut(&Self) -> Option<Value>,
        room: &mut usize,
        depth: usize,
    ) -> Option<Value> {
        *room = room.checked_sub(1).filter(|_| depth < MOST_DEPTH)?;
        match self {
            Self::Array(_) => self.items()?.iter().map(|item| item.json_within(leaf, room, depth + 1)).collect(),
            Self::Object(_) => {
                let fields = self.fields()?.into_iter().filter(|(_, field)| !matches!(field, Self::Undefined));
                fields.map(|(key, field)| Some((key, field.json_within(leaf, room, depth + 1)?))).collect()
            }
            _ => leaf(self),
        }
    }

    /// The value, if all of it is known now.
    pub(super) fn constant(&self) -> Option<Value> {
        self.to_json(&mut |leaf| if let Self::Const(value) = leaf.settled() { Some(value.clone()) } else { None })
    }

    /// As a case's `vars` or `json` would hold it.
    pub(super) fn template(&self) -> Option<Value> {
        self.to_json(&mut |leaf| match leaf {
            Self::Const(value) => Some(template::escape_value(value)),
            Self::Term(term) if matches!(&term.form, Form::Joined(parts) if parts.len() == 1) => {
                Some(format!("{}:string}}", leaf.text_template()?.strip_suffix('}')?).into())
            }
            _ => leaf.text_template().map(Value::from),
        })
    }

    /// As it stands inside other text of a request.
    pub(super) fn text_template(&self) -> Option<String> {
        match self {
            Self::Const(value) => Some(template::escape(&as_text(value.clone()))),
            Self::Term(term) if term.reads_response || term.ty == Ty::Date => None,
            Self::Term(term) => match &term.form {
                Form::Joined(parts) => parts.iter().map(Self::text_template).collect(),
                _ => Some(format!("${{{}}}", term.bare())),
            },
            Self::Json(inner) if inner.term().is_some_and(|term| term.ty != Ty::Text) => inner.text_template(),
            _ => None,
        }
    }

    /// The text of `JSON.stringify`. A value that only a run can tell is taken to need no escapes.
    pub(super) fn stringified(&self) -> Self {
        const HOLE: &str = "\u{f8f1}";
        let mut holes = Vec::new();
        let json = self.to_json(&mut |leaf| match (leaf, leaf.ty()) {
            (Self::Const(constant), _) => Some(constant.clone()),
            (Self::Term(_), Ty::Text | Ty::Number) => {
                let quote = Self::text(if leaf.ty() == Ty::Text { "\"" } else { "" });
                holes.push([quote.clone(), leaf.clone(), quote]);
                Some(HOLE.into())
            }
            _ => None,
        });
        let Some(text) = json.map(|json| json.to_string()) else { return Self::Unknown };
        let (mut holes, hole) = (holes.into_iter(), format!("\"{HOLE}\""));
        Self::joined(
            text.split(&hole).flat_map(|text| [Self::text(text)].into_iter().chain(holes.next().into_iter().flatten())),
        )
    }

    /// As a side of a check.
    pub(super) fn operand(&self) -> Option<String> {
        match self {
            Self::Term(term) => Some(term.text.clone()),
            Self::Array(_) if self.template().is_none() => {
                let items = self.items()?.into_iter().map(|item| Some(item.term()?.text.clone()));
                Some(format!("[{}]", items.collect::<Option<Vec<_>>>()?.join(", ")))
            }
            _ => self.template().map(|value| value.to_string()),
        }
    }
}
