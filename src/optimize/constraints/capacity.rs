//! A lane's classes share its replicas' time.
//!
//! For each lane:  Σ load(c) × required(c) ÷ capacity(c) ≤ replicas
//!
//! No replica counts for more than the whole workload needs, which tightens the relaxation of a
//! small workload and changes no whole answer.

use good_lp::Expression;

use crate::optimize::model::{LaneVars, PeriodModel};
use crate::optimize::program::{Program, Var, weighted};

pub(super) fn add(program: &mut Program, period: &mut PeriodModel) {
    for lane in &period.lanes {
        let required = period.need.workloads[lane.lane.workload].required;
        if required > 0.0 {
            carry(program, period, lane, &lane.loads, required);
        }
    }
}

/// Keeps loads, as shares of `rate`, within a lane's replicas.
pub(super) fn carry(
    program: &mut Program,
    period: &PeriodModel,
    lane: &LaneVars,
    loads: &[Option<Var>],
    rate: f64,
) {
    let problem = period.problem;
    let busiest = period.need.workloads[lane.lane.workload].busiest;
    let whole_workload =
        busiest * problem.seconds_a_request(lane.lane.choices.start).flatten().sum::<f64>();
    let replicas = period.replicas_on(lane);
    let speeds =
        replicas.iter().map(|&(choice, _)| problem.choices[choice].speed.min(whole_workload));
    // In units of the smallest replica, so that the solver's tolerance is a share of any.
    let unit = speeds.clone().fold(f64::INFINITY, f64::min).max(f64::MIN_POSITIVE);
    let room = weighted(speeds.zip(replicas).map(|(speed, &(_, var))| (speed / unit, var)));
    program.require(busy(period, lane, loads, rate / unit).leq(room));
}

/// The replicas of the lane's first choice that loads keep busy.
pub(super) fn busy(
    period: &PeriodModel,
    lane: &LaneVars,
    loads: &[Option<Var>],
    rate: f64,
) -> Expression {
    let classes = period.problem.seconds_a_request(lane.lane.choices.start).zip(loads);
    weighted(classes.filter_map(|(seconds, &load)| Some((rate * seconds?, load?))))
}
