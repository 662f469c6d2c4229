//! `fleetmix schema`.

use super::Failure;

const EXAMPLES: &str = "Examples:
  fleetmix schema";

/// Print the JSON Schema of a scenario, for editors
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {}

pub(super) fn run(_args: Args) -> Result<(), Failure> {
    Err(Failure::Other("not built yet".into()))
}
