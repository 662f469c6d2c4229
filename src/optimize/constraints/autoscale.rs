//! A workload that does not autoscale runs the same replicas all month.
//!
//! For each of its choices:  replicas = the month's replicas
//!
//! Those rows tie a month's periods together and slow the solver. Where capacities simply add, a
//! loose problem has instead:  Σ capacity × replicas ≥ the month's peak, and likewise off spot

use crate::optimize::model::PeriodModel;
use crate::optimize::program::{Program, weighted};
use crate::scenario::WorkloadId;

pub(super) fn add(program: &mut Program, period: &mut PeriodModel) {
    let problem = period.problem;
    for id in problem.steady_workloads() {
        if problem.scope.forgets.is_some() && problem.is_plain(id) {
            hold_the_peak(program, period, id);
        } else if let Some(steady) = &period.given.steady {
            program.has_copies = true;
            for &(choice, replicas) in period.replicas_of(id) {
                program.require(steady.get(&choice).cloned().unwrap_or_default().eq(replicas));
            }
        }
    }
}

fn hold_the_peak(program: &mut Program, period: &PeriodModel, id: WorkloadId) {
    let problem = period.problem;
    let peak = problem.peaks[period.need.month][id];
    let off_spot = 1.0 - problem.scenario.constraints.max_spot_share.0;
    for (with_spot, share) in [(true, 1.0), (false, off_spot)].into_iter().filter(|_| peak > 0.0) {
        let lanes = period.lanes_of(id).iter().filter(|each| with_spot || !each.lane.spot);
        let capacity =
            lanes.flat_map(|lane| period.replicas_on(lane)).filter_map(|&(choice, var)| {
                Some((problem.deployment(choice).capacity[0]?.0.min(peak) / peak, var))
            });
        program.require(weighted(capacity).geq(share));
    }
}
