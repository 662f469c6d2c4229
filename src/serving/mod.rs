//! From the cost of a step to each workload's deployments and their capacity.
//!
//! [`Menu::new`] does it for a whole scenario, and [`Promise::capacity`] for one replica.

mod buffer;
mod candidates;
mod capacity;
mod jobs;
mod menu;
mod predict;
mod profile;
mod promise;
mod queue;
mod rejection;
mod server;
mod trace_peaks;

pub use candidates::Candidate;
pub use capacity::*;
pub use jobs::*;
pub use menu::*;
pub use promise::Promise;
pub use rejection::*;
pub(crate) use server::Prefill;
pub use server::Server;
