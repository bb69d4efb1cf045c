//! The reader: a grammar over the lexicon and the project's words.
//!
//! Text becomes atoms (`scan`), then phrases (`token`), then sentences and their pieces (`cut`). Runs of pieces are
//! parsed as statements in every way that the grammar allows (`head`, `predicate`, `operand`), and each way is given
//! its meaning (`interpret`, `aspect`, `claim`). A run is understood when exactly one meaning comes out, and stays so
//! only if no unknown neighbour could change it (`scope`).

mod aspect;
mod calls;
mod checks;
mod claim;
mod class;
mod consent;
mod context;
mod curl;
mod cursor;
mod cut;
mod doubts;
mod fields;
mod frame;
mod head;
mod interpret;
mod lexicon;
mod literals;
mod mention;
mod nesting;
mod numbering;
mod numeral;
mod operand;
mod pass;
mod predicate;
mod remark;
mod request;
mod scan;
mod scope;
mod shell;
mod subjects;
mod syntax;
mod token;
mod turns;
mod value;
mod vocabulary;

pub(crate) use literals::literals;
pub(super) use turns::Memory;
