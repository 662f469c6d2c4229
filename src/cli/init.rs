//! `fleetmix init`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Failure, note, print};
use crate::input::STARTER;

const EXAMPLES: &str = "Examples:
  fleetmix init scenario.yaml && fleetmix plan scenario.yaml
  fleetmix init | less";

/// Write a commented scenario to start from
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The new file to write [default: standard output]
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> Result<(), Failure> {
    let Some(file) = args.file else { return print(STARTER) };
    let name = file.display();
    write_new(&file).map_err(|cause| match cause.kind() {
        io::ErrorKind::AlreadyExists => {
            Failure::Input(format!("{name} already exists\n  try: another name"))
        }
        _ => Failure::Other(format!("cannot write {name}: {cause}")),
    })?;
    note(format_args!("wrote {name}; plan it with: fleetmix plan {name}"));
    Ok(())
}

/// Writes the starter whole or not at all, and never over a file.
fn write_new(path: &Path) -> io::Result<()> {
    let written = std::fs::File::create_new(path)?.write_all(STARTER.as_bytes());
    written.inspect_err(|_| drop(std::fs::remove_file(path)))
}
