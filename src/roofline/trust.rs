//! How far a prediction can be trusted.

use std::fmt;

use serde::Serialize;

use super::Setup;
use crate::catalog::ModelKind;
use crate::units::Share;

/// The measured error of predictions like this one. It prints as a sentence.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Trust {
    /// The chip's name.
    pub gpu: String,
    /// The kind of model.
    pub kind: ModelKind,
    /// The median error in throughput for the chip's family and that kind, on pairs left out of the
    /// fit. `None` where nothing was measured.
    pub error: Option<Share>,
    /// The error that nine in ten of those measurements were within.
    pub error_p90: Option<Share>,
    /// How many measurements there were.
    pub rows: usize,
    /// The chips that they were made on.
    pub measured_on: Vec<String>,
    /// The user's own measurements of this chip and model that corrected the prediction.
    pub own_rows: usize,
}

impl Setup<'_> {
    /// How far its predictions can be trusted.
    pub fn trust(&self) -> Trust {
        let (family, kind) = (self.accelerator.family, ModelKind::of(self.model));
        let mut errors = self.calibration.errors.iter();
        let known = errors.find(|known| known.family == family && known.kind == kind);
        Trust {
            gpu: self.accelerator.name.clone(),
            kind,
            error: known.map(|known| Share(known.median)),
            error_p90: known.map(|known| Share(known.p90)),
            rows: known.map_or(0, |known| known.rows),
            measured_on: known.map(|known| known.gpus.clone()).unwrap_or_default(),
            own_rows: self.correction().map_or(0, |correction| correction.rows),
        }
    }
}

impl fmt::Display for Trust {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { gpu, kind, rows, own_rows, .. } = self;
        if *own_rows > 0 {
            return write!(
                f,
                "Calibrated on {own_rows} of your measurements of this model on {gpu}."
            );
        }
        let Some((median, p90)) = self.error.zip(self.error_p90) else {
            return write!(f, "There are no measurements of {kind} models on {gpu} or its family.");
        };
        if !self.measured_on.contains(gpu) {
            write!(f, "There are no measurements of {kind} models on {gpu} itself. ")?;
        }
        write!(
            f,
            "Predictions for {kind} models on {} were off by a median {:.0}%, and by more than \
             {:.0}% one time in ten ({rows} measurements left out of the fit).",
            self.measured_on.join(", "),
            median.0 * 100.0,
            p90.0 * 100.0,
        )
    }
}
