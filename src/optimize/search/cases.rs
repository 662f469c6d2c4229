//! Chooses the vendors to port to and the providers to use, by planning the likeliest cases.
//!
//! As variables, these gates tie every period to every other, and a relaxation opens each a crack.
//! With all of them decided, what is left is a smaller problem that has none.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::repair::Repairs;
use super::tree::{Branch, Tree};
use super::{Search, groups};
use crate::optimize::problem::{Problem, Scope};
use crate::optimize::{Effort, Error, Options, Solved};
use crate::units::Usd;

/// The total of a case in which no plan was found.
const NO_PLAN: Usd = Usd(f64::INFINITY);

impl<'a> Search<'a> {
    pub(super) fn plan_by_cases(&mut self) -> Result<(), Error> {
        self.best.report("choosing vendors and providers");
        let mut tree = Tree::new(self.problem, self.options);
        let outcome = self.plan_leaves(&mut tree).and_then(|()| self.raise_others(&mut tree));
        match tree.bound() {
            Some(bound) => self.best.prove_total(bound),
            None if !self.best.has_plan() => return Err(Error::Infeasible),
            None => {}
        }
        outcome
    }

    /// Plans the likeliest leaves, which it puts first, and more only if those have no plan.
    fn plan_leaves(&mut self, tree: &mut Tree<'a>) -> Result<(), Error> {
        let (quick, full) = (self.pace.quick_cases, self.pace.full_cases);
        loop {
            tree.grow(self.pace.case_relaxations)?;
            let count = tree.leaves.len();
            if count.min(quick) > full {
                self.rank(&mut tree.leaves[..count.min(quick)])?;
            }
            let (effort, insists) = (self.options.effort, !self.best.has_plan());
            for (place, pair) in tree.leaves[..count.min(full)].chunks_mut(2).enumerate() {
                if place == 0 || self.could_win(pair) {
                    self.plan_each(pair, effort, insists && place == 0)?;
                }
            }
            if self.best.has_plan() || tree.bound().is_none() {
                return Ok(());
            }
        }
    }

    /// Puts first the leaves whose quick plans are cheapest.
    fn rank(&mut self, leaves: &mut [Branch<'a>]) -> Result<(), Error> {
        let mut totals = Vec::new();
        for pair in leaves.chunks_mut(2) {
            let wins = self.could_win(pair);
            totals.extend(if wins {
                self.plan_each(pair, Effort::Quick, false)?
            } else {
                vec![NO_PLAN; 2]
            });
        }
        let ranked = leaves.iter().cloned().zip(totals).sorted_by(|a, b| a.1.0.total_cmp(&b.1.0));
        ranked.zip(leaves).for_each(|((leaf, _), place)| *place = leaf);
        Ok(())
    }

    fn could_win(&self, leaves: &[Branch]) -> bool {
        leaves.iter().any(|leaf| leaf.bound < self.best.total().unwrap_or(NO_PLAN))
    }

    /// Searches each leaf, and returns its total.
    fn plan_each(
        &mut self,
        leaves: &mut [Branch<'a>],
        effort: Effort,
        insists: bool,
    ) -> Result<Vec<Usd>, Error> {
        let options = Options { effort, ..self.options.clone() };
        let plan =
            |leaf: &Branch<'a>| self.plan_part(Scope::of(&leaf.case), options.clone(), insists);
        let outcomes: Vec<_> = leaves.par_iter().map(plan).collect();
        let totals = leaves.iter_mut().zip(outcomes).map(|(leaf, outcome)| match outcome {
            Ok(Some(Solved { plan, total, lower_bound, .. })) => {
                leaf.bound = leaf.bound.max(lower_bound);
                self.best.keep(total, plan);
                Ok(total)
            }
            Ok(None) => Ok(NO_PLAN),
            Err(Error::Infeasible) => {
                leaf.bound = NO_PLAN;
                Ok(NO_PLAN)
            }
            Err(error) => Err(error),
        });
        // Every plan is kept, even past an error.
        totals.collect_vec().into_iter().collect()
    }

    /// Gives the branches that were not planned as strong a bound as the first leaf's.
    fn raise_others(&self, tree: &mut Tree<'a>) -> Result<(), Error> {
        if self.pace.quick_cases == 0 || self.best.is_good_enough() {
            return Ok(());
        }
        let first = tree.leaves.first().map(|leaf| leaf.bound);
        let others = tree.leaves.iter().skip(self.pace.full_cases).chain(&tree.open);
        let mut cases = others
            .filter(|each| Some(each.bound) < first)
            .map(|each| each.case.clone())
            .collect_vec();
        // One bound for them all costs less than one for each.
        if cases.len() > 2 {
            cases = vec![tree.root.clone()];
        }
        for case in cases {
            let bound = self.raised_bound(&tree.problem_for(&case))?;
            let branches = tree.leaves.iter_mut().chain(&mut tree.open);
            for branch in branches.filter(|branch| case == tree.root || case == branch.case) {
                branch.bound = branch.bound.max(bound);
            }
        }
        Ok(())
    }

    fn raised_bound(&self, problem: &Problem) -> Result<Usd, Error> {
        let options = Options { progress: Arc::new(|_| ()), ..self.options.clone() };
        let (mut search, mut lessons) = (Search::new(problem, &options), None);
        search.relax(&Repairs::none(groups::coarse(problem, search.pace.groups)), &mut lessons)?;
        lessons.map_or(Ok(()), |lessons| search.raise_bound(&lessons))?;
        Ok(search.best.bound())
    }
}
