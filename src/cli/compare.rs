//! `fleetmix compare`.

use super::{Failure, Output, Question};

const EXAMPLES: &str = "Examples:
  fleetmix compare chat.yaml";

/// Set the plan beside on-demand only, reserving the peak, spot and one vendor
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
