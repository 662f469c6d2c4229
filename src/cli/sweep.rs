//! `fleetmix sweep`.

use super::{Failure, Output, Question};

const EXAMPLES: &str = "Examples:
  fleetmix sweep chat.yaml";

/// Show how the answer moves with an input
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(_args: Args) -> Result<(), Failure> {
    Err(Failure::Other("not built yet".into()))
}
