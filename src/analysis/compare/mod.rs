//! The optimum beside the other ways to buy, each optimised under its own restriction.

mod budget;
mod strategy;

pub(crate) use budget::Budget;
use itertools::Itertools;
use rayon::prelude::*;
pub use strategy::Strategy;

use super::decision::{Decision, Difference, serving_can_use_spot};
use super::effort;
use crate::optimize::{Effort, Error, Options, Solved, optimize};
use crate::plan::{self, Requirement};
use crate::scenario::Scenario;
use crate::serving::Menu;
use crate::units::Share;

/// The strategies side by side, and what spot saves against what it risks.
#[derive(Debug, Clone)]
pub struct Comparison {
    /// The optimum first, then the others.
    pub strategies: Vec<Outcome>,
    /// The optimum at rising values of `max_spot_share`. Empty if serving cannot use spot.
    pub frontier: Vec<Outcome>,
    /// Whether the time limit ended any solve, so that a rerun may differ.
    pub cut_short: bool,
}

/// How one strategy fares.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The strategy.
    pub strategy: Strategy,
    /// Its plan, or [`Error::Infeasible`] or [`Error::TimeLimit`].
    pub result: Result<Priced, Error>,
}

/// A strategy's best plan.
#[derive(Debug, Clone)]
pub struct Priced {
    /// The plan and its figures.
    pub decision: Decision,
    /// What it costs more than the optimum. Only a plan that sets a rule aside can cost less.
    pub above_optimum: Difference,
    /// The scenario's rules that the plan breaks.
    pub set_aside: Vec<Requirement>,
}

/// The values of `max_spot_share` on the frontier, besides the scenario's own.
const FRONTIER: [f64; 6] = [0.0, 0.1, 0.25, 0.5, 0.75, 1.0];

/// Finds the optimum and every other strategy, within the options' time limit in all. A strategy
/// that keeps every rule and costs less takes the optimum's place.
///
/// # Errors
/// If the scenario itself has no plan, or if the solver fails.
pub fn compare(scenario: &Scenario, menu: &Menu, options: &Options) -> Result<Comparison, Error> {
    let budget = Budget::start(options);
    // The optimum leaves time for the others, unless it needs it all to find any plan.
    let half = Options { time_limit: options.time_limit / 2, ..options.clone() };
    let optimum = match optimize(scenario, menu, &half) {
        Err(Error::TimeLimit) => budget.solve(scenario, menu, Vec::new(), None)?,
        result => result?,
    };
    let rest = Options { time_limit: budget.left(), ..options.clone() };
    let mut comparison = compare_with(scenario, menu, optimum, &rest)?;
    let all = comparison.strategies.iter().chain(&comparison.frontier).collect_vec();
    if let Some(better) = improve(scenario, menu, all[0], &all, &budget) {
        comparison.strategies[0].result = Ok(better);
        comparison.set_against_optimum();
    }
    Ok(comparison)
}

/// The same for a plan that has been chosen already, which stays the optimum. A strategy that keeps
/// every rule can then cost less, by no more than that plan's gap.
///
/// # Errors
/// If the solver fails.
pub fn compare_with(
    scenario: &Scenario,
    menu: &Menu,
    optimum: Solved,
    options: &Options,
) -> Result<Comparison, Error> {
    let budget = Budget::start(options);
    let first = price(scenario, menu, optimum.clone());
    let rivals = Strategy::rivals(scenario).into_iter().chain(frontier(scenario, menu));
    let mut outcomes =
        rivals.map(|strategy| Outcome { strategy, result: Err(Error::TimeLimit) }).collect_vec();
    let (full_solves, mut cut_short) = (effort::full_solves(scenario, options), optimum.cut_short);
    if full_solves < outcomes.len() {
        let quick = Options { effort: Effort::Quick, time_limit: budget.left(), ..options.clone() };
        let quick = Budget::start(&quick);
        attempt_each(scenario, menu, &first, outcomes.iter_mut().collect(), &quick)?;
        cut_short |= quick.cut_short();
    }
    let open = outcomes.iter_mut().filter(|outcome| outcome.is_open(&optimum));
    let doubtful_first = open.sorted_by(|a, b| b.doubt(&optimum).total_cmp(&a.doubt(&optimum)));
    attempt_each(scenario, menu, &first, doubtful_first.take(full_solves).collect(), &budget)?;
    outcomes.insert(0, Outcome { strategy: Strategy::Optimal, result: Ok(first) });

    let all = outcomes.iter().collect_vec();
    let improved: Vec<_> =
        all[1..].par_iter().map(|each| improve(scenario, menu, each, &all, &budget)).collect();
    for (outcome, better) in outcomes[1..].iter_mut().zip(improved) {
        if let Some(better) = better {
            outcome.result = Ok(better);
        }
    }
    let (frontier, strategies) =
        outcomes.into_iter().partition(|each| matches!(each.strategy, Strategy::SpotShare(_)));
    let mut comparison =
        Comparison { strategies, frontier, cut_short: cut_short || budget.cut_short() };
    comparison.set_against_optimum();
    Ok(comparison)
}

impl Comparison {
    fn set_against_optimum(&mut self) {
        let all = self.strategies.iter_mut().chain(&mut self.frontier);
        let mut found = all.filter_map(|each| each.result.as_mut().ok());
        let Some(optimum) = found.next() else { return };
        for priced in found {
            priced.above_optimum =
                Difference::between(&priced.decision.solved, &optimum.decision.solved);
        }
    }
}

impl Outcome {
    /// Whether a full search could add anything.
    fn is_open(&self, optimum: &Solved) -> bool {
        match &self.result {
            Ok(priced) => !priced.decision.solved.optimal && priced.decision.solved != *optimum,
            Err(error) => *error == Error::TimeLimit,
        }
    }

    /// Its gap, or more than any gap if it cannot yet be told from the optimum. The frontier's
    /// points come after every strategy.
    fn doubt(&self, optimum: &Solved) -> f64 {
        let solved = self.result.as_ref().ok().map(|priced| &priced.decision.solved);
        let told_apart = solved.filter(|solved| Difference::between(solved, optimum).proven);
        let doubt = told_apart.map_or(1.0, |solved| solved.gap.0);
        if matches!(self.strategy, Strategy::SpotShare(_)) { doubt - 1.0 } else { doubt }
    }
}

/// Solves some strategies, and keeps each one's better plan and bound.
fn attempt_each(
    scenario: &Scenario,
    menu: &Menu,
    optimum: &Priced,
    outcomes: Vec<&mut Outcome>,
    budget: &Budget,
) -> Result<(), Error> {
    let (main, wanted) = (&optimum.decision.solved, budget.options().gap);
    // A bridge starts them in order, so the main strategies are done first when time is short.
    outcomes.into_iter().par_bridge().try_for_each(|Outcome { strategy, result }| {
        let found = match strategy.solve(scenario, menu, main, budget) {
            Ok(found) => found,
            Err(error @ Error::Solver(_)) => return Err(error),
            Err(error) => {
                if result.is_err() {
                    *result = Err(error);
                }
                return Ok(());
            }
        };
        let earlier = result.as_ref().map_or(&found, |priced| &priced.decision.solved);
        let bound = found.lower_bound.max(earlier.lower_bound);
        let plan = if earlier.total < found.total { earlier.plan.clone() } else { found.plan };
        let solved =
            Solved { cut_short: found.cut_short, ..Solved::new(scenario, plan, bound, wanted) };
        let is_same = |known: &&Priced| known.decision.solved.plan == solved.plan;
        let known = Some(optimum).filter(is_same).or(result.as_ref().ok().filter(is_same));
        *result = Ok(match known {
            Some(known) => known.under(solved),
            None => price(scenario, menu, solved),
        });
        Ok(())
    })
}

fn frontier(scenario: &Scenario, menu: &Menu) -> Vec<Strategy> {
    if !serving_can_use_spot(scenario, menu) {
        return Vec::new();
    }
    let shares = FRONTIER.into_iter().chain([scenario.constraints.max_spot_share.0]);
    shares
        .sorted_by(f64::total_cmp)
        .dedup()
        .map(|share| Strategy::SpotShare(Share(share)))
        .collect()
}

/// The cheapest of the other plans found that a strategy allows, if it beats the strategy's own.
/// Without this, one search's luck could show a restriction as a saving.
fn improve(
    scenario: &Scenario,
    menu: &Menu,
    outcome: &Outcome,
    all: &[&Outcome],
    budget: &Budget,
) -> Option<Priced> {
    let own = &outcome.result.as_ref().ok()?.decision.solved;
    let changed = outcome.strategy.restrict(scenario);
    let allows = |other: &&Priced| match outcome.strategy {
        Strategy::Optimal => other.set_aside.is_empty(),
        Strategy::OwnFleet => false,
        _ => budget.has_time() && plan::check(&changed, menu, &other.decision.solved.plan).is_ok(),
    };
    let total = |other: &Priced| other.decision.solved.total;
    // A plan well below the bound must break a rule, and needs no check.
    let plausible = own.lower_bound * (1.0 - 1e-6)..own.total;
    let better = (all.iter().filter_map(|each| each.result.as_ref().ok()))
        .filter(|other| plausible.contains(&total(other)))
        .sorted_by(|a, b| total(a).0.total_cmp(&total(b).0))
        .find(allows)?;
    let plan = better.decision.solved.plan.clone();
    let solved = Solved::new(scenario, plan, own.lower_bound, budget.options().gap);
    Some(better.under(Solved { cut_short: own.cut_short, ..solved }))
}

/// A plan's figures, not yet set against the optimum.
fn price(scenario: &Scenario, menu: &Menu, solved: Solved) -> Priced {
    let violations = plan::check(scenario, menu, &solved.plan).err().unwrap_or_default();
    Priced {
        above_optimum: Difference::between(&solved, &solved),
        set_aside: violations.into_iter().map(|each| each.rule).sorted().dedup().collect(),
        decision: Decision::new(scenario, menu, solved),
    }
}

impl Priced {
    /// The same plan's figures, with another search's proof.
    fn under(&self, solved: Solved) -> Self {
        Self { decision: Decision { solved, ..self.decision.clone() }, ..self.clone() }
    }
}
