//! The search: a first plan by decomposition, then better orders and a better bound while the gap
//! is open, and last a plan that is easier to run.

mod best;
mod bound;
mod cases;
mod decompose;
mod groups;
mod knapsack;
mod master;
mod narrow;
mod neighbours;
mod pace;
mod period;
mod race;
mod remainders;
mod repair;
mod schedule;
mod shortlist;
mod simplify;
mod steady;

use std::sync::Arc;

use itertools::Itertools;

use self::best::Best;
use self::decompose::Lessons;
use self::master::{Master, Proposal};
use self::neighbours::Neighbours;
use self::pace::{Pace, Size};
use self::race::Race;
use self::schedule::Scheduler;
use super::anneal::Annealing;
use super::assemble::Draft;
use super::clock::Clock;
use super::model::{Orders, Shortlist, Steady};
use super::problem::{Problem, Scope, guarding_gates};
use super::{Effort, Error, Method, Options, Progress, Solved};
use crate::plan::Violation;
use crate::scenario::Scenario;
use crate::serving::Menu;
use crate::units::{HOURS_PER_MONTH, Usd};

/// The simplex iterations that a tiny scenario's MILP may take.
const FINISHING_ITERATIONS: i64 = 5000;

pub(super) fn run(
    scenario: &Scenario,
    menu: &Menu,
    options: &Options,
    clock: &Clock,
) -> Result<Solved, Error> {
    let problem = Problem::new(scenario, menu, options, clock, Scope::default());
    Search::solve(&problem, options, |search| {
        if !menu.unservable(scenario).is_empty() {
            return Err(Error::Infeasible);
        }
        if options.method == Method::Whole {
            return search.solve_whole(i64::MAX);
        }
        if guarding_gates(scenario).is_empty() {
            return search.plan();
        }
        search.plan_by_cases()?;
        search.finish_whole()
    })
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    options: &'a Options,
    pace: Pace,
    best: Best<'a>,
}

impl<'a> Search<'a> {
    /// The best plan that these stages find before they end or time does.
    fn solve(
        problem: &'a Problem<'a>,
        options: &'a Options,
        stages: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<Solved, Error> {
        let mut search = Self::new(problem, options);
        match stages(&mut search) {
            Ok(()) | Err(Error::TimeLimit) => search.best.into_solved(),
            Err(error) => Err(error),
        }
    }

    fn new(problem: &'a Problem<'a>, options: &'a Options) -> Self {
        let (pace, best) = (Pace::new(problem, options.effort), Best::new(problem, options));
        Self { problem, options, pace, best }
    }

    /// Every stage, for a problem with no gates to decide.
    fn plan(&mut self) -> Result<(), Error> {
        if let Some(loose) = narrow::loosened(self.problem, self.options) {
            return self.plan_narrowly(&loose);
        }
        self.plan_by_periods()?;
        // A case is finished with all the others.
        if self.problem.scope.case.is_none() {
            self.finish_whole()?;
        }
        self.simplify()
    }

    /// Searches a part of this problem. Its gap is not the whole's, so none is reported.
    fn plan_part(&self, scope: Scope<'a>, options: Options) -> Result<Solved, Error> {
        let (report, known) = (self.options.progress.clone(), self.best.total());
        let progress = Arc::new(move |progress: Progress| {
            let cost = progress.cost.into_iter().chain(known).reduce(Usd::min);
            report(Progress { cost, gap: None, ..progress });
        });
        let options = Options { progress, candidates: Vec::new(), ..options };
        Search::solve(&self.problem.within(&options, scope), &options, |search| search.plan())
    }

    fn plan_by_periods(&mut self) -> Result<(), Error> {
        let (problem, options) = (self.problem, self.options);
        let (stopgap, lessons) = rayon::join(|| stopgap(problem, options), || self.decompose());
        if let Some(Solved { plan, total, lower_bound, .. }) =
            stopgap.filter(|_| !self.best.has_plan())
        {
            self.best.keep(total, plan);
            self.best.prove_total(lower_bound);
        }
        let Some(lessons) = lessons? else { return self.solve_whole(0) };
        if !self.best.is_good_enough() {
            self.raise_bound(&lessons)?;
        }
        if self.pace.node_groups > 0 && !self.best.is_good_enough() {
            self.order_for_whole_nodes(&lessons)?;
        }
        if self.pace.race_solves > 0
            && !self.best.is_good_enough()
            && self.options.commitments.is_none()
        {
            self.improve_orders(&lessons)?;
        }
        Ok(())
    }

    /// Closes what is left of a small scenario's gap with one MILP.
    fn finish_whole(&mut self) -> Result<(), Error> {
        let Options { method, effort, gap, .. } = *self.options;
        if method != Method::Automatic || effort != Effort::Full || self.best.is_good_enough() {
            return Ok(());
        }
        // Someone who asks for a closer gap than the usual one has chosen to wait for it.
        match self.pace.size {
            Size::Tiny | Size::Small if gap < Options::default().gap => self.solve_whole(i64::MAX),
            Size::Tiny => self.solve_whole(FINISHING_ITERATIONS),
            _ => Ok(()),
        }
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

    fn scheduler<'s>(
        &self,
        orders: &'s Orders<'a>,
        shortlists: &'s [Shortlist],
    ) -> Scheduler<'a, 's> {
        Scheduler {
            problem: self.problem,
            orders,
            shortlists,
            widen: true,
            annealing: self.annealing(),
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
        // Other contracts call for other replicas, so none stay settled.
        let mut orders = draft.orders.clone();
        if self.problem.steady_workloads().next().is_some() {
            orders.steady.fill(Steady::default());
        }
        let scheduler = self.scheduler(&orders, &lessons.shortlists);
        let neighbours = Neighbours::new(self.problem, &lessons.premiums);
        let enough = self.best.least_new_cost().0 / (1.0 - self.options.gap.0 / 2.0);
        let finishers =
            Race::new(scheduler, &draft.fleets).run(&neighbours, self.pace.race_solves, enough)?;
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
        let mut master = Master::new(
            self.problem,
            &groups::coarse(self.problem, self.pace.node_groups),
            1.0,
            false,
        )?;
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

    fn solve_whole(&mut self, iterations: i64) -> Result<(), Error> {
        self.best.report("solving every period at once");
        let mut master = Master::new(self.problem, &groups::exact(self.problem), 1.0, false)?;
        let searched = master.search(self.options.gap.0, iterations, !self.best.has_plan())?;
        if searched.bound == f64::INFINITY {
            return if self.best.has_plan() { Ok(()) } else { Err(Error::Infeasible) };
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
        let is_wanted = self.pace.can_repeat && self.options.gap.0 < 1.0;
        let room = self.best.room_to_simplify().filter(|_| is_wanted);
        let Some((draft, ceiling)) = room else { return Ok(()) };
        self.best.report("making the plan easier to run");
        let annealing =
            Annealing { moves: self.pace.moves / 3, close_enough: 0.0, ..self.annealing() };
        let simpler =
            simplify::simplify(self.problem, draft, ceiling, annealing, self.pace.simplify_solves)?;
        self.best.prefer(simpler);
        Ok(())
    }
}

/// A rough plan, made while a large master problem keeps one core busy, in case time runs out.
fn stopgap<'a>(problem: &'a Problem<'a>, options: &Options) -> Option<Solved> {
    let pace = Pace::for_stopgap(problem, options.effort)?;
    let options = Options { progress: Arc::new(|_| ()), candidates: Vec::new(), ..options.clone() };
    let solved = Search::solve(problem, &options, |search| {
        search.pace = pace;
        search.decompose().map(drop)
    });
    solved.ok()
}

fn broken(violations: &[Violation]) -> Error {
    Error::Solver(format!("its plan breaks a rule: {}", violations.iter().take(3).join("; ")))
}
