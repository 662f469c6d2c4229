//! `fleetmix accuracy`.

use super::hardware::{Calibrated, Results};
use super::{Failure, Output};
use crate::analysis::accuracy::Accuracy;
use crate::report;

const EXAMPLES: &str = "Examples:
  fleetmix accuracy results.csv --out scores
  fleetmix accuracy run.json --gpu h100 --gpus 4 --calibration calibration.yaml";

/// Score the predictions against measurements
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    results: Results,
    #[command(flatten)]
    calibrated: Calibrated,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: Args) -> Result<(), Failure> {
    let (catalog, mut inputs) = args.calibrated.catalog()?;
    let measurements = args.results.read(&catalog, &mut inputs)?;
    let accuracy = Accuracy::new(&measurements, &catalog.calibration);
    let (json, document) =
        (report::accuracy::json(&accuracy), report::accuracy::document(&accuracy));
    args.output.emit("accuracy", &json, &document, &inputs)
}
