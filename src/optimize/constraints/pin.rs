//! A pinned offer is held, from the first month in which it can be.
//!
//! For each pin:  reserved + on-demand ≥ its nodes

use crate::optimize::model::{Given, PeriodModel};
use crate::optimize::problem::{Problem, Rental};
use crate::optimize::program::{Program, known};
use crate::units::Month;

pub(super) fn add(program: &mut Program, period: &mut PeriodModel) {
    let scenario = period.problem.scenario;
    for pin in &scenario.constraints.pin {
        if period.need.when.month >= scenario.offers[pin.offer].available_from {
            let [off_spot, _] = period.held_by_offer().swap_remove(pin.offer);
            program.require(off_spot.geq(f64::from(pin.nodes)));
        }
    }
}

/// The nodes that a pin is known to make a period rent. As a variable's limit, annealing sees them.
pub(in crate::optimize) fn least_rented(
    problem: &Problem,
    given: &Given,
    rental: Rental,
    month: Month,
) -> f64 {
    let scenario = problem.scenario;
    let applies = !rental.spot
        && given.hires.is_empty()
        && month >= scenario.offers[rental.offer].available_from;
    let pins = scenario.constraints.pin.iter().filter(|pin| applies && pin.offer == rental.offer);
    let short =
        pins.filter_map(|pin| Some(f64::from(pin.nodes) - known(&given.reserved[pin.offer])?));
    short.fold(0.0, f64::max)
}
