//! Many solves of changed scenarios, side by side, within one time limit.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde::Serialize;

use super::compare::Budget;
use super::decision::Difference;
use super::effort;
use super::mix::Mix;
use crate::optimize::{Effort, Error, Options, Progress, Solved, optimize};
use crate::plan::{Placement, Plan};
use crate::scenario::{Offer, Payment, Scenario};
use crate::serving::{Deployment, Menu};
use crate::units::{Share, Usd};

/// What came of solving a scenario.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Outcome {
    /// A plan was found.
    Planned(Fleet),
    /// It is proven that there is none.
    Infeasible,
    /// Time ran out first.
    Unknown,
}

/// A plan in brief.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Fleet {
    /// What it costs.
    pub total: Usd,
    /// No plan for its scenario costs less.
    pub lower_bound: Usd,
    /// The proven gap.
    pub gap: Share,
    /// What it holds.
    pub mix: Mix,
}

impl Fleet {
    pub(crate) fn new(scenario: &Scenario, solved: &Solved) -> Self {
        let Solved { total, lower_bound, gap, .. } = *solved;
        Self { total, lower_bound, gap, mix: Mix::of(scenario, &solved.plan) }
    }

    /// What it costs more than another.
    pub fn above(&self, other: &Self) -> Difference {
        Difference::of((self.lower_bound, self.total), (other.lower_bound, other.total))
    }
}

impl Outcome {
    /// Passes on only a failure of the solver itself.
    pub(crate) fn new(scenario: &Scenario, result: &Result<Solved, Error>) -> Result<Self, Error> {
        match result {
            Ok(solved) => Ok(Self::Planned(Fleet::new(scenario, solved))),
            Err(Error::Infeasible) => Ok(Self::Infeasible),
            Err(Error::TimeLimit) => Ok(Self::Unknown),
            Err(error) => Err(error.clone()),
        }
    }

    /// The plan, if one was found.
    pub fn fleet(&self) -> Option<&Fleet> {
        match self {
            Self::Planned(fleet) => Some(fleet),
            _ => None,
        }
    }
}

pub(crate) struct Trials<'a> {
    budget: Budget<'a>,
    /// The least time that is worth giving to one trial.
    floor: Duration,
    effort: Effort,
    cut_short: AtomicBool,
    estimated: AtomicBool,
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

    /// Solves the scenario itself. It stops at a third of the time, or later at its first plan.
    pub fn base(&mut self, scenario: &Scenario, menu: &Menu) -> Result<Solved, Error> {
        const POLL: Duration = Duration::from_millis(50);
        let (started, given) = (Instant::now(), self.budget.options());
        let has_plan = Arc::new(AtomicBool::new(false));
        let (seen, show) = (has_plan.clone(), given.progress.clone());
        let progress = Arc::new(move |progress: Progress| {
            seen.fetch_or(progress.cost.is_some(), Ordering::Relaxed);
            show(progress);
        });
        let options = Options { progress, interrupt: Arc::default(), ..given.clone() };
        let (running, finished) = mpsc::channel::<()>();
        let (stop, has_plan) = (&options.interrupt, &has_plan);
        let solved = std::thread::scope(|scope| {
            scope.spawn(move || {
                while finished.recv_timeout(POLL) == Err(mpsc::RecvTimeoutError::Timeout) {
                    let is_late = started.elapsed() > given.time_limit / 3;
                    let will_do = is_late && has_plan.load(Ordering::Relaxed);
                    stop.store(
                        will_do || given.interrupt.load(Ordering::Relaxed),
                        Ordering::Relaxed,
                    );
                }
            });
            let _running = running;
            optimize(scenario, menu, &options)
        })?;
        self.floor = started.elapsed();
        self.cut_short = solved.cut_short.into();
        Ok(solved)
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
        // Most trials end early, so each may have more than an even share.
        const GENEROSITY: f64 = 2.0;
        let workers = rayon::current_num_threads().min(trials.len());
        let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let attempt = |trial: &T, time_limit: Duration| {
            let options =
                Options { time_limit, effort: self.effort, ..self.budget.options().clone() };
            let budget = Budget::start(&options);
            let result = run(trial, &budget);
            Attempt {
                result,
                time_limit,
                cut_short: budget.cut_short(),
                estimated: budget.estimated(),
            }
        };
        let work = || {
            loop {
                let place = next.fetch_add(1, Ordering::Relaxed);
                let Some(trial) = trials.get(place) else { break };
                let (left, waiting) = (self.budget.left(), trials.len() - place + later);
                let share = GENEROSITY * workers as f64 / (waiting + 2 * workers) as f64;
                let share = if waiting <= workers { left } else { left.mul_f64(share) };
                let first = attempt(trial, share.max(self.floor.min(left / 2)));
                done.lock().expect("no worker panics with the lock").push((place, first));
            }
        };
        // On rayon's own threads, a solve that waits for its periods would take up another trial
        // while its clock runs.
        std::thread::scope(|scope| (0..workers).for_each(|_| drop(scope.spawn(work))));
        let done = done.into_inner().expect("no worker panics with the lock");
        let settle = |(place, first): (usize, Attempt<R>)| {
            let spare = self.budget.left() / 2;
            let again = (first.cut_short && spare > first.time_limit && self.budget.has_time())
                .then(|| attempt(&trials[place], spare));
            let kept = again.filter(|again| !again.cut_short).unwrap_or(first);
            self.cut_short.fetch_or(kept.cut_short, Ordering::Relaxed);
            self.estimated.fetch_or(kept.estimated, Ordering::Relaxed);
            kept.result
        };
        done.into_iter().sorted_by_key(|&(place, _)| place).map(settle).collect()
    }
}

struct Attempt<R> {
    result: R,
    time_limit: Duration,
    cut_short: bool,
    estimated: bool,
}

/// The scenario with every price of some offers times a factor. Signed contracts, other costs and
/// the running of owned nodes stay as they are.
pub fn repriced(scenario: &Scenario, chosen: impl Fn(&Offer) -> bool, factor: f64) -> Scenario {
    let mut changed = scenario.clone();
    for offer in changed.offers.iter_mut().filter(|offer| chosen(offer)) {
        offer.on_demand = offer.on_demand.map(|price| price * factor);
        if let Some(spot) = &mut offer.spot {
            spot.price = spot.price * factor;
            spot.fallback = spot.fallback.map(|price| price * factor);
        }
        for term in &mut offer.terms {
            match &mut term.payment {
                Payment::Reserved { price, .. } => *price = *price * factor,
                Payment::Owned { purchase, .. } => *purchase = *purchase * factor,
            }
        }
    }
    changed
}

/// A plan with each replica moved to the best deployment on the same hardware in another menu, to be
/// tried there. `None` if some replica has none.
pub(crate) fn carried_over(plan: &Plan, from: &Menu, to: &Menu) -> Option<Plan> {
    let mut known = BTreeMap::new();
    let mut plan = plan.clone();
    for placement in plan.periods.iter_mut().flat_map(|period| &mut period.placements) {
        let Placement { workload, deployment, offer, .. } = *placement;
        let best = known.entry((workload, deployment, offer)).or_insert_with(|| {
            let old = &from.workloads[workload].deployments[deployment];
            let listed = to.workloads.get(workload)?.deployments.iter().enumerate();
            let alike = listed.filter(|(_, new)| {
                (new.footprint, new.role) == (old.footprint, old.role)
                    && new.offers.contains(&offer)
            });
            let weakest = |new: &Deployment| {
                let both = old.capacity.iter().zip(&new.capacity);
                let ratios = both.filter_map(|(old, new)| Some(new.unwrap_or_default() / (*old)?));
                ratios.fold(f64::INFINITY, f64::min)
            };
            alike.max_by(|a, b| weakest(a.1).total_cmp(&weakest(b.1))).map(|(place, _)| place)
        });
        placement.deployment = (*best)?;
    }
    Some(plan)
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
