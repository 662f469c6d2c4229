//! Rounding that knows nothing of what the variables mean.

use crate::optimize::Error;
use crate::optimize::program::Var;
use crate::optimize::solver::Solver;

/// Makes variables whole, those nearest to it first. Returns whether it could. The solver holds a
/// solved relaxation before, and after a success.
///
/// While more than `careful` are left, a third of them go to the nearest whole number at once.
/// The last are tried both ways.
pub(in crate::optimize) fn dive(
    solver: &mut Solver,
    vars: &[Var],
    careful: usize,
) -> Result<bool, Error> {
    loop {
        let mut open = fractional(solver, vars);
        open.sort_by(|a, b| (a.1 - a.1.round()).abs().total_cmp(&(b.1 - b.1.round()).abs()));
        let Some(&(first, value)) = open.first() else { return Ok(true) };
        let mut batch = if open.len() > careful { open.len().div_ceil(3) } else { 0 };
        while batch > 0
            && !attempt(solver, |solver| {
                open[..batch]
                    .iter()
                    .for_each(|&(var, value)| toward(solver, var, value, value.round()))
            })?
        {
            batch /= 2;
        }
        if batch == 0 && !cheaper_way(solver, first, value)? {
            return Ok(false);
        }
    }
}

/// Makes variables whole by raising them, all at once, and dives if that cannot be done.
pub(in crate::optimize) fn round_up(solver: &mut Solver, vars: &[Var]) -> Result<bool, Error> {
    loop {
        let open = fractional(solver, vars);
        if open.is_empty() {
            return Ok(true);
        }
        if !attempt(solver, |solver| {
            open.iter().for_each(|&(var, value)| solver.at_least(var, value.ceil()))
        })? {
            return dive(solver, vars, usize::MAX);
        }
    }
}

/// Tightens bounds and solves. If that is infeasible, puts the bounds back; the solver's values
/// are then still those from before.
pub(in crate::optimize) fn attempt(
    solver: &mut Solver,
    tighten: impl FnOnce(&mut Solver),
) -> Result<bool, Error> {
    let before = solver.mark();
    tighten(solver);
    let feasible = solver.relax()?.is_some();
    if !feasible {
        solver.undo(before);
    }
    Ok(feasible)
}

/// Rounds one variable in whichever direction costs less.
fn cheaper_way(solver: &mut Solver, var: Var, value: f64) -> Result<bool, Error> {
    let near = value.round();
    let far = if near > value { value.floor() } else { value.ceil() };
    let before = solver.mark();
    toward(solver, var, value, far);
    let far_cost = solver.relax()?;
    solver.undo(before);
    toward(solver, var, value, near);
    match (solver.relax()?, far_cost) {
        (None, None) => Ok(false),
        (Some(near_cost), _) if far_cost.is_none_or(|far_cost| near_cost <= far_cost) => Ok(true),
        _ => {
            solver.undo(before);
            attempt(solver, |solver| toward(solver, var, value, far))
        }
    }
}

fn toward(solver: &mut Solver, var: Var, value: f64, whole: f64) {
    if whole > value { solver.at_least(var, whole) } else { solver.at_most(var, whole) }
}

fn fractional(solver: &Solver, vars: &[Var]) -> Vec<(Var, f64)> {
    vars.iter().filter(|&&var| !solver.is_whole(var)).map(|&var| (var, solver.value(var))).collect()
}
