//! The cases of the gates, split by branch and bound until some have every gate decided.

use std::collections::HashMap;

use itertools::Itertools;

use super::master::Master;
use super::pace::Pace;
use super::{groups, narrow};
use crate::optimize::problem::{Case, Gate, Problem, Scope, guarding_gates};
use crate::optimize::{Effort, Error, Options};
use crate::units::Usd;

/// A case, and what no plan in it can cost less than.
#[derive(Clone)]
pub(super) struct Branch<'a> {
    pub case: Case<'a>,
    pub bound: Usd,
}

/// A relaxation's cost without porting, and what it spends on each offer.
type Relaxed = (Usd, Vec<f64>);

/// Every case that may have a plan lies in one of these branches.
pub(super) struct Tree<'a> {
    problem: &'a Problem<'a>,
    options: &'a Options,
    gates: Vec<Gate<'a>>,
    /// The providers that may be used.
    seats: usize,
    /// The gates that nodes already held have opened.
    pub root: Case<'a>,
    /// Those with every gate decided, and relaxed.
    pub leaves: Vec<Branch<'a>>,
    pub open: Vec<Branch<'a>>,
    /// By the gates that are closed; `None` where it is infeasible.
    relaxed: HashMap<Vec<Gate<'a>>, Option<Relaxed>>,
}

impl<'a> Tree<'a> {
    pub fn new(problem: &'a Problem<'a>, options: &'a Options) -> Self {
        let scenario = problem.scenario;
        let (gates, held) = (guarding_gates(scenario), Problem::held_offers(scenario, options));
        let opened =
            gates.iter().filter(|gate| held.iter().any(|&id| gate.guards(&scenario.offers[id])));
        let root = Case(opened.map(|&gate| (gate, true)).collect());
        let providers = gates.iter().filter(|gate| gate.is_provider()).count();
        let seats =
            scenario.constraints.max_providers.map_or(0, |most| providers.min(most as usize));
        let open = (root.open_providers() <= seats)
            .then(|| Branch { case: root.clone(), bound: Usd(0.0) });
        let (leaves, relaxed) = Default::default();
        Self { problem, options, gates, seats, root, leaves, open: Vec::from_iter(open), relaxed }
    }

    /// What no plan can cost less than; `None` if there is none.
    pub fn bound(&self) -> Option<Usd> {
        let bounds = self.leaves.iter().chain(&self.open).map(|branch| branch.bound);
        bounds.filter(|bound| bound.0.is_finite()).reduce(Usd::min)
    }

    /// Splits the cheapest branch until there is a leaf and so many relaxations have been solved.
    /// The leaves are then in order of their bounds.
    pub fn grow(&mut self, relaxations: usize) -> Result<(), Error> {
        self.leaves.retain(|leaf| leaf.bound.0.is_finite());
        while self.leaves.is_empty() || self.relaxed.len() < relaxations {
            let cheapest = self.open.iter().position_min_by(|a, b| a.bound.0.total_cmp(&b.bound.0));
            let Some(place) = cheapest else { break };
            let closed = self.open[place].case.closed().collect_vec();
            if !self.relaxed.contains_key(&closed) {
                self.relaxed.insert(closed.clone(), self.relax(&self.open[place].case)?);
            }
            let Branch { case, bound } = self.open.remove(place);
            let Some((cost, spend)) = &self.relaxed[&closed] else { continue };
            let bound = bound.max(*cost + case.porting_cost(self.problem.scenario));
            if case.0.len() == self.gates.len() {
                self.leaves.push(Branch { case, bound });
            } else {
                let parts = self.split(case, spend).into_iter().rev();
                self.open.splice(0..0, parts.map(|case| Branch { case, bound }));
            }
        }
        self.leaves.sort_by(|a, b| a.bound.0.total_cmp(&b.bound.0));
        Ok(())
    }

    /// A problem whose relaxation bounds a case.
    pub fn problem_for(&self, case: &Case<'a>) -> Problem<'a> {
        let problem = self.problem.within(self.options, Scope::of(case));
        narrow::loosened(&problem, self.options).unwrap_or(problem)
    }

    fn relax(&self, case: &Case<'a>) -> Result<Option<Relaxed>, Error> {
        let problem = self.problem_for(case);
        let groups = groups::coarse(&problem, Pace::new(&problem, Effort::Quick).groups);
        let mut master = Master::new(&problem, &groups)?;
        let fixed = problem.pricing.existing_total() - problem.porting_cost();
        Ok(master.relax()?.map(|cost| (Usd(cost) + fixed, master.spend())))
    }

    /// Decides each gate in turn as the relaxation would, the most used first. Gives the case that
    /// differs at each step, and last the one that never does.
    fn split(&self, mut case: Case<'a>, spend: &[f64]) -> Vec<Case<'a>> {
        let used = |gate: Gate| -> f64 {
            let offers = self.problem.scenario.offers.iter().zip(spend);
            offers.filter(|(offer, _)| gate.guards(offer)).map(|(_, spend)| spend).sum()
        };
        let undecided = self.gates.iter().copied().filter(|gate| !case.0.contains_key(gate));
        let mut parts = Vec::new();
        for gate in undecided.sorted_by(|&a, &b| used(b).total_cmp(&used(a))) {
            let open = if gate.is_provider() {
                case.open_providers() < self.seats
            } else {
                used(gate) > 0.0
            };
            if open || !gate.is_provider() {
                parts.push(case.with(gate, !open));
            }
            case = case.with(gate, open);
        }
        parts.push(case);
        // A case with a seat to spare is no better than one that fills it.
        let could_open = |case: &Case| {
            self.gates
                .iter()
                .filter(|gate| gate.is_provider() && case.0.get(gate) != Some(&false))
                .count()
        };
        parts.retain(|case| could_open(case) >= self.seats);
        parts
    }
}
