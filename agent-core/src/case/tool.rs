//! The kinds of step that are not requests.

use serde_json::{Map, Value};

/// A step that uses something that the project file defines: `db: NAME` and its `with`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ToolStep {
    pub kind: ToolKind,
    pub name: String,
    pub with: Map<String, Value>,
}

/// To add a kind, add it here, to `ALL` and to `keys::ACTIONS`. The compiler then asks for its traits here, its
/// table in `Project::tool_names`, and its work in `tools::run`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ToolKind {
    Db,
    Command,
    Logs,
}

/// All that the rest of the program asks about a kind.
pub(crate) struct Traits {
    /// In a case file: `db: NAME`.
    pub key: &'static str,
    /// In the project file: `[query.NAME]`.
    pub table: &'static str,
    pub may_write: bool,
    /// Its result is about the steps before it, so it is skipped when one of them went wrong.
    pub follows_earlier_steps: bool,
}

impl ToolKind {
    const ALL: [Self; 3] = [Self::Db, Self::Command, Self::Logs];

    pub(super) fn of_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.traits().key == key)
    }

    pub(crate) fn traits(self) -> Traits {
        match self {
            Self::Db => Traits { key: "db", table: "query", may_write: false, follows_earlier_steps: false },
            Self::Command => Traits { key: "command", table: "command", may_write: true, follows_earlier_steps: false },
            Self::Logs => Traits { key: "logs", table: "logs", may_write: false, follows_earlier_steps: true },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::ToolKind;
    use crate::case::keys::ACTIONS;

    #[test]
    fn a_case_file_can_name_every_kind_and_no_other() {
        let keys: Vec<_> =
            ["request"].into_iter().chain(ToolKind::ALL.map(|kind| kind.traits().key)).chain(["use"]).collect();
        assert_eq!(keys, ACTIONS);
    }
}
