//! Replays a plan request by request, to see whether it keeps its latency targets.
//!
//! It takes the cost of a step from the planner, and none of its queueing formulas.

mod engine;
mod fleet;
mod outcome;
mod router;
mod split;

pub use fleet::Fleet;
pub use outcome::{Outcome, Percentiles};
use rayon::prelude::*;
pub use router::routing_rule;

use crate::plan::{Period, Plan};
use crate::scenario::{Scenario, When, WorkloadId};
use crate::serving::{Menu, Role};
use crate::units::{Rate, Share};

/// The search for the breaking load stops within this factor of it.
const PRECISION: f64 = 1.01;
/// Its first step from the planned capacity. Each further one is half as long again.
const FIRST_STEP: f64 = 1.08;
/// The steps after which it gives up, at some fifty times the planned capacity or a fiftieth.
const MOST_STEPS: usize = 8;
/// The parts of the planned capacity that are also run, to show the shape of the curve.
const LIGHTER_LOADS: [f64; 3] = [0.5, 0.7, 0.85];

/// One workload's fleet, replayed in its tightest period.
#[derive(Debug, Clone, PartialEq)]
pub struct Replay {
    /// The period in which the plan leaves the workload the least room.
    pub when: When,
    /// Its replicas then.
    pub replicas: u32,
    /// The rate at which requests were sent: the demand, in its busiest minutes.
    pub rate: Rate,
    /// The share of that demand which goes to predicted deployments. Measured ones are not replayed.
    pub predicted: Share,
    /// The part of the fleet that stood for all of it; less than all only for a vast one.
    pub part: Share,
    /// The run at the period's own demand.
    pub outcome: Outcome,
    /// The most demand that the plan would put on these replicas, with no headroom.
    pub planned_capacity: Rate,
    /// The most demand at which the replay keeps the target.
    pub breaking_load: Rate,
    /// Every run, by rising demand.
    pub runs: Vec<Outcome>,
}

/// Replays each workload; `None` for one that sends no requests to a predicted deployment.
pub fn replay(scenario: &Scenario, menu: &Menu, plan: &Plan, seed: u64) -> Vec<Option<Replay>> {
    let workloads = (0..scenario.workloads.len()).into_par_iter();
    workloads.map(|workload| Replay::new(scenario, menu, plan, workload, seed)).collect()
}

impl Replay {
    fn new(
        scenario: &Scenario,
        menu: &Menu,
        plan: &Plan,
        workload: WorkloadId,
        seed: u64,
    ) -> Option<Self> {
        let own = &menu.workloads[workload];
        let tightness = |period: &Period| {
            let demand = scenario.demand(workload, period.when);
            let fullness = fullness(menu, period, workload) * own.buffer(demand);
            // Of periods that are as tight, the busiest matters most.
            ((fullness * 1e6).round(), demand)
        };
        let periods = plan.periods.iter().rev().map(|period| (tightness(period), period));
        let ((_, demand), period) =
            periods.max_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.0.total_cmp(&b.1.0)))?;
        let fleet = Fleet::new(scenario, menu, period, workload)?;
        let planned_capacity = own.most_demand(demand / fullness(menu, period, workload));
        let outcome = fleet.run(demand, seed);
        let mut runs = vec![outcome.clone()];
        let breaking_load =
            breaking_load(planned_capacity, &mut runs, |demand| fleet.run(demand, seed));
        runs.extend(LIGHTER_LOADS.map(|part| fleet.run(planned_capacity * part, seed)));
        runs.sort_by(|a, b| a.demand.0.total_cmp(&b.demand.0));

        let placements = period.placements_of(workload);
        let predicted = placements.clone().filter(|each| {
            let deployment = each.deployment_in(menu);
            deployment.prediction.is_some() && deployment.role != Role::Decode
        });
        let predicted: Rate = predicted.flat_map(|each| each.load.iter().copied()).sum();
        Some(Self {
            when: period.when,
            replicas: placements.map(|each| each.replicas).sum(),
            rate: fleet.rate(demand),
            predicted: Share((predicted / demand).min(1.0)),
            part: Share(fleet.part),
            outcome,
            planned_capacity,
            breaking_load,
            runs,
        })
    }
}

/// The share of their capacity that a workload's busiest predicted replicas use, bursts aside.
fn fullness(menu: &Menu, period: &Period, workload: WorkloadId) -> f64 {
    let predicted = period.placements_of(workload).filter_map(|placement| {
        let deployment = placement.deployment_in(menu);
        deployment.prediction.as_ref()?;
        Some(deployment.busy(&placement.load) / f64::from(placement.replicas))
    });
    predicted.fold(0.0, f64::max)
}

/// Widens a bracket from `guess` until the target is kept at one end only, and then bisects it.
fn breaking_load(guess: Rate, runs: &mut Vec<Outcome>, run: impl Fn(Rate) -> Outcome) -> Rate {
    let mut keeps = |demand: Rate| {
        let outcome = run(demand);
        let keeps = outcome.meets_target;
        runs.push(outcome);
        keeps
    };
    let rises = keeps(guess);
    let (mut near, mut ratio) = (guess, FIRST_STEP);
    for _ in 0..MOST_STEPS {
        let far = if rises { near * ratio } else { near / ratio };
        if keeps(far) != rises {
            let mut low = near.min(far);
            while ratio > PRECISION {
                ratio = ratio.sqrt();
                if keeps(low * ratio) {
                    low = low * ratio;
                }
            }
            return low;
        }
        (near, ratio) = (far, ratio.powf(1.5));
    }
    if rises { near } else { Rate(0.0) }
}
