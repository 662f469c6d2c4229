//! What a period takes from decisions that span periods: variables in the master problem, and
//! numbers once those are settled.

use std::collections::BTreeMap;

use good_lp::Expression;

use crate::optimize::problem::{ChoiceId, Gate, Problem, Rental};
use crate::scenario::{OfferId, ShareBasis};
use crate::units::Month;

#[derive(Clone)]
pub(in crate::optimize) struct Given<'a> {
    /// Each offer's nodes under contract, existing ones included.
    pub reserved: Vec<Expression>,
    /// Their amortised cost an hour. Left at zero unless shares count spend.
    pub reserved_spend: Vec<Expression>,
    /// Reserved nodes that the period may hire.
    pub hires: Vec<Rental>,
    /// 1 for yes and 0 for no.
    pub gates: BTreeMap<Gate<'a>, Expression>,
    /// The whole nodes that jobs take, by offer and whether on spot.
    pub job_nodes: BTreeMap<(OfferId, bool), Expression>,
    /// The replicas of workloads that do not autoscale, once the month has settled them.
    pub steady: Option<BTreeMap<ChoiceId, Expression>>,
}

impl Given<'_> {
    /// What existing contracts give in a month.
    pub fn existing(problem: &Problem, month: Month) -> Self {
        let Problem { scenario, pricing, .. } = *problem;
        let none = vec![Expression::default(); scenario.offers.len()];
        let mut given = Self {
            reserved: none.clone(),
            reserved_spend: none,
            hires: Vec::new(),
            gates: BTreeMap::new(),
            job_nodes: BTreeMap::new(),
            steady: None,
        };
        for existing in scenario.existing.iter().filter(|each| month.0 <= each.months_left) {
            let hourly = pricing.existing(existing).amortised.0;
            given.hold(problem, existing.offer, f64::from(existing.nodes).into(), hourly);
        }
        given
    }

    /// Adds nodes under contract, at an amortised price an hour.
    pub fn hold(&mut self, problem: &Problem, offer: OfferId, nodes: Expression, hourly: f64) {
        if problem.scenario.constraints.shares_of == ShareBasis::Spend {
            self.reserved_spend[offer].add_mul(hourly, &nodes);
        }
        self.reserved[offer] += nodes;
    }

    pub fn run_job(&mut self, offer: OfferId, spot: bool, nodes: Expression) {
        *self.job_nodes.entry((offer, spot)).or_default() += nodes;
    }
}
