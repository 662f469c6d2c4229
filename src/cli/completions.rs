//! `fleetmix completions`.

use clap::CommandFactory;

use super::{Command, Failure, print};

const EXAMPLES: &str = "Examples:
  fleetmix completions bash > ~/.local/share/bash-completion/completions/fleetmix
  fleetmix completions fish > ~/.config/fish/completions/fleetmix.fish";

/// Print the script that gives a shell tab completion
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub(super) fn run(args: Args) -> Result<(), Failure> {
    // Into memory first, because the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Command::command(), "fleetmix", &mut script);
    print(script)
}
