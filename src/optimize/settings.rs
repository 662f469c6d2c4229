//! What the optimiser is asked, and what it answers.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::plan::{self, Plan, Pricing};
use crate::scenario::{Commitment, Scenario};
use crate::units::{Share, Usd};

/// How hard to search.
#[derive(Clone)]
pub struct Options {
    /// Stop once the plan is proven this close to the optimum. At 100%, the first plan will do.
    pub gap: Share,
    /// Stop after this long, with the best plan found.
    pub time_limit: Duration,
    /// How much work to spend while the gap is open.
    pub effort: Effort,
    /// How the problem is handed to the solver.
    pub method: Method,
    /// Hold exactly these new commitments, and choose only the rentals.
    pub commitments: Option<Vec<Commitment>>,
    /// Plans to start from. The answer is no dearer than any of them that keeps the rules.
    pub candidates: Vec<Plan>,
    /// Set this, from another thread, to stop as at the time limit.
    pub interrupt: Arc<AtomicBool>,
    /// Called as the search moves on.
    pub progress: Arc<dyn Fn(Progress) + Send + Sync>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            gap: Share(0.005),
            time_limit: Duration::from_secs(60),
            effort: Effort::Full,
            method: Method::Automatic,
            commitments: None,
            candidates: Vec::new(),
            interrupt: Arc::default(),
            progress: Arc::new(|_| ()),
        }
    }
}

/// How much work a search spends while its gap is open.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// All that helps, for a plan to act on.
    Full,
    /// One short pass, for an estimate: a little dearer, with a sound but weaker bound.
    Quick,
}

/// How the problem is handed to the solver.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Whichever suits its size.
    Automatic,
    /// Commitments first, then each period apart.
    Decomposition,
    /// One MILP.
    Whole,
}

/// Where the search stands.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progress {
    /// What it is doing, in a few words.
    pub stage: &'static str,
    /// The best plan's cost so far.
    pub cost: Option<Usd>,
    /// Its proven gap.
    pub gap: Option<Share>,
}

/// A checked plan, with its proof.
#[derive(Debug, Clone, PartialEq)]
pub struct Solved {
    /// The plan.
    pub plan: Plan,
    /// What was minimised: present value, blended over the outlooks, existing contracts included.
    pub total: Usd,
    /// No plan has a lower total.
    pub lower_bound: Usd,
    /// (total − lower bound) ÷ (total − the cost of existing contracts).
    pub gap: Share,
    /// Whether the gap is within the one asked for, or a cent.
    pub optimal: bool,
    /// Whether the time limit or an interrupt ended the search, so that a rerun may differ.
    pub cut_short: bool,
}

impl Solved {
    /// A checked plan under a bound proven for its scenario. It is optimal within `wanted`.
    pub fn new(scenario: &Scenario, plan: Plan, lower_bound: Usd, wanted: Share) -> Self {
        let total = plan::total(scenario, &plan);
        Self::priced(scenario, plan, total, lower_bound, wanted)
    }

    pub(super) fn priced(
        scenario: &Scenario,
        plan: Plan,
        total: Usd,
        bound: Usd,
        wanted: Share,
    ) -> Self {
        const CENT: Usd = Usd(0.01);
        let existing = Pricing::new(scenario).existing_total();
        // Nothing new costs less than nothing, and a solver's rounding can lift a bound a hair too high.
        let lower_bound = bound.max(existing).min(total);
        let open = total - lower_bound;
        let gap = Share(if open.0 > 0.0 { open / (total - existing) } else { 0.0 });
        Self {
            plan,
            total,
            lower_bound,
            gap,
            optimal: gap <= wanted || open <= CENT,
            cut_short: false,
        }
    }
}

/// Why there is no plan.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// It is proven that no fleet can meet the scenario.
    #[error("no fleet can meet the scenario")]
    Infeasible,
    /// The search ended with neither a plan nor a proof that there is none.
    #[error("time ran out before any plan was found")]
    TimeLimit,
    /// The solver failed, or its plan failed the check.
    #[error("the solver failed: {0}")]
    Solver(String),
}
