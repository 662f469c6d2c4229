//! Plans a scenario whose rules tell hundreds of offers apart.
//!
//! A loose problem that pools them gives the bound, and shows which hardware is worth having. The
//! plan is then made from the cheapest few offers of that hardware.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::master::Master;
use super::pace::{self, Pace};
use super::{Search, groups, remainders, shortlist};
use crate::optimize::problem::{Problem, Scope, Selection};
use crate::optimize::{Error, Options};
use crate::scenario::{Commitment, Domain, OfferId};
use crate::units::Share;

/// The variables in one period of each month from which a problem is worth narrowing, and the most
/// that its loose problem should have.
const WIDE: usize = 16_000;
const LOOSE: usize = 50_000;
/// What a loose problem may forget, from the least to the most.
const FORGOTTEN: [&[Domain]; 3] = [&[], &[Domain::Region], &[Domain::Region, Domain::Provider]];
/// A plan on the loose problem's commitments is kept if it is proven this close.
const CLOSE_ENOUGH: Share = Share(0.06);
/// The offers of each pool that are taken at first, and where one may be lost.
const OFFERS: usize = 2;
const OFFERS_TO_SURVIVE: usize = 6;

/// The loose problem, if this one is wide and that is much smaller.
pub(super) fn loosened<'a>(problem: &Problem<'a>, options: &Options) -> Option<Problem<'a>> {
    let width = pace::width(problem);
    if width < WIDE || problem.scope.only.is_some() {
        return None;
    }
    let all = FORGOTTEN.map(|forgets| Scope { forgets: Some(forgets), ..problem.scope.clone() });
    let smaller = all.into_iter().map(|scope| problem.within(options, scope));
    let mut smaller = smaller.filter(|loose| 2 * pace::width(loose) <= width).peekable();
    // A problem that can be solved as it is keeps its providers, which gives a closer bound.
    let is_worth_it = |loose: &Problem| width > LOOSE || loose.scope.forgets != Some(FORGOTTEN[2]);
    while let Some(loose) = smaller.next() {
        if pace::width(&loose) <= LOOSE || smaller.peek().is_none() {
            return Some(loose).filter(is_worth_it);
        }
    }
    None
}

impl<'a> Search<'a> {
    pub(super) fn plan_narrowly(&mut self, loose: &Problem<'a>) -> Result<(), Error> {
        self.best.report("choosing hardware");
        let pace = Pace::new(loose, self.options.effort);
        let mut master = Master::new(loose, &groups::coarse(loose, pace.groups))?;
        let Some(bound) = master.relax()? else { return Err(Error::Infeasible) };
        self.best.prove(bound + remainders::bound(&master, pace.mixes));
        let must_survive =
            self.problem.distinctions.lost.iter().any(|&domain| domain != Domain::Vendor);
        let few = if must_survive { OFFERS_TO_SURVIVE } else { OFFERS };
        let others = if pace::width(loose) < WIDE * 3 / 2 { 6 } else { 1 };
        let selections = [select(&master, few, others), select(&master, 4 * few, 8)];
        // A master problem this wide takes minutes, and the loose one's commitments often do.
        let narrowed = Scope { only: Some(selections[0].clone()), ..self.problem.scope.clone() };
        let is_vast = pace::width(&self.problem.within(self.options, narrowed)) > LOOSE
            && !loose.contracts.is_empty();
        let first = (is_vast && master.round(pace.careful_below)?)
            .then(|| (select(&master, few, 4), master.proposal().orders.commitments(loose)));
        drop(master);
        if let Some((selection, commitments)) = first
            && self.plan_from(selection, Some(commitments))?
            && self.best.gap() <= CLOSE_ENOUGH
        {
            return Ok(());
        }
        for selection in selections {
            if self.plan_from(selection, self.options.commitments.clone())? {
                return Ok(());
            }
        }
        if self.best.has_plan() { Ok(()) } else { self.plan_by_periods() }
    }

    /// Returns whether the selection has a plan.
    fn plan_from(
        &mut self,
        only: Selection,
        commitments: Option<Vec<Commitment>>,
    ) -> Result<bool, Error> {
        let scope = Scope { only: Some(only), ..self.problem.scope.clone() };
        match self.plan_part(scope, Options { commitments, ..self.options.clone() }, false) {
            Ok(Some(solved)) => self.best.keep(solved.total, solved.plan),
            Ok(None) | Err(Error::Infeasible) => return Ok(false),
            Err(error) => return Err(error),
        }
        Ok(true)
    }
}

/// The offers that the solved relaxation uses, and of each pool that it uses or nearly does, the
/// cheapest `offers`. Each workload has `others` choices beyond those in use.
fn select(master: &Master, offers: usize, others: usize) -> Selection {
    let problem = master.model.problem;
    let workloads = 0..problem.scenario.workloads.len();
    let cases = master.model.blocks.iter().cartesian_product(workloads);
    let choices = cases.flat_map(|(block, id)| {
        shortlist::best_choices(&block.period, &master.solver, id, 2 * others)
    });
    let choices = choices.unique().map(|id| problem.choices[id]).collect_vec();

    let pinned = problem.scenario.constraints.pin.iter().map(|pin| pin.offer);
    let used = master.spend().into_iter().positions(|dollars| dollars > 0.0);
    let mut selected: BTreeSet<_> = used.chain(pinned).collect();
    let pools = choices.iter().map(|choice| choice.pool).unique().collect_vec();
    selected.extend(pools.iter().flat_map(|&pool| cheapest(problem, pool, offers)));
    if !problem.distinctions.paired.is_empty() {
        // A prefill replica needs its decode replicas beside it.
        let site = |id| problem.place(id, |_| true);
        let sites: BTreeSet<_> = selected.iter().map(|&id| site(id)).collect();
        let all = pools.iter().flat_map(|&pool| &problem.pools[pool].offers);
        selected.extend(all.filter(|&&id| sites.contains(&site(id))));
    }
    let deployments = choices.iter().map(|choice| (choice.workload, choice.deployment));
    Selection { offers: selected, deployments: deployments.collect() }
}

/// For each way of paying, a pool's cheapest offers, each in a region of its own.
fn cheapest(problem: &Problem, pool: usize, count: usize) -> Vec<OfferId> {
    let Problem { scenario, pricing, .. } = *problem;
    let (pool, outlook) = (&problem.pools[pool], scenario.likeliest_outlook());
    // By the months of the term; 0 for a rental.
    let mut prices = BTreeMap::<u32, Vec<(f64, OfferId)>>::new();
    for &id in &pool.offers {
        let (offer, month) = (&scenario.offers[id], scenario.offers[id].available_from);
        let rent = if pool.spot {
            pricing.spot(id, outlook, month)
        } else {
            pricing.on_demand(id, outlook, month)
        };
        prices.entry(0).or_default().extend(rent.map(|price| (price.0, id)));
        for (place, term) in offer.terms.iter().enumerate().filter(|_| !pool.spot) {
            let price = pricing.contract(id, place, month, outlook).amortised.0;
            prices.entry(term.months).or_default().push((price, id));
        }
    }
    let cheapest = prices.into_values().flat_map(|prices| {
        let offers = prices.into_iter().sorted_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id);
        offers.unique_by(|&id| problem.place(id, |_| true)).take(count)
    });
    cheapest.collect()
}
