//! `fleetmix explain`.

use super::{Failure, Output, Question};

const EXAMPLES: &str = "Examples:
  fleetmix explain chat.yaml";

/// Say why this mix, why not the others, and what each rule costs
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
