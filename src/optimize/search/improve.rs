//! What is tried while the first plan's gap is open: a better bound, then better orders.

use super::decompose::Lessons;
use super::master::Master;
use super::neighbours::Neighbours;
use super::race::Race;
use super::{Search, groups};
use crate::optimize::Error;
use crate::optimize::model::{Orders, Steady};

impl<'a> Search<'a> {
    pub(super) fn improve(&mut self, lessons: &Lessons) -> Result<(), Error> {
        if !self.best.is_good_enough() {
            self.raise_bound(lessons)?;
        }
        if self.pace.node_groups > 0 && !self.best.is_good_enough() {
            self.order_for_whole_nodes(lessons)?;
        }
        let may_order = self.options.commitments.is_none() && !self.problem.contracts.is_empty();
        if self.pace.race_solves > 0 && may_order && !self.best.is_good_enough() {
            self.race_orders(lessons)?;
        }
        Ok(())
    }

    pub(super) fn raise_bound(&mut self, lessons: &Lessons) -> Result<(), Error> {
        let Some(prices) = &lessons.hire_prices else { return Ok(()) };
        self.best.report("raising the bound");
        self.best.prove(prices.bound(self.problem, self.pace.bound_solves)?);
        Ok(())
    }

    fn race_orders(&mut self, lessons: &Lessons) -> Result<(), Error> {
        let Some((_, draft)) = &self.best.draft else { return Ok(()) };
        self.best.report("improving the commitments");
        // Other contracts call for other replicas, so none stay settled.
        let mut orders = draft.orders.clone();
        if self.problem.has_steady_workloads() {
            orders.steady.fill(Steady::default());
        }
        let scheduler = self.scheduler(&orders, &lessons.shortlists);
        let neighbours = Neighbours::new(self.problem, &lessons.premiums);
        let enough = self.best.least_new_cost().0 / (1.0 - self.options.gap.0 / 2.0);
        let finishers =
            Race::new(scheduler, &draft.fleets).run(&neighbours, self.pace.race_solves, enough)?;
        self.finalists = finishers.iter().map(|orders| orders.contracts.clone()).collect();
        for orders in finishers.iter().take(self.pace.finalists) {
            if !self.best.is_good_enough() {
                self.try_orders(orders, lessons)?;
            }
        }
        Ok(())
    }

    /// Orders from a coarser master problem that rents only whole nodes. Whole nodes at a mean
    /// demand prove no bound.
    fn order_for_whole_nodes(&mut self, lessons: &Lessons) -> Result<(), Error> {
        self.best.report("choosing commitments for whole nodes");
        let groups = groups::coarse(self.problem, self.pace.node_groups);
        let mut master = Master::new(self.problem, &groups)?;
        if master.search_whole_nodes(self.options.gap.0)?.solved {
            self.try_orders(&master.proposal().orders, lessons)?;
        }
        Ok(())
    }

    fn try_orders(&mut self, orders: &Orders<'a>, lessons: &Lessons) -> Result<(), Error> {
        if self.best.draft.as_ref().is_none_or(|(_, draft)| draft.orders != *orders)
            && let Ok(draft) = self.serve(orders, &[], &lessons.shortlists)?
        {
            // These orders were chosen without the true rentals, so they may break a budget.
            self.best.offer(draft).ok();
        }
        Ok(())
    }
}
