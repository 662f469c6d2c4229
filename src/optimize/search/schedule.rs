//! Every period's fleet under one set of orders. Periods that are alike are solved once.

use std::collections::BTreeSet;
use std::sync::Arc;

use good_lp::IntoAffineExpression;
use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::groups;
use super::period::{PeriodSolver, knob};
use crate::optimize::Error;
use crate::optimize::model::{Fleet, Orders};
use crate::optimize::problem::{ChoiceId, Need, PeriodId, Problem};

/// Solves periods under one set of orders.
pub(super) struct Scheduler<'a, 'o> {
    pub problem: &'a Problem<'a>,
    pub orders: &'o Orders<'a>,
    /// The choices tried first in each month.
    pub shortlists: &'o [Vec<ChoiceId>],
    pub attempts: usize,
}

impl<'a> Scheduler<'a, '_> {
    /// A fleet for each of these periods; `None` where rounding finds none.
    pub fn solve(&self, periods: &[PeriodId]) -> Result<Vec<Option<Arc<Fleet<'a>>>>, Error> {
        let mut distinct = IndexMap::new();
        let places: Vec<_> = (periods.iter())
            .map(|&period| {
                let entry = distinct.entry(key(self.problem, self.orders, period));
                let place = entry.index();
                entry.or_insert(period);
                place
            })
            .collect();
        let distinct: Vec<_> = distinct.into_values().collect();
        let fleets: Vec<_> =
            distinct.par_iter().map(|&period| self.one(period)).collect::<Result<_, _>>()?;
        Ok(places.into_iter().map(|place| fleets[place].clone()).collect())
    }

    fn one(&self, period: PeriodId) -> Result<Option<Arc<Fleet<'a>>>, Error> {
        let shortlist = &self.shortlists[self.problem.month_of(period)];
        let mut fleet = self.solver(period, Some(shortlist))?.round(self.attempts)?;
        if fleet.is_none() {
            fleet = self.solver(period, None)?.round(usize::MAX)?;
        }
        Ok(fleet.map(Arc::new))
    }

    pub fn solver(
        &self,
        period: PeriodId,
        only: Option<&[ChoiceId]>,
    ) -> Result<PeriodSolver<'a>, Error> {
        let Self { problem, orders, .. } = *self;
        PeriodSolver::new(
            problem,
            Need::of(problem, &[period]),
            orders.given(problem, period),
            only,
        )
    }
}

/// The same for two periods only if they have the same program.
pub(super) fn key(problem: &Problem, orders: &Orders, period: PeriodId) -> Vec<u64> {
    let given = orders.given(problem, period);
    let held =
        given.reserved.iter().chain(&given.reserved_spend).map(|nodes| nodes.constant().to_bits());
    let month = problem.month_of(period);
    let jobs = orders.jobs[period]
        .iter()
        .flat_map(|run| [run.offer as u64, run.spot.into(), run.nodes.into()]);
    let steady = orders.steady[month]
        .iter()
        .flat_map(|&(choice, replicas)| [choice as u64, replicas.into()]);
    let head = [problem.like_month(month), orders.jobs[period].len()].map(|each| each as u64);
    head.into_iter()
        .chain(problem.demand_key(period))
        .chain(held)
        .chain(jobs)
        .chain(steady)
        .collect()
}

/// For each month, the choices that its relaxations use or nearly use.
pub(super) fn shortlists<'a>(
    problem: &'a Problem<'a>,
    orders: &Orders<'a>,
) -> Result<Vec<Vec<ChoiceId>>, Error> {
    let each = knob("SHORT", 8.0) as usize;
    if problem.choices.len() <= 3 * each * problem.scenario.workloads.len().min(4) {
        return Ok(vec![(0..problem.choices.len()).collect(); problem.months().len()]);
    }
    let groups = groups::coarse(problem, 4);
    let lists = groups.par_iter().map(|group| {
        let need = Need::of(problem, &group.periods);
        let month = need.month;
        let PeriodSolver { model, mut solver } =
            PeriodSolver::new(problem, need, orders.given(problem, group.periods[0]), None)?;
        let mut list = Vec::new();
        if solver.relax()?.is_some() {
            for lanes in (0..model.workloads.len()).map(|id| model.lanes_of(id)) {
                let mut premiums = Vec::new();
                for lane in lanes {
                    let need = model.need.workloads[lane.lane.workload];
                    let on_load = lane
                        .loads
                        .iter()
                        .zip(problem.seconds_a_request(lane.lane.choices.start))
                        .filter_map(|(&load, seconds)| {
                            Some(solver.reduced_cost(load?) / (need.required * seconds?))
                        })
                        .reduce(f64::min)
                        .unwrap_or(0.0);
                    for &(choice, var) in model.replicas_on(lane) {
                        let premium =
                            solver.reduced_cost(var) + on_load * problem.choices[choice].speed;
                        premiums.push((
                            if solver.value(var) > 0.0 { f64::NEG_INFINITY } else { premium },
                            choice,
                        ));
                    }
                }
                premiums.sort_by(|a, b| a.0.total_cmp(&b.0));
                let used = premiums.iter().filter(|each| each.0 == f64::NEG_INFINITY).count();
                list.extend(premiums.iter().take(each.max(used + each / 2)).map(|each| each.1));
            }
        }
        Ok((month, list))
    });
    let mut by_month = vec![BTreeSet::new(); problem.months().len()];
    for (month, list) in lists.collect::<Result<Vec<_>, Error>>()? {
        by_month[month]
            .extend(list.into_iter().chain(orders.steady[month].iter().map(|each| each.0)));
    }
    Ok(by_month.into_iter().map(|list| list.into_iter().collect_vec()).collect())
}
