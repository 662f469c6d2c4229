//! What a request would cost on each chip, with its replicas kept full.

use itertools::Itertools;

use crate::plan::Pricing;
use crate::scenario::{OfferId, RequestClass, Scenario, Workload, WorkloadId};
use crate::serving::{Deployment, Menu, Role};
use crate::units::{HOURS_PER_MONTH, Usd};

/// What a million of a workload's requests cost on each chip that it can use, cheapest first. The
/// replicas are kept full, at the chip's lowest price off spot.
pub fn cost_by_chip(scenario: &Scenario, menu: &Menu, id: WorkloadId) -> Vec<(String, Usd)> {
    let prices = LowestPrices::new(scenario);
    let by_chip =
        menu.workloads[id].deployments.iter().into_group_map_by(|each| &each.accelerator.name);
    let costs = by_chip.into_iter().filter_map(|(chip, deployments)| {
        let hourly = cheapest(scenario, id, &deployments, &prices)?;
        Some((chip.clone(), Usd(hourly * 1e6 / 3600.0)))
    });
    costs.sorted_by(|a, b| a.1.0.total_cmp(&b.1.0).then_with(|| a.0.cmp(&b.0))).collect()
}

/// The dollars an hour for each req/s of a workload, on the best of these deployments for each
/// class.
fn cheapest(
    scenario: &Scenario,
    id: WorkloadId,
    deployments: &[&Deployment],
    prices: &LowestPrices,
) -> Option<f64> {
    let workload = &scenario.workloads[id];
    let hourly: Vec<_> = (deployments.iter())
        .filter_map(|&deployment| Some((deployment, prices.of_replica(workload, deployment)?.0)))
        .collect();
    let cost_of_class = |(index, class): (usize, &RequestClass)| {
        let best = |role: Role| {
            let in_role = hourly.iter().filter(|(each, _)| each.role == role);
            in_role
                .filter_map(|(each, price)| Some(price / each.capacity[index]?.0))
                .reduce(f64::min)
        };
        let pools = best(Role::Prefill).zip(best(Role::Decode)).map(|(a, b)| a + b);
        Some(best(Role::Whole).into_iter().chain(pools).reduce(f64::min)? * class.share.0)
    };
    workload.classes.iter().enumerate().map(cost_of_class).sum()
}

/// The least that each offer's GPUs add to the total for each hour of the horizon, off spot.
pub(in crate::analysis) struct LowestPrices<'a> {
    scenario: &'a Scenario,
    by_offer: Vec<Option<Usd>>,
}

impl<'a> LowestPrices<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        let by_offer = (0..scenario.offers.len()).map(|id| lowest_price(scenario, id)).collect();
        Self { scenario, by_offer }
    }

    /// For an hour of one GPU. `None` if a rule bars the offer, or it is sold only as spot.
    pub fn of_gpu(&self, offer: OfferId) -> Option<Usd> {
        self.by_offer[offer]
    }

    /// For an hour of one replica, on the offers that its workload may use.
    pub fn of_replica(&self, workload: &Workload, deployment: &Deployment) -> Option<Usd> {
        let offers = deployment.offers.iter().copied();
        let allowed = offers.filter(|&id| workload.allowed.includes(&self.scenario.offers[id]));
        let price = allowed.filter_map(|id| self.of_gpu(id)).reduce(Usd::min)?;
        Some(price * deployment.footprint.gpus())
    }
}

fn lowest_price(scenario: &Scenario, id: OfferId) -> Option<Usd> {
    let (offer, pricing) = (&scenario.offers[id], Pricing::new(scenario));
    let outlook = scenario.likeliest_outlook();
    let months = || scenario.horizon.months();
    let rented = months().find_map(|month| pricing.on_demand(id, outlook, month));
    let committed = offer.terms.iter().enumerate().filter_map(|(index, term)| {
        let start = months().find(|&start| offer.can_start(term, start))?;
        let covered = months().filter(|&month| term.covers(start, month));
        let hours = HOURS_PER_MONTH * covered.map(|month| pricing.discount(month)).sum();
        Some(pricing.contract(id, index, start, outlook).charged.0 / hours.0)
    });
    let lowest = committed.chain(rented.map(|price| price.0)).reduce(f64::min)?;
    scenario.constraints.allows(id, offer).then(|| Usd(lowest / f64::from(offer.gpus_per_node)))
}
