//! A statement as it was said, before its words are tied to calls and fields.

use serde_json::Value;

use crate::check::{Check, Comparison, JsonPath, Kind};
use crate::task::Call;
use crate::task::reader::words::class::Class;
use crate::task::reader::words::token::Token;

#[derive(Debug, Clone, Default)]
pub(crate) struct Statement {
    pub subjects: Vec<Mention>,
    /// An action on the subjects.
    pub verb: Option<String>,
    pub identity: Option<String>,
    /// The identity came first, so it may be meant for what follows too.
    pub identity_leads: bool,
    /// What is looked at; each entry is the words for one thing.
    pub topics: Vec<Vec<Part>>,
    pub predicates: Vec<Predicate>,
    /// "… within 500 ms", after another predicate.
    pub deadline: Option<Predicate>,
    pub negations: usize,
    /// The negation came before the topic, so it may reach over an "and".
    pub negation_leads: bool,
    /// A topic was named after the predicate: "3 items", "a valid amount".
    pub topic_follows: bool,
    /// A copula came after the topic, which is then what an "and is …" goes on about.
    pub topic_is_subject: bool,
    /// It opens with a verb that may be an order: "return the amount", 给出金额.
    pub may_be_order: bool,
    /// Its comparison is a sign such as `>=`, so its value is meant as it is written.
    pub is_code: bool,
    /// The classes of the words that framed it.
    pub frame: Vec<Class>,
}

impl Statement {
    pub(crate) fn has(&self, class: Class) -> bool {
        self.frame.contains(&class)
    }

    pub(crate) fn has_any(&self, classes: &[Class]) -> bool {
        classes.iter().any(|&class| self.has(class))
    }

    pub(crate) fn is_negated(&self) -> bool {
        self.negations > 0
    }
}

#[derive(Debug, Clone)]
pub(crate) enum Mention {
    Request(Call),
    /// "The former" (0) or "the latter" (1).
    OfTwo(usize),
    /// The call that one of those stands for.
    Earlier(Call),
    Id {
        id: String,
        thing: Option<String>,
    },
}

#[derive(Debug, Clone)]
pub(crate) enum Part {
    /// A word for a field, or for the subject itself.
    Name(Token),
    /// A name that neither the spec nor a response has shown.
    Unheard(String),
    /// The name in `errno = 104`, which only a response can place.
    Awaited(Token),
    Path(JsonPath),
    Http,
    Duration,
    Header(String),
}

#[derive(Debug, Clone)]
pub(crate) enum Operand {
    Number(Value, Option<Unit>),
    /// `404` or `4xx`, said in words or as a class.
    Status(String),
    Boolean(bool),
    Null,
    /// Quoted text, an id, a word for an enum value, or any word where only a value can stand.
    Text(Token),
    /// A field of another subject; with no words, the same field.
    Other(Box<Mention>, Vec<Part>),
    /// Another field of the same response.
    Field(Vec<Part>),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Unit {
    Money,
    Counter,
    Characters,
    Elements,
    Milliseconds(u32),
    /// Fits only a field whose name or description has this word.
    Own(String),
}

#[derive(Debug, Clone)]
pub(crate) struct Predicate {
    pub test: Said,
    pub negated: bool,
    /// The comparison was spelt out ("equals", `==`), and is more than a bare "is".
    pub explicit: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum Said {
    Compare(Comparison, Operand),
    Range(Operand, Operand),
    OneOf(Vec<Operand>),
    /// One value for each subject, or for each topic.
    Respectively(Vec<Operand>),
    Starts(Operand),
    Ends(Operand),
    Contains(Vec<Operand>),
    Matches(String),
    Is(Kind),
    Exists,
    Empty,
    Valid,
    /// The subjects agree with each other.
    Same,
    Json,
    Conforms,
    Sorted {
        descending: bool,
    },
    Unique,
    Rule(String),
    /// Written in the check language.
    Raw(Box<Check>),
}

impl From<Said> for Predicate {
    fn from(test: Said) -> Self {
        Self { test, negated: false, explicit: true }
    }
}
