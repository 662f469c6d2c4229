//! Every request is served, and every one that is decoded apart was prefilled beside it.
//!
//! For each workload and class:        Σ load(lanes that decode) = 1
//! For each disaggregated pool of it:  Σ load(prefill lanes) = Σ load(decode lanes)

use std::collections::BTreeMap;

use good_lp::Expression;

use crate::optimize::model::PeriodModel;
use crate::optimize::problem::Problem;
use crate::optimize::program::{Program, Var};
use crate::scenario::WorkloadId;
use crate::serving::Role;

pub(super) fn add(program: &mut Program, period: &mut PeriodModel) {
    for (workload, need) in period.need.workloads.iter().enumerate() {
        if need.required > 0.0 {
            let lanes = period.lanes_of(workload).iter().map(|each| (each.id, &each.loads[..]));
            serve(program, period.problem, workload, lanes);
        }
    }
}

/// Routes all of a workload over some lanes.
pub(super) fn serve<'a>(
    program: &mut Program,
    problem: &Problem,
    workload: WorkloadId,
    lanes: impl Iterator<Item = (usize, &'a [Option<Var>])>,
) {
    let classes = &problem.scenario.workloads[workload].classes;
    let mut served = vec![Expression::default(); classes.len()];
    let mut unmatched = BTreeMap::<_, Expression>::new();
    for (id, loads) in lanes {
        let lane = &problem.lanes[id];
        for (class, load) in loads.iter().enumerate() {
            let Some(load) = *load else { continue };
            if lane.role != Role::Prefill {
                served[class] += load;
            }
            if lane.role != Role::Whole {
                let sign = if lane.role == Role::Prefill { 1.0 } else { -1.0 };
                unmatched.entry((problem.site(id), class)).or_default().add_mul(sign, load);
            }
        }
    }
    for (served, class) in served.into_iter().zip(classes) {
        program.require(served.eq(f64::from(class.share.0 > 0.0)));
    }
    for unmatched in unmatched.into_values() {
        program.require(unmatched.eq(0.0));
    }
}
