//! One period's answer, in terms of pools and lanes.

use super::PeriodModel;
use crate::optimize::problem::{ChoiceId, Rental};
use crate::optimize::program::Var;
use crate::optimize::solver::{Solver, TOLERANCE};

/// Lanes, each with the share of each class sent to it.
pub(in crate::optimize) type Routes = Vec<(usize, Vec<f64>)>;

/// What one period rents and runs. It lists only what is used.
#[derive(Debug, Clone, Default)]
pub(in crate::optimize) struct Fleet<'a> {
    pub rentals: Vec<(Rental, u32)>,
    /// In order.
    pub replicas: Vec<(ChoiceId, u32)>,
    pub routes: Routes,
    /// The `survive` rule, what is lost, and the routing then.
    pub reroutes: Vec<(usize, &'a str, Routes)>,
    /// The pool, the pattern, and the nodes filled that way.
    pub patterns: Vec<(usize, usize, u32)>,
}

impl<'a> Fleet<'a> {
    /// Reads a solution in which the period's counts are whole.
    pub fn read(model: &PeriodModel<'a>, solver: &Solver) -> Self {
        let routes = |lanes: &mut dyn Iterator<Item = (usize, &Vec<Option<Var>>)>| -> Routes {
            let share = |load: &Option<Var>| load.map_or(0.0, |load| solver.value(load).max(0.0));
            let shares =
                lanes.map(|(lane, loads)| (lane, loads.iter().map(share).collect::<Vec<_>>()));
            shares
                .filter(|(_, shares)| shares.iter().any(|&share| share > TOLERANCE / 100.0))
                .collect()
        };
        let reroutes = model.reroutes.iter().map(|each| {
            (
                each.rule,
                each.lost,
                routes(&mut each.loads.iter().map(|(lane, loads)| (*lane, loads))),
            )
        });
        let patterns =
            model.patterns.iter().map(|&(pool, way, var)| (pool, way, solver.count(var)));
        Self {
            rentals: used(&model.rentals, solver),
            replicas: used(&model.replicas, solver),
            routes: routes(&mut model.lanes.iter().map(|each| (each.id, &each.loads))),
            reroutes: reroutes.collect(),
            patterns: patterns.filter(|&(.., nodes)| nodes > 0).collect(),
        }
    }

    /// What the rentals cost an hour, undiscounted.
    pub fn rent(&self) -> f64 {
        self.rentals.iter().map(|&(rental, nodes)| rental.price * f64::from(nodes)).sum()
    }

    pub fn replicas_of(&self, choice: ChoiceId) -> u32 {
        let place = self.replicas.binary_search_by_key(&choice, |&(choice, _)| choice);
        place.map_or(0, |place| self.replicas[place].1)
    }
}

fn used<T: Copy>(vars: &[(T, Var)], solver: &Solver) -> Vec<(T, u32)> {
    vars.iter()
        .map(|&(what, var)| (what, solver.count(var)))
        .filter(|&(_, count)| count > 0)
        .collect()
}
