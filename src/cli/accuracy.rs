//! `fleetmix accuracy`.

use super::{Failure, Output};

const EXAMPLES: &str = "Examples:
  fleetmix accuracy results.csv";

/// Score the predictions against measurements
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(_args: Args) -> Result<(), Failure> {
    Err(Failure::Other("not built yet".into()))
}
