//! Whether a workload's chip wins by less than the predictions can be trusted.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::plan::{Plan, Pricing};
use crate::scenario::{OfferId, RequestClass, Scenario, WorkloadId};
use crate::serving::{Deployment, Menu, Role};
use crate::units::{HOURS_PER_MONTH, Share};

/// A choice of chip that a benchmark could overturn.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CloseCall {
    /// The workload's name.
    pub workload: String,
    /// The chip that serves the most of it.
    pub winner: String,
    /// The cheapest other chip.
    pub runner_up: String,
    /// How much more a request costs on the runner-up, each at its lowest price off spot. It is
    /// negative where whole nodes or a rule decided against the cheaper chip.
    pub lead: Share,
    /// The larger of the two predictions' median errors.
    pub error: Share,
}

pub(super) fn find(scenario: &Scenario, menu: &Menu, plan: &Plan) -> Vec<CloseCall> {
    let prices: Vec<_> = (0..scenario.offers.len()).map(|id| lowest_price(scenario, id)).collect();
    let mut served = vec![BTreeMap::<&str, f64>::new(); scenario.workloads.len()];
    for placement in plan.periods.iter().flat_map(|period| &period.placements) {
        let deployment = &menu.workloads[placement.workload].deployments[placement.deployment];
        if scenario.workloads[placement.workload].serving.is_some() {
            *served[placement.workload].entry(&deployment.accelerator.name).or_default() +=
                placement.load.iter().map(|load| load.0).sum::<f64>();
        }
    }
    let close_call = |(id, served): (WorkloadId, BTreeMap<&str, f64>)| {
        let (winner, _) = served.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let mut by_chip = BTreeMap::<&str, Vec<&Deployment>>::new();
        for deployment in &menu.workloads[id].deployments {
            by_chip.entry(&deployment.accelerator.name).or_default().push(deployment);
        }
        let cost = |deployments: &[&Deployment]| cheapest(scenario, id, deployments, &prices);
        let winning = by_chip.remove(winner)?;
        let (runner_up, second, second_cost) = (by_chip.iter())
            .filter_map(|(&chip, deployments)| Some((chip, deployments, cost(deployments)?)))
            .min_by(|a, b| a.2.total_cmp(&b.2))?;
        let errors = [&winning, second].map(|deployments| error(scenario, id, deployments));
        let error = errors.into_iter().flatten().reduce(Share::max)?;
        let lead = second_cost / cost(&winning)? - 1.0;
        (lead.abs() < error.0).then(|| CloseCall {
            workload: scenario.workloads[id].name.clone(),
            winner: winner.into(),
            runner_up: runner_up.into(),
            lead: Share(lead),
            error,
        })
    };
    served.into_iter().enumerate().filter_map(close_call).collect()
}

/// The measured error of predictions for one chip's deployments; `None` for the user's benchmarks.
fn error(scenario: &Scenario, id: WorkloadId, deployments: &[&Deployment]) -> Option<Share> {
    let serving = scenario.workloads[id].serving.as_ref()?;
    let prediction = deployments.iter().find_map(|each| each.prediction.as_ref())?;
    prediction.candidate.setup(serving, &scenario.catalog.calibration).trust().error
}

/// The cost of the workload's mean request on the best of these deployments for each class, kept full.
fn cheapest(
    scenario: &Scenario,
    id: WorkloadId,
    deployments: &[&Deployment],
    prices: &[Option<f64>],
) -> Option<f64> {
    let workload = &scenario.workloads[id];
    let hourly: Vec<_> = (deployments.iter())
        .filter_map(|&deployment| {
            let offers = deployment.offers.iter();
            let allowed =
                offers.filter(|&&offer| workload.allowed.includes(&scenario.offers[offer]));
            let price = allowed.filter_map(|&offer| prices[offer]).reduce(f64::min)?;
            Some((deployment, price * deployment.footprint.gpus()))
        })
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

/// The least that a GPU of an offer adds to the total for each hour of the horizon, off spot.
fn lowest_price(scenario: &Scenario, id: OfferId) -> Option<f64> {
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
    scenario.constraints.allows(id, offer).then(|| lowest / f64::from(offer.gpus_per_node))
}
