//! `chat`.

use clap::Args;

use crate::context::{Context, Failure};

#[derive(Args)]
pub(crate) struct ChatArgs {}

pub(crate) async fn chat(args: ChatArgs, context: &Context) -> Result<u8, Failure> {
    todo!()
}
