//! The search: a first plan by decomposition, then better orders and a better bound while the gap
//! is open, and last a plan that is easier to run.

mod best;
mod bound;
mod decompose;
mod groups;
mod improve;
mod master;
mod pace;
mod period;
mod repair;
mod schedule;
mod shortlist;
mod steady;

use std::sync::Arc;

use itertools::Itertools;

use self::best::Best;
use self::decompose::Lessons;
use self::improve::Race;
use self::master::{Master, Proposal};
use self::pace::Pace;
use self::schedule::Scheduler;
use super::anneal::Annealing;
use super::assemble::Draft;
use super::model::Orders;
use super::problem::Problem;
use super::{Effort, Error, Method, Options, Solved};
use crate::plan::Violation;
use crate::units::HOURS_PER_MONTH;

pub(super) fn run<'a>(problem: &'a Problem<'a>, options: &'a Options) -> Result<Solved, Error> {
    let mut search = Search {
        problem,
        options,
        pace: Pace::new(problem, options.effort),
        best: Best::new(problem, options),
    };
    match search.run() {
        Ok(()) | Err(Error::TimeLimit) => search.best.into_solved(),
        Err(error) => Err(error),
    }
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    options: &'a Options,
    pace: Pace,
    best: Best<'a>,
}

impl<'a> Search<'a> {
    fn run(&mut self) -> Result<(), Error> {
        if self.options.method == Method::Whole {
            return self.solve_whole(i64::MAX);
        }
        let Some(lessons) = self.decompose()? else { return self.solve_whole(0) };
        if !self.best.is_good_enough() {
            self.raise_bound(&lessons)?;
        }
        if self.pace.node_groups > 0 && !self.best.is_good_enough() {
            self.order_for_whole_nodes()?;
        }
        if self.pace.race_solves > 0
            && !self.best.is_good_enough()
            && self.options.commitments.is_none()
        {
            self.improve_orders(&lessons)?;
        }
        let is_full = self.options.effort == Effort::Full;
        if self.options.method == Method::Automatic && is_full && !self.best.is_good_enough() {
            // Someone who asks for a closer gap than the usual one has chosen to wait for it.
            if self.options.gap < Options::default().gap && self.pace.whole_size < 20_000 {
                self.solve_whole(i64::MAX)?;
            } else if self.pace.whole_size < 2000 {
                self.solve_whole(5000)?;
            }
        }
        if self.pace.can_repeat && self.options.gap.0 < 1.0 {
            self.simplify()?;
        }
        Ok(())
    }

    /// Each period may stop within a part of the gap asked for, and steadiness may cost a part.
    fn annealing(&self) -> Annealing<'static> {
        let gap = self.options.gap.0;
        let hours = HOURS_PER_MONTH.0 * f64::from(self.problem.scenario.horizon.months);
        let close_enough = if gap < 1.0 {
            0.4 * gap * self.best.least_new_cost().0 / hours
        } else {
            f64::INFINITY
        };
        Annealing {
            moves: self.pace.moves,
            close_enough,
            before: None,
            start_cost: (8.0 * gap).min(0.05),
        }
    }

    fn raise_bound(&mut self, lessons: &Lessons) -> Result<(), Error> {
        let Some(prices) = &lessons.hire_prices else { return Ok(()) };
        self.best.report("raising the bound");
        self.best.prove(prices.bound(self.problem, self.pace.bound_solves)?);
        Ok(())
    }

    fn improve_orders(&mut self, lessons: &Lessons) -> Result<(), Error> {
        let Some((_, draft)) = &self.best.draft else { return Ok(()) };
        self.best.report("improving the commitments");
        let (problem, shortlists, annealing) =
            (self.problem, &lessons.shortlists[..], self.annealing());
        let scheduler =
            Scheduler { problem, orders: &draft.orders, shortlists, widen: true, annealing };
        let quick = Annealing { moves: 3000, ..annealing };
        let orders = Race::new(Scheduler { annealing: quick, ..scheduler })
            .improve(&lessons.premiums, self.pace.race_solves)?;
        self.try_orders(orders)
    }

    /// Orders from a coarser master problem that rents only whole nodes. Whole nodes at a mean
    /// demand prove no bound.
    fn order_for_whole_nodes(&mut self) -> Result<(), Error> {
        self.best.report("choosing commitments for whole nodes");
        let mut master = Master::new(
            self.problem,
            &groups::coarse(self.problem, self.pace.node_groups),
            1.0,
            false,
        )?;
        if master.search_whole_nodes(self.options.gap.0)?.solved {
            self.try_orders(master.proposal().orders)?;
        }
        Ok(())
    }

    fn try_orders(&mut self, orders: Orders<'a>) -> Result<(), Error> {
        if self.best.draft.as_ref().is_some_and(|(_, draft)| draft.orders == orders) {
            return Ok(());
        }
        let (problem, annealing) = (self.problem, self.annealing());
        let shortlists = &shortlist::by_month(problem, &orders)?;
        let fleets =
            Scheduler { problem, orders: &orders, shortlists, widen: true, annealing }.all()?;
        if let Some(fleets) = fleets.into_iter().collect() {
            // These orders were chosen without the true rentals, so they may break a budget.
            self.best.offer(Draft { orders, fleets }).ok();
        }
        Ok(())
    }

    fn solve_whole(&mut self, iterations: i64) -> Result<(), Error> {
        self.best.report("solving every period at once");
        let mut master = Master::new(self.problem, &groups::exact(self.problem), 1.0, false)?;
        let searched = master.search(self.options.gap.0, iterations, self.best.draft.is_none())?;
        if searched.bound == f64::INFINITY {
            return if self.best.draft.is_some() { Ok(()) } else { Err(Error::Infeasible) };
        }
        self.best.prove(searched.bound);
        if searched.solved {
            let Proposal { orders, fleets } = master.proposal();
            let fleets =
                fleets.into_iter().sorted_by_key(|each| each.0).map(|(_, fleet)| Arc::new(fleet));
            self.best
                .offer(Draft { orders, fleets: fleets.collect() })
                .map_err(|all| broken(&all))?;
        }
        Ok(())
    }

    fn simplify(&mut self) -> Result<(), Error> {
        let Some((draft, ceiling)) = self.best.room_to_simplify() else { return Ok(()) };
        self.best.report("making the plan easier to run");
        let annealing =
            Annealing { moves: self.pace.moves / 3, close_enough: 0.0, ..self.annealing() };
        let simpler =
            steady::simplify(self.problem, draft, ceiling, annealing, self.pace.simplify_solves)?;
        self.best.prefer(simpler);
        Ok(())
    }
}

fn broken(violations: &[Violation]) -> Error {
    Error::Solver(format!("its plan breaks a rule: {}", violations.iter().take(3).join("; ")))
}
