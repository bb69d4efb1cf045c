//! `test`, `show` and `resume`.

use clap::Args;

use crate::context::{Context, Failure};

#[derive(Args)]
pub(crate) struct TestArgs {}

pub(crate) async fn test(args: TestArgs, context: &Context) -> Result<u8, Failure> {
    todo!()
}

#[derive(Args)]
pub(crate) struct ShowArgs {}

pub(crate) async fn show(args: ShowArgs, context: &Context) -> Result<u8, Failure> {
    todo!()
}

#[derive(Args)]
pub(crate) struct ResumeArgs {}

pub(crate) async fn resume(args: ResumeArgs, context: &Context) -> Result<u8, Failure> {
    todo!()
}
