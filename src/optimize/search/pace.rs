//! How much work each stage may do. It follows from the problem's size and never from the clock,
//! so that the same input gives the same plan.

use itertools::Itertools;

use super::groups;
use crate::optimize::Effort;
use crate::optimize::problem::{Lane, Problem};

/// Beyond this much work, one node more or less is lost in the noise of a sample.
const RACED_GPUS: f64 = 160.0;

pub(super) struct Pace {
    /// The groups of periods in each month of the master problem.
    pub groups: usize,
    /// The times that it is solved and repaired before the whole MILP is tried instead.
    pub rounds: usize,
    /// The groups where its nodes are whole; 0 where that would not pay.
    pub node_groups: usize,
    /// The size of master problem up to which its last roundings are tried both ways.
    pub careful_below: usize,
    /// The annealing moves for each workload in each period; 0 where a sketch will do.
    pub moves: usize,
    /// The mixes of replicas that the bound may try for each workload in each period.
    pub mixes: usize,
    /// The relaxations that raising the bound may solve, in all; 0 where it would not pay.
    pub bound_solves: usize,
    /// The periods that the race for better orders may solve; 0 where it would not pay.
    pub race_solves: usize,
    /// The orders from the race that are each given every period.
    pub finalists: usize,
    /// The periods of each month that choose the replicas that stay all month.
    pub judges: usize,
    /// The periods that simplifying may solve.
    pub simplify_solves: usize,
    /// Whether every period can be solved a few times more.
    pub can_repeat: bool,
    /// The relaxations that the search among cases of the gates may solve, once it has a case.
    pub case_relaxations: usize,
    /// The cases that may each have a quick search, and a full one.
    pub quick_cases: usize,
    pub full_cases: usize,
    pub size: Size,
}

/// What can be hoped of the whole MILP.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Size {
    /// It is solved in a moment.
    Tiny,
    /// It may be solved within the time limit.
    Small,
    Large,
}

impl Pace {
    pub fn new(problem: &Problem, effort: Effort) -> Self {
        let one_group = width(problem);
        let variables = one_group / problem.months().len();
        let workloads = problem.scenario.workloads.len().max(1);
        let distinct =
            (0..problem.periods.len()).map(|period| problem.demand_key(period)).unique().count();
        let peak_gpus =
            (0..problem.periods.len()).map(|period| problem.work(period)).fold(0.0, f64::max);
        let node_groups = 900 / one_group;
        // A week has the time for a finer master problem, since its periods take far longer.
        let fewest_groups = if problem.scenario.steps() > 24 { 7 } else { 5 };
        // With nothing to order and nothing to prove, the master problem only shortlists.
        let proves = problem.scope.only.is_none();
        let is_settled = !proves && problem.contracts.iter().all(|each| each.fixed.is_some());
        let fewest_groups = if is_settled { 2 } else { fewest_groups };
        let can_repeat = distinct * workloads <= 1500;
        let bound_solves = 1_500_000 / (variables + 40);
        let full = Self {
            groups: (12_000 / one_group)
                .min(24)
                .max((32_000 / one_group).min(8))
                .max(fewest_groups.min(if proves { 300_000 } else { 200_000 } / one_group))
                .max(2),
            rounds: 24,
            node_groups: if peak_gpus <= RACED_GPUS
                && node_groups >= 4.min(problem.scenario.steps())
            {
                node_groups.max(2)
            } else {
                0
            },
            careful_below: 20_000,
            // Ten times the periods get three times the work.
            moves: ((850_000.0 / ((distinct * workloads) as f64).sqrt()) as usize)
                .clamp(500, 15_000),
            mixes: if proves {
                (30_000_000 / (problem.periods.len() * workloads)).min(5000)
            } else {
                0
            },
            bound_solves: if proves && bound_solves >= 20 * distinct { bound_solves } else { 0 },
            race_solves: if workloads <= 6 && peak_gpus <= RACED_GPUS {
                (18_000 / workloads.max(3).pow(2)).min(80 * distinct)
            } else {
                0
            },
            finalists: (600 / (distinct * workloads)).clamp(1, 6),
            simplify_solves: 1000 / workloads.max(3),
            can_repeat,
            judges: if distinct * workloads <= 5000 { 4 } else { 2 },
            case_relaxations: (60_000 / one_group).clamp(2, 40),
            quick_cases: (8000 / (distinct * workloads)).min(16),
            full_cases: (100 / (distinct * workloads)).clamp(1, 6),
            size: match groups::exact(problem).len() * variables {
                ..2000 => Size::Tiny,
                2000..20_000 => Size::Small,
                _ => Size::Large,
            },
        };
        match effort {
            Effort::Full => full,
            Effort::Quick => Self {
                groups: full.groups.min((6000 / one_group).max(3)),
                moves: (full.moves / 8).max(500),
                mixes: full.mixes / 10,
                careful_below: 3000,
                node_groups: 0,
                bound_solves: 0,
                race_solves: 0,
                can_repeat: false,
                judges: 2,
                case_relaxations: 2,
                quick_cases: 0,
                full_cases: 1,
                ..full
            },
        }
    }

    /// `None` where the first true plan comes soon enough.
    pub fn for_stopgap(problem: &Problem, effort: Effort) -> Option<Self> {
        let usual = Self::new(problem, effort);
        let is_slow =
            effort == Effort::Full && usual.groups > 3 && usual.groups * width(problem) > 100_000;
        is_slow.then_some(Self { groups: 2, rounds: 2, moves: 0, mixes: 0, judges: 2, ..usual })
    }
}

/// The variables in one period of each month, roughly.
pub(super) fn width(problem: &Problem) -> usize {
    let rentals = problem.rentals.iter().map(Vec::len).max().unwrap_or(0);
    let classes = |lane: &Lane| problem.scenario.workloads[lane.workload].classes.len();
    let loads: usize = problem.lanes.iter().map(classes).sum();
    problem.months().len() * (problem.choices.len() + loads + rentals + 1)
}
