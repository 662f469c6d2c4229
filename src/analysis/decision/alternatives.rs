//! The figures of a decision that take another solve.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::Difference;
use crate::analysis::compare::{Budget, Strategy};
use crate::optimize::{Error, Options, Solved};
use crate::plan::{self, Accounts, Order, Plan};
use crate::scenario::{Commitment, Outlook, Scenario, When};
use crate::serving::Menu;
use crate::units::{Month, Share, Usd};

/// How a plan stands against what might have been done instead.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Alternatives {
    /// Renting everything on demand.
    pub on_demand_only: OnDemandOnly,
    /// Set if today's order would differ, to some profit, were the business sure to go on.
    pub going_concern: Option<GoingConcern>,
    /// For each outlook, if there are several: what the plan costs in it beyond the best plan for
    /// that outlook alone. `None` where time ran out.
    pub regrets: Vec<Option<Difference>>,
    /// Whether the time limit ended any of these solves, so that a rerun may differ.
    pub cut_short: bool,
}

/// The plan against the cheapest one with no new contract and no spot.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum OnDemandOnly {
    /// There is such a plan.
    Priced {
        /// Its total.
        total: Usd,
        /// How much less the chosen plan costs.
        saving: Difference,
        /// That, as a share of this total.
        share: Share,
    },
    /// On-demand nodes cannot meet the scenario.
    Infeasible,
    /// Time ran out first.
    Unknown,
}

/// The plan for a business that goes on past the horizon, and so uses its contracts to their end.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct GoingConcern {
    /// What it would order today.
    pub orders: Vec<Order>,
    /// How much less its whole calendar costs than the chosen one, if the business does go on.
    pub saving: Usd,
    /// How much more it costs, valued as the scenario is.
    pub cost_if_not: Usd,
}

impl Alternatives {
    /// Runs the solves that can matter, within the options' time limit in all.
    pub fn new(scenario: &Scenario, menu: &Menu, solved: &Solved, options: &Options) -> Self {
        let budget = Budget::start(options);
        let ((on_demand_only, going_concern), regrets) = rayon::join(
            || {
                rayon::join(
                    || on_demand_only(scenario, menu, solved, &budget),
                    || going_concern(scenario, menu, solved, &budget),
                )
            },
            || regrets(scenario, menu, solved, &budget),
        );
        Self { on_demand_only, going_concern, regrets, cut_short: budget.cut_short() }
    }
}

fn on_demand_only(
    scenario: &Scenario,
    menu: &Menu,
    main: &Solved,
    budget: &Budget,
) -> OnDemandOnly {
    match Strategy::OnDemand.solve(scenario, menu, main, budget) {
        Ok(rented) => {
            let saving = Difference::between(&rented, main);
            let share = if rented.total.0 > 0.0 { saving.amount / rented.total } else { 0.0 };
            OnDemandOnly::Priced { total: rented.total, saving, share: Share(share) }
        }
        Err(Error::Infeasible) => OnDemandOnly::Infeasible,
        Err(_) => OnDemandOnly::Unknown,
    }
}

fn going_concern(
    scenario: &Scenario,
    menu: &Menu,
    main: &Solved,
    budget: &Budget,
) -> Option<GoingConcern> {
    if scenario.horizon.tail_value.0 >= 1.0 || !a_term_can_outlast_the_horizon(scenario) {
        return None;
    }
    let mut ongoing = scenario.clone();
    ongoing.horizon.tail_value = Share(1.0);
    let other = budget.solve(&ongoing, menu, vec![main.plan.clone()], None).ok()?.plan;
    let saving = plan::total(&ongoing, &main.plan) - plan::total(&ongoing, &other);
    // A saving within the chosen plan's gap may only be a luckier search.
    let profits = saving > main.total - main.lower_bound + Usd(0.01);
    (profits && ordered_today(scenario, &other) != ordered_today(scenario, &main.plan)).then(|| {
        let mut orders = Accounts::new(&ongoing, menu, &other).orders;
        orders.retain(|order| order.order_month == Month(1));
        let cost_if_not = (plan::total(scenario, &other) - main.total).max(Usd(0.0));
        GoingConcern { orders, saving, cost_if_not }
    })
}

fn a_term_can_outlast_the_horizon(scenario: &Scenario) -> bool {
    let horizon = &scenario.horizon;
    let offers = scenario.offers.iter().enumerate();
    offers.filter(|&(id, offer)| scenario.constraints.allows(id, offer)).any(|(_, offer)| {
        itertools::iproduct!(&offer.terms, horizon.months()).any(|(term, start)| {
            offer.can_start(term, start) && term.covers(start, Month(horizon.months + 1))
        })
    })
}

/// The nodes ordered in month 1, by offer and term.
fn ordered_today(scenario: &Scenario, plan: &Plan) -> BTreeMap<(usize, usize), u32> {
    let mut orders = BTreeMap::new();
    for &Commitment { start, offer, term, nodes } in &plan.commitments {
        if start.0 == 1 + scenario.offers[offer].terms[term].lead_months {
            *orders.entry((offer, term)).or_default() += nodes;
        }
    }
    orders
}

fn regrets(
    scenario: &Scenario,
    menu: &Menu,
    main: &Solved,
    budget: &Budget,
) -> Vec<Option<Difference>> {
    if scenario.outlooks.len() < 2 {
        return Vec::new();
    }
    let totals = plan::outlook_totals(scenario, &main.plan);
    let regret = |(outlook, total): (usize, Usd)| {
        let (alone, plan) = alone(scenario, &main.plan, outlook);
        let best = budget.solve(&alone, menu, vec![plan], None).ok()?;
        // Both are real plans, so the difference stands once it is more than the search's noise.
        let noise = best.total - best.lower_bound;
        Some(Difference::of((total - noise, total), (best.lower_bound, best.total)))
    };
    totals.into_par_iter().enumerate().map(regret).collect()
}

/// One outlook taken as certain, and the plan's part for it.
fn alone(scenario: &Scenario, plan: &Plan, outlook: usize) -> (Scenario, Plan) {
    let certain = Outlook { probability: Share(1.0), ..scenario.outlooks[outlook].clone() };
    let periods = plan.periods.iter().filter(|period| period.when.outlook == outlook);
    let periods = periods
        .map(|period| plan::Period { when: When { outlook: 0, ..period.when }, ..period.clone() });
    (
        Scenario { outlooks: vec![certain], ..scenario.clone() },
        Plan { commitments: plan.commitments.clone(), periods: periods.collect() },
    )
}
