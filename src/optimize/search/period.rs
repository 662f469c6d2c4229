//! One period in whole nodes and replicas, with the orders settled.

use good_lp::Expression;

use crate::optimize::Error;
use crate::optimize::model::{Fleet, Given, PeriodModel};
use crate::optimize::problem::{ChoiceId, Need, Problem};
use crate::optimize::program::{Program, Var, weighted};
use crate::optimize::rounding::{Room, dive, round_up, settle};
use crate::optimize::solver::{Effort, Solver};

/// A replica on a node that is paid for anyway counts for this share of its GPUs' price, so that
/// none runs without a reason.
const IDLE_WEIGHT: f64 = 1e-3;

pub(super) fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name).ok().and_then(|v| v.parse().ok()).unwrap_or(default)
}

/// A period's relaxation, and the ways to make it whole.
pub(super) struct PeriodSolver<'a> {
    pub model: PeriodModel<'a>,
    pub solver: Solver<'a>,
}

impl<'a> PeriodSolver<'a> {
    pub fn new(
        problem: &'a Problem<'a>,
        need: Need,
        given: Given<'a>,
        only: Option<&[ChoiceId]>,
    ) -> Result<Self, Error> {
        let mut program = Program::default();
        let model = PeriodModel::new(&mut program, problem, need, given, only);
        let idle: Expression =
            weighted(model.replicas.iter().map(|&(choice, var)| (problem.worth(choice), var)));
        let solver = Solver::new(program, model.rent() + idle * IDLE_WEIGHT, &problem.clock)?;
        Ok(Self { model, solver })
    }

    /// The best of several roundings. `None` is no proof that there is no fleet.
    pub fn round(&mut self, attempts: usize) -> Result<Option<Fleet<'a>>, Error> {
        let start = self.solver.mark();
        let mut best: Option<Fleet> = None;
        let workloads = self.model.workloads.len();
        let mut lates =
            vec![(workloads as f64 * knob("LATE", 0.33)).ceil() as usize, workloads, 1, 2, 0];
        lates.iter_mut().for_each(|late| *late = (*late).min(workloads));
        for late in itertools::Itertools::unique(lates.into_iter()).take(attempts) {
            self.solver.undo(start);
            if self.solver.relax()?.is_none() {
                break;
            }
            let least = self.rent();
            if best.as_ref().is_some_and(|best| best.rent() <= least * (1.0 + 1e-9)) {
                break;
            }
            if let Some(fleet) = self.attempt(late)?
                && best.as_ref().is_none_or(|best| fleet.rent() < best.rent())
            {
                best = Some(fleet);
            }
        }
        self.solver.undo(start);
        Ok(best)
    }

    /// Asks HiGHS for a fleet. `None` proves that there is none.
    pub fn search(&mut self) -> Result<Option<Fleet<'a>>, Error> {
        let effort =
            Effort { relative_gap: 1e-3, absolute_gap: 1e-6, iterations: 2000, bound_only: false };
        let searched = self.solver.search(&self.model.whole(), effort, false)?;
        match (searched.solved, searched.bound.is_finite()) {
            (true, _) => Ok(Some(Fleet::read(&self.model, &self.solver))),
            (false, _) if searched.bound == f64::INFINITY => Ok(None),
            _ => Err(Error::TimeLimit),
        }
    }

    fn rent(&self) -> f64 {
        self.model
            .rentals
            .iter()
            .map(|&(rental, nodes)| rental.price * self.solver.value(nodes))
            .sum()
    }

    /// Settles the small workloads, then the nodes, then the `late` largest workloads, which can
    /// best fill whatever room is left.
    fn attempt(&mut self, late: usize) -> Result<Option<Fleet<'a>>, Error> {
        let Self { model, solver } = self;
        let start = solver.mark();
        let size = |workload| -> f64 {
            let replicas = model.replicas_of(workload).iter();
            replicas.map(|&(choice, var)| model.problem.worth(choice) * solver.value(var)).sum()
        };
        let mut workloads: Vec<_> = (0..model.workloads.len()).map(|id| (&*model, id)).collect();
        workloads.sort_by(|a, b| size(a.1).total_cmp(&size(b.1)));
        let (early, late) = workloads.split_at(workloads.len() - late);
        if !dive(solver, &model.switches, usize::MAX)? || !settle(solver, early, Room::default())? {
            return Ok(None);
        }
        if !round_nodes(model, solver)?
            || !settle(solver, late, Room::on_held_nodes(model, solver))?
        {
            return Ok(None);
        }
        let replicas: Vec<Var> = model
            .replicas
            .iter()
            .map(|&(_, var)| var)
            .chain(model.switches.iter().copied())
            .collect();
        if !round_up(solver, &replicas)? {
            return Ok(None);
        }
        // The replicas now say how many nodes are needed, which may be fewer than were set aside.
        let counts: Vec<_> = replicas.iter().map(|&var| solver.value(var).round()).collect();
        solver.undo(start);
        for (&var, count) in replicas.iter().zip(counts) {
            solver.bound(var, count, count);
        }
        if solver.relax()?.is_none() {
            return Ok(None);
        }
        for vars in model.hardware() {
            if !round_up(solver, &vars)? {
                return Ok(None);
            }
        }
        Ok(dive(solver, &model.whole(), usize::MAX)?.then(|| Fleet::read(model, solver)))
    }
}

/// Makes the nodes whole in each pool that rents a part of one.
fn round_nodes(model: &PeriodModel, solver: &mut Solver) -> Result<bool, Error> {
    loop {
        let split = model.pools.iter().filter(|&(&pool, &nodes)| {
            let pool = &model.problem.pools[pool];
            !solver.is_whole(nodes)
                && model.rentals.iter().any(|&(rental, var)| {
                    !solver.is_whole(var)
                        && rental.spot == pool.spot
                        && pool.offers.contains(&rental.offer)
                })
        });
        let largest = split.max_by_key(|&(&pool, _)| model.problem.pools[pool].gpus_per_node);
        let Some((_, &nodes)) = largest else { return Ok(true) };
        if !dive(solver, &[nodes], usize::MAX)? {
            return Ok(false);
        }
    }
}
