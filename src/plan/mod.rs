//! The answer, what it costs, and the check that judges any plan with no solver.

mod accounts;
mod check;
mod contracts;
mod fleet;
mod pricing;
mod shares;
mod total;

pub use accounts::*;
pub use check::{Requirement, Violation, check};
pub(crate) use contracts::*;
pub use fleet::*;
pub use pricing::*;
pub(crate) use shares::*;
pub use total::*;
