//! The fleet stays within its power, and within what liquid cooling can carry away.
//!
//! Σ node power × nodes held ≤ max_power,  and likewise over liquid-cooled nodes

use crate::optimize::model::PeriodModel;
use crate::optimize::program::Program;

pub(super) fn add(program: &mut Program, period: &mut PeriodModel) {
    let rules = &period.problem.scenario.constraints;
    for (limit, liquid_only) in [(rules.max_power, false), (rules.max_liquid_cooled_power, true)] {
        if let Some(limit) = limit {
            let kilowatts = period.held(|_, offer| {
                f64::from(offer.liquid_cooled || !liquid_only) * offer.node_power.0 / 1000.0
            });
            let row = program.require(kilowatts.leq(limit.0 / 1000.0));
            period.watched.push(row);
        }
    }
}
