//! Finding an agent that goes round in circles.
//!
//! A call repeats another when its name and arguments are the same. Across turns the reply must be the same too, since
//! a new answer is progress.

use crate::json;
use crate::outcome::ToolUse;
use crate::template;

const LONGEST_CYCLE: usize = 4;
/// A cycle comes round twice; a single call three times, because one retry is ordinary.
const LONGEST_LOOP: usize = LONGEST_CYCLE * 2;

#[derive(Debug, PartialEq)]
pub(super) struct Loop {
    /// Such as `a → b → a → b`.
    pub calls: String,
    /// Where it began, from 1.
    pub first_turn: usize,
}

struct Said {
    input: String,
    response: String,
}

#[derive(Default)]
pub(super) struct Watch {
    turns: Vec<Said>,
    /// The latest calls, each with the index of its turn.
    recent: Vec<(usize, ToolUse)>,
}

impl Watch {
    /// The first loop that this turn's calls close.
    pub(super) fn turn(&mut self, input: &str, response: &str, calls: &[ToolUse]) -> Option<Loop> {
        let turn = self.turns.len();
        self.turns.push(Said { input: input.to_owned(), response: response.to_owned() });
        let mut found = None;
        for call in calls {
            if self.recent.len() == LONGEST_LOOP {
                self.recent.remove(0);
            }
            self.recent.push((turn, call.clone()));
            found = found.or_else(|| (1..=LONGEST_CYCLE).find_map(|cycle| self.closed(cycle)));
        }
        found
    }

    fn closed(&self, cycle: usize) -> Option<Loop> {
        let calls = self.recent.get(self.recent.len().checked_sub((cycle * 2).max(3))?..)?;
        let repeats = calls.iter().zip(calls.iter().skip(cycle)).all(|(earlier, later)| self.repeats(earlier, later));
        let first_turn = calls.first().filter(|_| repeats)?.0 + 1;
        Some(Loop {
            calls: calls.iter().map(|(_, call)| call.name.as_str()).collect::<Vec<_>>().join(" → "),
            first_turn,
        })
    }

    fn repeats(&self, (earlier_turn, earlier): &(usize, ToolUse), (later_turn, later): &(usize, ToolUse)) -> bool {
        let (Some(before), Some(now)) = (self.turns.get(*earlier_turn), self.turns.get(*later_turn)) else {
            return false;
        };
        let no_progress =
            || before.response == now.response && !(before.input == now.input && is_asked_for(later, &now.input));
        earlier.name == later.name
            && json::same(&earlier.arguments, &later.arguments)
            && (earlier_turn == later_turn || no_progress())
    }
}

/// A user who asks about the same thing in the same words should get the same call.
fn is_asked_for(call: &ToolUse, input: &str) -> bool {
    let mut values = call.arguments.as_object().into_iter().flat_map(|arguments| arguments.values().cloned());
    values.any(|value| Some(template::as_text(value)).is_some_and(|text| !text.is_empty() && input.contains(&text)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each turn is (input, response, calls), and each call a letter with a digit for its argument.
    fn last_loop(turns: &[(&str, &str, &str)]) -> Option<(String, usize)> {
        let call = |text: &str| ToolUse { name: text[..1].into(), arguments: json!({"id": &text[1..]}) };
        let mut watch = Watch::default();
        let loops: Vec<_> = (turns.iter())
            .map(|(input, response, calls)| {
                watch.turn(input, response, &calls.split_whitespace().map(call).collect::<Vec<_>>())
            })
            .collect();
        loops.into_iter().next_back()?.map(|found| (found.calls, found.first_turn))
    }

    #[test]
    fn loops_within_a_turn_are_named() {
        for (calls, named) in [
            ("a1 a1 a1", "a → a → a"),
            ("c1 a1 b1 a1 b1 c2", "a → b → a → b"),
            ("a b c a b c", "a → b → c → a → b → c"),
        ] {
            assert_eq!(last_loop(&[("order 1", "ok", calls)]), Some((named.into(), 1)));
        }
    }

    #[test]
    fn one_retry_and_work_on_different_things_are_no_loop() {
        for calls in ["a1 a1", "a1 a2 a3", "a1 b1 a2 b2", "a1 b1 a1"] {
            assert_eq!(last_loop(&[("go", "ok", calls)]), None, "{calls}");
        }
    }

    #[test]
    fn across_turns_a_loop_needs_the_same_replies() {
        let stuck = [("hi", "hello", ""), ("refund", "wait", "a1"), ("well?", "wait", "a1"), ("well?", "wait", "a1")];
        assert_eq!(last_loop(&stuck), Some(("a → a → a".into(), 2)));
        let swinging = [("p", "x", "a1"), ("q", "y", "b1"), ("r", "x", "a1"), ("s", "y", "b1")];
        assert_eq!(last_loop(&swinging), Some(("a → b → a → b".into(), 1)));
        assert_eq!(last_loop(&[("now?", "packed", "a1"), ("now?", "sent", "a1"), ("now?", "there", "a1")]), None);
        assert_eq!(last_loop(&[("is 1 paid?", "yes", "a1"); 3]), None, "the user asked for each of these");
    }
}
