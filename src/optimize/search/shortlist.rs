//! The choices worth trying first in each month: those that the master problem uses, or nearly does.

use itertools::Itertools;

use super::master::Master;
use crate::optimize::model::{PeriodModel, Shortlist};
use crate::optimize::problem::ChoiceId;
use crate::optimize::solver::Solver;
use crate::scenario::WorkloadId;

/// The choices that one group of periods adds for each workload, and the least for all of them.
const A_WORKLOAD: usize = 8;
const IN_ALL: usize = 48;
/// The groups of a month that add choices, from its busiest down.
const GROUPS: usize = 4;

/// Reads a solved relaxation.
pub(super) fn by_month(Master { model, solver, .. }: &Master) -> Vec<Shortlist> {
    let problem = model.problem;
    if problem.choices.len() <= 2 * IN_ALL {
        return vec![Shortlist::of_choices(0..problem.choices.len()); problem.months().len()];
    }
    let workloads = 0..problem.scenario.workloads.len();
    let each = A_WORKLOAD.max(IN_ALL / workloads.len());
    let months = model.months().map(|month| {
        let blocks = month.iter().rev().step_by((month.len() / GROUPS).max(1));
        let lists = blocks.cartesian_product(workloads.clone());
        let choices = lists.flat_map(|(block, id)| best_choices(&block.period, solver, id, each));
        Shortlist::of_choices(choices.sorted().dedup())
    });
    months.collect()
}

/// Those in use, and then those whose busy replica costs the least more than the work is worth.
pub(super) fn best_choices(
    model: &PeriodModel,
    solver: &Solver,
    workload: WorkloadId,
    count: usize,
) -> Vec<ChoiceId> {
    let slots = premiums(model, solver, workload).zip(model.replicas_of(workload));
    let (used, mut others): (Vec<_>, Vec<_>) =
        slots.partition(|&(_, &(_, var))| solver.value(var) > 0.0);
    others.sort_by(|a, b| a.0.total_cmp(&b.0));
    let more = count.saturating_sub(used.len()).max(count / 2);
    used.into_iter().chain(others.into_iter().take(more)).map(|(_, &(choice, _))| choice).collect()
}

/// For each of a workload's slots, what a busy replica costs in the solved relaxation beyond
/// what its work is worth.
fn premiums(
    model: &PeriodModel,
    solver: &Solver,
    workload: WorkloadId,
) -> impl Iterator<Item = f64> {
    let required = model.need.workloads[workload].required;
    model.lanes_of(workload).iter().flat_map(move |lane| {
        let classes =
            lane.loads.iter().zip(model.problem.seconds_a_request(lane.lane.choices.start));
        let premiums = classes.filter_map(|(&load, seconds)| {
            Some(solver.reduced_cost(load?) / (required * seconds?))
        });
        let on_load = premiums.reduce(f64::min).unwrap_or(0.0);
        model.replicas_on(lane).iter().map(move |&(choice, var)| {
            solver.reduced_cost(var) + on_load * model.problem.choices[choice].speed
        })
    })
}
