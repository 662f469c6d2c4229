//! `fleetmix schema`.

use super::{Failure, print};
use crate::input;

const EXAMPLES: &str = "Examples:
  fleetmix schema > fleetmix.schema.json

Editors that use the YAML language server then complete keys in a scenario that starts with:
  # yaml-language-server: $schema=fleetmix.schema.json";

/// Print the JSON Schema of a scenario, for editors
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {}

pub(super) fn run(_args: Args) -> Result<(), Failure> {
    print(format!("{:#}\n", input::schema()))
}
