//! What a whole plan costs: the figure that the optimiser minimises.

use itertools::Itertools;

use super::{Period, Plan, Pricing};
use crate::scenario::{OfferId, Scenario};
use crate::units::{Hours, Month, Share, Usd};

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
    for (outlook, month, periods) in months_of(plan) {
        let rent: Usd = rentals(scenario, periods)
            .map(|rented| {
                let (on_demand, spot) = rented.cost(pricing, outlook, month);
                on_demand + spot
            })
            .sum();
        totals[outlook] += rent * pricing.discount(month);
    }
    totals
}

/// (1 − aversion) × the expected cost + aversion × the mean of the worst tail.
pub fn blend(scenario: &Scenario, totals: &[Usd]) -> Usd {
    let aversion = scenario.risk.aversion.0;
    expected(scenario, totals) * (1.0 - aversion) + worst_tail(scenario, totals) * aversion
}

/// The outlooks' costs, weighted by their probabilities.
pub fn expected(scenario: &Scenario, totals: &[Usd]) -> Usd {
    totals.iter().zip(&scenario.outlooks).map(|(&cost, each)| cost * each.probability.0).sum()
}

/// The mean cost over the dearest outlooks that make up the tail's probability (CVaR).
pub fn worst_tail(scenario: &Scenario, totals: &[Usd]) -> Usd {
    totals.iter().zip(tail_weights(scenario, totals)).map(|(&cost, weight)| cost * weight.0).sum()
}

/// Each outlook's weight in [`worst_tail`]. Among equal costs, the first listed counts first.
pub fn tail_weights(scenario: &Scenario, totals: &[Usd]) -> Vec<Share> {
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
pub fn porting_cost(scenario: &Scenario, plan: &Plan) -> Usd {
    let holds = |vendor: &str| {
        let of_vendor: Vec<bool> =
            scenario.offers.iter().map(|offer| offer.accelerator.vendor == vendor).collect();
        let mut nodes = plan.periods.iter().flat_map(|period| &period.nodes);
        nodes.any(|held| of_vendor[held.offer] && held.reserved + held.on_demand + held.spot > 0)
    };
    let costs = scenario.constraints.porting_cost.iter();
    costs.filter(|(vendor, _)| holds(vendor)).map(|(_, &cost)| cost).sum()
}

/// Each outlook's months, with their periods.
pub(crate) fn months_of(plan: &Plan) -> impl Iterator<Item = (usize, Month, &[Period])> {
    plan.periods
        .chunk_by(|a, b| (a.when.outlook, a.when.month) == (b.when.outlook, b.when.month))
        .map(|periods| (periods[0].when.outlook, periods[0].when.month, periods))
}

/// The node-hours rented from one offer.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rented {
    pub offer: OfferId,
    pub on_demand: Hours,
    pub spot: Hours,
}

impl Rented {
    /// The undiscounted cost of the on-demand hours, and of the spot hours.
    pub fn cost(self, pricing: Pricing, outlook: usize, month: Month) -> (Usd, Usd) {
        (
            pricing.on_demand(self.offer, outlook, month).unwrap_or_default() * self.on_demand,
            pricing.spot(self.offer, outlook, month).unwrap_or_default() * self.spot,
        )
    }
}

/// What some periods rent, for each offer from which they rent anything.
pub(crate) fn rentals(scenario: &Scenario, periods: &[Period]) -> impl Iterator<Item = Rented> {
    let mut counts = vec![(0.0, 0.0); scenario.offers.len()];
    for held in periods.iter().flat_map(|period| &period.nodes) {
        counts[held.offer].0 += f64::from(held.on_demand);
        counts[held.offer].1 += f64::from(held.spot);
    }
    let hours = scenario.period_hours();
    counts.into_iter().enumerate().filter(|(_, count)| *count != (0.0, 0.0)).map(
        move |(offer, (on_demand, spot))| Rented {
            offer,
            on_demand: hours * on_demand,
            spot: hours * spot,
        },
    )
}
