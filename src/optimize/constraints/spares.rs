//! Each deployment in use keeps k replicas beyond those that its load needs (N+k).
//!
//! For each deployment:  busy + k × used ≤ replicas,  and for each class  load ≤ used ∈ {0, 1}

use std::collections::BTreeMap;

use good_lp::Expression;

use super::capacity;
use crate::optimize::model::{LaneVars, PeriodModel};
use crate::optimize::program::Program;

pub(super) fn add(program: &mut Program, period: &mut PeriodModel) {
    let problem = period.problem;
    for (id, workload) in problem.scenario.workloads.iter().enumerate() {
        let need = period.need.workloads[id];
        if workload.spare_replicas == 0 || need.required == 0.0 {
            continue;
        }
        let mut by_deployment = BTreeMap::<usize, Vec<&LaneVars>>::new();
        for lane in period.lanes_of(id) {
            let deployment = problem.choices[lane.lane.choices.start].deployment;
            by_deployment.entry(deployment).or_default().push(lane);
        }
        let mut switches = Vec::new();
        for lanes in by_deployment.into_values() {
            let used = program.var(1.0);
            let replicas =
                lanes.iter().flat_map(|lane| period.replicas_on(lane)).map(|&(_, var)| var);
            let busy =
                lanes.iter().map(|lane| capacity::busy(period, lane, &lane.loads, need.required));
            let spares = used * f64::from(workload.spare_replicas);
            program.require((busy.sum::<Expression>() + spares).leq(replicas.sum::<Expression>()));
            for class in 0..workload.classes.len() {
                let load: Expression = lanes.iter().filter_map(|lane| lane.loads[class]).sum();
                program.require((load * (need.required / need.busiest)).leq(used));
            }
            switches.push(used);
        }
        period.switches[id] = switches;
    }
}
