//! The decisions that span periods: as variables, and as numbers once they are made.

use std::collections::BTreeMap;

use good_lp::Expression;

use super::Given;
use crate::optimize::constraints;
use crate::optimize::problem::{ChoiceId, Gate, PeriodId, Problem};
use crate::optimize::program::{Program, Var};
use crate::plan::JobRun;
use crate::scenario::{Commitment, When};

/// The variables that all periods share.
pub(in crate::optimize) struct OrderModel<'a> {
    pub problem: &'a Problem<'a>,
    /// For each contract, the nodes in one step of an order, and the steps ordered.
    pub contracts: Vec<(f64, Var)>,
    pub gates: BTreeMap<Gate<'a>, Var>,
    /// The ways to run the jobs that hold their nodes, and whether each is chosen.
    pub held_jobs: Vec<(JobRun, Var)>,
    /// Further yes-or-no variables.
    pub switches: Vec<Var>,
}

impl<'a> OrderModel<'a> {
    pub fn new(program: &mut Program, problem: &'a Problem<'a>) -> Self {
        let contracts = problem.contracts.iter().map(|contract| match contract.fixed {
            Some(nodes) => (1.0, program.var_between(f64::from(nodes), f64::from(nodes))),
            None => {
                let term = contract.term(problem.scenario);
                let step = f64::from(term.step_nodes);
                (step, program.var(problem.most_ordered(contract) / step))
            }
        });
        let mut model = Self {
            problem,
            contracts: contracts.collect(),
            gates: BTreeMap::new(),
            held_jobs: Vec::new(),
            switches: Vec::new(),
        };
        constraints::add_to_orders(program, &mut model);
        model
    }

    /// The nodes ordered under each contract, each weighed.
    pub fn ordered(&self, weight: impl Fn(usize) -> f64) -> Expression {
        let terms = self.contracts.iter().enumerate();
        let terms = terms.map(|(id, &(step, steps))| (weight(id) * step, steps));
        crate::optimize::program::weighted(terms.filter(|&(weight, _)| weight != 0.0))
    }

    /// What the periods of a month take from these variables.
    pub fn given(&self, When { outlook, month, .. }: When) -> Given<'a> {
        let problem = self.problem;
        let mut given = Given::existing(problem, month);
        for (contract, &(step, steps)) in problem.contracts.iter().zip(&self.contracts) {
            if contract.covers(problem.scenario, month) {
                given.hold(
                    problem,
                    contract.offer,
                    steps * step,
                    contract.costs[outlook].amortised.0,
                );
            }
        }
        given.gates = self.gates.iter().map(|(&gate, &var)| (gate, var.into())).collect();
        for &(run, chosen) in &self.held_jobs {
            if problem.scenario.jobs[run.job].runs_in(month) {
                given.run_job(run.offer, false, chosen * f64::from(run.nodes));
            }
        }
        given
    }
}

/// The decisions that span periods. With these made, each period can be solved apart.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::optimize) struct Orders<'a> {
    /// The nodes of each contract.
    pub contracts: Vec<u32>,
    pub gates: BTreeMap<Gate<'a>, bool>,
    /// The jobs that run in each period.
    pub jobs: Vec<Vec<JobRun>>,
    /// For each month of each outlook.
    pub steady: Vec<Steady>,
}

/// One month's replicas of the workloads that do not autoscale.
#[derive(Debug, Clone, Default, PartialEq)]
pub(in crate::optimize) struct Steady {
    pub replicas: Vec<(ChoiceId, u32)>,
    /// Until they are settled, each period may add its own, for the month's peak.
    pub settled: bool,
}

impl<'a> Orders<'a> {
    /// What a period takes from these decisions.
    pub fn given(&self, problem: &Problem, period: PeriodId) -> Given<'a> {
        let When { outlook, month, .. } = problem.periods[period];
        let number = |count: u32| Expression::from(f64::from(count));
        let mut given = Given::existing(problem, month);
        for (contract, &nodes) in problem.contracts.iter().zip(&self.contracts) {
            if nodes > 0 && contract.covers(problem.scenario, month) {
                given.hold(
                    problem,
                    contract.offer,
                    number(nodes),
                    contract.costs[outlook].amortised.0,
                );
            }
        }
        given.gates = self.gates.iter().map(|(&gate, &open)| (gate, number(open.into()))).collect();
        for run in &self.jobs[period] {
            given.run_job(run.offer, run.spot, number(run.nodes));
        }
        let steady = &self.steady[problem.month_of(period)];
        let replicas = steady.replicas.iter().map(|&(choice, replicas)| (choice, number(replicas)));
        given.steady = steady.settled.then(|| replicas.collect());
        given
    }

    pub fn commitments(&self, problem: &Problem) -> Vec<Commitment> {
        let made = problem.contracts.iter().zip(&self.contracts).filter(|&(_, &nodes)| nodes > 0);
        let mut commitments: Vec<_> = made
            .map(|(each, &nodes)| Commitment {
                start: each.start,
                offer: each.offer,
                term: each.term,
                nodes,
            })
            .collect();
        commitments.sort();
        commitments
    }
}
