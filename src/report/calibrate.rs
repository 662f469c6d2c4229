//! What a calibration changed, and its file.

use serde::Serialize;

use super::accuracy::{Summary, errors_table, not_predicted, sections};
use super::{Document, Section};
use crate::analysis::accuracy::{Accuracy, Errors};
use crate::analysis::calibrate::{Calibrated, FOLDS};
use crate::catalog::{Calibration, Measurement, Trial};

/// A calibration, with the measurements as they were predicted before it and after.
pub struct Outcome<'a> {
    /// The calibration.
    pub calibrated: &'a Calibrated<'a>,
    /// Before it.
    pub before: Accuracy<'a>,
    /// After it.
    pub after: Accuracy<'a>,
    /// Where it was written.
    pub file: String,
}

#[derive(Serialize)]
struct Json<'a> {
    file: &'a str,
    before: Errors,
    after: Errors,
    held_out: Option<Summary>,
    calibration: &'a Calibration,
}

/// The text of the file that `--calibration` and a scenario's `calibration` key load.
pub fn file(calibration: &Calibration) -> String {
    let body = serde_yaml::to_string(calibration).expect("a calibration is plain data");
    format!(
        "# Written by `fleetmix calibrate`.\n\
         # A constant is its base times the factors whose conditions hold. For a share of peak, the\n\
         # factors scale the time lost, 1 / share - 1.\n{body}"
    )
}

impl Outcome<'_> {
    /// The answer as JSON.
    pub fn json(&self) -> impl Serialize {
        Json {
            file: &self.file,
            before: self.before.overall(),
            after: self.after.overall(),
            held_out: self.calibrated.held_out.as_ref().map(Summary::new),
            calibration: &self.calibrated.calibration,
        }
    }

    /// The answer for people.
    pub fn document(&self) -> Document {
        let file = &self.file;
        let usage =
            format!("Load it with --calibration {file}, or with a scenario's calibration key.");
        let document = Document::new("Calibration").subtitle(format!("Written to {file}"));
        if let Some(held_out) = &self.calibrated.held_out {
            let method = format!(
                "Every constant was refitted. The errors below come from {FOLDS} further fits, each \
                 scored on the chip and model pairs that were left out of it."
            );
            let opening = Section::new("").sentence(method).sentence(usage);
            return document.section(opening).sections(sections("held-out", held_out));
        }
        let table = |name: &str, accuracy: &Accuracy| {
            let pairs = accuracy.by(|each, _| Some(format!("{} on {}", each.model, each.gpu)));
            errors_table(format!("calibrate-{name}"), "Measured", pairs)
        };
        let scope = "The chip and model pairs below were corrected, and every other prediction is as it was.";
        // A run that was misread would give a wrong correction, so say how each was understood.
        let runs = self.after.by(|each, trial| {
            let Trial { tp, pp, precision, kv_precision, .. } = trial;
            let (Measurement { model, gpu, engine, .. }, gpus) = (each, tp.saturating_mul(*pp));
            Some(format!("{model} in {precision} with a {kv_precision} cache, on {engine}, {gpus} × {gpu} a replica"))
        });
        document
            .section(Section::new("").sentence(scope).sentence(usage))
            .section(Section::new("Read as").bullets(runs.into_keys()))
            .section(Section::new("Median error before").table(table("before", &self.before)))
            .section(
                Section::new("Median error after, on the same rows")
                    .table(table("after", &self.after)),
            )
            .section(not_predicted(&self.after))
    }
}
