//! The optimum beside the other ways to buy, each optimised under its own restriction.

mod budget;
mod strategy;

pub(crate) use budget::Budget;
use itertools::Itertools;
use rayon::prelude::*;
pub use strategy::Strategy;

use super::decision::{Decision, Difference, serving_can_use_spot};
use crate::optimize::{Error, Options, Solved, optimize};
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

/// Finds the optimum and every other strategy, within the options' time limit in all.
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
    compare_with(scenario, menu, optimum, &Options { time_limit: budget.left(), ..options.clone() })
}

/// The same for an optimum that has been found already. A strategy that keeps every rule and costs
/// less takes its place.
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
    let rivals = Strategy::rivals(scenario).into_iter().chain(frontier(scenario, menu));
    // A bridge starts them in order, so the main strategies are done first when time is short.
    let mut solved: Vec<_> = (rivals.enumerate().par_bridge())
        .map(|(place, strategy)| {
            (place, strategy.solve(scenario, menu, &optimum, &budget), strategy)
        })
        .collect();
    solved.sort_by_key(|&(place, ..)| place);
    let cut_short = optimum.cut_short || budget.cut_short();
    let mut results = vec![(Strategy::Optimal, Ok(optimum))];
    for (_, result, strategy) in solved {
        match result {
            Err(error @ Error::Solver(_)) => return Err(error),
            result => results.push((strategy, result)),
        }
    }
    let results = share_plans(scenario, menu, &results, budget.options());
    let optimum = results[0].1.clone()?;
    let outcomes: Vec<_> = (results.into_par_iter())
        .map(|(strategy, result)| Outcome {
            strategy,
            result: result.map(|solved| price(scenario, menu, solved, &optimum)),
        })
        .collect();
    let (frontier, strategies) =
        outcomes.into_iter().partition(|each| matches!(each.strategy, Strategy::SpotShare(_)));
    Ok(Comparison { strategies, frontier, cut_short })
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

type Attempt = (Strategy, Result<Solved, Error>);

/// Gives each strategy the cheapest of all the plans found that it allows, so that a search's luck
/// never shows a restriction as a saving.
fn share_plans(
    scenario: &Scenario,
    menu: &Menu,
    results: &[Attempt],
    options: &Options,
) -> Vec<Attempt> {
    let found = results.iter().filter_map(|(_, result)| result.as_ref().ok());
    let cheapest_first = found.sorted_by(|a, b| a.total.0.total_cmp(&b.total.0)).collect_vec();
    let improve = |strategy: &Strategy, own: &Solved| {
        let changed = strategy.restrict(scenario);
        let mut cheaper = cheapest_first.iter().take_while(|other| other.total < own.total);
        let better = cheaper.find(|other| {
            *strategy != Strategy::OwnFleet && plan::check(&changed, menu, &other.plan).is_ok()
        });
        let plan = better.map_or(&own.plan, |better| &better.plan).clone();
        let shared_bound = results[0].1.as_ref().ok().filter(|_| strategy.only_restricts(scenario));
        let bound =
            shared_bound.map_or(own.lower_bound, |main| main.lower_bound.max(own.lower_bound));
        Solved { cut_short: own.cut_short, ..Solved::new(scenario, plan, bound, options.gap) }
    };
    (results.par_iter())
        .map(|(strategy, result)| {
            (
                strategy.clone(),
                result.as_ref().map(|own| improve(strategy, own)).map_err(Clone::clone),
            )
        })
        .collect()
}

fn price(scenario: &Scenario, menu: &Menu, solved: Solved, optimum: &Solved) -> Priced {
    let violations = plan::check(scenario, menu, &solved.plan).err().unwrap_or_default();
    Priced {
        above_optimum: Difference::between(&solved, optimum),
        set_aside: violations.into_iter().map(|each| each.rule).sorted().dedup().collect(),
        decision: Decision::new(scenario, menu, solved),
    }
}
