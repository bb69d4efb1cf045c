//! `run`.

use clap::Args;

use crate::context::{Context, Failure};

#[derive(Args)]
pub(crate) struct RunArgs {}

pub(crate) async fn run(args: RunArgs, context: &Context) -> Result<u8, Failure> {
    todo!()
}
