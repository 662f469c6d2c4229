//! The flags shared by the commands that plan a scenario, and the steps that they all take.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::Failure;
use super::progress::{Spinner, catch_interrupts};
use crate::analysis::conflict::diagnose;
use crate::input::{Loaded, Override, Source};
use crate::optimize::{self, Options, Solved};
use crate::report::plan::Run;
use crate::scenario::Scenario;
use crate::serving::Menu;
use crate::units::{Seconds, Share};

/// A scenario, and how hard to search.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct Question {
    /// The scenario's YAML file
    #[arg(value_hint = clap::ValueHint::FilePath)]
    pub(super) scenario: PathBuf,
    /// Change one key, with list items by name: workloads.chat.traffic.peak="200 req/s"
    #[arg(long, value_name = "KEY=VALUE")]
    pub(super) set: Vec<Override>,
    /// Stop once the plan is proven this close to the optimum
    #[arg(long, value_name = "SHARE", default_value = "0.5%")]
    gap: Share,
    /// Stop after this long, with the best plan found
    #[arg(long, value_name = "TIME", default_value = "60s")]
    time_limit: Seconds,
}

impl Question {
    /// Reads the scenario and lists its deployments. The time limit runs from here.
    pub(super) fn open(&self) -> Result<Session, Failure> {
        let started = Instant::now();
        let spinner = Spinner::start("reading the scenario");
        let source = Source::open(&self.scenario)?;
        let Loaded { scenario, resolved, files, .. } = source.load(&self.set)?;
        let menu = Menu::new(&scenario);
        drop(spinner);
        Ok(Session {
            source,
            set: self.set.clone(),
            scenario,
            menu,
            inputs: files.iter().map(|file| file.path.clone()).collect(),
            run: Run {
                version: env!("CARGO_PKG_VERSION"),
                gap: self.gap,
                time_limit: self.time_limit,
                inputs: files,
                resolved,
            },
            started,
            interrupt: catch_interrupts(),
        })
    }
}

/// A scenario that is ready to be planned.
pub(super) struct Session {
    /// For loading it again with other overrides.
    pub(super) source: Source,
    pub(super) set: Vec<Override>,
    pub(super) scenario: Scenario,
    pub(super) menu: Menu,
    /// Every file that was read, for `Output::emit`.
    pub(super) inputs: Vec<PathBuf>,
    pub(super) run: Run,
    started: Instant,
    interrupt: Arc<AtomicBool>,
}

impl Session {
    /// The cheapest plan.
    pub(super) fn solve(&self) -> Result<Solved, Failure> {
        self.search("planning", |options| optimize::optimize(&self.scenario, &self.menu, options))
    }

    /// Runs solves under a spinner, with what is left of the time limit and with Ctrl-C wired in.
    /// If there is no plan, the failure says why.
    pub(super) fn search<T>(
        &self,
        stage: &'static str,
        work: impl FnOnce(&Options) -> Result<T, optimize::Error>,
    ) -> Result<T, Failure> {
        let result = work(&self.options(&Spinner::start(stage)));
        result.map_err(|error| self.explain(error))
    }

    fn options(&self, spinner: &Spinner) -> Options {
        let limit = Duration::try_from_secs_f64(self.run.time_limit.0).unwrap_or(Duration::MAX);
        // A vast plan takes a while to add up and write out, and that too must fit in the limit.
        let placements = self.scenario.periods().count() * self.scenario.workloads.len();
        let writing = Duration::from_micros(2 * placements as u64).min(limit / 5);
        Options {
            gap: self.run.gap,
            time_limit: limit.saturating_sub(self.started.elapsed() + writing),
            interrupt: self.interrupt.clone(),
            progress: spinner.follow(),
            ..Options::default()
        }
    }

    /// Why a scenario, loaded with these overrides, has no plan.
    pub(super) fn conflict(&self, scenario: &Scenario, menu: &Menu, set: &[Override]) -> Failure {
        let spinner = Spinner::start("no plan exists; finding out why");
        let diagnosis = diagnose(scenario, menu, &self.options(&spinner));
        Failure::Infeasible(diagnosis.message(|fix| {
            let changes = fix.changes.iter().map(|change| change.setting.parse());
            let all: Result<Vec<_>, _> = set.iter().cloned().map(Ok).chain(changes).collect();
            all.is_ok_and(|all| self.source.load(&all).is_ok())
        }))
    }

    fn explain(&self, error: optimize::Error) -> Failure {
        match error {
            optimize::Error::Infeasible => self.conflict(&self.scenario, &self.menu, &self.set),
            optimize::Error::TimeLimit if self.interrupt.load(Ordering::SeqCst) => {
                Failure::TimeLimit("interrupted before any plan was found".into())
            }
            optimize::Error::TimeLimit => {
                Failure::TimeLimit(format!("{error}\n  try: a longer --time-limit"))
            }
            optimize::Error::Solver(_) => Failure::Other(error.to_string()),
        }
    }
}
