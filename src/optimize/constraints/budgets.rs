//! Cash stays within its budgets, in every outlook.
//!
//! Σ upfront payments ≤ upfront_budget
//! For each month:  recurring payments on contracts, old and new, + rentals ≤ monthly_budget

use crate::optimize::model::{HorizonModel, OrderModel};
use crate::optimize::problem::Problem;
use crate::optimize::program::Program;

const UNIT: f64 = HorizonModel::UNIT;

pub(super) fn add_upfront(program: &mut Program, orders: &mut OrderModel) {
    let Problem { scenario, contracts, .. } = orders.problem;
    let Some(budget) = scenario.constraints.upfront_budget else { return };
    for outlook in 0..scenario.outlooks.len() {
        let paid = orders.ordered(|id| contracts[id].costs[outlook].upfront.0 / UNIT);
        program.require(paid.leq(budget.0 / UNIT));
    }
}

pub(super) fn add_monthly(program: &mut Program, horizon: &HorizonModel) {
    let Problem { scenario, pricing, contracts, .. } = horizon.problem;
    let Some(budget) = scenario.constraints.monthly_budget else { return };
    for blocks in horizon.months() {
        let when = blocks[0].period.need.when;
        let mut paid = horizon.orders.ordered(|id| {
            f64::from(contracts[id].covers(scenario, when.month))
                * contracts[id].costs[when.outlook].monthly.0
        });
        for existing in scenario.existing.iter().filter(|each| when.month.0 <= each.months_left) {
            paid += pricing.existing(existing).monthly.0 * f64::from(existing.nodes);
        }
        for block in blocks {
            paid.add_mul(block.period.need.hours, block.period.rent());
        }
        program.require((paid / UNIT).leq(budget.0 * horizon.budget_share / UNIT));
    }
}
