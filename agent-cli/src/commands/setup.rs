//! `init`, `doctor` and `operations`.

use clap::Args;

use crate::context::{Context, Failure};

#[derive(Args)]
pub(crate) struct InitArgs {}

pub(crate) async fn init(args: InitArgs, context: &Context) -> Result<u8, Failure> {
    todo!()
}

#[derive(Args)]
pub(crate) struct DoctorArgs {}

pub(crate) async fn doctor(args: DoctorArgs, context: &Context) -> Result<u8, Failure> {
    todo!()
}

#[derive(Args)]
pub(crate) struct OperationsArgs {}

pub(crate) async fn operations(args: OperationsArgs, context: &Context) -> Result<u8, Failure> {
    todo!()
}
