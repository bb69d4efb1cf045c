//! The terminal view.

mod case;
mod run;
mod screen;
#[cfg(test)]
mod tests;

pub(crate) use run::render;
pub(super) use run::render_case;
pub(crate) use screen::Look;
