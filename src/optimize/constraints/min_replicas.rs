//! A live workload keeps some replicas even when demand is zero.
//!
//! For each workload:  Σ replicas that decode ≥ min_replicas

use good_lp::Expression;

use crate::optimize::model::PeriodModel;
use crate::optimize::program::Program;

pub(super) fn add(program: &mut Program, period: &mut PeriodModel) {
    for (id, workload) in period.problem.scenario.workloads.iter().enumerate() {
        let need = period.need.workloads[id];
        let capacities =
            period.problem.menu.workloads[id].deployments.iter().flat_map(|each| &each.capacity);
        let largest = capacities.flatten().map(|rate| rate.0).fold(0.0, f64::max);
        // Most of the time demand alone calls for as many, and the row would only slow the solver.
        let implied =
            need.required > 0.0 && need.required >= largest * f64::from(workload.min_replicas);
        if workload.traffic.live[period.need.when.month.index()] && !implied {
            let replicas = period.serving_lanes(id).flat_map(|lane| period.replicas_on(lane));
            let replicas: Expression = replicas.map(|&(_, var)| var).sum();
            let row = program.require(replicas.geq(f64::from(workload.min_replicas)));
            period.floors[id].push(row);
        }
    }
}
