//! `scenario`.

use clap::Args;

use crate::context::{Context, Failure};

#[derive(Args)]
pub(crate) struct ScenarioArgs {}

pub(crate) async fn scenario(args: ScenarioArgs, context: &Context) -> Result<u8, Failure> {
    todo!()
}
