//! What a whole plan costs: the figure that the optimiser minimises.

use itertools::Itertools;

use super::{Plan, Pricing, rent};
use crate::scenario::Scenario;
use crate::units::{Share, Usd};

/// The plan's present cost, blended over the outlooks as the scenario's `risk` asks.
pub fn total(scenario: &Scenario, plan: &Plan) -> Usd {
    blend(scenario, &outlook_totals(scenario, plan))
}

/// The plan's present cost in each outlook: contracts new and existing, rentals and porting.
///
/// A rental that cannot be had costs nothing here; [`check`](super::check) rejects it.
pub fn outlook_totals(scenario: &Scenario, plan: &Plan) -> Vec<Usd> {
    let pricing = Pricing::new(scenario);
    let fixed = pricing.existing_total() + porting_cost(scenario, plan);
    let mut totals: Vec<Usd> = (0..scenario.outlooks.len())
        .map(|outlook| {
            let contracts = plan.commitments.iter().map(|each| {
                pricing.contract(each.offer, each.term, each.start, outlook).charged
                    * f64::from(each.nodes)
            });
            fixed + contracts.sum()
        })
        .collect();
    for (when, periods) in plan.months() {
        totals[when.outlook] += rent(scenario, periods) * pricing.discount(when.month);
    }
    totals
}

/// (1 − aversion) × the expected cost + aversion × the mean of the worst tail.
pub(crate) fn blend(scenario: &Scenario, totals: &[Usd]) -> Usd {
    let aversion = scenario.risk.aversion.0;
    expected(scenario, totals) * (1.0 - aversion) + worst_tail(scenario, totals) * aversion
}

/// The outlooks' costs, weighted by their probabilities.
pub(crate) fn expected(scenario: &Scenario, totals: &[Usd]) -> Usd {
    totals.iter().zip(&scenario.outlooks).map(|(&cost, each)| cost * each.probability.0).sum()
}

/// The mean cost over the dearest outlooks that make up the tail's probability (CVaR).
pub(crate) fn worst_tail(scenario: &Scenario, totals: &[Usd]) -> Usd {
    totals.iter().zip(tail_weights(scenario, totals)).map(|(&cost, weight)| cost * weight.0).sum()
}

/// Each outlook's weight in [`worst_tail`]. Among equal costs, the first listed counts first.
pub(crate) fn tail_weights(scenario: &Scenario, totals: &[Usd]) -> Vec<Share> {
    let tail = scenario.risk.tail;
    let (mut weights, mut left) = (vec![Share(0.0); totals.len()], tail);
    for outlook in (0..totals.len()).sorted_by(|&a, &b| totals[b].0.total_cmp(&totals[a].0)) {
        let taken = scenario.outlooks[outlook].probability.min(left);
        left -= taken;
        weights[outlook] = Share(taken / tail);
    }
    weights
}

/// What is paid in month 1 for the vendors of which the plan holds any node.
pub(crate) fn porting_cost(scenario: &Scenario, plan: &Plan) -> Usd {
    let holds = |vendor: &str| {
        let of_vendor = scenario.offers.iter().map(|offer| offer.accelerator.vendor == vendor);
        let of_vendor = of_vendor.collect_vec();
        let mut nodes = plan.periods.iter().flat_map(|period| &period.nodes);
        nodes.any(|held| of_vendor[held.offer] && held.count() > 0)
    };
    let costs = scenario.constraints.porting_cost.iter();
    costs.filter(|(vendor, _)| holds(vendor)).map(|(_, &cost)| cost).sum()
}
