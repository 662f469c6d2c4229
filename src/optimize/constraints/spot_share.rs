//! Only so much of each request class goes to nodes that may be taken back.
//!
//! For each workload and class:  Σ load(spot lanes) ≤ max_spot_share

use good_lp::Expression;

use crate::optimize::model::PeriodModel;
use crate::optimize::program::{Program, known};

pub(super) fn add(program: &mut Program, period: &mut PeriodModel) {
    let scenario = period.problem.scenario;
    for (id, workload) in scenario.workloads.iter().enumerate() {
        for class in 0..workload.classes.len() {
            let lanes = period.lanes_of(id).iter().filter(|each| each.lane.spot);
            let load: Expression = lanes.filter_map(|lane| lane.loads[class]).sum();
            if known(&load).is_none() {
                program.require(load.leq(scenario.constraints.max_spot_share.0));
            }
        }
    }
}
