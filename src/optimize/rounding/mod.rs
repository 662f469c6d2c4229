//! From a relaxation to whole numbers, by tightening bounds and solving again.

mod branch;
mod cheapest;
mod dive;
mod replicas;

pub(super) use branch::best_first;
pub(super) use cheapest::Cheapest;
pub(super) use dive::{attempt, dive, round_up};
pub(super) use replicas::settle;
