//! Settles each month's replicas of the workloads that do not autoscale.
//!
//! A few of the month's periods each propose the replicas that would suit them, and the proposal
//! that suits them all best is taken.

use itertools::Itertools;
use rayon::prelude::*;

use super::groups;
use super::schedule::Scheduler;
use crate::optimize::Error;
use crate::optimize::model::{Orders, Steady};
use crate::optimize::problem::PeriodId;

/// A month stays unsettled if no proposal serves it.
pub(super) fn settle<'a>(scheduler: Scheduler<'a, '_>, judges: usize) -> Result<Orders<'a>, Error> {
    let Scheduler { problem, orders, .. } = scheduler;
    let judges = groups::coarse(problem, judges)
        .into_iter()
        .map(|group| (group.periods[group.periods.len() / 2], group.periods.len() as f64));
    let judges = judges.collect_vec();
    let months = judges.par_chunk_by(|a, b| problem.month_of(a.0) == problem.month_of(b.0));
    let steady = months.map(|judges| best_for_month(scheduler, judges));
    Ok(Orders { steady: steady.collect::<Result<_, _>>()?, ..orders.clone() })
}

/// Each judge comes with the periods that it stands for.
fn best_for_month(scheduler: Scheduler, judges: &[(PeriodId, f64)]) -> Result<Steady, Error> {
    let Scheduler { problem, orders, annealing, .. } = scheduler;
    let month = problem.month_of(judges[0].0);
    let mut best = (f64::INFINITY, orders.steady[month].clone());
    if best.1.settled {
        return Ok(best.1);
    }
    let mut proposals = Vec::new();
    for &(period, _) in judges {
        let Some(fleet) = scheduler.one(period, annealing)? else { continue };
        let stays = |&(choice, _): &(usize, u32)| {
            !problem.scenario.workloads[problem.choices[choice].workload].autoscale
        };
        proposals.push(fleet.replicas.iter().copied().filter(stays).collect_vec());
    }
    let mut tried = orders.clone();
    for replicas in proposals.into_iter().unique() {
        tried.steady[month] = Steady { replicas, settled: true };
        let mut rent = 0.0;
        for &(period, count) in judges.iter().rev() {
            if rent < best.0 {
                let fleet =
                    Scheduler { orders: &tried, ..scheduler }.one(period, annealing.brief())?;
                rent += count * fleet.map_or(f64::INFINITY, |fleet| fleet.rent());
            }
        }
        if rent < best.0 {
            best = (rent, tried.steady[month].clone());
        }
    }
    Ok(best.1)
}
