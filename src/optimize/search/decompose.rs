//! A first plan: orders from the master problem, then each period apart. A period that the orders
//! leave unserved goes back into the master problem.

use std::sync::Arc;

use itertools::Itertools;

use super::bound::{HirePrices, is_hopeless};
use super::master::{Master, Proposal};
use super::repair::Repairs;
use super::schedule::Found;
use super::whole::SHORT_SEARCH;
use super::{Search, broken, groups, remainders, shortlist, steady};
use crate::optimize::Error;
use crate::optimize::assemble::Draft;
use crate::optimize::model::{Fleet, Form, Orders, Shortlist};
use crate::optimize::problem::PeriodId;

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
        for round in 0..self.pace.rounds {
            let Some((Proposal { orders, fleets: settled }, shortlists)) =
                self.propose(&repairs, &mut lessons)?
            else {
                if repairs.keep_proofs() {
                    return Err(Error::Infeasible);
                } else if repairs.drop_margins() {
                    continue;
                }
                break;
            };
            self.best.report("sketching each month");
            let draft = match self.serve(&orders, &settled, &shortlists)? {
                Ok(draft) => draft,
                Err(failed) => {
                    if round == 0 && self.pace.can_repeat && is_hopeless(problem, &failed)? {
                        return Err(Error::Infeasible);
                    }
                    repairs.put_back(problem, &failed);
                    continue;
                }
            };
            match self.best.offer(draft) {
                Ok(()) => return Ok(lessons.map(|lessons| Lessons { shortlists, ..lessons })),
                Err(_) if problem.scenario.constraints.monthly_budget.is_some() => {
                    repairs.spend_less()
                }
                Err(violations) => return Err(broken(&violations)),
            }
        }
        Ok(None)
    }

    /// The master problem with its relaxation solved, or `None` if that is infeasible.
    pub(super) fn relax(
        &mut self,
        repairs: &Repairs,
        lessons: &mut Option<Lessons>,
    ) -> Result<Option<Master<'a>>, Error> {
        let linked =
            lessons.is_none() && self.pace.bound_solves > 0 && HirePrices::apply_to(self.problem);
        let form = Form { budget_share: repairs.budget_share, linked };
        let mut master = Master::in_form(self.problem, &repairs.groups, form)?;
        let Some(bound) = master.relax()? else { return Ok(None) };
        if repairs.keep_proofs() {
            self.best.prove(bound + remainders::bound(&master, self.pace.mixes));
        }
        lessons.get_or_insert_with(|| Lessons {
            premiums: master.premiums(),
            hire_prices: linked.then(|| HirePrices::new(&master)),
            shortlists: Vec::new(),
        });
        Ok(Some(master))
    }

    /// `None` if the master problem, as repaired, has no whole solution.
    fn propose(
        &mut self,
        repairs: &Repairs,
        lessons: &mut Option<Lessons>,
    ) -> Result<Option<(Proposal<'a>, Vec<Shortlist>)>, Error> {
        self.best.report("choosing commitments");
        let Some(mut master) = self.relax(repairs, lessons)? else { return Ok(None) };
        let unrounded = master.solver.mark();
        let mut shortlists = shortlist::by_month(&master);
        if master.round(self.pace.careful_below)? {
            shortlists = shortlist::by_month(&master);
        } else {
            master.solver.undo(unrounded);
            let searched = master.search(
                self.options.gap.0,
                if self.insists { 0 } else { SHORT_SEARCH },
                self.insists,
            )?;
            if !searched.solved {
                return if searched.bound == f64::INFINITY {
                    Ok(None)
                } else {
                    Err(Error::TimeLimit)
                };
            }
        }
        Ok(Some((master.proposal(), shortlists)))
    }

    /// Every period's fleet, or the periods that have none. A sketch finds those soon, and stands
    /// in for any period for which time runs out. `settled` has fleets that are known already.
    pub(super) fn serve(
        &self,
        orders: &Orders<'a>,
        settled: &[(PeriodId, Fleet<'a>)],
        shortlists: &[Shortlist],
    ) -> Result<Result<Draft<'a>, Vec<PeriodId>>, Error> {
        let problem = self.problem;
        let orders = steady::settle(self.scheduler(orders, shortlists), self.pace.judges)?;
        let unsettled =
            problem.months().into_iter().zip(&orders.steady).filter(|(_, steady)| !steady.settled);
        let failed = unsettled.flat_map(|(month, _)| month).collect_vec();
        if !failed.is_empty() {
            return Ok(Err(failed));
        }
        let scheduler = self.scheduler(&orders, shortlists);
        let mut fleets = scheduler.sketch()?;
        for (period, fleet) in settled {
            keep_cheaper(&mut fleets[*period], Some(Arc::new(fleet.clone())));
        }
        // A failure may be the sketch's own, from its haste.
        let failed = fleets.iter().positions(Option::is_none).collect_vec();
        for (&period, fleet) in failed.iter().zip(scheduler.some(&failed)?) {
            fleets[period] = fleet;
        }
        if fleets.iter().any(Option::is_none) {
            return Ok(Err(fleets.iter().positions(Option::is_none).collect()));
        }
        self.best.report("fitting replicas to each period");
        let fitted = if self.pace.moves > 0 { scheduler.all()? } else { Vec::new() };
        for (kept, fleet) in fleets.iter_mut().zip(fitted) {
            keep_cheaper(kept, fleet);
        }
        Ok(Ok(Draft { fleets: fleets.into_iter().flatten().collect(), orders }))
    }
}

/// On a tie the new fleet wins, since it was fitted to its period and to the hour before.
fn keep_cheaper<'a>(kept: &mut Found<'a>, new: Found<'a>) {
    if let Some(new) = new
        && kept.as_ref().is_none_or(|kept| new.rent() <= kept.rent())
    {
        *kept = Some(new);
    }
}
