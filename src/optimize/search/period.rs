//! One period in whole nodes and replicas, with the orders settled.

use crate::optimize::Error;
use crate::optimize::anneal::{Annealing, Watched, anneal};
use crate::optimize::model::{Fleet, Given, PeriodModel, Shortlist};
use crate::optimize::problem::{ChoiceId, Need, Problem};
use crate::optimize::program::{Program, Var, weighted};
use crate::optimize::rounding::{attempt, dive, round_up, settle};
use crate::optimize::solver::Solver;

/// A replica on a node that is paid for anyway counts for this share of its GPUs' price, so that
/// none runs without a reason.
const IDLE_WEIGHT: f64 = 1e-3;

/// A period's relaxation, and the ways to make it whole.
pub(super) struct PeriodSolver<'a> {
    model: PeriodModel<'a>,
    solver: Solver<'a>,
    watched: Watched,
}

impl<'a> PeriodSolver<'a> {
    pub fn new(
        problem: &'a Problem<'a>,
        need: Need,
        given: Given<'a>,
        only: Option<&Shortlist>,
    ) -> Result<Self, Error> {
        let mut program = Program::default();
        let model = PeriodModel::new(&mut program, problem, need, given, only);
        let idle =
            weighted(model.replicas.iter().map(|&(choice, var)| (problem.worth(choice), var)));
        let watched = Watched::new(&mut program, &model);
        let solver = Solver::new(program, model.rent() + idle * IDLE_WEIGHT, problem.clock)?;
        Ok(Self { model, solver, watched })
    }

    /// A good fleet, quickly. `None` is no proof that there is none.
    pub fn round(&mut self, plan: Annealing) -> Result<Option<Fleet<'a>>, Error> {
        let start = self.solver.mark();
        for strict in [false, true] {
            if self.solver.relax()?.is_none() {
                return Ok(None);
            }
            let annealed = self.annealed(plan, strict)?;
            self.solver.undo(start);
            if let Some(counts) = annealed
                && let Some(fleet) = self.with_replicas(&counts)?
            {
                return Ok(Some(fleet));
            }
        }
        let dived = self.dived()?;
        self.solver.undo(start);
        dived.map_or(Ok(None), |counts| self.with_replicas(&counts))
    }

    /// With `strict`, whole nodes are fitted to the limits on them first.
    fn annealed(&mut self, plan: Annealing, strict: bool) -> Result<Option<Vec<u32>>, Error> {
        let Self { model, solver, watched } = self;
        let is_free = |&id: &usize| {
            model.problem.scenario.workloads[id].autoscale || model.given.steady.is_none()
        };
        let free: Vec<_> = (0..model.workloads.len()).filter(is_free).collect();
        let nodes: Vec<_> =
            model.pools.values().filter(|_| strict).map(|pool| pool.nodes).collect();
        let ready = !free.is_empty() && fit_nodes(solver, &nodes)?;
        Ok(ready.then(|| anneal(model, solver, watched, &free, plan)).flatten())
    }

    fn dived(&mut self) -> Result<Option<Vec<u32>>, Error> {
        let Self { model, solver, .. } = self;
        let whole = solver.relax()?.is_some()
            && dive(solver, &model.switches.concat(), 8)?
            && settle(solver, &model.replica_vars(0..model.workloads.len()))?
            && dive(solver, &model.whole(), 8)?;
        Ok(whole.then(|| model.replicas.iter().map(|&(_, var)| solver.count(var)).collect()))
    }

    /// Keeps at least these replicas.
    pub fn keep(&mut self, least: &[(ChoiceId, u32)]) {
        for &(choice, var) in &self.model.replicas {
            if let Some(&(_, count)) = least.iter().find(|each| each.0 == choice) {
                self.solver.at_least(var, count.into());
            }
        }
    }

    fn with_replicas(&mut self, counts: &[u32]) -> Result<Option<Fleet<'a>>, Error> {
        let Self { model, solver, .. } = self;
        let start = solver.mark();
        for (&(_, var), &count) in model.replicas.iter().zip(counts) {
            solver.bound(var, f64::from(count), f64::from(count));
        }
        let mut whole = solver.relax()?.is_some();
        for vars in model.hardware() {
            whole = whole && round_up(solver, &vars)?;
        }
        let fleet = (whole && dive(solver, &model.whole(), 8)?).then(|| Fleet::read(model, solver));
        solver.undo(start);
        Ok(fleet)
    }
}

/// Rounds each pool's nodes up where the limits allow it, and down where they do not.
fn fit_nodes(solver: &mut Solver, pools: &[Var]) -> Result<bool, Error> {
    while let Some(&nodes) = pools.iter().find(|&&nodes| !solver.is_whole(nodes)) {
        let value = solver.value(nodes);
        if !attempt(solver, |solver| solver.at_least(nodes, value.ceil()))?
            && !attempt(solver, |solver| solver.at_most(nodes, value.floor()))?
        {
            return Ok(false);
        }
    }
    Ok(true)
}
