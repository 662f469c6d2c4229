//! The answer, what it costs, and the check that judges any plan with no solver.

mod fleet;

pub use fleet::*;
