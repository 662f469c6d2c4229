//! Many solves of changed scenarios, side by side, within one time limit.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::budget::{Budget, plan_within};
use super::effort;
use super::variants::Base;
use crate::optimize::{Effort, Error, Options};
use crate::scenario::Scenario;
use crate::serving::Menu;
use crate::units::Share;

/// The part of the time limit that goes to the scenario itself.
const BASE_SHARE: Share = Share(1.0 / 3.0);
/// Most trials end early, so each may have this many times an even share.
const GENEROSITY: f64 = 2.0;

pub(super) struct Trials<'a> {
    budget: Budget<'a>,
    /// The least time that is worth giving to one trial.
    floor: Duration,
    effort: Effort,
    cut_short: AtomicBool,
    estimated: AtomicBool,
}

/// One run of a trial.
struct Attempt<R> {
    result: R,
    time_limit: Duration,
    cut_short: bool,
    starved: bool,
    estimated: bool,
}

impl<'a> Trials<'a> {
    pub fn start(options: &'a Options) -> Self {
        Self {
            budget: Budget::start(options),
            floor: Duration::ZERO,
            effort: options.effort,
            cut_short: false.into(),
            estimated: false.into(),
        }
    }

    /// Sets the trials' effort, for about this many solves of a scenario like this one.
    pub fn pace(&mut self, solves: usize, scenario: &Scenario) {
        self.effort = effort::for_each_of(solves, scenario, self.budget.options());
    }

    /// Solves the scenario itself.
    pub fn base<'s>(&mut self, scenario: &'s Scenario, menu: &'s Menu) -> Result<Base<'s>, Error> {
        let started = Instant::now();
        let solved = plan_within(BASE_SHARE, scenario, menu, self.budget.options())?;
        self.floor = started.elapsed();
        self.cut_short = solved.cut_short.into();
        Ok(Base::new(scenario, menu, solved))
    }

    /// Whether more work may start, besides the trials.
    pub fn has_time(&self) -> bool {
        let has_time = self.budget.has_time();
        self.cut_short.fetch_or(!has_time, Ordering::Relaxed);
        has_time
    }

    /// Whether time ended any solve, or kept one from starting.
    pub fn cut_short(&self) -> bool {
        self.cut_short.load(Ordering::Relaxed)
    }

    /// Whether a quick search left any trial short of the gap.
    pub fn estimated(&self) -> bool {
        self.estimated.load(Ordering::Relaxed)
    }

    /// Runs each trial with its share of the time, given that `later` more are still to come.
    /// Where time is too short for all, the first get enough and the last get none. Where it is
    /// not, one that outran its share is run again, so that the shares leave no mark on the answer.
    pub fn each<T: Sync, R: Send>(
        &self,
        trials: &[T],
        later: usize,
        run: impl Fn(&T, &Budget) -> R + Sync,
    ) -> Vec<R> {
        let (workers, next) = (rayon::current_num_threads().min(trials.len()), AtomicUsize::new(0));
        let work = || {
            let (mut floor, mut done) = (self.floor, Vec::new());
            loop {
                let place = next.fetch_add(1, Ordering::Relaxed);
                let Some(trial) = trials.get(place) else { break done };
                let share = self.share(trials.len() - place + later, workers);
                let time_limit = share.max(floor.min(self.budget.left() / 2));
                let first = self.attempt(time_limit, |budget| run(trial, budget));
                if first.starved {
                    floor = floor.max(time_limit.saturating_mul(2));
                }
                done.push((place, first));
            }
        };
        // On rayon's own threads, a solve that waits for its periods would take up another trial
        // while its clock runs.
        let done = std::thread::scope(|scope| {
            let threads = (0..workers).map(|_| scope.spawn(work)).collect_vec();
            threads
                .into_iter()
                .flat_map(|each| each.join().expect("a trial panicked"))
                .collect_vec()
        });
        let settle = |(place, first): (usize, Attempt<R>)| {
            let spare = self.budget.left() / 2;
            let again = (first.cut_short && spare > first.time_limit && self.budget.has_time())
                .then(|| self.attempt(spare, |budget| run(&trials[place], budget)));
            let kept = again.filter(|again| !again.cut_short).unwrap_or(first);
            self.cut_short.fetch_or(kept.cut_short, Ordering::Relaxed);
            self.estimated.fetch_or(kept.estimated, Ordering::Relaxed);
            kept.result
        };
        done.into_iter().sorted_by_key(|&(place, _)| place).map(settle).collect()
    }

    /// The time for the first of the trials that are still waiting.
    fn share(&self, waiting: usize, workers: usize) -> Duration {
        let even = workers as f64 / (waiting + 2 * workers) as f64;
        let left = self.budget.left();
        if waiting <= workers { left } else { left.mul_f64(GENEROSITY * even) }
    }

    fn attempt<R>(&self, time_limit: Duration, run: impl FnOnce(&Budget) -> R) -> Attempt<R> {
        let options = Options { time_limit, effort: self.effort, ..self.budget.options().clone() };
        let budget = Budget::start(&options);
        Attempt {
            result: run(&budget),
            time_limit,
            cut_short: budget.cut_short(),
            starved: budget.starved(),
            estimated: budget.estimated(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trial_that_outran_its_share_is_run_again_with_the_time_to_spare() {
        let options = Options { time_limit: Duration::from_secs(1_000_000), ..Options::default() };
        let (trials, runs) = (Trials::start(&options), AtomicUsize::new(0));
        let finished = trials.each(&[()], 100, |_, budget| {
            let is_first = runs.fetch_add(1, Ordering::Relaxed) == 0;
            options.interrupt.store(is_first, Ordering::Relaxed);
            let finished = budget.has_time();
            options.interrupt.store(false, Ordering::Relaxed);
            finished
        });
        assert_eq!((finished, trials.cut_short()), (vec![true], false));
    }
}
