//! No offer gives more nodes than it has.
//!
//! For each offer:  reserved + on-demand + spot ≤ max_nodes,  on-demand ≤ max_on_demand_nodes

use crate::optimize::model::{Gate, Given, PeriodModel};
use crate::optimize::problem::{Problem, Rental};
use crate::optimize::program::{Program, known};

pub(super) fn add(program: &mut Program, period: &mut PeriodModel) {
    let offers = &period.problem.scenario.offers;
    let mut ways = vec![0; offers.len()];
    period.rentals.iter().for_each(|(rental, _)| ways[rental.offer] += 1);
    for (id, [off_spot, on_spot]) in period.held_by_offer().into_iter().enumerate() {
        let Some(limit) = offers[id].max_nodes.map(f64::from) else { continue };
        // With one way to rent and nothing else to decide, the variable's own limit says it.
        if ways[id] > 1 || known(&period.given.reserved[id]).is_none_or(|held| held > limit) {
            period.supply_rows.insert(id, program.require((off_spot + on_spot).leq(limit)));
        }
    }
}

/// The most nodes that a rental can add.
pub(in crate::optimize) fn most_rented(problem: &Problem, given: &Given, rental: Rental) -> f64 {
    let offer = &problem.scenario.offers[rental.offer];
    let limit = |nodes: Option<u32>| nodes.map_or(f64::INFINITY, f64::from);
    let unsold = limit(offer.max_nodes) - known(&given.reserved[rental.offer]).unwrap_or(0.0);
    let at_short_notice = limit(offer.max_on_demand_nodes.filter(|_| !rental.spot));
    let behind = [Gate::Ported(&offer.accelerator.vendor), Gate::Provider(&offer.provider)];
    if behind.iter().any(|gate| given.gates.get(gate).is_some_and(|open| known(open) == Some(0.0)))
    {
        return 0.0;
    }
    problem.enough_nodes[rental.offer].min(unsold).min(at_short_notice)
}
