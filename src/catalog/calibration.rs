//! The fitted constants that turn ideal times into real ones.

use serde::{Deserialize, Serialize};

/// The efficiency constants behind predictions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Calibration {}
