//! A vendor's nodes need its port, only so many providers are used, and enough vendors count.
//!
//! For each offer behind a gate:  nodes held ≤ the most it could hold × open
//! Σ open providers ≤ max_providers,  Σ counted vendors ≥ min_vendors
//!
//! The first row alone lets a relaxation open a gate a crack, so a workload's load behind a gate
//! is also held to  load ≤ open. A problem for one case of the gates has only the counted vendors.

use good_lp::Expression;

use crate::optimize::model::{OrderModel, PeriodModel};
use crate::optimize::problem::{Gate, guarding_gates};
use crate::optimize::program::Program;
use crate::scenario::Domain;

pub(super) fn add_to_orders(program: &mut Program, orders: &mut OrderModel) {
    let problem = orders.problem;
    let rules = &problem.scenario.constraints;
    let mut add = |program: &mut Program, gate| -> Expression {
        (*orders.gates.entry(gate).or_insert(program.var(1.0))).into()
    };
    if problem.scope.case.is_none() {
        let mut providers = Expression::default();
        for gate in guarding_gates(problem.scenario) {
            let open = add(program, gate);
            if gate.is_provider() {
                providers += open;
            }
        }
        if let Some(limit) = rules.max_providers {
            program.require(providers.leq(f64::from(limit)));
        }
    }
    if let Some(rule) = rules.min_vendors {
        let vendors = problem.names(Domain::Vendor);
        let counted: Expression =
            vendors.iter().map(|name| add(program, Gate::Counted(name))).sum();
        program.require(counted.geq(f64::from(rule.count)));
    }
}

pub(super) fn add_to_period(program: &mut Program, period: &mut PeriodModel) {
    let problem = period.problem;
    let guarding = period.given.gates.iter().filter(|(gate, _)| !matches!(gate, Gate::Counted(_)));
    for (&gate, open) in guarding {
        let is_behind = |offer: usize| gate.guards(&problem.scenario.offers[offer]);
        for (offer, [off_spot, on_spot]) in period.held_by_offer().into_iter().enumerate() {
            if is_behind(offer) {
                program.require((off_spot + on_spot).leq(open.clone() * problem.most_held(offer)));
            }
        }
        for (id, _) in
            period.need.workloads.iter().enumerate().filter(|(_, need)| need.required > 0.0)
        {
            let classes = problem.scenario.workloads[id].classes.len() as f64;
            let lanes = period.serving_lanes(id).filter(|each| is_behind(each.lane.offer));
            let load: Expression =
                lanes.flat_map(|lane| lane.loads.iter().flatten().copied()).sum();
            program.require(load.leq(open.clone() * classes));
        }
    }
}
