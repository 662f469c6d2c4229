//! The choices worth trying first in each month: those that its relaxations use, or nearly do.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::groups;
use super::period::PeriodSolver;
use crate::optimize::Error;
use crate::optimize::model::{Orders, PeriodModel, Shortlist};
use crate::optimize::problem::{ChoiceId, Need, Problem};
use crate::optimize::solver::Solver;
use crate::scenario::WorkloadId;

/// The choices that one relaxation adds for each workload, and the least for all of them together.
const A_WORKLOAD: usize = 8;
const IN_ALL: usize = 48;

pub(super) fn by_month<'a>(
    problem: &'a Problem<'a>,
    orders: &Orders<'a>,
) -> Result<Vec<Shortlist>, Error> {
    let months = problem.months().len();
    if problem.choices.len() <= 2 * IN_ALL {
        return Ok(vec![Shortlist::of_choices(0..problem.choices.len()); months]);
    }
    let each = A_WORKLOAD.max(IN_ALL / problem.scenario.workloads.len());
    let lists = groups::coarse(problem, 4).into_par_iter().map(|group| {
        let (need, given) =
            (Need::of(problem, &group.periods), orders.given(problem, group.periods[0]));
        let PeriodSolver { model, mut solver, .. } = PeriodSolver::new(problem, need, given, None)?;
        let workloads = 0..if solver.relax()?.is_some() { model.workloads.len() } else { 0 };
        let list: Vec<_> =
            workloads.flat_map(|id| best_choices(&model, &solver, id, each)).collect();
        Ok((model.need.month, list))
    });
    let mut by_month = vec![BTreeSet::new(); months];
    for (month, list) in lists.collect::<Result<Vec<_>, Error>>()? {
        by_month[month]
            .extend(list.into_iter().chain(orders.steady[month].iter().map(|each| each.0)));
    }
    Ok(by_month.into_iter().map(Shortlist::of_choices).collect())
}

/// Those in use, and then those whose busy replica costs the least more than the work is worth.
fn best_choices(
    model: &PeriodModel,
    solver: &Solver,
    workload: WorkloadId,
    count: usize,
) -> Vec<ChoiceId> {
    let problem = model.problem;
    let required = model.need.workloads[workload].required;
    let (mut used, mut others) = (Vec::new(), Vec::new());
    for lane in model.lanes_of(workload) {
        let classes = lane.loads.iter().zip(problem.seconds_a_request(lane.lane.choices.start));
        let premiums = classes.filter_map(|(&load, seconds)| {
            Some(solver.reduced_cost(load?) / (required * seconds?))
        });
        let on_load = premiums.reduce(f64::min).unwrap_or(0.0);
        for &(choice, var) in model.replicas_on(lane) {
            if solver.value(var) > 0.0 {
                used.push(choice);
            } else {
                others.push((
                    solver.reduced_cost(var) + on_load * problem.choices[choice].speed,
                    choice,
                ));
            }
        }
    }
    others.sort_by(|a, b| a.0.total_cmp(&b.0));
    let more = count.saturating_sub(used.len()).max(count / 2);
    used.into_iter().chain(others.into_iter().take(more).map(|(_, choice)| choice)).collect()
}
