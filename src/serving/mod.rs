//! From the cost of a step to each workload's deployments and their capacity.

mod jobs;
mod menu;

pub use jobs::*;
pub use menu::*;
