//! With any one vendor, provider or region gone, the replicas off spot still serve enough.
//!
//! For each loss and workload:  Σ capacity × replicas left ≥ serving × demand
//!
//! Where capacities do not simply add, the loss gets a routing of its own, under the same rows
//! as the period's. A loose problem that forgets the domain keeps the mean of its n losses' rows:
//!
//! (n − 1) ÷ n × Σ capacity × replicas ≥ serving × demand

use super::{capacity, demand};
use crate::optimize::model::{PeriodModel, Rerouted};
use crate::optimize::program::{Program, weighted};
use crate::scenario::WorkloadId;

/// One rule's loss.
#[derive(Clone, Copy)]
struct Loss<'a> {
    rule: usize,
    /// `None` for the mean of all.
    lost: Option<&'a str>,
    /// The share of the replicas left that counts.
    counted: f64,
}

pub(super) fn add(program: &mut Program, period: &mut PeriodModel) {
    let problem = period.problem;
    for (rule, survive) in problem.scenario.constraints.survive.iter().enumerate() {
        let names = problem.names(survive.loss_of);
        let losses = if problem.distinctions.lost.contains(&survive.loss_of) || names.len() < 2 {
            names.into_iter().map(|name| Loss { rule, lost: Some(name), counted: 1.0 }).collect()
        } else {
            vec![Loss { rule, lost: None, counted: 1.0 - (names.len() as f64).recip() }]
        };
        for (loss, workload) in itertools::iproduct!(losses, 0..period.workloads.len()) {
            survive_loss(program, period, loss, workload);
        }
    }
}

fn survive_loss<'a>(
    program: &mut Program,
    period: &mut PeriodModel<'a>,
    loss: Loss<'a>,
    workload: WorkloadId,
) {
    let problem = period.problem;
    let rule = problem.scenario.constraints.survive[loss.rule];
    let need = period.need.workloads[workload];
    let rate = need.demand * rule.serving.0 / loss.counted;
    if rate == 0.0 {
        return;
    }
    let is_left = |offer| Some(problem.domain(rule.loss_of, offer)) != loss.lost;
    let lanes = period.lanes_of(workload).iter().filter(|each| !each.lane.spot);
    if problem.is_plain(workload) {
        // As with capacity, no replica counts for more than is ever asked.
        let most = need.peak_demand * rule.serving.0;
        let left = (lanes.flat_map(|lane| period.replicas_on(lane)))
            .filter(|&&(id, _)| is_left(problem.pools[problem.choices[id].pool].offers[0]))
            .filter_map(|&(id, var)| {
                Some((problem.deployment(id).capacity[0]?.0.min(most) / rate, var))
            });
        let row = program.require(weighted(left).geq(1.0));
        period.floors[workload].push(row);
        return;
    }
    let loads = lanes.filter(|each| is_left(each.lane.offer)).map(|lane| {
        let loads = PeriodModel::loads_on(program, problem, lane.lane, true);
        capacity::carry(program, period, lane, &loads, rate);
        (lane.id, loads)
    });
    let loads: Vec<_> = loads.collect();
    demand::serve(program, problem, workload, loads.iter().map(|(id, loads)| (*id, &loads[..])));
    let (rule, lost) = (loss.rule, loss.lost.unwrap_or_default());
    period.reroutes.push(Rerouted { workload, rate, rule, lost, loads });
}
