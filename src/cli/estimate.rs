//! `fleetmix estimate`.

use super::{Failure, Output};

const EXAMPLES: &str = "Examples:
  fleetmix estimate --model llama-3.3-70b";

/// Show what one replica delivers, its cost a token, and the gate that limits it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(_args: Args) -> Result<(), Failure> {
    Err(Failure::Other("not built yet".into()))
}
