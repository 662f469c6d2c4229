//! Seeded replays of a planned fleet.

pub mod requests;
pub mod spot;
