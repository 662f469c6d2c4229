//! Branch and bound for the bound alone, on a relaxation that is already warm.

use std::collections::BinaryHeap;

use super::Cheapest;
use crate::optimize::Error;
use crate::optimize::program::Var;
use crate::optimize::solver::Solver;

/// A part of the search space, and the variable on which to split it.
struct Branch {
    bounds: Vec<(Var, f64, f64)>,
    split: Option<(Var, f64)>,
}

/// What no whole solution can cost less than, after splitting the cheapest branch until `solves`
/// relaxations are spent. Variables of an earlier tier are split first.
pub(in crate::optimize) fn best_first(
    solver: &mut Solver,
    tiers: &[Vec<Var>],
    solves: usize,
) -> Result<f64, Error> {
    let start = solver.mark();
    let mut gains = vec![(0.0, 0.0); solver.columns()];
    let mut open = BinaryHeap::from_iter(visit(solver, tiers, &gains, Vec::new())?);
    while let Some(Cheapest { cost, item: Branch { bounds, split } }) = open.pop() {
        let Some((var, value)) = split.filter(|_| solver.solves < solves && cost != 0.0) else {
            return Ok(cost);
        };
        let mut product = 1.0;
        for side in [(var, f64::NEG_INFINITY, value.floor()), (var, value.ceil(), f64::INFINITY)] {
            let branch = visit(solver, tiers, &gains, [&bounds[..], &[side]].concat())?;
            product *=
                branch.as_ref().map_or(cost * 0.1, |branch| branch.cost - cost).max(cost * 1e-4);
            open.extend(branch);
            solver.undo(start);
        }
        gains[var.column].0 += product.sqrt();
        gains[var.column].1 += 1.0;
    }
    Ok(f64::INFINITY)
}

fn visit(
    solver: &mut Solver,
    tiers: &[Vec<Var>],
    gains: &[(f64, f64)],
    bounds: Vec<(Var, f64, f64)>,
) -> Result<Option<Cheapest<Branch>>, Error> {
    for &(var, min, max) in &bounds {
        solver.at_least(var, min.max(solver.bounds(var).0));
        solver.at_most(var, max.min(solver.bounds(var).1));
    }
    let Some(cost) = solver.relax()? else { return Ok(None) };
    let score = |&var: &Var| {
        let (sum, count) = gains[var.column];
        let part = solver.value(var).fract();
        (sum + cost * 0.02) / (count + 1.0) * (part * (1.0 - part)).sqrt()
    };
    let split = tiers.iter().find_map(|tier| {
        tier.iter()
            .copied()
            .filter(|&var| !solver.is_whole(var))
            .max_by(|a, b| score(a).total_cmp(&score(b)))
    });
    let split = split.map(|var| (var, solver.value(var)));
    Ok(Some(Cheapest { cost, item: Branch { bounds, split } }))
}
