//! Better commitments for a small fleet, judged by what whole periods really cost.
//!
//! The master problem sees fractions of nodes, which misleads it when one node is a good part of
//! the fleet. Here orders one node away race on a growing sample of periods.

use std::collections::HashMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::schedule::Scheduler;
use crate::optimize::Error;
use crate::optimize::model::Orders;
use crate::optimize::problem::{PeriodId, Problem};
use crate::plan;
use crate::units::Usd;

/// The periods sampled in each heat of a race, and the kinds of change that go on to the next.
const HEATS: [(usize, usize); 3] = [(12, 10), (36, 3), (108, 1)];
/// The offers tried besides those already under contract.
const NEW_OFFERS: usize = 5;

/// Judges orders on samples of periods, and remembers every period that it has solved.
pub(super) struct Race<'a, 's> {
    scheduler: Scheduler<'a, 's>,
    /// Every period, quietest first.
    by_work: Vec<PeriodId>,
    /// The rent an hour; infinite where no fleet was found.
    rents: HashMap<Vec<u64>, f64>,
}

impl<'a, 's> Race<'a, 's> {
    pub fn new(scheduler: Scheduler<'a, 's>) -> Self {
        let problem = scheduler.problem;
        let work = (0..problem.periods.len())
            .map(|period| (problem.periods[period].outlook, problem.work(period), period));
        let by_work = work
            .sorted_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
            .map(|(.., period)| period);
        Self { scheduler, by_work: by_work.collect(), rents: HashMap::new() }
    }

    /// Moves to better orders until none wins or `solves` periods have been solved. `premiums` is
    /// each contract's reduced cost in the master problem.
    pub fn improve(&mut self, premiums: &[f64], solves: usize) -> Result<Orders<'a>, Error> {
        let mut best = self.scheduler.orders.clone();
        let mut seen = vec![best.contracts.clone()];
        while self.rents.len() < solves {
            let mut runners = neighbours(self.scheduler.problem, &best, premiums);
            runners.retain(|(_, orders)| !seen.contains(&orders.contracts));
            let mut gain = 0.0;
            for (sample, kinds) in HEATS {
                let costs =
                    self.costs(runners.iter().map(|(_, orders)| orders).chain([&best]), sample)?;
                let ranked = runners
                    .into_iter()
                    .zip(&costs)
                    .sorted_by(|a, b| a.1.total_cmp(b.1))
                    .collect_vec();
                gain = ranked.first().map_or(0.0, |(_, cost)| costs[costs.len() - 1] - *cost);
                let ahead =
                    ranked.iter().map(|((kind, _), _)| *kind).unique().take(kinds).collect_vec();
                runners = ranked
                    .into_iter()
                    .map(|(runner, _)| runner)
                    .filter(|(kind, _)| ahead.contains(kind))
                    .collect();
            }
            if gain.is_nan() || gain <= 0.0 {
                break;
            }
            best = runners.swap_remove(0).1;
            seen.push(best.contracts.clone());
        }
        Ok(best)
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
            let fleet = scheduler.one(sample[place].0, scheduler.annealing)?;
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

/// What a change takes from one offer and gives to another. Changes of one kind differ only in
/// their months, so they share their periods.
type Kind = (Option<usize>, Option<usize>);

/// Orders with one step fewer, one more, or one contract traded for another of like cost.
fn neighbours<'a>(
    problem: &Problem,
    orders: &Orders<'a>,
    premiums: &[f64],
) -> Vec<(Kind, Orders<'a>)> {
    let contracts = &problem.contracts;
    let held = orders.contracts.iter().positions(|&nodes| nodes > 0).collect_vec();
    let dearness = |id: usize| premiums[id] / contracts[id].costs[0].charged.0.max(1.0);
    let by_merit =
        (0..contracts.len()).sorted_by(|&a, &b| dearness(a).total_cmp(&dearness(b))).collect_vec();
    let held_offers = held.iter().map(|&id| contracts[id].offer).unique().collect_vec();
    let new_offers = by_merit
        .iter()
        .map(|&id| contracts[id].offer)
        .unique()
        .filter(|offer| !held_offers.contains(offer));
    let offers = held_offers.iter().copied().chain(new_offers.take(NEW_OFFERS));
    let wanted = offers.flat_map(|offer| {
        by_merit.iter().copied().filter(move |&id| contracts[id].offer == offer).take(6)
    });
    let wanted = wanted.chain(held.iter().copied()).unique().collect_vec();

    let term = |id: usize| &problem.scenario.offers[contracts[id].offer].terms[contracts[id].term];
    let hourly = |id: usize| contracts[id].costs[0].amortised.0 * f64::from(term(id).step_nodes);
    let options = |ids: &[usize]| ids.iter().copied().map(Some).chain([None]).collect_vec();
    let changes =
        itertools::iproduct!(options(&held), options(&wanted)).filter(|(less, more)| less != more);
    let changed = changes.map(|(less, more)| {
        let ratio = less.zip(more).map_or(1.0, |(less, more)| hourly(less) / hourly(more));
        let steps = |ratio: f64| (ratio.round() as u32).max(1);
        let mut changed = orders.clone();
        if let Some(id) = less {
            let left = orders.contracts[id]
                .saturating_sub(steps(ratio.recip()).saturating_mul(term(id).step_nodes));
            changed.contracts[id] = if left < term(id).min_nodes { 0 } else { left };
        }
        if let Some(id) = more {
            let step = term(id).step_nodes;
            let nodes = orders.contracts[id].saturating_add(steps(ratio).saturating_mul(step));
            changed.contracts[id] = nodes.max(term(id).min_nodes.next_multiple_of(step));
        }
        ([less, more].map(|id| Some(contracts[id?].offer)).into(), changed)
    });
    changed.collect()
}
