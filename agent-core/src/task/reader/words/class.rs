//! The parts that words play in the grammar. Each is a key under `[classes]` in the lexicon files.

use serde::Deserialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Class {
    // Words that say nothing to test.
    /// May stand anywhere before the predicate: "the", "currently".
    Filler,
    /// May only open a statement: "please", "could you".
    Lead,
    /// May only close one: "now", 吧.
    Tail,
    /// What a look-up is after: "the details". Nothing can be claimed of it.
    Details,
    Polite,
    /// A heading: "expected result".
    Label,
    Directive,
    DirectiveObject,
    OnFailure,

    // The frame of a statement.
    Check,
    Lookup,
    /// Asks for a value: "what", 多少.
    Ask,
    /// Asks whether something is so, expecting that it is.
    Whether,
    /// Asks whether something is there, perhaps hoping that it is not: 有没有.
    Doubt,
    Modal,
    /// Before a state, it may speak of what is due or possible: "needs to be paid", "cannot be cancelled".
    Demand,
    Copula,
    /// A copula that leans on an earlier verb, and so may share its negation.
    Be,
    Not,
    Has,
    Lacks,
    Returns,
    FailsWith,
    Response,
    FieldWord,
    Of,
    For,
    When,
    Pronoun,
    Plural,
    Former,
    Latter,
    Both,
    Neither,
    Every,
    Any,
    Respectively,
    Again,
    Then,
    /// Puts a verb's object before it: 把.
    ObjectMarker,
    /// Stands between a resource and its id: "number", 编号.
    Key,
    /// Introduces a request's body.
    Body,
    /// Introduces a request's header.
    WithHeader,
    As,
    AsEnd,
    Anonymous,
    BadCredentials,
    /// Says that the subject is not there: "the nonexistent order X".
    Absent,
    /// "The same for".
    Repeat,
    Run,
    /// May stand in a command without changing it: "please", "the".
    InCommand,
    /// Tells someone to make a request that is written out.
    Send,
    /// Reports what has happened.
    Past,
    Cases,
    /// Beside a word that picks cases: "module", "tagged".
    Group,

    // Joints.
    And,
    /// An "and" that never joins statements.
    AndNoun,
    But,
    With,
    Or,
    Either,
    Comma,
    Colon,
    Open,
    Close,

    // Predicates. A name that ends in `End` follows its value.
    Eq,
    Ne,
    Gt,
    Ge,
    Lt,
    Le,
    OrMore,
    OrLess,
    Exactly,
    Between,
    To,
    RangeEnd,
    OneOf,
    OneOfEnd,
    NoneOf,
    Than,
    /// Ends a comparison that may be with another thing as well as with a number: "higher than", "different from".
    Like,
    Bigger,
    Smaller,
    Same,
    Different,
    Positive,
    Negative,
    Contains,
    Starts,
    Ends,
    /// Opens "以 … 开头".
    By,
    StartsEnd,
    EndsEnd,
    Matches,
    Exists,
    Missing,
    /// Said of a field, it means that the field exists or does not. Said of a parcel, "missing" means more.
    Presence,
    Null,
    Empty,
    NotEmpty,
    Yes,
    No,
    Number,
    Integer,
    String,
    Boolean,
    Array,
    Object,
    Datetime,
    TypeWord,
    Valid,
    Abnormal,
    Json,
    Conforms,
    Sorted,
    Ascending,
    Descending,
    Unique,

    // What is measured, and in which unit.
    Http,
    /// The HTTP status, unless the body has a field that fits better.
    StatusWord,
    ErrorWord,
    Duration,
    /// A word for the response time that could also be about the thing itself: "takes".
    Elapsed,
    Header,
    HeaderName,
    Length,
    Count,
    Sum,
    Characters,
    Elements,
    Money,
    Counter,
    Milliseconds,
    Seconds,
    Minus,
    Point,

    /// May limit or hedge the rest of its sentence.
    Condition,
    /// May overturn other sentences too.
    Reversal,
    /// A verb that tells someone to change something.
    Act,
    Remove,
    /// Makes a state of a Chinese verb: 已, 了.
    Done,
    Finally,

    // Words of a spec, rather than of a task.
    /// A field that only wraps the real content.
    Wrapper,
    /// Marks a field that does not count in the unit that people say.
    SmallUnit,
    Currency,

    // Given by other tables of the lexicon, and by the project.
    Status,
    State,
    Name,
    Value,
    Resource,
    Verb,
    Rule,
    Identity,
}
