//! What a script's value is known to be before anything runs: a constant, or an expression of the check language.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;
use serde_json::{Map, Value};

use super::script::{Chain, Choice, Closure, Cond, List, Moment};
use crate::check::Expr;
use crate::template::as_text;

/// A script can double a value in each round of a loop.
const LONGEST_TEXT: usize = 256 << 10;
pub(super) const MOST_PARTS: usize = 50_000;

/// Shared between names, as in JavaScript. `None` once something unknown has changed it.
pub(super) type Shared<T> = Rc<RefCell<Option<T>>>;

#[derive(Clone, Default)]
pub(super) enum Val {
    /// Whatever depends on it is not translated.
    #[default]
    Unknown,
    Undefined,
    NaN,
    /// `null`, a boolean, a number or a string.
    Const(Value),
    Array(Shared<Vec<Val>>),
    Object(Shared<IndexMap<String, Val>>),
    Term(Rc<Term>),
    /// A boolean.
    Cond(Cond),
    /// Some value that is truthy when this holds.
    Truth(Cond),
    /// A whole number that is above the given one when this holds, and else that: -1 for `indexOf`, 0 for a length.
    Position(Cond, i64),
    /// An array that is empty unless this holds.
    Kept(Cond),
    /// The result of `match`: the text, and the pattern.
    Match(Rc<[Val; 2]>),
    /// An `<input>` or a `<meta>` that cheerio has found: the attribute that holds its value, and that value.
    Field(&'static str, Rc<Val>),
    /// The bytes of this text, as CryptoJS or a `Buffer` holds them.
    Bytes(Rc<Val>),
    /// `Object.keys` of it.
    Keys(Rc<Term>),
    SortedKeys(Rc<Term>),
    List(Rc<List>),
    /// `JSON.stringify` of it.
    Json(Rc<Val>),
    TypeOf(Rc<Term>),
    /// Its pattern, as text, and whether it has the flag `g`.
    Regex(Rc<Val>, bool),
    /// What the library `moment` gives.
    Moment(Moment),
    /// One of two values.
    Choice(Rc<Choice>),
    /// What `ajv.compile` makes of this schema.
    Validator(Rc<Val>),
    Function(Closure),
    /// A part of Postman's sandbox, by its dotted name.
    Host(String),
    Chain(Rc<Chain>),
    /// The counter of a loop over this array; with an offset, of a loop that compares neighbours.
    Index(String, Option<i64>),
    /// `Math.random() * scale + offset`
    Random {
        scale: f64,
        offset: f64,
    },
}

/// A value that only a run can tell.
#[derive(Clone, Default)]
pub(super) struct Term {
    /// As a check writes it.
    pub text: String,
    pub ty: Ty,
    pub form: Form,
    pub reads_response: bool,
    /// It comes from the clock or from chance.
    pub draws: bool,
    /// What it is under the environment that was imported.
    pub known: Option<Val>,
    /// The paths before each `?.` on the way to it.
    pub optional: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Ty {
    #[default]
    Any,
    Text,
    Number,
    /// Milliseconds since 1970.
    Date,
    /// An array that a script made of the response.
    List,
}

#[derive(Clone, Default)]
pub(super) enum Form {
    #[default]
    Computed,
    Path,
    /// A header, a cookie, a field of a form or a piece of a text, which may be absent.
    Member,
    /// With the call and the path that it was captured from, so that a part of it can be captured too.
    Variable(String, Option<(usize, Rc<Term>)>),
    /// `.length` of this path, which an object does not have.
    Length(String),
    /// `split` of these arguments.
    Pieces(String),
    /// Text made of these.
    Joined(Vec<Val>),
    /// `+` of two values whose types are not known.
    Sum(Vec<Val>),
    /// The arguments of `at`, which reaches into JSON that a text holds, or into a constant.
    Inside(String),
    /// A digest of CryptoJS, in hex.
    Digest,
    /// A whole number that is drawn from this range.
    Between(i64, i64),
    /// So many characters, drawn from these.
    Drawn(usize, String),
}

impl From<Term> for Val {
    fn from(term: Term) -> Self {
        if term.text.len() > LONGEST_TEXT { Self::Unknown } else { Self::Term(Rc::new(term)) }
    }
}

impl From<&Value> for Val {
    fn from(value: &Value) -> Self {
        match value {
            Value::Array(items) => Self::array(items.iter().map(Self::from).collect()),
            Value::Object(fields) => {
                Self::object(fields.iter().map(|(key, field)| (key.clone(), field.into())).collect())
            }
            scalar => Self::Const(scalar.clone()),
        }
    }
}

impl Term {
    pub(super) fn of_response(text: impl Into<String>, ty: Ty, form: Form) -> Self {
        Self { text: text.into(), ty, form, reads_response: true, ..Self::default() }
    }

    pub(super) fn variable(name: &str, ty: Ty) -> Self {
        Self { text: format!("${{{name}}}"), ty, form: Form::Variable(name.to_owned(), None), ..Self::default() }
    }

    pub(super) fn drawn(text: impl Into<String>, ty: Ty) -> Self {
        Self { text: text.into(), ty, draws: true, ..Self::default() }
    }

    pub(super) fn name(&self) -> Option<&str> {
        if let Form::Variable(name, _) = &self.form { Some(name) } else { None }
    }

    /// Whether a check can say `missing` of it.
    pub(super) fn may_be_absent(&self) -> bool {
        match &self.form {
            Form::Inside(arguments) => *arguments != self.text,
            form => matches!(form, Form::Path | Form::Member),
        }
    }

    pub(super) fn is_path(&self) -> bool {
        matches!(self.form, Form::Path)
    }

    /// As it stands inside `${…}`, where a variable goes by its bare name.
    pub(super) fn bare(&self) -> String {
        static PART: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r#"("(?:[^"\\]|\\.)*")|\$\{([^\W\d][\w.]*)\}"#).ok());
        let bare = PART.as_ref().map(|part| part.replace_all(&self.text, "$1$2").into_owned());
        self.name().map(str::to_owned).or(bare).unwrap_or_default()
    }
}

impl Val {
    pub(super) fn text(text: impl Into<String>) -> Self {
        Some(text.into())
            .filter(|text| text.len() <= LONGEST_TEXT * 16)
            .map_or(Self::Unknown, |text| Self::Const(text.into()))
    }

    pub(super) fn number(number: f64) -> Self {
        crate::json::scalar(&number.to_string()).filter(Value::is_number).map_or(Self::NaN, Self::Const)
    }

    pub(super) fn array(items: Vec<Self>) -> Self {
        Self::Array(Rc::new(RefCell::new(Some(items).filter(|items| items.len() <= MOST_PARTS))))
    }

    pub(super) fn object(fields: IndexMap<String, Self>) -> Self {
        Self::Object(Rc::new(RefCell::new(Some(fields))))
    }

    pub(super) fn term(&self) -> Option<&Rc<Term>> {
        if let Self::Term(term) = self { Some(term) } else { None }
    }

    pub(super) fn items(&self) -> Option<Vec<Self>> {
        if let Self::Array(items) = self { items.borrow().clone() } else { None }
    }

    pub(super) fn fields(&self) -> Option<IndexMap<String, Self>> {
        if let Self::Object(fields) = self { fields.borrow().clone() } else { None }
    }

    /// Itself, or for a setting its value at the time of the import.
    pub(super) fn settled(&self) -> &Self {
        self.term().and_then(|term| term.known.as_ref()).unwrap_or(self)
    }

    pub(super) fn as_str(&self) -> Option<&str> {
        if let Self::Const(Value::String(text)) = self.settled() { Some(text) } else { None }
    }

    pub(super) fn as_f64(&self) -> Option<f64> {
        if let Self::Const(number) = self { number.as_f64() } else { None }
    }

    pub(super) fn is_constant(&self) -> bool {
        matches!(self, Self::Const(_) | Self::Undefined | Self::NaN)
    }

    pub(super) fn ty(&self) -> Ty {
        match self {
            Self::Const(Value::String(_)) | Self::Json(_) => Ty::Text,
            Self::Const(Value::Number(_)) => Ty::Number,
            Self::Term(term) => term.ty,
            _ => Ty::Any,
        }
    }

    /// The expression that `write` makes of the operands of `parts`.
    pub(super) fn computed(parts: &[&Self], ty: Ty, write: impl FnOnce(&[String]) -> String) -> Self {
        let Some(operands) = parts.iter().map(|part| part.operand()).collect::<Option<Vec<_>>>() else {
            return Self::Unknown;
        };
        let terms = || parts.iter().filter_map(|part| part.term());
        let (reads_response, draws) = (terms().any(|term| term.reads_response), terms().any(|term| term.draws));
        Term { text: write(&operands), ty, reads_response, draws, ..Term::default() }.into()
    }

    pub(super) fn applied(function: &str, parts: &[&Self], ty: Ty) -> Self {
        Self::computed(parts, ty, |operands| format!("{function}({})", operands.join(", ")))
    }

    /// [`Self::applied`], and worked out at once as far as its parts are known.
    pub(super) fn folded(function: &str, parts: &[&Self], ty: Ty) -> Self {
        let known: Option<Vec<Self>> = parts.iter().map(|part| Some(Self::from(&part.constant()?))).collect();
        let known = known.and_then(|known| {
            let call = Self::applied(function, &known.iter().collect::<Vec<_>>(), ty);
            Expr::parse_embedded(&call.term()?.text).ok()?.compute(&Map::new()).ok()
        });
        match (Self::applied(function, parts, ty), known.as_ref().map(Self::from)) {
            (_, Some(known)) if parts.iter().all(|part| part.term().is_none()) => known,
            (Self::Term(term), known) => Term { known, ..Term::clone(&term) }.into(),
            _ => Self::Unknown,
        }
    }

    pub(super) fn form(&self) -> Option<&Form> {
        self.term().map(|term| &term.form)
    }

    /// The same term, known to be of that form.
    pub(super) fn in_form(&self, form: Form) -> Self {
        self.term().map_or(self.clone(), |term| Term { form, ..Term::clone(term) }.into())
    }

    /// The text of all the parts, one after another.
    pub(super) fn joined(all: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<Self> = Vec::new();
        let flat = all.into_iter().flat_map(|part| match &part {
            Self::Json(inner) => inner.stringified().parts(),
            _ => part.parts(),
        });
        for part in flat {
            let text = match &part {
                Self::Const(value) => as_text(value.clone()),
                Self::Undefined => "undefined".to_owned(),
                Self::NaN => "NaN".to_owned(),
                Self::Term(term) if term.ty != Ty::Date => {
                    let longer = parts.last().and_then(|before| before.drawn_on(&part));
                    parts.truncate(parts.len() - usize::from(longer.is_some()));
                    parts.push(longer.unwrap_or(part));
                    continue;
                }
                _ => return Self::Unknown,
            };
            match parts.last_mut() {
                Some(Self::Const(Value::String(before))) => before.push_str(&text),
                _ if text.is_empty() => {}
                _ => parts.push(Self::Const(text.into())),
            }
        }
        match parts.as_slice() {
            [] => return Self::text(""),
            [Self::Const(text)] => return Self::text(as_text(text.clone())),
            [only] if only.ty() == Ty::Text => return only.clone(),
            _ => {}
        }
        let Self::Term(term) = Self::applied("concat", &parts.iter().collect::<Vec<_>>(), Ty::Text) else {
            return Self::Unknown;
        };
        let is_plain = parts.len() > 1 && parts.iter().filter_map(Self::term).all(|term| term.name().is_some());
        let quoted = parts.iter().map(Self::text_template).collect::<Option<String>>().filter(|_| is_plain);
        let known: Option<String> = parts.iter().map(|part| part.constant().map(as_text)).collect();
        let text = quoted.map_or(term.text.clone(), |text| Value::from(text).to_string());
        Term { text, known: known.map(Self::text), form: Form::Joined(parts), ..Term::clone(&term) }.into()
    }

    /// The parts of its text, each a constant or a term.
    pub(super) fn parts(&self) -> Vec<Self> {
        match self.form() {
            Some(Form::Joined(parts)) => parts.clone(),
            _ => vec![self.clone()],
        }
    }

    /// `Number(…)`
    pub(super) fn numeric(&self) -> Self {
        match self {
            Self::Const(Value::String(text)) if text.trim().is_empty() => Self::number(0.0),
            Self::Const(Value::String(text)) => text.trim().parse().map_or(Self::NaN, Self::number),
            Self::Const(Value::Null | Value::Bool(false)) => Self::number(0.0),
            Self::Const(Value::Bool(true)) => Self::number(1.0),
            Self::Undefined => Self::NaN,
            Self::Moment(moment) => moment.date().numeric(),
            Self::Const(_) | Self::NaN | Self::Random { .. } => self.clone(),
            Self::Term(term) => match (term.ty, self.parts().as_slice()) {
                (Ty::Number, _) => self.clone(),
                (Ty::Date, _) => Term { ty: Ty::Number, ..Term::clone(term) }.into(),
                (_, [inner]) if inner.ty() == Ty::Number => inner.clone(),
                (_, parts) => {
                    let inner = if let [only] = parts { only } else { self };
                    let Self::Term(number) = Self::applied("number", &[inner], Ty::Number) else {
                        return Self::Unknown;
                    };
                    Term { known: term.known.as_ref().map(Self::numeric), ..Term::clone(&number) }.into()
                }
            },
            _ => Self::Unknown,
        }
    }
}
