//! Gives workloads whole replicas, wasting at most about one each.

use super::dive::{attempt, dive};
use crate::optimize::Error;
use crate::optimize::program::Var;
use crate::optimize::solver::{Solver, TOLERANCE};

/// Makes each workload's replicas whole: keeps the whole part of every count, rounds up the one
/// that is nearest, and lets the relaxation serve what is left. Returns whether it could.
pub(in crate::optimize) fn settle(
    solver: &mut Solver,
    workloads: &[Vec<Var>],
) -> Result<bool, Error> {
    loop {
        let mut least = Vec::new();
        for replicas in workloads {
            let open = replicas.iter().filter(|&&var| !solver.is_whole(var));
            if let Some(&nearest) =
                open.max_by(|&&a, &&b| solver.value(a).fract().total_cmp(&solver.value(b).fract()))
            {
                let rounded =
                    |var| (solver.value(var) + TOLERANCE).floor() + f64::from(var == nearest);
                least.extend(replicas.iter().map(|&var| (var, rounded(var))));
            }
        }
        if least.is_empty() {
            return Ok(true);
        }
        if !attempt(solver, |solver| {
            least.iter().for_each(|&(var, count)| solver.at_least(var, count))
        })? {
            return dive(solver, &workloads.concat(), 8);
        }
    }
}
