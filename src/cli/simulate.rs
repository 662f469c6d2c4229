//! `fleetmix simulate`.

use super::{Failure, Output, Question};

const EXAMPLES: &str = "Examples:
  fleetmix simulate chat.yaml";

/// Replay requests against the planned fleet, to test its latency targets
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
