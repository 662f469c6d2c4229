//! One time limit, shared by several solves.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::optimize::{Error, Options, Solved, optimize};
use crate::plan::Plan;
use crate::scenario::{Commitment, Scenario};
use crate::serving::Menu;

pub(crate) struct Budget<'a> {
    options: &'a Options,
    started: Instant,
    cut_short: AtomicBool,
}

impl<'a> Budget<'a> {
    pub fn start(options: &'a Options) -> Self {
        Self { options, started: Instant::now(), cut_short: AtomicBool::new(false) }
    }

    pub fn options(&self) -> &Options {
        self.options
    }

    pub fn left(&self) -> Duration {
        self.options.time_limit.saturating_sub(self.started.elapsed())
    }

    /// Whether time ended any solve, or kept one from starting.
    pub fn cut_short(&self) -> bool {
        self.cut_short.load(Ordering::Relaxed)
    }

    /// Whether more work may start. A `false` is remembered, since the result then depends on it.
    pub fn has_time(&self) -> bool {
        let has_time = !self.left().is_zero() && !self.options.interrupt.load(Ordering::Relaxed);
        self.cut_short.fetch_or(!has_time, Ordering::Relaxed);
        has_time
    }

    /// Solves with the time that is left, and shows no progress: its costs are not the answer's.
    pub fn solve(
        &self,
        scenario: &Scenario,
        menu: &Menu,
        candidates: Vec<Plan>,
        commitments: Option<Vec<Commitment>>,
    ) -> Result<Solved, Error> {
        if !self.has_time() {
            return Err(Error::TimeLimit);
        }
        let (time_limit, progress) = (self.left(), Arc::new(|_| ()));
        let options =
            Options { time_limit, candidates, commitments, progress, ..self.options.clone() };
        let result = optimize(scenario, menu, &options);
        if matches!(result, Err(Error::TimeLimit) | Ok(Solved { cut_short: true, .. })) {
            self.cut_short.store(true, Ordering::Relaxed);
        }
        result
    }
}

/// Whether a plan is so large that solving its scenario again takes seconds.
pub(crate) fn is_slow_to_solve(plan: &Plan) -> bool {
    const MOST_PLACEMENTS: usize = 2000;
    plan.periods.iter().map(|period| period.placements.len()).sum::<usize>() > MOST_PLACEMENTS
}
