//! Whole replicas for one period, by simulated annealing from its relaxation.
//!
//! A period is a bin-packing problem on top of a knapsack for each workload. HiGHS takes about a
//! second on one, and a plan has thousands; this comes as close in milliseconds. It only proposes
//! counts of replicas. The period's program then judges them and chooses the nodes.

mod limits;
mod moves;
mod nodes;
mod routing;
mod service;
mod state;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use self::state::{Start, State};
use super::constraints;
use super::model::{Fleet, PeriodModel};
use super::program::{Program, Rows};
use super::solver::Solver;

/// The rows of a period that annealing must keep.
pub(super) struct Watched {
    limits: Rows,
    /// For each workload.
    floors: Vec<Rows>,
}

impl Watched {
    pub fn new(program: &mut Program, model: &PeriodModel) -> Self {
        let limits = [constraints::pooled_supply(program, model), model.watched.clone()].concat();
        let floors = model.floors.iter().map(|rows| Rows::new(program, rows.iter().copied()));
        Self { limits: Rows::new(program, limits), floors: floors.collect() }
    }
}

/// How long to anneal, and toward what.
#[derive(Clone, Copy)]
pub(super) struct Annealing<'a> {
    /// The moves tried for each workload.
    pub moves: usize,
    /// Stop once within this many dollars an hour of the relaxation.
    pub close_enough: f64,
    /// The fleet of the hour before.
    pub before: Option<&'a Fleet<'a>>,
    /// What starting a replica is taken to cost, as a share of its hour.
    pub start_cost: f64,
}

impl Annealing<'_> {
    /// Enough to compare one set of orders with another.
    pub fn brief(self) -> Self {
        Self { moves: self.moves.min(3500), ..self }
    }

    /// Enough to take away most of what rounding up wastes.
    pub fn hurried(self) -> Self {
        Self { moves: 200, ..self }
    }
}

/// One cooling. Temperatures are shares of a replica's price.
struct Cycle {
    from: Start,
    hot: f64,
    cold: f64,
    /// Where it starts between the relaxation's prices (0) and whole nodes (1).
    soft: f64,
}

const fn cycle(from: Start, hot: f64, cold: f64, soft: f64) -> Cycle {
    Cycle { from, hot, cold, soft }
}

/// A large fleet does best kept cool, since heat scatters stray replicas over every choice.
const LARGE: [Cycle; 1] = [cycle(Start::Last, 0.035, 0.018, 0.06)];
const MIDDLING: [Cycle; 2] =
    [cycle(Start::Last, 0.035, 0.018, 0.06), cycle(Start::Last, 0.12, 0.04, 0.2)];
/// A small one must trade whole nodes, which takes many short cycles of every kind.
const SMALL: [Cycle; 7] = [
    cycle(Start::Best, 0.15, 0.06, 0.5),
    cycle(Start::HourBefore, 0.1, 0.05, 0.9),
    cycle(Start::Best, 0.8, 0.1, 0.4),
    cycle(Start::Best, 0.3, 0.08, 0.9),
    cycle(Start::Best, 0.08, 0.03, 0.1),
    cycle(Start::Best, 1.5, 0.1, 0.8),
    cycle(Start::Best, 0.4, 0.08, 0.2),
];
const STAGES: usize = 32;

/// The count for each of the model's replica variables. The solver holds the period's relaxation,
/// in which the workloads that are not `free` are whole already. `None` if no state kept the rules.
pub(super) fn anneal(
    model: &PeriodModel,
    solver: &Solver,
    watched: &Watched,
    free: &[usize],
    plan: Annealing,
) -> Option<Vec<u32>> {
    let mut state = State::new(model, solver, watched, free, plan)?;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(plan.moves as u64);
    let (kinds, moves_a_cycle): (&[Cycle], _) = match state.replicas() {
        0..40 => (&SMALL, 500),
        40..120 => (&MIDDLING, 5000),
        _ => (&LARGE, 10_000),
    };
    let cycles = (plan.moves / moves_a_cycle).max(1);
    let moves = (plan.moves * free.len()).div_ceil(cycles * STAGES * state.move_cost());
    for cycle in kinds.iter().cycle().take(cycles) {
        state.restart(cycle.from);
        for stage in 0..STAGES {
            if state.is_within(plan.close_enough) {
                return state.into_best();
            }
            let between =
                |from: f64, to: f64| from * (to / from).powf(stage as f64 / (STAGES - 1) as f64);
            let temperature = between(cycle.hot, cycle.cold) * state.replica_price;
            state.harden(between(cycle.soft, 1.0), between(1.3, 3.0));
            for _ in 0..moves {
                let allowed = -temperature * f64::from(random.random::<f32>().ln());
                state.try_move(random.random(), allowed);
            }
        }
    }
    state.into_best()
}
