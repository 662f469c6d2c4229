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

use self::state::State;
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
        Self { moves: self.moves.min(3000), ..self }
    }

    /// Enough to take away most of what rounding up wastes.
    pub fn hurried(self) -> Self {
        Self { moves: 200, ..self }
    }
}

/// One cooling. Temperatures are shares of a replica's price.
struct Cycle {
    hot: f64,
    cold: f64,
    /// Where it starts between the relaxation's prices (0) and whole nodes (1).
    soft: f64,
}

/// A large fleet does best kept cool, since heat scatters stray replicas over every choice. A small
/// one must be hot enough to trade one whole node for another.
const CYCLES: [Cycle; 3] = [
    Cycle { hot: 0.035, cold: 0.018, soft: 0.06 },
    Cycle { hot: 0.12, cold: 0.04, soft: 0.2 },
    Cycle { hot: 0.4, cold: 0.08, soft: 0.4 },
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
    let (kinds, moves_a_cycle) = match state.replicas() {
        0..40 => (3, 1500),
        40..120 => (2, 5000),
        _ => (1, 10_000),
    };
    let cycles = (plan.moves / moves_a_cycle).max(1);
    let moves = plan.moves * free.len() / (cycles * STAGES * state.move_cost());
    for (cycle, stage) in
        itertools::iproduct!(CYCLES[..kinds].iter().cycle().take(cycles), 0..STAGES)
    {
        if state.is_within(plan.close_enough) {
            break;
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
    state.into_best()
}
