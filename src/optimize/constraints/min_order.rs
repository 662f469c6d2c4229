//! An order is none at all, or at least the term's minimum.
//!
//! For each contract:  min_nodes × placed ≤ nodes ≤ the most × placed,  placed ∈ {0, 1}

use crate::optimize::model::OrderModel;
use crate::optimize::program::Program;

pub(super) fn add(program: &mut Program, orders: &mut OrderModel) {
    let problem = orders.problem;
    for (contract, &(step, steps)) in problem.contracts.iter().zip(&orders.contracts) {
        let term = contract.term(problem.scenario);
        if contract.fixed.is_none() && term.min_nodes > term.step_nodes {
            let placed = program.var(1.0);
            program.require((steps * 1.0).geq(placed * (f64::from(term.min_nodes) / step).ceil()));
            program.require((steps * step).leq(placed * problem.most_ordered(contract)));
            orders.switches.push(placed);
        }
    }
}
