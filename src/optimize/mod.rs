//! Finds the cheapest plan, and proves how far from the optimum it can be.

mod settings;

pub use settings::*;

use crate::scenario::Scenario;
use crate::serving::Menu;

/// Finds the cheapest plan. It has passed `plan::check`.
pub fn optimize(_scenario: &Scenario, _menu: &Menu, _options: &Options) -> Result<Solved, Error> {
    Err(Error::Solver("the optimiser is not built yet".into()))
}
