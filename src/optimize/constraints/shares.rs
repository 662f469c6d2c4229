//! No vendor or provider has too much, and enough vendors have enough.
//!
//! For each vendor or provider d:     part(d) ≤ max share × all
//! For each vendor v that is counted: all − part(v) ≤ (1 − least share) × all
//!
//! A part is the work served, or for those who ask, the GPUs held or the spend.

use good_lp::{Constraint, Expression};

use crate::optimize::model::PeriodModel;
use crate::optimize::problem::Gate;
use crate::optimize::program::{Program, weighted};
use crate::scenario::{Domain, OfferId, ShareBasis};

pub(super) fn add(program: &mut Program, period: &mut PeriodModel) {
    let limits = period.need.mixes.iter().flat_map(|mix| limits(period, mix));
    let rows: Vec<_> = limits.map(|limit| program.require(limit)).collect();
    period.watched.extend(rows);
}

fn limits(period: &PeriodModel, mix: &[f64]) -> Vec<Constraint> {
    let problem = period.problem;
    let mut rows = Vec::new();
    let rules = &problem.scenario.constraints;
    let all = || match rules.shares_of {
        ShareBasis::Work => Expression::from(1.0),
        _ => part(period, mix, |_| true),
    };
    let limits =
        [(Domain::Vendor, rules.max_vendor_share), (Domain::Provider, rules.max_provider_share)];
    for (domain, limit) in limits {
        let Some(limit) = limit.filter(|_| problem.distinctions.counted.contains(&domain)) else {
            continue;
        };
        for name in problem.names(domain) {
            let own = part(period, mix, |offer| problem.domain(domain, offer) == name);
            rows.push(own.leq(all() * limit.0));
        }
    }
    let Some(least) = rules.min_vendors.map(|rule| rule.share.0) else { return rows };
    for name in problem.names(Domain::Vendor) {
        let Some(counted) = period.given.gates.get(&Gate::Counted(name)) else { continue };
        let others = part(period, mix, |offer| problem.domain(Domain::Vendor, offer) != name);
        let excused = (1.0 - counted.clone()) * (least * most(period));
        rows.push(others.leq(all() * (1.0 - least) + excused));
    }
    rows
}

/// What some offers have. Work is counted as a share of it all.
fn part(period: &PeriodModel, mix: &[f64], includes: impl Fn(OfferId) -> bool) -> Expression {
    let problem = period.problem;
    match problem.scenario.constraints.shares_of {
        ShareBasis::Work => {
            let mut work = Expression::default();
            for (id, share) in mix.iter().enumerate() {
                let classes = problem.work_by_class(id);
                for lane in period.serving_lanes(id).filter(|each| includes(each.lane.offer)) {
                    for (load, class) in lane.loads.iter().zip(&classes) {
                        load.inspect(|&load| work.add_mul(share * class, load));
                    }
                }
            }
            work
        }
        ShareBasis::Gpus => {
            period.held(|id, offer| f64::from(includes(id)) * f64::from(offer.gpus_per_node))
        }
        ShareBasis::Spend => {
            let rentals = period.rentals.iter().filter(|(rental, _)| includes(rental.offer));
            let reserved =
                period.given.reserved_spend.iter().enumerate().filter(|&(id, _)| includes(id));
            weighted(rentals.map(|&(rental, nodes)| (rental.price, nodes)))
                + reserved.map(|(_, spend)| spend).sum::<Expression>()
        }
    }
}

/// More than all the parts can add up to.
fn most(period: &PeriodModel) -> f64 {
    let problem = period.problem;
    let offers = problem.scenario.offers.iter().enumerate();
    let nodes = offers.map(|(id, offer)| (problem.most_held(id), offer));
    match problem.scenario.constraints.shares_of {
        ShareBasis::Work => 1.0,
        ShareBasis::Gpus => {
            nodes.map(|(nodes, offer)| nodes * f64::from(offer.gpus_per_node)).sum()
        }
        ShareBasis::Spend => nodes.map(|(nodes, _)| nodes).sum::<f64>() * problem.dearest_hour(),
    }
}
