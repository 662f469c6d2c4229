//! How much of a period's work, GPUs or spend falls to each offer.

use super::{Period, Rates};
use crate::scenario::{Scenario, ShareBasis};
use crate::serving::{Menu, Role};

/// Each offer's amount: GPU-seconds of work a second, GPUs held, or dollars an hour.
pub(super) fn amounts_by_offer(
    scenario: &Scenario,
    menu: &Menu,
    rates: &[Rates],
    period: &Period,
    basis: ShareBasis,
) -> Vec<f64> {
    let mut amounts = vec![0.0; scenario.offers.len()];
    match basis {
        ShareBasis::Work => {
            for placement in &period.placements {
                if placement.deployment_in(menu).role != Role::Prefill {
                    let classes =
                        placement.load.iter().zip(&menu.workloads[placement.workload].weights);
                    // A class that nothing can serve has no load and an infinite weight.
                    let served = classes.filter(|(load, _)| load.0 > 0.0);
                    amounts[placement.offer] +=
                        served.map(|(load, weight)| load.0 * weight).sum::<f64>();
                }
            }
        }
        ShareBasis::Gpus => {
            for held in &period.nodes {
                amounts[held.offer] =
                    held.count() as f64 * f64::from(scenario.offers[held.offer].gpus_per_node);
            }
        }
        ShareBasis::Spend => {
            for held in &period.nodes {
                let rates = &rates[held.offer];
                amounts[held.offer] = rates.amortised.0 * f64::from(held.reserved)
                    + rates.on_demand.unwrap_or_default().0 * f64::from(held.on_demand)
                    + rates.spot.unwrap_or_default().0 * f64::from(held.spot);
            }
        }
    }
    amounts
}
