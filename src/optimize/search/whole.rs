//! Every period at once, as one MILP.

use std::sync::Arc;

use itertools::Itertools;

use super::master::{Master, Proposal};
use super::pace::Size;
use super::{Search, broken, groups};
use crate::optimize::assemble::Draft;
use crate::optimize::{Effort, Error, Method, Options};

/// The simplex iterations of a MILP search that need not succeed.
pub(super) const SHORT_SEARCH: i64 = 5000;
/// The sets of contracts that are polished.
const POLISHED: usize = 3;

impl<'a> Search<'a> {
    /// Closes what is left of a small scenario's gap with one MILP.
    pub(super) fn finish_whole(&mut self) -> Result<(), Error> {
        let Options { method, effort, gap, .. } = *self.options;
        if method != Method::Automatic || effort != Effort::Full || self.best.is_good_enough() {
            return Ok(());
        }
        // Someone who asks for a closer gap than the usual one has chosen to wait for it.
        match self.pace.size {
            Size::Tiny | Size::Small if gap < Options::default().gap => self.solve_whole(i64::MAX),
            Size::Tiny => self.solve_whole(SHORT_SEARCH),
            _ => Ok(()),
        }
    }

    pub(super) fn solve_whole(&mut self, iterations: i64) -> Result<(), Error> {
        self.best.report("solving every period at once");
        let mut master = Master::new(self.problem, &groups::exact(self.problem))?;
        let must_solve = self.insists && !self.best.has_plan();
        let searched = master.search(self.options.gap.0, iterations, must_solve)?;
        if searched.bound == f64::INFINITY {
            return if self.best.has_plan() { Ok(()) } else { Err(Error::Infeasible) };
        }
        self.best.prove(searched.bound);
        if searched.solved { self.take_whole(&master) } else { Ok(()) }
    }

    /// Gives a tiny scenario's periods to HiGHS, under each of the best few sets of contracts.
    /// Annealing can miss a tight fit, and never moves a job.
    pub(super) fn polish(&mut self) -> Result<(), Error> {
        if self.pace.size != Size::Tiny
            || self.options.effort == Effort::Quick
            || self.best.is_good_enough()
        {
            return Ok(());
        }
        self.best.report("fitting replicas exactly");
        let mut master = Master::new(self.problem, &groups::exact(self.problem))?;
        let best = self.best.draft.iter().map(|(_, draft)| draft.orders.contracts.clone());
        for contracts in best.chain(self.finalists.clone()).unique().take(POLISHED).collect_vec() {
            master.hold(&contracts);
            if !self.best.is_good_enough()
                && master.search(self.options.gap.0 / 2.0, SHORT_SEARCH / 2, false)?.solved
            {
                self.take_whole(&master)?;
            }
        }
        Ok(())
    }

    fn take_whole(&mut self, master: &Master<'a>) -> Result<(), Error> {
        let Proposal { orders, fleets } = master.proposal();
        let fleets =
            fleets.into_iter().sorted_by_key(|each| each.0).map(|(_, fleet)| Arc::new(fleet));
        self.best.offer(Draft { orders, fleets: fleets.collect() }).map_err(|all| broken(&all))
    }
}
