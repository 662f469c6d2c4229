//! Offers that share a quota stay within it together.
//!
//! For each quota:  Σ nodes held ≤ max_nodes,  Σ GPUs held ≤ max_gpus

use crate::optimize::model::PeriodModel;
use crate::optimize::program::Program;

pub(super) fn add(program: &mut Program, period: &mut PeriodModel) {
    for quota in &period.problem.scenario.constraints.quotas {
        let shares = |offer| f64::from(quota.offers.contains(&offer));
        if let Some(limit) = quota.max_nodes {
            let row = program.require(period.held(|id, _| shares(id)).leq(f64::from(limit)));
            period.watched.push(row);
        }
        if let Some(limit) = quota.max_gpus {
            let gpus = period.held(|id, offer| shares(id) * f64::from(offer.gpus_per_node));
            let row = program.require(gpus.leq(f64::from(limit)));
            period.watched.push(row);
        }
    }
}
