//! `import`: what it writes, and that the cases then do what the source did.

mod curl;
mod docs;
mod files;
mod flows;
mod har;
mod model;
mod public;
mod requests;
mod scripts;
mod support;
mod tables;
mod values;
mod wire;
mod workbooks;
