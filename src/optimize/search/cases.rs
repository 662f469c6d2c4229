//! Chooses the vendors to port to and the providers to use, by branch and bound over cases.
//!
//! As variables, these gates tie every period to every other, and a relaxation opens each a crack.
//! With all of them decided, what is left is a smaller problem that has none.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::master::Master;
use super::pace::Pace;
use super::repair::Repairs;
use super::{Search, groups, narrow};
use crate::optimize::problem::{Case, Gate, Problem, Scope, guarding_gates};
use crate::optimize::{Effort, Error, Options, Solved};
use crate::units::Usd;

/// A case, and what no plan in it can cost less than.
#[derive(Clone)]
struct Branch<'a> {
    case: Case<'a>,
    bound: Usd,
}

/// A relaxation's cost without porting, and what it spends on each offer.
type Relaxed = (Usd, Vec<f64>);

/// Every case that may have a plan lies in one of these branches.
struct Tree<'a> {
    /// Those with every gate decided, and relaxed.
    leaves: Vec<Branch<'a>>,
    open: Vec<Branch<'a>>,
    /// By the gates that are closed; `None` where it is infeasible.
    relaxed: HashMap<Vec<Gate<'a>>, Option<Relaxed>>,
}

impl<'a> Search<'a> {
    pub(super) fn plan_by_cases(&mut self) -> Result<(), Error> {
        self.best.report("choosing vendors and providers");
        let root = Branch { case: self.given_case(), bound: self.best.bound() };
        let mut tree = Tree { leaves: Vec::new(), open: vec![root], relaxed: HashMap::new() };
        let outcome = self.search_tree(&mut tree);
        let bounds = tree.leaves.iter().chain(&tree.open).map(|branch| branch.bound);
        match bounds.reduce(Usd::min) {
            Some(bound) => self.best.prove_total(bound),
            None if !self.best.has_plan() => return Err(Error::Infeasible),
            None => {}
        }
        outcome
    }

    fn search_tree(&mut self, tree: &mut Tree<'a>) -> Result<(), Error> {
        let root = tree.open[0].case.clone();
        loop {
            self.grow(tree)?;
            if tree.leaves.len() > self.pace.full_cases
                && self.pace.quick_cases > self.pace.full_cases
            {
                self.rank(&mut tree.leaves)?;
            }
            let chosen = tree.leaves.len().min(self.pace.full_cases);
            self.plan_promising(&mut tree.leaves[..chosen], self.options.effort)?;
            tree.leaves.retain(|leaf| leaf.bound.0.is_finite());
            if self.best.has_plan() || tree.leaves.len() + tree.open.len() == 0 {
                break;
            }
        }
        // One bound for all the cases costs less than one for each, where there are many.
        let least = tree.leaves.first().map(|leaf| leaf.bound);
        let others = tree.leaves.iter_mut().skip(self.pace.full_cases).chain(&mut tree.open);
        let mut weaker = others.filter(|branch| Some(branch.bound) < least).collect_vec();
        let mut shared = None;
        let count = weaker.len();
        for branch in weaker.iter_mut().filter(|_| self.pace.quick_cases > 0) {
            if count <= 2 || shared.is_none() {
                shared = Some(self.raised_bound(if count <= 2 { &branch.case } else { &root })?);
            }
            branch.bound = branch.bound.max(shared.unwrap_or_default());
        }
        Ok(())
    }

    /// The gates that nodes already held have opened.
    fn given_case(&self) -> Case<'a> {
        let scenario = self.problem.scenario;
        let held = Problem::held_offers(scenario, self.options);
        let gates = guarding_gates(scenario).into_iter();
        let opened = gates.filter(|gate| held.iter().any(|&id| gate.guards(&scenario.offers[id])));
        Case(opened.map(|gate| (gate, true)).collect())
    }

    /// Splits the cheapest branch until there is a leaf and the relaxations are spent.
    fn grow(&self, tree: &mut Tree<'a>) -> Result<(), Error> {
        let scenario = self.problem.scenario;
        while tree.leaves.is_empty() || tree.relaxed.len() < self.pace.case_relaxations {
            let cheapest = tree.open.iter().position_min_by(|a, b| a.bound.0.total_cmp(&b.bound.0));
            let Some(place) = cheapest else { break };
            let closed = tree.open[place].case.closed().collect_vec();
            if !tree.relaxed.contains_key(&closed) {
                tree.relaxed.insert(closed.clone(), self.relaxed(&tree.open[place].case)?);
            }
            let Branch { case, bound } = tree.open.remove(place);
            let Some((cost, spend)) = &tree.relaxed[&closed] else { continue };
            let bound = bound.max(*cost + case.porting_cost(scenario));
            if case.0.len() == guarding_gates(scenario).len() {
                tree.leaves.push(Branch { case, bound });
            } else {
                let parts = self.split(case, spend).into_iter().rev();
                tree.open.splice(0..0, parts.map(|case| Branch { case, bound }));
            }
        }
        tree.leaves.sort_by(|a, b| a.bound.0.total_cmp(&b.bound.0));
        Ok(())
    }

    /// Decides each gate in turn as the relaxation would, the most used first. Gives the case that
    /// differs at each step, and last the one that never does.
    fn split(&self, mut case: Case<'a>, spend: &[f64]) -> Vec<Case<'a>> {
        let scenario = self.problem.scenario;
        let seats = scenario.constraints.max_providers.unwrap_or(u32::MAX) as usize;
        let used = |gate: Gate| -> f64 {
            let offers = scenario.offers.iter().zip(spend);
            offers.filter(|(offer, _)| gate.guards(offer)).map(|(_, spend)| spend).sum()
        };
        let undecided =
            guarding_gates(scenario).into_iter().filter(|gate| !case.0.contains_key(gate));
        let mut parts = Vec::new();
        for gate in undecided.sorted_by(|&a, &b| used(b).total_cmp(&used(a))) {
            let open = match gate {
                Gate::Provider(_) => case.open_providers() < seats,
                _ => used(gate) > 0.0,
            };
            if open || matches!(gate, Gate::Ported(_)) {
                parts.push(case.with(gate, !open));
            }
            case = case.with(gate, open);
        }
        parts.push(case);
        // A case with a seat to spare is no better than one that fills it.
        let providers = guarding_gates(scenario).iter().filter(|gate| gate.is_provider()).count();
        let closed = |case: &Case| case.closed().filter(|gate| gate.is_provider()).count();
        parts.retain(|case| providers - closed(case) >= seats.min(providers));
        parts
    }

    /// A problem whose relaxation bounds a case.
    fn problem_for(&self, case: &Case<'a>) -> Problem<'a> {
        let problem = self.problem.within(self.options, Scope::of(case));
        narrow::loosened(&problem, self.options).unwrap_or(problem)
    }

    fn relaxed(&self, case: &Case<'a>) -> Result<Option<Relaxed>, Error> {
        let (problem, scenario) = (self.problem_for(case), self.problem.scenario);
        if case.open_providers() as u32 > scenario.constraints.max_providers.unwrap_or(u32::MAX) {
            return Ok(None);
        }
        let groups = groups::coarse(&problem, Pace::new(&problem, Effort::Quick).groups);
        let mut master = Master::new(&problem, &groups, 1.0, false)?;
        let fixed = problem.pricing.existing_total() - case.porting_cost(scenario);
        Ok(master.relax()?.map(|cost| (Usd(cost) + fixed, master.spend())))
    }

    /// Puts first the leaves whose quick plans are cheapest.
    fn rank(&mut self, leaves: &mut [Branch<'a>]) -> Result<(), Error> {
        let count = leaves.len().min(self.pace.quick_cases);
        let totals = self.plan_promising(&mut leaves[..count], Effort::Quick)?;
        let ranked =
            totals.into_iter().zip(leaves.to_vec()).sorted_by(|a, b| a.0.0.total_cmp(&b.0.0));
        ranked.zip(leaves).for_each(|((_, leaf), place)| *place = leaf);
        Ok(())
    }

    /// Searches leaves two at a time, but for those that cannot beat the best plan so far.
    fn plan_promising(
        &mut self,
        leaves: &mut [Branch<'a>],
        effort: Effort,
    ) -> Result<Vec<Usd>, Error> {
        let mut totals = Vec::new();
        for pair in leaves.chunks_mut(2) {
            let best = self.best.total().unwrap_or(Usd(f64::INFINITY));
            if pair.iter().any(|leaf| leaf.bound < best)
                || (effort == Effort::Full && totals.is_empty())
            {
                totals.extend(self.plan_each(pair, effort)?);
            } else {
                totals.extend(pair.iter().map(|leaf| leaf.bound));
            }
        }
        Ok(totals)
    }

    /// Searches each leaf, and returns its total. Both that and its bound are infinite if it has
    /// no plan.
    fn plan_each(&mut self, leaves: &mut [Branch<'a>], effort: Effort) -> Result<Vec<Usd>, Error> {
        let outcomes: Vec<_> = leaves
            .par_iter()
            .map(|leaf| {
                self.plan_part(Scope::of(&leaf.case), Options { effort, ..self.options.clone() })
            })
            .collect();
        let totals = leaves.iter_mut().zip(outcomes).map(|(leaf, outcome)| match outcome {
            Ok(Solved { plan, total, lower_bound, .. }) => {
                leaf.bound = leaf.bound.max(lower_bound);
                self.best.keep(total, plan);
                Ok(total)
            }
            Err(Error::Infeasible) => {
                leaf.bound = Usd(f64::INFINITY);
                Ok(leaf.bound)
            }
            Err(error) => Err(error),
        });
        // Every plan is kept, even past an error.
        totals.collect_vec().into_iter().collect()
    }

    fn raised_bound(&self, case: &Case<'a>) -> Result<Usd, Error> {
        let problem = self.problem_for(case);
        let options = Options { progress: Arc::new(|_| ()), ..self.options.clone() };
        let (mut search, mut lessons) = (Search::new(&problem, &options), None);
        search.relax(&Repairs::none(groups::coarse(&problem, search.pace.groups)), &mut lessons)?;
        lessons.map_or(Ok(()), |lessons| search.raise_bound(&lessons))?;
        Ok(search.best.bound())
    }
}
