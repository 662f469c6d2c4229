//! A workload that does not autoscale runs the same replicas all month.
//!
//! For each of its choices:  replicas = the month's replicas

use crate::optimize::model::PeriodModel;
use crate::optimize::program::Program;

pub(super) fn add(program: &mut Program, period: &mut PeriodModel) {
    let Some(steady) = &period.given.steady else { return };
    for id in period.problem.steady_workloads() {
        for &(choice, replicas) in period.replicas_of(id) {
            program.require(steady.get(&choice).cloned().unwrap_or_default().eq(replicas));
        }
    }
}
