//! The `guided` planner: code drives, and the model chooses among listed options.
//!
//! Control questions first tell whether the model can read an idiom. One that can gets the whole `menu` and the usual
//! cross-examination. One that cannot would misread a clause in the same way when choosing and when examined, so it is
//! offered only what the clause's own words lean to (`leaning`), and has to confirm that in plain questions (`exam`).

mod ask;
mod choose;
mod controls;
mod drive;
mod exam;
mod forms;
mod leaning;
mod menu;
mod scene;
mod subject;

pub(super) use drive::plan;
pub(super) use exam::examine;

static PROMPTS: crate::prompts::Prompts =
    crate::prompts::Prompts::new(include_str!("../../../data/prompts/guided.toml"));
