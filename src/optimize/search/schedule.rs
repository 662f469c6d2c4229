//! Every period's fleet under one set of orders. What is alike is solved once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use good_lp::IntoAffineExpression;
use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::groups;
use super::period::PeriodSolver;
use crate::optimize::Error;
use crate::optimize::anneal::Annealing;
use crate::optimize::model::{Fleet, Orders, Shortlist, Steady};
use crate::optimize::problem::{Need, PeriodId, Problem};

/// A period's fleet; `None` where rounding found none.
pub(super) type Found<'a> = Option<Arc<Fleet<'a>>>;

/// The fleets in a month of a sketch, if each serves its share of the periods.
const SKETCHED: usize = 4;

/// Solves periods under one set of orders.
#[derive(Clone, Copy)]
pub(super) struct Scheduler<'a, 's> {
    pub problem: &'a Problem<'a>,
    pub orders: &'s Orders<'a>,
    /// For each month.
    pub shortlists: &'s [Shortlist],
    /// Whether a period that its shortlist cannot serve may use anything.
    pub widen: bool,
    pub annealing: Annealing<'static>,
}

impl<'a> Scheduler<'a, '_> {
    /// Every period, roughly and soon: periods of like demand share one fleet that serves them all.
    pub fn sketch(&self) -> Result<Vec<Found<'a>>, Error> {
        let Self { problem, orders, .. } = *self;
        let groups = groups::coarse(problem, SKETCHED).into_iter().flat_map(|group| {
            let mut by_jobs = IndexMap::<_, Vec<_>>::new();
            for period in group.periods {
                by_jobs.entry(job_key(orders, period).collect_vec()).or_default().push(period);
            }
            by_jobs.into_values()
        });
        let solved = groups.collect_vec().into_par_iter().map(|periods| self.together(&periods));
        let solved = solved.collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
        Ok(solved.sorted_by_key(|each| each.0).map(|(_, fleet)| fleet).collect())
    }

    /// One fleet for all these periods or, failing that, one for each half.
    fn together(&self, periods: &[PeriodId]) -> Result<Vec<(PeriodId, Found<'a>)>, Error> {
        let alike = periods.iter().map(|&period| self.problem.demand_key(period)).all_equal();
        let scheduler = Self { widen: self.widen && alike, ..*self };
        let fleet = scheduler.serve(periods, self.annealing.hurried())?;
        if fleet.is_some() || alike {
            return Ok(periods.iter().map(|&period| (period, fleet.clone())).collect());
        }
        let (quieter, busier) = periods.split_at(periods.len() / 2);
        Ok([self.together(quieter)?, self.together(busier)?].concat())
    }

    /// Every period, or those for which there is time. Each month is solved hour by hour, so that
    /// each fleet can follow the last.
    pub fn all(&self) -> Result<Vec<Found<'a>>, Error> {
        let (months, places) = distinct(self.problem.months(), |month| self.keys(month.clone()));
        let (started, done) = (Instant::now(), AtomicUsize::new(0));
        let total = months.len() * self.problem.scenario.steps();
        let solved = months.into_par_iter().with_max_len(1).map(|month| {
            let mut fleets = IndexMap::<_, Found>::new();
            let mut in_order: Vec<Found> = Vec::new();
            for (period, key) in month.clone().zip(self.keys(month)) {
                let done = done.fetch_add(1, Ordering::Relaxed);
                let mut annealing = Annealing {
                    before: in_order.last().and_then(Option::as_deref),
                    ..self.annealing
                };
                if self.problem.clock.is_short(started, done, total) {
                    annealing = annealing.hurried();
                }
                if !fleets.contains_key(&key) {
                    let fleet = match self.one(period, annealing) {
                        Err(Error::TimeLimit) => None,
                        fleet => fleet?,
                    };
                    fleets.insert(key.clone(), fleet);
                }
                in_order.push(fleets[&key].clone());
            }
            Ok(in_order)
        });
        let solved = solved.collect::<Result<Vec<_>, Error>>()?;
        Ok(places.into_iter().flat_map(|place| solved[place].clone()).collect())
    }

    /// These periods, each on its own.
    pub fn some(&self, periods: &[PeriodId]) -> Result<Vec<Found<'a>>, Error> {
        let (periods, places) = distinct(periods.to_vec(), |&period| self.keys(period..period + 1));
        let solved = periods.into_par_iter().map(|period| self.one(period, self.annealing));
        let solved = solved.collect::<Result<Vec<_>, _>>()?;
        Ok(places.into_iter().map(|place| solved[place].clone()).collect())
    }

    pub fn one(&self, period: PeriodId, annealing: Annealing) -> Result<Found<'a>, Error> {
        self.serve(&[period], annealing)
    }

    /// One fleet for periods of one month that run the same jobs.
    fn serve(&self, periods: &[PeriodId], annealing: Annealing) -> Result<Found<'a>, Error> {
        let steady = &self.orders.steady[self.problem.month_of(periods[0])];
        let shortlist = self.shortlists[self.problem.month_of(periods[0])].with(&steady.replicas);
        let mut fleet = self.solver(periods, Some(&shortlist))?.round(annealing)?;
        if fleet.is_none() && self.widen && shortlist.choices.len() < self.problem.choices.len() {
            fleet = self.solver(periods, None)?.round(annealing)?;
        }
        Ok(fleet.map(Arc::new))
    }

    fn solver(
        &self,
        periods: &[PeriodId],
        only: Option<&Shortlist>,
    ) -> Result<PeriodSolver<'a>, Error> {
        let Self { problem, orders, .. } = *self;
        problem.clock.check()?;
        let (need, given) = (Need::envelope(problem, periods), orders.given(problem, periods[0]));
        let steady = &orders.steady[need.month];
        if steady.settled {
            return PeriodSolver::new(problem, need, given, only);
        }
        let mut solver = PeriodSolver::new(problem, need.with_steady_peaks(problem), given, only)?;
        solver.keep(&steady.replicas);
        Ok(solver)
    }

    /// For periods of one month, keys that are the same only where the programs are.
    pub fn keys(&self, periods: std::ops::Range<PeriodId>) -> Vec<Vec<u64>> {
        let Self { problem, orders, .. } = *self;
        let month = problem.month_of(periods.start);
        let given = orders.given(problem, periods.start);
        let held = given
            .reserved
            .iter()
            .chain(&given.reserved_spend)
            .map(|nodes| nodes.constant().to_bits());
        let held = held
            .enumerate()
            .filter(|&(_, bits)| bits != 0)
            .flat_map(|(place, bits)| [place as u64, bits]);
        let Steady { replicas, settled } = &orders.steady[month];
        let steady =
            replicas.iter().flat_map(|&(choice, replicas)| [choice as u64, replicas.into()]);
        let like_month = if *settled { problem.like_month(month) } else { month };
        let shared =
            held.chain([u64::MAX]).chain(steady).chain([u64::MAX, like_month as u64]).collect_vec();
        let keys = periods.map(|period| {
            let jobs = job_key(orders, period);
            shared.iter().copied().chain(problem.demand_key(period)).chain(jobs).collect()
        });
        keys.collect()
    }
}

fn job_key(orders: &Orders, period: PeriodId) -> impl Iterator<Item = u64> {
    orders.jobs[period].iter().flat_map(|run| [run.offer as u64, run.spot.into(), run.nodes.into()])
}

/// The first of each kind of item, and the place of every item's kind among those.
pub(super) fn distinct<T, K: std::hash::Hash + Eq>(
    items: Vec<T>,
    key: impl Fn(&T) -> K,
) -> (Vec<T>, Vec<usize>) {
    let mut firsts = IndexMap::new();
    let places = items.into_iter().map(|item| {
        let entry = firsts.entry(key(&item));
        let place = entry.index();
        entry.or_insert(item);
        place
    });
    let places = places.collect();
    (firsts.into_values().collect(), places)
}
