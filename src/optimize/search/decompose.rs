//! A first plan: orders from the master problem, then each period apart. A period that the orders
//! leave unserved goes back into the master problem.

use std::sync::Arc;

use itertools::Itertools;

use super::bound::HirePrices;
use super::master::{Master, Proposal};
use super::repair::Repairs;
use super::schedule::{Found, Scheduler};
use super::{Search, broken, groups, shortlist};
use crate::optimize::Error;
use crate::optimize::anneal::Annealing;
use crate::optimize::assemble::Draft;
use crate::optimize::model::{Fleet, Shortlist};
use crate::optimize::problem::PeriodId;

/// The times that the master problem is solved before the whole MILP is tried instead.
const ROUNDS: usize = 24;
/// The busier periods from which one may borrow.
const LENDERS: usize = 3;

/// What the first relaxation says, for improving on the plan and its bound.
pub(super) struct Lessons {
    /// Each contract's reduced cost, in dollars.
    pub premiums: Vec<f64>,
    pub hire_prices: Option<HirePrices>,
    pub shortlists: Vec<Shortlist>,
}

impl<'a> Search<'a> {
    /// `None` if it found no plan, and no proof that there is none.
    pub(super) fn decompose(&mut self) -> Result<Option<Lessons>, Error> {
        let problem = self.problem;
        let mut repairs = Repairs::none(groups::coarse(problem, self.pace.groups));
        let mut lessons = None;
        for _ in 0..ROUNDS {
            let Some(Proposal { orders, fleets: settled }) =
                self.propose(&repairs, &mut lessons)?
            else {
                if repairs.keep_proofs() {
                    return Err(Error::Infeasible);
                } else if repairs.drop_margins() {
                    continue;
                }
                break;
            };
            self.best.report("fitting replicas to nodes");
            let shortlists = shortlist::by_month(problem, &orders)?;
            let annealing = self.annealing();
            let scheduler = Scheduler {
                problem,
                orders: &orders,
                shortlists: &shortlists,
                widen: true,
                annealing,
            };
            let fleets = match serve_all(&scheduler, &settled)? {
                Ok(fleets) => fleets,
                Err(failed) => {
                    repairs.put_back(problem, &failed);
                    continue;
                }
            };
            match self.best.offer(Draft { orders, fleets }) {
                Ok(()) => return Ok(lessons.map(|lessons| Lessons { shortlists, ..lessons })),
                Err(_) if problem.scenario.constraints.monthly_budget.is_some() => {
                    repairs.spend_less()
                }
                Err(violations) => return Err(broken(&violations)),
            }
        }
        Ok(None)
    }

    /// `None` if the master problem, as repaired, has no whole solution.
    fn propose(
        &mut self,
        repairs: &Repairs,
        lessons: &mut Option<Lessons>,
    ) -> Result<Option<Proposal<'a>>, Error> {
        self.best.report("choosing commitments");
        let linked =
            lessons.is_none() && self.pace.bound_solves > 0 && HirePrices::apply_to(self.problem);
        let mut master = Master::new(self.problem, &repairs.groups, repairs.budget_share, linked)?;
        let Some(bound) = master.relax()? else { return Ok(None) };
        if repairs.keep_proofs() {
            self.best.prove(bound);
        }
        lessons.get_or_insert_with(|| Lessons {
            premiums: master.premiums(),
            hire_prices: linked.then(|| HirePrices::new(&master)),
            shortlists: Vec::new(),
        });
        let unrounded = master.solver.mark();
        if !master.round()? {
            master.solver.undo(unrounded);
            let searched = master.search(self.options.gap.0, 0, true)?;
            if !searched.solved {
                return if searched.bound == f64::INFINITY {
                    Ok(None)
                } else {
                    Err(Error::TimeLimit)
                };
            }
        }
        Ok(Some(master.proposal()))
    }
}

/// Every period's fleet, or the periods that have none. Each month's busiest go first, since they
/// fail if any does.
fn serve_all<'a>(
    scheduler: &Scheduler<'a, '_>,
    settled: &[(PeriodId, Fleet<'a>)],
) -> Result<Result<Vec<Arc<Fleet<'a>>>, Vec<PeriodId>>, Error> {
    let problem = scheduler.problem;
    let all = (0..problem.periods.len()).collect_vec();
    let busiest = problem.months().into_iter().flat_map(|month| {
        month
            .sorted_by(|&a, &b| problem.work(b).total_cmp(&problem.work(a)))
            .take(problem.scenario.steps() / 8)
    });
    let busiest = busiest.collect_vec();
    let quick = Scheduler {
        annealing: Annealing { close_enough: f64::INFINITY, ..scheduler.annealing },
        ..*scheduler
    };
    let fleets = with_settled(scheduler, &busiest, quick.some(&busiest)?, settled)?;
    if fleets.is_err() {
        return Ok(fleets);
    }
    with_settled(scheduler, &all, scheduler.all()?, settled)
}

/// Takes the fleets that the master problem made whole where they are better. A period with no
/// fleet borrows a busier one's replicas: a fleet that serves more usually serves less too.
fn with_settled<'a>(
    scheduler: &Scheduler<'a, '_>,
    periods: &[PeriodId],
    mut fleets: Vec<Found<'a>>,
    settled: &[(PeriodId, Fleet<'a>)],
) -> Result<Result<Vec<Arc<Fleet<'a>>>, Vec<PeriodId>>, Error> {
    let problem = scheduler.problem;
    for (period, fleet) in settled {
        if let Some(place) = periods.iter().position(|other| other == period)
            && fleets[place].as_ref().is_none_or(|found| fleet.rent() < found.rent())
        {
            fleets[place] = Some(Arc::new(fleet.clone()));
        }
    }
    for place in fleets.iter().positions(Option::is_none).collect_vec() {
        let period = periods[place];
        let busier = periods.iter().zip(&fleets).filter(|&(&other, _)| {
            problem.month_of(other) == problem.month_of(period)
                && problem.work(other) >= problem.work(period)
        });
        let lenders = busier
            .filter_map(|(_, fleet)| fleet.clone())
            .sorted_by(|a, b| a.rent().total_cmp(&b.rent()));
        for lender in lenders.take(LENDERS).collect_vec() {
            if fleets[place].is_none() {
                fleets[place] = scheduler.solver(period, None)?.borrow(&lender)?.map(Arc::new);
            }
        }
    }
    let failed = fleets.iter().positions(Option::is_none).map(|place| periods[place]).collect_vec();
    Ok(if failed.is_empty() { Ok(fleets.into_iter().flatten().collect()) } else { Err(failed) })
}
