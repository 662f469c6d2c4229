//! Orders worth trying against a small fleet's: those one node away, and fresh starts.

use itertools::Itertools;
use rayon::prelude::*;

use super::period::PeriodSolver;
use super::schedule::Scheduler;
use crate::optimize::Error;
use crate::optimize::model::Orders;
use crate::optimize::problem::{Need, PeriodId, Problem, Rental};
use crate::scenario::{OfferId, Term};
use crate::units::HOURS_PER_MONTH;

/// The offers tried besides those already under contract, and the contracts tried of each offer.
const NEW_OFFERS: usize = 5;
const CONTRACTS: usize = 6;
/// The fresh starts from one period, each without the offer that the last used most.
const STARTS: usize = 3;

/// Contracts of one offer that are ordered together.
type Bundle = Vec<usize>;

/// The offers from which a change takes and to which it gives. Changes of one kind differ only in
/// their months, so they share their periods.
pub(super) type Kind = [Option<OfferId>; 2];

pub(super) struct Neighbours<'a> {
    problem: &'a Problem<'a>,
    /// The contracts, first those that the master problem likes best.
    by_merit: Vec<usize>,
    /// For each offer, the cheapest contracts that hold a node from the first month possible to
    /// the last, and what an hour of it costs.
    chains: Vec<Option<(Bundle, f64)>>,
}

impl<'a> Neighbours<'a> {
    /// `premiums` is each contract's reduced cost in the master problem.
    pub fn new(problem: &'a Problem<'a>, premiums: &[f64]) -> Self {
        let contracts = &problem.contracts;
        let dearness = |&id: &usize| premiums[id] / contracts[id].costs[0].charged.0.max(1.0);
        let by_merit = (0..contracts.len()).sorted_by(|a, b| dearness(a).total_cmp(&dearness(b)));
        let chains = (0..problem.scenario.offers.len()).map(|offer| chain(problem, offer));
        Self { problem, by_merit: by_merit.collect(), chains: chains.collect() }
    }

    /// Orders with one step fewer, one more, or one traded for another of like cost.
    pub fn of(&self, orders: &Orders<'a>) -> Vec<(Kind, Orders<'a>)> {
        let offer_of = |id: usize| self.problem.contracts[id].offer;
        let held = orders.contracts.iter().positions(|&nodes| nodes > 0).collect_vec();
        let held_offers = held.iter().map(|&id| offer_of(id)).unique().collect_vec();
        let all_held =
            |&offer: &OfferId| held.iter().copied().filter(|&id| offer_of(id) == offer).collect();
        let fewer = held.iter().map(|&id| vec![id]).chain(held_offers.iter().map(all_held));
        let fewer = fewer.unique().collect_vec();

        let others = self.by_merit.iter().map(|&id| offer_of(id)).unique();
        let others = others.filter(|offer| !held_offers.contains(offer)).take(NEW_OFFERS);
        let more = held_offers.iter().copied().chain(others).flat_map(|offer| {
            let best =
                self.by_merit.iter().filter(move |&&id| offer_of(id) == offer).take(CONTRACTS);
            best.map(|&id| vec![id]).chain(self.chains[offer].iter().map(|chain| chain.0.clone()))
        });
        let more = more.chain(fewer.iter().cloned()).unique().collect_vec();

        let or_none = |bundles: Vec<Bundle>| bundles.into_iter().chain([Bundle::new()]);
        let trades = itertools::iproduct!(or_none(fewer), or_none(more));
        let changed = trades.filter(|(fewer, more)| fewer != more).map(|(fewer, more)| {
            let kind = [&fewer, &more].map(|bundle| bundle.first().map(|&id| offer_of(id)));
            (kind, self.trade(orders, &fewer, &more))
        });
        changed.filter(|(_, orders)| self.can_pay_upfront(orders)).collect()
    }

    /// For each period, orders that reserve the cheapest fleets for it throughout.
    pub fn fresh(
        &self,
        scheduler: Scheduler<'a, '_>,
        periods: &[PeriodId],
    ) -> Result<Vec<Orders<'a>>, Error> {
        let starts = periods.par_iter().map(|&period| self.reserving_for(scheduler, period));
        let starts = starts.collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
        Ok(starts.filter(|orders| self.can_pay_upfront(orders)).collect())
    }

    fn reserving_for(
        &self,
        scheduler: Scheduler<'a, '_>,
        period: PeriodId,
    ) -> Result<Vec<Orders<'a>>, Error> {
        let problem = self.problem;
        let none =
            Orders { contracts: vec![0; problem.contracts.len()], ..scheduler.orders.clone() };
        let chains = self.chains.iter().enumerate();
        let mut hires = chains
            .filter_map(|(offer, chain)| Some(Rental::hired(offer, chain.as_ref()?.1)))
            .collect_vec();
        let mut starts = Vec::new();
        while starts.len() < STARTS {
            let mut given = none.given(problem, period);
            given.hires.clone_from(&hires);
            let need = Need::of(problem, &[period]).with_steady_peaks(problem);
            let fleet =
                PeriodSolver::new(problem, need, given, None)?.round(scheduler.annealing)?;
            let hired =
                fleet.into_iter().flat_map(|fleet| fleet.rentals).filter(|each| each.0.hired);
            let hired = hired.collect_vec();
            let mut orders = none.clone();
            for &(rental, nodes) in &hired {
                let bundle = self.chains[rental.offer].iter().flat_map(|chain| &chain.0);
                bundle.for_each(|&id| self.order(&mut orders, id, nodes));
            }
            starts.push(orders);
            let spend = |&&(rental, nodes): &&(Rental, u32)| rental.price * f64::from(nodes);
            let Some(most) = hired.iter().max_by(|a, b| spend(a).total_cmp(&spend(b))) else {
                break;
            };
            hires.retain(|hire| hire.offer != most.0.offer);
        }
        Ok(starts)
    }

    fn trade(&self, orders: &Orders<'a>, fewer: &[usize], more: &[usize]) -> Orders<'a> {
        let least = |id: usize| least_order(self.term(id));
        let hourly = |id: usize, nodes: u32| {
            self.problem.contracts[id].costs[0].amortised.0 * f64::from(nodes)
        };
        // One step, or the whole of a least order.
        let step_down = |id: usize| {
            if orders.contracts[id] > least(id) { self.term(id).step_nodes } else { least(id) }
        };
        let step_up =
            |id: usize| if orders.contracts[id] > 0 { self.term(id).step_nodes } else { least(id) };
        let ratio = fewer.first().zip(more.first()).map_or(1.0, |(&fewer, &more)| {
            hourly(fewer, step_down(fewer)) / hourly(more, step_up(more))
        });
        let steps = |ratio: f64| (ratio.round() as u32).max(1);
        let mut traded = orders.clone();
        for &id in fewer {
            let left = traded.contracts[id]
                .saturating_sub(steps(ratio.recip()).saturating_mul(step_down(id)));
            traded.contracts[id] = if left < least(id) { 0 } else { left };
        }
        for &id in more {
            self.order(&mut traded, id, steps(ratio).saturating_mul(step_up(id)));
        }
        traded
    }

    /// Orders at least so many more nodes.
    fn order(&self, orders: &mut Orders, id: usize, nodes: u32) {
        let most = self.problem.most_ordered(&self.problem.contracts[id]) as u32;
        let nodes = orders.contracts[id].saturating_add(nodes).min(most);
        orders.contracts[id] =
            nodes.next_multiple_of(self.term(id).step_nodes).max(least_order(self.term(id)));
    }

    fn can_pay_upfront(&self, orders: &Orders) -> bool {
        let scenario = self.problem.scenario;
        let paid = |outlook: usize| -> f64 {
            let orders = self.problem.contracts.iter().zip(&orders.contracts);
            orders
                .map(|(contract, &nodes)| contract.costs[outlook].upfront.0 * f64::from(nodes))
                .sum()
        };
        let budget = scenario.constraints.upfront_budget;
        budget.is_none_or(|budget| {
            (0..scenario.outlooks.len()).all(|outlook| paid(outlook) <= budget.0)
        })
    }

    fn term(&self, id: usize) -> &Term {
        self.problem.contracts[id].term(self.problem.scenario)
    }
}

fn least_order(term: &Term) -> u32 {
    term.min_nodes.max(1).next_multiple_of(term.step_nodes)
}

fn chain(problem: &Problem, offer: OfferId) -> Option<(Bundle, f64)> {
    let (scenario, months) = (problem.scenario, problem.scenario.horizon.months as usize);
    // From each month on: the cost, and the contracts.
    let mut cheapest: Vec<Option<(f64, Bundle)>> = vec![None; months + 1];
    cheapest[months] = Some((0.0, Bundle::new()));
    let own = problem.contracts.iter().enumerate().filter(|(_, each)| each.offer == offer);
    for (id, contract) in own.sorted_by_key(|(_, each)| std::cmp::Reverse(each.start)) {
        let start = contract.start.index();
        let end = (start + contract.term(scenario).months as usize).min(months);
        let Some((later, rest)) = &cheapest[end] else { continue };
        let cost = later + contract.costs[scenario.likeliest_outlook()].charged.0;
        if cheapest[start].as_ref().is_none_or(|best| cost < best.0) {
            cheapest[start] = Some((cost, [&[id], &rest[..]].concat()));
        }
    }
    let (start, (cost, bundle)) = cheapest
        .into_iter()
        .take(months)
        .enumerate()
        .find_map(|(start, chain)| Some((start, chain?)))?;
    Some((bundle, cost / (HOURS_PER_MONTH.0 * (months - start) as f64)))
}
