//! `fleetmix calibrate`.

use std::path::{Path, PathBuf};

use super::hardware::{Calibrated, Results};
use super::progress::Spinner;
use super::{Failure, Output};
use crate::analysis::accuracy::Accuracy;
use crate::analysis::calibrate::calibrate;
use crate::input::read_calibration;
use crate::report::Files;
use crate::report::calibrate::{Outcome, file};

const EXAMPLES: &str =
    "A few results correct only the chip and model measured. Results on 30 or more chip and model
pairs refit every constant.

Examples:
  fleetmix calibrate results.csv
  fleetmix calibrate runs/*.json --gpu h100 --gpus 4 --precision fp8 --output ours.yaml
  fleetmix calibrate more.csv --calibration ours.yaml --output both.yaml";

const USUAL_NAME: &str = "calibration.yaml";

/// Fit the predictions to your own benchmark results
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    results: Results,
    /// Where to write the calibration [default: calibration.yaml, in the --out folder if there is one]
    #[arg(short = 'o', long = "output", value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    file: Option<PathBuf>,
    #[command(flatten)]
    calibrated: Calibrated,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: Args) -> Result<(), Failure> {
    let (catalog, mut inputs) = args.calibrated.catalog()?;
    let measurements = args.results.read(&catalog, &mut inputs)?;
    let usual = || args.output.folder().unwrap_or(Path::new("")).join(USUAL_NAME);
    let path = args.file.clone().unwrap_or_else(usual);
    let name = path.file_name().and_then(|name| name.to_str()).filter(|_| !path.is_dir());
    let name = name.ok_or_else(|| {
        Failure::Input(format!("{} is a folder\n  try: --output {USUAL_NAME}", path.display()))
    })?;

    let calibrated = {
        let _spinner = Spinner::start("fitting");
        calibrate(&measurements, &catalog.calibration)
            .map_err(|error| Failure::Input(error.to_string()))?
    };
    if args.file.is_none() && path.exists() && !inputs.contains(&path) {
        keep_earlier_work(&path, &calibrated.calibration)?;
    }
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    Files::default().bytes(name, file(&calibrated.calibration)).write(folder, &inputs)?;

    let outcome = Outcome {
        before: Accuracy::new(&measurements, &catalog.calibration),
        after: Accuracy::new(&measurements, &calibrated.calibration),
        calibrated: &calibrated,
        file: path.display().to_string(),
    };
    inputs.push(path);
    args.output.emit("calibrate", &outcome.json(), &outcome.document(), &inputs)
}

/// A file that the user did not name is replaced only if no correction in it would be lost.
fn keep_earlier_work(path: &Path, new: &crate::catalog::Calibration) -> Result<(), Failure> {
    let is_superseded = read_calibration(path).is_ok_and(|earlier| {
        let is_kept = |old| new.corrections.iter().any(|each| each.replaces(old));
        earlier.corrections.iter().all(is_kept)
    });
    if is_superseded {
        return Ok(());
    }
    let path = path.display();
    Err(Failure::Input(format!(
        "{path} holds other work, which would be lost\n  try: --output {path} to replace it, or \
         --calibration {path} with another --output to add to it"
    )))
}
