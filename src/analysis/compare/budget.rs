//! One time limit, shared by several solves.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::optimize::{Effort, Error, Options, Solved, optimize};
use crate::plan::Plan;
use crate::scenario::{Commitment, Scenario};
use crate::serving::Menu;

pub(crate) struct Budget<'a> {
    options: &'a Options,
    started: Instant,
    cut_short: AtomicBool,
    estimated: AtomicBool,
}

impl<'a> Budget<'a> {
    pub fn start(options: &'a Options) -> Self {
        Self { options, started: Instant::now(), cut_short: false.into(), estimated: false.into() }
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

    /// Whether a quick search stopped short of the gap, so that a full one might find more.
    pub fn estimated(&self) -> bool {
        self.estimated.load(Ordering::Relaxed)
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
        if options.effort == Effort::Quick && matches!(result, Ok(Solved { optimal: false, .. })) {
            self.estimated.store(true, Ordering::Relaxed);
        }
        result
    }
}
