//! How far a prediction can be trusted.

use std::fmt;

use serde::Serialize;

use super::Setup;
use crate::catalog::{HeldOut, ModelKind, Stretch};
use crate::units::Share;

/// The measured error of predictions like this one. It prints as a sentence.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Trust {
    /// The chip's name.
    pub gpu: String,
    /// The kind of model.
    pub kind: ModelKind,
    /// The median error in throughput on pairs left out of the fit: that of the chip's family and
    /// that kind of model, or of the layout if it is larger. `None` where nothing was measured.
    pub error: Option<Share>,
    /// The error of the family and kind.
    pub family: Option<HeldOut>,
    /// The chips on which that was measured.
    pub measured_on: Vec<String>,
    /// The error of layouts like this one, if it is more than a split inside one node.
    pub layout: Option<(Stretch, HeldOut)>,
    /// The user's own measurements of this chip and model that corrected the prediction.
    pub own_rows: usize,
}

impl Setup<'_> {
    /// How far its predictions can be trusted.
    pub fn trust(&self) -> Trust {
        let (family, kind) = (self.accelerator.family, ModelKind::of(self.model));
        let mut errors = self.calibration.errors.iter();
        let known = errors.find(|known| known.family == family && known.kind == kind);
        let layout = Stretch::of(self.layout.tp, self.layout.pp)
            .and_then(|stretch| Some((stretch, *self.calibration.layout_errors.get(&stretch)?)));
        let of_layout = layout.map_or(0.0, |(_, error)| error.median);
        Trust {
            gpu: self.accelerator.name.clone(),
            kind,
            error: known.map(|known| Share(known.error.median.max(of_layout))),
            family: known.map(|known| known.error),
            measured_on: known.map(|known| known.gpus.clone()).unwrap_or_default(),
            layout,
            own_rows: self.correction().map_or(0, |correction| correction.rows),
        }
    }
}

impl fmt::Display for Trust {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { gpu, kind, own_rows, .. } = self;
        let off = |HeldOut { rows, median, p90 }| {
            format!(
                "off by a median {:.0}%, and by over {:.0}% one time in ten ({rows} measurements left out of the fit)",
                median * 100.0,
                p90 * 100.0,
            )
        };
        match self.family {
            _ if *own_rows > 0 => {
                write!(f, "Calibrated on {own_rows} of your measurements of this model on {gpu}.")?
            }
            None => {
                write!(f, "There are no measurements of {kind} models on {gpu} or its family.")?
            }
            Some(error) => {
                if !self.measured_on.contains(gpu) {
                    write!(f, "There are no measurements of {kind} models on {gpu} itself. ")?;
                }
                let chips = self.measured_on.join(", ");
                write!(f, "Predictions for {kind} models on {chips} were {}.", off(error))?;
            }
        }
        match self.layout {
            Some((stretch, error)) => write!(f, " Those for {stretch} were {}.", off(error)),
            None => Ok(()),
        }
    }
}
