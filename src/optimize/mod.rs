//! Finds the cheapest plan, and proves how far from the optimum it can be.

mod anneal;
mod assemble;
mod clock;
mod constraints;
mod model;
mod problem;
mod program;
mod rounding;
mod search;
mod settings;
mod solver;

pub use settings::*;

use self::clock::Clock;
use crate::scenario::Scenario;
use crate::serving::Menu;

/// Finds the cheapest plan. It has passed [`plan::check`](crate::plan::check).
///
/// # Errors
/// If it is proven that there is no plan, or time runs out before one is found.
pub fn optimize(scenario: &Scenario, menu: &Menu, options: &Options) -> Result<Solved, Error> {
    let clock = Clock::start(options.time_limit, options.interrupt.clone());
    search::run(scenario, menu, options, &clock)
}
