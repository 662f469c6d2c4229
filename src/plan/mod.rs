//! The answer, what it costs, and the check that judges any plan with no solver.

mod fleet;
mod pricing;
mod total;

pub use fleet::*;
pub use pricing::*;
pub use total::*;
