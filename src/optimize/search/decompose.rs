//! A first plan: orders from the master problem, then each period apart. A period that the orders
//! leave unserved goes back into the master problem whole.

use std::sync::Arc;

use itertools::Itertools;

use super::bound::HirePrices;
use super::master::{Master, Proposal};
use super::schedule::{Found, Scheduler};
use super::{Search, broken, groups, shortlist};
use crate::optimize::Error;
use crate::optimize::assemble::Draft;
use crate::optimize::model::{Fleet, Group, Shortlist};
use crate::optimize::problem::{PeriodId, Problem};

/// The times that the master problem is solved before the whole MILP is tried instead.
const ROUNDS: usize = 12;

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
        let mut groups = groups::coarse(problem, self.pace.groups);
        let mut budget_share = 1.0;
        let mut lessons = None;
        for _ in 0..ROUNDS {
            let Some(Proposal { orders, fleets: settled }) =
                self.propose(&groups, budget_share, &mut lessons)?
            else {
                break;
            };
            self.best.report("fitting replicas to nodes");
            let shortlists = shortlist::by_month(problem, &orders)?;
            let scheduler = Scheduler {
                problem,
                orders: &orders,
                shortlists: &shortlists,
                widen: true,
                annealing: self.annealing(),
            };
            let fleets = with_settled(&scheduler, scheduler.all()?, &settled)?;
            let failed = fleets.iter().positions(Option::is_none).collect_vec();
            if !failed.is_empty() {
                put_back(problem, &mut groups, &failed);
                continue;
            }
            match self.best.offer(Draft { orders, fleets: fleets.into_iter().flatten().collect() })
            {
                Ok(()) => return Ok(lessons.map(|lessons| Lessons { shortlists, ..lessons })),
                // Whole periods cost more than the master problem saw, so it is given less to spend.
                Err(_) if problem.scenario.constraints.monthly_budget.is_some() => {
                    budget_share -= (1.0 - budget_share).max(0.005)
                }
                Err(violations) => return Err(broken(&violations)),
            }
        }
        Ok(None)
    }

    fn propose(
        &mut self,
        groups: &[Group],
        budget_share: f64,
        lessons: &mut Option<Lessons>,
    ) -> Result<Option<Proposal<'a>>, Error> {
        self.best.report("choosing commitments");
        // With less than its whole budget, the master problem proves nothing.
        let none = || if budget_share < 1.0 { Ok(None) } else { Err(Error::Infeasible) };
        let linked =
            lessons.is_none() && self.pace.bound_solves > 0 && HirePrices::apply_to(self.problem);
        let mut master = Master::new(self.problem, groups, budget_share, linked)?;
        let Some(bound) = master.relax()? else { return none() };
        if budget_share >= 1.0 {
            self.best.prove(bound);
        }
        self.best.report("relaxed");
        lessons.get_or_insert_with(|| Lessons {
            premiums: master.premiums(),
            hire_prices: linked.then(|| HirePrices::new(&master)),
            shortlists: Vec::new(),
        });
        let unrounded = master.solver.mark();
        if !master.round()? {
            master.solver.undo(unrounded);
            let searched = master.search(self.options.gap.0, 0, false)?;
            if !searched.solved {
                return if searched.bound == f64::INFINITY {
                    none()
                } else {
                    Err(Error::TimeLimit)
                };
            }
        }
        Ok(Some(master.proposal()))
    }
}

/// Takes the fleets that the master problem made whole where they are better, and lends them to
/// the periods that have none: a fleet that serves more usually serves less too.
fn with_settled<'a>(
    scheduler: &Scheduler<'a, '_>,
    mut fleets: Vec<Found<'a>>,
    settled: &[(PeriodId, Fleet<'a>)],
) -> Result<Vec<Found<'a>>, Error> {
    let problem = scheduler.problem;
    for (period, fleet) in settled {
        if fleets[*period].as_ref().is_none_or(|found| fleet.rent() < found.rent()) {
            fleets[*period] = Some(Arc::new(fleet.clone()));
        }
    }
    for (period, found) in fleets.iter_mut().enumerate() {
        for (_, other) in
            settled.iter().filter(|(other, _)| problem.month_of(*other) == problem.month_of(period))
        {
            if found.is_none() {
                *found = scheduler.solver(period, None)?.borrow(other)?.map(Arc::new);
            }
        }
    }
    Ok(fleets)
}

/// Makes each month's busiest failed periods whole in the master problem.
fn put_back(problem: &Problem, groups: &mut Vec<Group>, failed: &[PeriodId]) {
    for month in failed.chunk_by(|&a, &b| problem.month_of(a) == problem.month_of(b)) {
        let busiest =
            month.iter().sorted_by(|&&a, &&b| problem.work(b).total_cmp(&problem.work(a)));
        busiest.take(3).for_each(|&period| groups::make_whole(problem, groups, period));
    }
}
