//! Gives workloads whole replicas, a few at a time, so that the others can make way.

use std::collections::BTreeMap;

use super::dive::{attempt, dive};
use super::knapsack;
use crate::optimize::Error;
use crate::optimize::model::PeriodModel;
use crate::optimize::problem::ChoiceId;
use crate::optimize::program::Var;
use crate::optimize::solver::{Solver, TOLERANCE};
use crate::scenario::WorkloadId;

/// The GPUs of each pool that no settled replica has yet. A pool left out has no limit.
#[derive(Default, Clone)]
pub(in crate::optimize) struct Room(BTreeMap<usize, f64>);

impl Room {
    /// The room on the nodes that the relaxation holds.
    pub fn on_held_nodes(model: &PeriodModel, solver: &Solver) -> Self {
        let problem = model.problem;
        let mut nodes: Vec<_> = (model.given.reserved.iter())
            .map(|reserved| [good_lp::IntoAffineExpression::constant(&reserved), 0.0])
            .collect();
        for &(rental, var) in &model.rentals {
            nodes[rental.offer][usize::from(rental.spot)] += solver.value(var);
        }
        for (&(offer, spot), taken) in &model.given.job_nodes {
            nodes[offer][usize::from(spot)] -= good_lp::IntoAffineExpression::constant(&taken);
        }
        let room = problem.pools.iter().enumerate().map(|(id, pool)| {
            let held: f64 =
                pool.offers.iter().map(|&offer| nodes[offer][usize::from(pool.spot)]).sum();
            (id, (held - TOLERANCE).ceil() * f64::from(pool.gpus_per_node))
        });
        let mut room = Self(room.collect());
        for &(choice, var) in &model.replicas {
            room.take(model, choice, solver.bounds(var).0);
        }
        room
    }

    pub(super) fn of(&self, pool: usize) -> f64 {
        self.0.get(&pool).copied().unwrap_or(f64::INFINITY)
    }

    fn take(&mut self, model: &PeriodModel, choice: ChoiceId, replicas: f64) {
        if let Some(room) = self.0.get_mut(&model.problem.choices[choice].pool) {
            *room -= replicas * model.problem.deployment(choice).footprint.gpus();
        }
    }
}

/// Raises the least replicas of each workload in turn until all of them are whole. Each entry is a
/// workload in one of the solver's periods. Returns whether it could.
pub(in crate::optimize) fn settle(
    solver: &mut Solver,
    workloads: &[(&PeriodModel, WorkloadId)],
    mut room: Room,
) -> Result<bool, Error> {
    let mut left = workloads;
    let mut most = usize::MAX;
    while !left.is_empty() {
        let (batch, rest) = left.split_at(left.len().div_ceil(2).min(most));
        let mut room_after = room.clone();
        let settled = attempt(solver, |solver| {
            for &(model, workload) in batch {
                for (choice, var, replicas) in
                    knapsack::cheapest_cover(model, workload, solver, &room_after)
                {
                    room_after.take(model, choice, replicas - solver.bounds(var).0);
                    solver.at_least(var, replicas);
                }
            }
        })?;
        if settled {
            room = room_after;
        }
        if settled || batch.len() == 1 {
            left = rest;
        } else {
            most = batch.len() / 2;
        }
    }
    top_up(solver, workloads)
}

/// Rounds up, in each workload that is not yet whole, the count that is nearest to it.
fn top_up(solver: &mut Solver, workloads: &[(&PeriodModel, WorkloadId)]) -> Result<bool, Error> {
    let vars = |&(model, workload): &(&PeriodModel, WorkloadId)| -> Vec<Var> {
        model.replicas_of(workload).iter().map(|&(_, var)| var).collect()
    };
    loop {
        let nearest = workloads.iter().filter_map(|workload| {
            let open = vars(workload).into_iter().filter(|&var| !solver.is_whole(var));
            open.max_by(|&a, &b| solver.value(a).fract().total_cmp(&solver.value(b).fract()))
        });
        let nearest: Vec<_> = nearest.collect();
        if nearest.is_empty() {
            return Ok(true);
        }
        let raise = |solver: &mut Solver| {
            nearest.iter().for_each(|&var| solver.at_least(var, solver.value(var).ceil()))
        };
        if !attempt(solver, raise)? {
            return dive(solver, &workloads.iter().flat_map(vars).collect::<Vec<_>>(), usize::MAX);
        }
    }
}
