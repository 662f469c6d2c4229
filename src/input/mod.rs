//! Files to checked types.

pub mod calibration;
pub mod jobs;
pub mod measurements;
pub mod model_config;
pub mod requests;
pub mod series;
pub mod trace;
