//! `merge`.

use clap::Args;

use crate::context::{Context, Failure};

#[derive(Args)]
pub(crate) struct MergeArgs {}

pub(crate) async fn merge(args: MergeArgs, context: &Context) -> Result<u8, Failure> {
    todo!()
}
