//! `fleetmix plan`.

use super::{Failure, Output, Question};

const EXAMPLES: &str = "Examples:
  fleetmix plan chat.yaml
  fleetmix plan chat.yaml --out report
  fleetmix plan chat.yaml --set workloads.chat.traffic.peak=\"200 req/s\"";

/// Find what to buy, when, and what it will cost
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
