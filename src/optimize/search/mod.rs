//! The search: a first plan by decomposition, then better orders and a better bound while the gap
//! is open, and last a plan that is easier to run.

mod best;
mod bound;
mod cases;
mod decompose;
mod groups;
mod improve;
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
mod tree;
mod whole;

use std::sync::Arc;

use itertools::Itertools;

use self::best::Best;
use self::pace::Pace;
use self::schedule::Scheduler;
use super::anneal::Annealing;
use super::clock::Clock;
use super::model::{Orders, Shortlist};
use super::problem::{Problem, Scope, guarding_gates};
use super::{Error, Method, Options, Progress, Solved};
use crate::plan::Violation;
use crate::scenario::Scenario;
use crate::serving::Menu;
use crate::units::{HOURS_PER_MONTH, Usd};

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
    /// The contracts that did best in the race, best first.
    finalists: Vec<Vec<u32>>,
    /// Whether it goes on until it has a plan or a proof that there is none, however long that takes.
    insists: bool,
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
        Self { problem, options, pace, best, finalists: Vec::new(), insists: true }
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
        self.polish()?;
        self.simplify()
    }

    /// Searches a part of this problem; `None` if it gave up. Its gap is not the whole's, so none
    /// is reported.
    fn plan_part(
        &self,
        scope: Scope<'a>,
        options: Options,
        insists: bool,
    ) -> Result<Option<Solved>, Error> {
        let (report, known) = (self.options.progress.clone(), self.best.total());
        let progress = Arc::new(move |progress: Progress| {
            let cost = progress.cost.into_iter().chain(known).reduce(Usd::min);
            report(Progress { cost, gap: None, ..progress });
        });
        let options = Options { progress, candidates: Vec::new(), ..options };
        let solved = Search::solve(&self.problem.within(&options, scope), &options, |search| {
            search.insists = insists;
            search.plan()
        });
        match solved {
            Err(Error::TimeLimit) if !self.problem.clock.is_up() => Ok(None),
            solved => solved.map(Some),
        }
    }

    fn plan_by_periods(&mut self) -> Result<(), Error> {
        let (problem, options) = (self.problem, self.options);
        let (stopgap, lessons) = rayon::join(|| stopgap(problem, options), || self.decompose());
        if let Some(Solved { plan, total, lower_bound, .. }) = stopgap {
            self.best.keep(total, plan);
            self.best.prove_total(lower_bound);
        }
        match lessons? {
            Some(lessons) => self.improve(&lessons),
            None if self.insists => self.solve_whole(0),
            None => Ok(()),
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
        (search.pace, search.insists) = (pace, false);
        search.decompose().map(drop)
    });
    solved.ok()
}

fn broken(violations: &[Violation]) -> Error {
    Error::Solver(format!("its plan breaks a rule: {}", violations.iter().take(3).join("; ")))
}
