//! Every period's fleet under one set of orders. What is alike is solved once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use good_lp::IntoAffineExpression;
use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::period::PeriodSolver;
use crate::optimize::Error;
use crate::optimize::anneal::Annealing;
use crate::optimize::model::{Fleet, Orders, Shortlist};
use crate::optimize::problem::{Need, PeriodId, Problem};

/// A period's fleet; `None` where rounding found none.
pub(super) type Found<'a> = Option<Arc<Fleet<'a>>>;

/// The moves for each workload when time is running out.
const HURRIED_MOVES: usize = 200;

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
    /// Every period. Each month is solved hour by hour, so that each fleet can follow the last.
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
                    annealing.moves = HURRIED_MOVES;
                }
                if !fleets.contains_key(&key) {
                    fleets.insert(key.clone(), self.one(period, annealing)?);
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
        let shortlist = &self.shortlists[self.problem.month_of(period)];
        let mut fleet = self.solver(period, Some(shortlist))?.round(annealing)?;
        if fleet.is_none() && self.widen && shortlist.choices.len() < self.problem.choices.len() {
            fleet = self.solver(period, None)?.round(annealing)?;
        }
        Ok(fleet.map(Arc::new))
    }

    pub fn solver(
        &self,
        period: PeriodId,
        only: Option<&Shortlist>,
    ) -> Result<PeriodSolver<'a>, Error> {
        let Self { problem, orders, .. } = *self;
        PeriodSolver::new(
            problem,
            Need::of(problem, &[period]),
            orders.given(problem, period),
            only,
        )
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
        let steady = orders.steady[month]
            .iter()
            .flat_map(|&(choice, replicas)| [choice as u64, replicas.into()]);
        let shared = held
            .chain([u64::MAX])
            .chain(steady)
            .chain([u64::MAX, problem.like_month(month) as u64])
            .collect_vec();
        let keys = periods.map(|period| {
            let jobs = orders.jobs[period]
                .iter()
                .flat_map(|run| [run.offer as u64, run.spot.into(), run.nodes.into()]);
            shared.iter().copied().chain(problem.demand_key(period)).chain(jobs).collect()
        });
        keys.collect()
    }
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
