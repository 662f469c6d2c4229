//! The search: orders from a master problem, then each period apart, then better orders and a
//! better bound while the gap is open.

mod best;
mod groups;
mod master;
mod period;
mod schedule;

use std::sync::Arc;

use itertools::Itertools;

use self::best::Best;
use self::master::{Master, Proposal};
use self::period::knob;
use self::schedule::Scheduler;
use super::assemble::Draft;
use super::problem::Problem;
use super::{Error, Method, Options, Solved};
use crate::plan::Violation;

pub(super) fn run<'a>(problem: &'a Problem<'a>, options: &'a Options) -> Result<Solved, Error> {
    let mut search = Search { problem, options, best: Best::new(problem, options) };
    match search.run() {
        Ok(()) | Err(Error::TimeLimit) => search.best.into_solved(),
        Err(error) => Err(error),
    }
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    options: &'a Options,
    best: Best<'a>,
}

impl<'a> Search<'a> {
    fn run(&mut self) -> Result<(), Error> {
        if self.options.method == Method::Whole {
            return self.whole(i64::MAX);
        }
        if !self.decompose()? {
            return self.whole(0);
        }
        let exact = groups::exact(self.problem).len();
        if self.options.method == Method::Automatic
            && !self.best.is_good_enough()
            && exact * self.problem.choices.len() < 400
        {
            self.whole(200_000)?;
        }
        self.best.report("done");
        Ok(())
    }

    fn whole(&mut self, iterations: i64) -> Result<(), Error> {
        self.best.report("solving every period at once");
        let mut master = Master::new(self.problem, &groups::exact(self.problem), 1.0, false)?;
        let searched = master.search(self.options.gap.0, iterations, false)?;
        if searched.bound == f64::INFINITY {
            return Err(Error::Infeasible);
        }
        self.best.prove(searched.bound);
        if searched.solved {
            let Proposal { orders, fleets } = master.proposal();
            let fleets =
                fleets.into_iter().sorted_by_key(|each| each.0).map(|(_, fleet)| Arc::new(fleet));
            self.best.offer(Draft { orders, fleets: fleets.collect() }).map_err(broken)?;
        }
        Ok(())
    }

    /// Returns whether it found a plan.
    fn decompose(&mut self) -> Result<bool, Error> {
        let problem = self.problem;
        let size = problem.months().len() * (problem.choices.len() + problem.rentals[0].len());
        let mut groups = groups::coarse(
            problem,
            (knob("COLS", 40_000.0) as usize / size.max(1)).clamp(knob("GROUPS", 4.0) as usize, 12),
        );
        let mut budget_share = 1.0;
        for _ in 0..30 {
            self.best.report("choosing commitments");
            let mut master = Master::new(problem, &groups, budget_share, false)?;
            self.best.report("built");
            match master.relax()? {
                Some(bound) if budget_share == 1.0 => self.best.prove(bound),
                None if budget_share == 1.0 => return Err(Error::Infeasible),
                None => return Ok(false),
                Some(_) => {}
            }
            self.best.report("relaxed");
            if !master.round()? {
                let searched = master.search(self.options.gap.0, 0, false)?;
                match searched.solved {
                    true => {}
                    false if budget_share == 1.0 && searched.bound == f64::INFINITY => {
                        return Err(Error::Infeasible);
                    }
                    false => return Ok(false),
                }
            }
            if std::env::var("TRACE").is_ok() {
                let r = master.relax();
                eprintln!(
                    "cols {} solves {} rounded {:?}",
                    master.solver.columns(),
                    master.solver.solves,
                    r
                );
            }
            let Proposal { orders, fleets: settled } = master.proposal();
            self.best.report("fitting replicas to nodes");
            let shortlists = schedule::shortlists(problem, &orders)?;
            self.best.report("shortlisted");
            let scheduler = Scheduler {
                problem,
                orders: &orders,
                shortlists: &shortlists,
                attempts: knob("ATT", 1.0) as usize,
            };
            let mut fleets = scheduler.solve(&(0..problem.periods.len()).collect_vec())?;
            self.best.report("solved");
            for (period, fleet) in settled {
                if fleets[period].as_ref().is_none_or(|found| fleet.rent() < found.rent()) {
                    fleets[period] = Some(Arc::new(fleet));
                }
            }
            let failed = fleets.iter().positions(Option::is_none).collect_vec();
            if failed.is_empty() {
                match self
                    .best
                    .offer(Draft { orders, fleets: fleets.into_iter().flatten().collect() })
                {
                    Ok(()) => return Ok(true),
                    Err(_) if problem.scenario.constraints.monthly_budget.is_some() => {
                        budget_share -= (1.0 - budget_share).max(0.005)
                    }
                    Err(violations) => return Err(broken(violations)),
                }
            }
            for month in failed.chunk_by(|&a, &b| problem.month_of(a) == problem.month_of(b)) {
                let busiest =
                    month.iter().sorted_by(|&&a, &&b| problem.work(b).total_cmp(&problem.work(a)));
                busiest
                    .take(2)
                    .for_each(|&period| groups::make_whole(problem, &mut groups, period));
            }
        }
        Ok(false)
    }
}

fn broken(violations: Vec<Violation>) -> Error {
    Error::Solver(format!("its plan breaks a rule: {}", violations.iter().take(3).join("; ")))
}
