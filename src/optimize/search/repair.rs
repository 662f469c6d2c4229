//! What the master problem is told when its orders leave a period unserved.
//!
//! Whole replicas need a little more than fractions do, so the first remedy is to ask for more
//! than the demand in those periods. Where even that cannot be had, they are solved whole.

use itertools::Itertools;

use super::groups;
use crate::optimize::model::Group;
use crate::optimize::problem::{PeriodId, Problem};

/// The failed periods of one month that are put back in one round, busiest first.
const A_MONTH: usize = 3;
/// Past this margin, failures are not from rounding.
const WIDEST_MARGIN: f64 = 0.4;

/// The master problem's view of the periods and the budget.
pub(super) struct Repairs {
    pub groups: Vec<Group>,
    /// The share of the monthly budget that may be spent.
    pub budget_share: f64,
    margins_help: bool,
}

impl Repairs {
    pub fn none(groups: Vec<Group>) -> Self {
        Self { groups, budget_share: 1.0, margins_help: true }
    }

    /// Whether the master problem is still a relaxation, so that what it proves holds.
    pub fn keep_proofs(&self) -> bool {
        self.budget_share >= 1.0 && self.groups.iter().all(|group| group.margin == 0.0)
    }

    pub fn put_back(&mut self, problem: &Problem, failed: &[PeriodId]) {
        for month in failed.chunk_by(|&a, &b| problem.month_of(a) == problem.month_of(b)) {
            let busiest =
                month.iter().sorted_by(|&&a, &&b| problem.work(b).total_cmp(&problem.work(a)));
            for &period in busiest.take(A_MONTH) {
                let Some(group) = groups::set_apart(problem, &mut self.groups, period) else {
                    continue;
                };
                // Rounding wastes about a third of a GPU for each workload, and part of a node.
                let waste = (problem.scenario.workloads.len() as f64 / 3.0 + 1.0)
                    / problem.work(period).max(1.0);
                let margin = (group.margin * 2.5).max(waste / 2.0);
                group.whole |= !self.margins_help || margin > WIDEST_MARGIN;
                group.margin = if group.whole { 0.0 } else { margin };
            }
        }
    }

    /// Whole periods cost more than the master problem saw, so it is given less to spend.
    pub fn spend_less(&mut self) {
        self.budget_share -= (1.0 - self.budget_share).max(0.005);
    }

    /// Solves whole the periods that had a margin. Returns whether there were any.
    pub fn drop_margins(&mut self) -> bool {
        self.margins_help = false;
        let padded = self.groups.iter_mut().filter(|group| group.margin > 0.0);
        padded.map(|group| (group.whole, group.margin) = (true, 0.0)).count() > 0
    }
}
