//! No offer gives more nodes than it has.
//!
//! For each offer:  reserved + on-demand + spot ≤ max_nodes,  on-demand ≤ max_on_demand_nodes

use good_lp::Expression;

use crate::optimize::model::{Given, PeriodModel};
use crate::optimize::problem::{Problem, Rental};
use crate::optimize::program::{Program, Row, known};
use crate::scenario::OfferId;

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

/// For each pool whose spot and on-demand nodes compete, the sum of its offers' limits. The rows
/// are implied, and half a node slack so that they take no price. Annealing keeps them in place of
/// the offers' own, since it does not choose among a pool's offers.
pub(in crate::optimize) fn pooled_supply(program: &mut Program, period: &PeriodModel) -> Vec<Row> {
    let problem = period.problem;
    let mut ways = vec![Vec::new(); problem.scenario.offers.len()];
    period.rentals.iter().for_each(|&way| ways[way.0.offer].push(way));
    let most = |&offer: &OfferId| {
        let each =
            ways[offer].iter().map(|&(rental, _)| most_rented(problem, &period.given, rental));
        each.sum::<f64>().min(unsold(problem, &period.given, offer))
    };
    let pools = problem.pools.iter().filter(|pool| !pool.spot);
    let contested =
        pools.filter(|pool| pool.offers.iter().any(|id| period.supply_rows.contains_key(id)));
    let rows = contested.map(|pool| {
        let rented = pool.offers.iter().flat_map(|&offer| &ways[offer]).map(|&(_, nodes)| nodes);
        program.require(
            rented.sum::<Expression>().leq(pool.offers.iter().map(most).sum::<f64>() + 0.5),
        )
    });
    rows.collect()
}

/// The most nodes that a rental can add.
pub(in crate::optimize) fn most_rented(problem: &Problem, given: &Given, rental: Rental) -> f64 {
    let offer = &problem.scenario.offers[rental.offer];
    let at_short_notice =
        limit(offer.max_on_demand_nodes.filter(|_| !rental.spot && !rental.hired));
    problem.enough_nodes[rental.offer]
        .min(unsold(problem, given, rental.offer))
        .min(at_short_notice)
}

/// An offer's nodes that are not known to be under contract.
fn unsold(problem: &Problem, given: &Given, offer: OfferId) -> f64 {
    limit(problem.scenario.offers[offer].max_nodes) - known(&given.reserved[offer]).unwrap_or(0.0)
}

fn limit(nodes: Option<u32>) -> f64 {
    nodes.map_or(f64::INFINITY, f64::from)
}
