//! How much work each stage may do. It follows from the problem's size and never from the clock,
//! so that the same input gives the same plan.

use itertools::Itertools;

use super::groups;
use crate::optimize::Effort;
use crate::optimize::problem::Problem;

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
        let full = Self::full(problem);
        match effort {
            Effort::Full => full,
            Effort::Quick => Self {
                groups: full.groups.min((6000 / width(problem)).max(3)),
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

    fn full(problem: &Problem) -> Self {
        let periods = 0..problem.periods.len();
        let width = width(problem);
        let variables = width / problem.months().len();
        let workloads = problem.scenario.workloads.len().max(1);
        let distinct = periods.clone().map(|period| problem.demand_key(period)).unique().count();
        // What one pass over the periods costs.
        let pass = distinct * workloads;
        let is_few_nodes = periods.clone().all(|period| problem.work(period) <= RACED_GPUS);
        let proves = problem.scope.only.is_none();

        let node_groups = 900 / width;
        let has_node_groups = is_few_nodes && node_groups >= problem.scenario.steps().min(4);
        let bound_solves = 1_500_000 / (variables + 40);
        let can_branch = bound_solves >= 20 * distinct;
        // Branching on each period, where there is time for it, proves more than knapsacks do.
        let mixes =
            (30_000_000 / (periods.len() * workloads)).min(if can_branch { 500 } else { 5000 });
        let race_solves = (18_000 / workloads.max(3).pow(2)).min(80 * distinct);
        Self {
            groups: master_groups(problem),
            rounds: 24,
            node_groups: if has_node_groups { node_groups.max(2) } else { 0 },
            careful_below: 20_000,
            // Ten times the periods get twice the work.
            moves: ((3.1e6 / (pass as f64).powf(2.0 / 3.0)) as usize).clamp(500, 15_000),
            mixes: if proves { mixes } else { 0 },
            bound_solves: if proves && can_branch { bound_solves } else { 0 },
            race_solves: if is_few_nodes && workloads <= 6 { race_solves } else { 0 },
            finalists: (600 / pass).clamp(1, 6),
            simplify_solves: 1000 / workloads.max(3),
            can_repeat: pass <= 1500,
            judges: if pass <= 5000 { 4 } else { 2 },
            case_relaxations: (60_000 / width).clamp(2, 40),
            quick_cases: (8000 / pass).min(16),
            full_cases: (100 / pass).clamp(1, 6),
            size: match groups::exact(problem).len() * variables {
                ..2000 => Size::Tiny,
                2000..20_000 => Size::Small,
                _ => Size::Large,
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

/// As many groups as a quick master problem can have, or a few if a slower one can have those.
fn master_groups(problem: &Problem) -> usize {
    let fitting = |variables: usize| variables / width(problem);
    // A week has the time for a finer master problem, since its periods take far longer.
    let few = if problem.scenario.steps() > 24 { 7 } else { 5 };
    let slower = match &problem.scope.only {
        None => fitting(300_000),
        // With nothing to order and nothing to prove, it only shortlists.
        Some(_) if problem.contracts.iter().all(|each| each.fixed.is_some()) => 0,
        Some(_) => fitting(200_000),
    };
    fitting(12_000).min(24).max(fitting(32_000).min(8)).max(slower.min(few)).max(2)
}

/// The variables in one period of each month, roughly.
pub(super) fn width(problem: &Problem) -> usize {
    let rentals = problem.rentals.iter().map(Vec::len).max().unwrap_or(0);
    let losses: usize =
        problem.distinctions.lost.iter().map(|&domain| problem.names(domain).len()).sum();
    let loads = problem.lanes.iter().map(|lane| {
        let routings = if lane.spot || problem.is_plain(lane.workload) { 1 } else { losses.max(1) };
        routings * problem.scenario.workloads[lane.workload].classes.len()
    });
    let loads: usize = loads.sum();
    problem.months().len() * (problem.choices.len() + loads + rentals + 1)
}
