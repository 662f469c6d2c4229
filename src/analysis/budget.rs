//! One time limit, shared by several solves.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use crate::optimize::{Effort, Error, Options, Progress, Solved, optimize};
use crate::plan::Plan;
use crate::scenario::{Commitment, Scenario};
use crate::serving::Menu;
use crate::units::Share;

/// Solves a command's own scenario, and leaves time for what follows. It stops at a share of the
/// time limit, or later at its first plan.
pub(crate) fn plan_within(
    share: Share,
    scenario: &Scenario,
    menu: &Menu,
    given: &Options,
) -> Result<Solved, Error> {
    let (started, has_plan) = (Instant::now(), Arc::new(AtomicBool::new(false)));
    let (seen, show) = (has_plan.clone(), given.progress.clone());
    let progress = Arc::new(move |progress: Progress| {
        seen.fetch_or(progress.cost.is_some(), Ordering::Relaxed);
        show(progress);
    });
    let options = Options { progress, interrupt: Arc::default(), ..given.clone() };
    let stop_if_due = || {
        let is_late = started.elapsed().as_secs_f64() > given.time_limit.as_secs_f64() * share.0;
        let will_do = is_late && has_plan.load(Ordering::Relaxed);
        let stop = will_do || given.interrupt.load(Ordering::Relaxed);
        options.interrupt.store(stop, Ordering::Relaxed);
    };
    watching(stop_if_due, || optimize(scenario, menu, &options))
}

/// Does some work while another thread calls `look`, many times a second.
pub(crate) fn watching<T>(look: impl Fn() + Send, work: impl FnOnce() -> T) -> T {
    const POLL: Duration = Duration::from_millis(50);
    let (working, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while finished.recv_timeout(POLL) == Err(mpsc::RecvTimeoutError::Timeout) {
                look();
            }
        });
        let _until_the_work_ends = working;
        work()
    })
}

/// The time that is left for further solves, and what they have had to do without.
pub(crate) struct Budget<'a> {
    options: &'a Options,
    started: Instant,
    cut_short: AtomicBool,
    starved: AtomicBool,
    estimated: AtomicBool,
}

impl<'a> Budget<'a> {
    pub fn start(options: &'a Options) -> Self {
        let [cut_short, starved, estimated] = Default::default();
        Self { options, started: Instant::now(), cut_short, starved, estimated }
    }

    pub fn options(&self) -> &Options {
        self.options
    }

    pub fn left(&self) -> Duration {
        self.options.time_limit.saturating_sub(self.started.elapsed())
    }

    /// The options, with only the time that is left.
    pub fn rest(&self) -> Options {
        Options { time_limit: self.left(), ..self.options.clone() }
    }

    /// Whether time ended any solve, or kept one from starting.
    pub fn cut_short(&self) -> bool {
        self.cut_short.load(Ordering::Relaxed)
    }

    /// Whether time ended a solve before it had any plan.
    pub fn starved(&self) -> bool {
        self.starved.load(Ordering::Relaxed)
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

    /// The cheapest plan that can be found in the time that is left.
    pub fn solve(&self, scenario: &Scenario, menu: &Menu) -> Result<Solved, Error> {
        self.solve_from(Vec::new(), scenario, menu)
    }

    /// The same, and no dearer than any of these plans that keeps the rules.
    pub fn solve_from(
        &self,
        candidates: Vec<Plan>,
        scenario: &Scenario,
        menu: &Menu,
    ) -> Result<Solved, Error> {
        self.run(scenario, menu, Options { candidates, commitments: None, ..self.rest() })
    }

    /// The same, where only the plan is wanted. Most of a gap is in its bound, so twice the gap will
    /// do, up to 1%.
    pub fn plan_from(
        &self,
        candidates: Vec<Plan>,
        scenario: &Scenario,
        menu: &Menu,
    ) -> Result<Solved, Error> {
        let gap = Share((2.0 * self.options.gap.0).min(0.01)).max(self.options.gap);
        self.run(scenario, menu, Options { candidates, commitments: None, gap, ..self.rest() })
    }

    /// The cheapest plan that signs exactly these contracts.
    pub fn solve_holding(
        &self,
        commitments: &[Commitment],
        scenario: &Scenario,
        menu: &Menu,
    ) -> Result<Solved, Error> {
        let commitments = Some(commitments.to_vec());
        self.run(scenario, menu, Options { candidates: Vec::new(), commitments, ..self.rest() })
    }

    fn run(&self, scenario: &Scenario, menu: &Menu, options: Options) -> Result<Solved, Error> {
        if !self.has_time() {
            return Err(Error::TimeLimit);
        }
        // Its costs are not the answer's, so it shows no progress.
        let result = optimize(scenario, menu, &Options { progress: Arc::new(|_| ()), ..options });
        let starved = matches!(result, Err(Error::TimeLimit));
        let cut_short = starved || matches!(result, Ok(Solved { cut_short: true, .. }));
        let is_open = matches!(result, Ok(Solved { optimal: false, .. }));
        self.starved.fetch_or(starved, Ordering::Relaxed);
        self.cut_short.fetch_or(cut_short, Ordering::Relaxed);
        self.estimated.fetch_or(is_open && self.options.effort == Effort::Quick, Ordering::Relaxed);
        result
    }
}
