//! A pinned offer is held, from the first month in which it can be.
//!
//! For each pin:  reserved + on-demand ≥ its nodes

use crate::optimize::model::PeriodModel;
use crate::optimize::program::Program;

pub(super) fn add(program: &mut Program, period: &mut PeriodModel) {
    let scenario = period.problem.scenario;
    for pin in &scenario.constraints.pin {
        if period.need.when.month >= scenario.offers[pin.offer].available_from {
            let [off_spot, _] = period.held_by_offer().swap_remove(pin.offer);
            program.require(off_spot.geq(f64::from(pin.nodes)));
        }
    }
}
