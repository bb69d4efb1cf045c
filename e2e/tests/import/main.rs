//! `import`: what it writes, and that the cases then do what the source did.

mod files;
mod flows;
mod model;
mod public;
mod requests;
mod scripts;
mod support;
