//! Better commitments for a small fleet, judged by what whole periods really cost.
//!
//! The master problem sees fractions of nodes, which misleads it when one node is a good part of
//! the fleet. Here other orders race on a growing sample of periods.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::neighbours::{Kind, Neighbours};
use super::schedule::Scheduler;
use crate::optimize::Error;
use crate::optimize::anneal::Annealing;
use crate::optimize::model::{Fleet, Orders};
use crate::optimize::problem::{PeriodId, Problem};
use crate::plan;
use crate::units::Usd;

/// The periods sampled in each heat of a race, and the kinds of change that may enter it.
const HEATS: [(usize, usize); 3] = [(5, usize::MAX), (15, 10), (45, 3)];
/// The levels of demand from which fresh orders are drawn.
const FRESH: usize = 4;
/// The races in a row that may bring nothing better.
const PATIENCE: usize = 5;

/// Judges orders on samples of periods, and remembers every period that it has solved.
pub(super) struct Race<'a, 's> {
    scheduler: Scheduler<'a, 's>,
    /// Each period's fleet in the best plan so far, from which others start.
    fleets: &'s [Arc<Fleet<'a>>],
    /// Every period, quietest first.
    by_work: Vec<PeriodId>,
    /// The rent an hour; infinite where no fleet was found.
    rents: HashMap<Vec<u64>, f64>,
}

impl<'a, 's> Race<'a, 's> {
    pub fn new(scheduler: Scheduler<'a, 's>, fleets: &'s [Arc<Fleet<'a>>]) -> Self {
        let problem = scheduler.problem;
        let work = (0..problem.periods.len())
            .map(|period| (problem.periods[period].outlook, problem.work(period), period));
        let by_work = work
            .sorted_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
            .map(|(.., period)| period);
        Self { scheduler, fleets, by_work: by_work.collect(), rents: HashMap::new() }
    }

    /// The orders that did best, cheapest first. The best of those not yet tried from races its
    /// neighbours, until that stops paying, one costs under `enough`, or `solves` periods are solved.
    pub fn run(
        &mut self,
        neighbours: &Neighbours<'a>,
        solves: usize,
        enough: f64,
    ) -> Result<Vec<Orders<'a>>, Error> {
        let first = self.scheduler.orders;
        let periods = self.sample(FRESH).into_iter().map(|(period, _)| period).collect_vec();
        let fresh = neighbours
            .fresh(self.scheduler, &periods)?
            .into_iter()
            .unique_by(|each| each.contracts.clone());
        let mut finishers = self
            .heats(fresh.enumerate().map(|(place, each)| ([Some(place), None], each)).collect())?;
        finishers.extend(self.heats(vec![([None; 2], first.clone())])?);
        let (mut tried_from, mut in_vain) = (Vec::new(), 0);
        loop {
            finishers.sort_by(|a, b| a.0.total_cmp(&b.0));
            let next = finishers
                .iter()
                .map(|each| &each.1)
                .find(|each| !tried_from.contains(&each.contracts));
            let best = finishers.first().map_or(f64::INFINITY, |each| each.0);
            let goes_on = self.rents.len() < solves && in_vain < PATIENCE && best > enough;
            let Some(next) = next.filter(|_| goes_on) else { break };
            tried_from.push(next.contracts.clone());
            let mut runners = neighbours.of(next);
            runners
                .retain(|(_, new)| finishers.iter().all(|(_, old)| old.contracts != new.contracts));
            let new = self.heats(runners)?;
            in_vain = if new.first().is_some_and(|each| each.0 < best) { 0 } else { in_vain + 1 };
            finishers.extend(new);
        }
        let finishers = finishers.into_iter().filter(|each| each.0.is_finite());
        Ok(finishers.map(|(_, orders)| orders).unique_by(|each| each.contracts.clone()).collect())
    }

    /// Those that reach the last heat, with their costs there, cheapest first.
    fn heats(&mut self, runners: Vec<(Kind, Orders<'a>)>) -> Result<Vec<(f64, Orders<'a>)>, Error> {
        let mut ranked =
            runners.into_iter().map(|(kind, orders)| (0.0, kind, orders)).collect_vec();
        for (sample, kinds) in HEATS {
            let ahead = ranked.iter().map(|each| each.1).unique().take(kinds).collect_vec();
            ranked.retain(|each| ahead.contains(&each.1));
            let costs = self.costs(ranked.iter().map(|each| &each.2), sample)?;
            ranked.iter_mut().zip(costs).for_each(|(runner, cost)| runner.0 = cost);
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        Ok(ranked.into_iter().map(|(cost, _, orders)| (cost, orders)).collect())
    }

    /// The total under each set of orders, from about `count` periods spread over demand.
    fn costs<'o>(
        &mut self,
        all: impl Iterator<Item = &'o Orders<'a>>,
        count: usize,
    ) -> Result<Vec<f64>, Error>
    where
        'a: 'o,
    {
        let Problem { scenario, pricing, contracts, periods, .. } = self.scheduler.problem;
        let sample = self.sample(count);
        let all = all.collect_vec();
        let keys: Vec<Vec<_>> = (all.par_iter())
            .map(|orders| {
                let scheduler = Scheduler { orders, ..self.scheduler };
                sample.iter().flat_map(|&(period, _)| scheduler.keys(period..period + 1)).collect()
            })
            .collect();
        let cases = itertools::iproduct!(0..all.len(), 0..sample.len());
        let new = cases.filter(|&(runner, place)| !self.rents.contains_key(&keys[runner][place]));
        let new = new.unique_by(|&(runner, place)| &keys[runner][place]).collect_vec();
        let rents = new.into_par_iter().map(|(runner, place)| {
            let scheduler = Scheduler { orders: all[runner], ..self.scheduler };
            let period = sample[place].0;
            let before = Some(&*self.fleets[period]);
            let annealing = Annealing { before, start_cost: 0.0, ..scheduler.annealing.brief() };
            let fleet = scheduler.one(period, annealing)?;
            Ok((keys[runner][place].clone(), fleet.map_or(f64::INFINITY, |fleet| fleet.rent())))
        });
        let rents = rents.collect::<Result<Vec<_>, Error>>()?;
        self.rents.extend(rents);

        let costs = all.iter().zip(&keys).map(|(orders, keys)| {
            let mut totals = vec![Usd(0.0); scenario.outlooks.len()];
            for (contract, &nodes) in
                contracts.iter().zip(&orders.contracts).filter(|(_, nodes)| **nodes > 0)
            {
                totals
                    .iter_mut()
                    .zip(&contract.costs)
                    .for_each(|(total, cost)| *total += cost.charged * f64::from(nodes));
            }
            for (&(period, hours), key) in sample.iter().zip(keys) {
                let when = periods[period];
                totals[when.outlook] += Usd(self.rents[key] * hours * pricing.discount(when.month));
            }
            if totals.iter().all(|total| total.0.is_finite()) {
                plan::blend(scenario, &totals).0
            } else {
                f64::INFINITY
            }
        });
        Ok(costs.collect())
    }

    /// Periods and the hours that each stands for. Each outlook's busiest is always one of them,
    /// since orders that cannot serve it are no plan.
    fn sample(&self, count: usize) -> Vec<(PeriodId, f64)> {
        let scenario = self.scheduler.problem.scenario;
        let hours = scenario.period_hours().0;
        let outlooks = self.by_work.chunks(self.by_work.len() / scenario.outlooks.len());
        let samples = outlooks.flat_map(|periods| {
            let (rest, busiest) = periods.split_at(periods.len() - 1);
            let count = count.min(rest.len());
            let spread = (0..count).map(move |place| {
                (
                    rest[(2 * place + 1) * rest.len() / (2 * count)],
                    hours * rest.len() as f64 / count as f64,
                )
            });
            spread.chain([(busiest[0], hours)])
        });
        samples.collect()
    }
}
