//! Questions that take more than one prediction or solve.

pub mod accuracy;
pub mod calibrate;
pub mod compare;
pub mod conflict;
pub mod decision;
mod effort;
pub mod estimate;
pub mod explain;
pub mod mix;
pub mod rules;
pub mod sweep;
pub mod trials;
