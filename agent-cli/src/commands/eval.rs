//! `eval`.

use clap::Args;

use crate::context::{Context, Failure};

#[derive(Args)]
pub(crate) struct EvalArgs {}

pub(crate) async fn eval(args: EvalArgs, context: &Context) -> Result<u8, Failure> {
    todo!()
}
