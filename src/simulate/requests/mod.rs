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
    /// The most demand at which the replay keeps the target; `None` if time ran out first.
    pub breaking_load: Option<Rate>,
    /// Every run, by rising demand.
    pub runs: Vec<Outcome>,
}

/// Why a workload was not replayed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum NotReplayed {
    /// No period has any of its requests.
    #[error("it has no demand")]
    NoDemand,
    /// None of its requests go to a predicted deployment.
    #[error("it runs on measured capacities, which give no step times to replay")]
    Measured,
    /// Its turn came too late.
    #[error("time ran out")]
    OutOfTime,
}

/// Replays each workload at its demand, and only then searches for the loads at which they break.
/// `has_time` is asked before every run.
pub fn replay(
    scenario: &Scenario,
    menu: &Menu,
    plan: &Plan,
    seed: u64,
    has_time: &(dyn Fn() -> bool + Sync),
) -> Vec<Result<Replay, NotReplayed>> {
    let run = |fleet: &Fleet, demand| has_time().then(|| fleet.run(demand, seed));
    let at_demand = |workload| {
        let period = tightest(scenario, menu, plan, workload).ok_or(NotReplayed::NoDemand)?;
        let fleet = Fleet::new(scenario, menu, period, workload).ok_or(NotReplayed::Measured)?;
        let demand = scenario.demand(workload, period.when);
        let outcome = run(&fleet, demand).ok_or(NotReplayed::OutOfTime)?;
        Ok((Replay::new(menu, period, workload, &fleet, outcome), fleet))
    };
    let verdicts: Vec<_> = (0..scenario.workloads.len()).into_par_iter().map(at_demand).collect();
    let search = |(mut replay, fleet): (Replay, Fleet)| {
        replay.try_other_loads(|demand| run(&fleet, demand));
        replay
    };
    verdicts.into_par_iter().map(|verdict| verdict.map(search)).collect()
}

impl Replay {
    fn new(
        menu: &Menu,
        period: &Period,
        workload: WorkloadId,
        fleet: &Fleet,
        outcome: Outcome,
    ) -> Self {
        let (demand, placements) = (outcome.demand, period.placements_of(workload));
        let predicted = placements.clone().filter(|each| {
            let deployment = each.deployment_in(menu);
            deployment.prediction.is_some() && deployment.role != Role::Decode
        });
        let predicted: Rate = predicted.flat_map(|each| each.load.iter().copied()).sum();
        let when_full = demand / fullness(menu, period, workload);
        Self {
            when: period.when,
            replicas: placements.map(|each| each.replicas).sum(),
            rate: fleet.rate(demand),
            predicted: Share((predicted / demand).min(1.0)),
            part: Share(fleet.part),
            planned_capacity: menu.workloads[workload].most_demand(when_full),
            breaking_load: None,
            runs: vec![outcome.clone()],
            outcome,
        }
    }

    /// Finds the breaking load and the shape of the curve, for as long as `run` gives an outcome.
    fn try_other_loads(&mut self, run: impl Fn(Rate) -> Option<Outcome>) {
        self.breaking_load = breaking_load(self.planned_capacity, |demand| {
            let outcome = run(demand)?;
            let keeps = outcome.meets_target;
            self.runs.push(outcome);
            Some(keeps)
        });
        self.runs.extend(LIGHTER_LOADS.iter().map_while(|&part| run(self.planned_capacity * part)));
        self.runs.sort_by(|a, b| a.demand.0.total_cmp(&b.demand.0));
    }
}

/// The period with demand in which the plan leaves a workload the least room.
fn tightest<'a>(
    scenario: &Scenario,
    menu: &Menu,
    plan: &'a Plan,
    workload: WorkloadId,
) -> Option<&'a Period> {
    let periods = plan.periods.iter().rev().filter_map(|period| {
        let demand = scenario.demand(workload, period.when);
        let fullness = fullness(menu, period, workload) * menu.workloads[workload].buffer(demand);
        (demand.0 > 0.0).then_some(((fullness * 1e6).round(), demand.0, period))
    });
    // Of periods that are as tight, the busiest matters most, and then the earliest.
    let (.., period) = periods.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)))?;
    Some(period)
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
fn breaking_load(guess: Rate, mut keeps: impl FnMut(Rate) -> Option<bool>) -> Option<Rate> {
    let rises = keeps(guess)?;
    let (mut near, mut ratio) = (guess, FIRST_STEP);
    for _ in 0..MOST_STEPS {
        let far = if rises { near * ratio } else { near / ratio };
        if keeps(far)? != rises {
            let mut low = near.min(far);
            while ratio > PRECISION {
                ratio = ratio.sqrt();
                if keeps(low * ratio)? {
                    low = low * ratio;
                }
            }
            return Some(low);
        }
        (near, ratio) = (far, ratio.powf(1.5));
    }
    Some(if rises { near } else { Rate(0.0) })
}
