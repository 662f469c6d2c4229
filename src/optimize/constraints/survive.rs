//! With any one vendor, provider or region gone, the replicas off spot still serve enough.
//!
//! For each loss and workload:  Σ capacity × replicas left ≥ serving × demand
//!
//! Where capacities do not simply add, the loss gets a routing of its own, under the same rows
//! as the period's.

use super::{capacity, demand};
use crate::optimize::model::{PeriodModel, Rerouted};
use crate::optimize::program::{Program, weighted};

pub(super) fn add(program: &mut Program, period: &mut PeriodModel) {
    let problem = period.problem;
    let rules = problem.scenario.constraints.survive.iter().enumerate();
    for (index, rule) in rules {
        let losses = itertools::iproduct!(problem.names(rule.loss_of), 0..period.workloads.len());
        for (lost, workload) in losses {
            let need = period.need.workloads[workload];
            let rate = need.demand * rule.serving.0;
            if rate == 0.0 {
                continue;
            }
            let is_left = |offer| problem.domain(rule.loss_of, offer) != lost;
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
                continue;
            }
            let loads = lanes.filter(|each| is_left(each.lane.offer)).map(|lane| {
                let loads = PeriodModel::loads_on(program, problem, lane.lane, true);
                capacity::carry(program, period, lane, &loads, rate);
                (lane.id, loads)
            });
            let loads: Vec<_> = loads.collect();
            demand::serve(
                program,
                problem,
                workload,
                loads.iter().map(|(id, loads)| (*id, &loads[..])),
            );
            period.reroutes.push(Rerouted { workload, rate, rule: index, lost, loads });
        }
    }
}
