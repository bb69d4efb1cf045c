//! The values that a task writes out, whether or not it is understood.

use serde_json::Value;

use super::class::Class;
use super::lexicon::Phrasebook;
use super::scan::{Form, is_method, scan};
use super::token::tokens;

/// A number in digits, quoted text, an id or a JSON body.
pub(crate) struct Literal {
    pub text: String,
    pub value: Value,
    /// It follows an order such as "create" in its sentence, with no word of expectation between them.
    pub is_sent: bool,
}

pub(crate) fn literals(task: &str) -> Vec<Literal> {
    let (mut literals, mut is_sent, mut expects) = (Vec::new(), false, false);
    for token in tokens(&scan(task), &Phrasebook::default()) {
        if token.form == Form::Stop || token.is_any(&[Class::And, Class::Comma]) {
            (is_sent, expects) = (is_sent && token.form != Form::Stop, false);
        } else if token.is_any(&[Class::Modal, Class::Check, Class::Returns, Class::FailsWith])
            && !is_method(&token.text)
        {
            (is_sent, expects) = (false, true);
        } else if token.is_any(&[Class::Act, Class::Remove, Class::Lookup]) {
            is_sent = !expects;
        }
        let value = match token.form {
            Form::Number(number) if token.text.contains(|c: char| c.is_ascii_digit()) => number,
            Form::Json(json) => json,
            Form::Quoted | Form::Code | Form::Path => token.text.as_str().into(),
            _ => continue,
        };
        literals.push(Literal { text: token.text, value, is_sent });
    }
    literals
}
