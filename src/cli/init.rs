//! `fleetmix init`.

use super::Failure;

const EXAMPLES: &str = "Examples:
  fleetmix init";

/// Write a commented scenario to start from
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {}

pub(super) fn run(_args: Args) -> Result<(), Failure> {
    Err(Failure::Other("not built yet".into()))
}
