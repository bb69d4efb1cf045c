//! `generate`.

use clap::Args;

use crate::context::{Context, Failure};

#[derive(Args)]
pub(crate) struct GenerateArgs {}

pub(crate) async fn generate(args: GenerateArgs, context: &Context) -> Result<u8, Failure> {
    todo!()
}
