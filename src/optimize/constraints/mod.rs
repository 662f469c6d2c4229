//! Every rule as rows, one file each. The master problem, the periods and the whole MILP are all
//! built from these lists.

mod autoscale;
mod budgets;
mod capacity;
mod demand;
mod gates;
mod jobs;
mod min_order;
mod min_replicas;
mod packing;
mod pin;
mod power;
mod quotas;
mod risk;
mod shares;
mod spares;
mod spot_share;
mod supply;
mod survive;

pub(super) use jobs::{job_runs, job_vars};
pub(super) use pin::least_rented;
pub(super) use risk::blend;
pub(super) use supply::{most_rented, pooled_supply};

use super::model::{HorizonModel, OrderModel, PeriodModel};
use super::program::Program;

/// The rules on the decisions that all periods share.
pub(super) fn add_to_orders(program: &mut Program, orders: &mut OrderModel) {
    for add in [gates::add_to_orders, min_order::add, jobs::add_held, budgets::add_upfront] {
        add(program, orders);
    }
}

/// The rules that hold in each period.
pub(super) fn add_to_period(program: &mut Program, period: &mut PeriodModel) {
    let rules = [
        demand::add,
        capacity::add,
        packing::add,
        supply::add,
        min_replicas::add,
        spares::add,
        autoscale::add,
        spot_share::add,
        shares::add,
        survive::add,
        power::add,
        quotas::add,
        pin::add,
        gates::add_to_period,
    ];
    for add in rules {
        add(program, period);
    }
}

/// The rules that sum over periods.
pub(super) fn add_to_horizon(program: &mut Program, horizon: &HorizonModel) {
    for add in [jobs::add_progress, budgets::add_monthly] {
        add(program, horizon);
    }
}
