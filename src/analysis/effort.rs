//! How hard a command's further solves may search. It follows from the scenario's size and never
//! from the clock, so that the same input gives the same answer.

use itertools::Itertools;

use crate::optimize::{Effort, Options};
use crate::scenario::Scenario;

/// What one command may spend on full searches, in distinct periods times workloads and jobs.
const ALLOWANCE: usize = 2400;

/// How many further solves of a scenario can each have a full search.
pub(super) fn full_solves(scenario: &Scenario, options: &Options) -> usize {
    match options.effort {
        Effort::Quick => 0,
        // Someone who asks for a closer gap than the usual one has chosen to wait for it.
        Effort::Full if options.gap < Options::default().gap => usize::MAX,
        Effort::Full => ALLOWANCE / size(scenario),
    }
}

/// The effort for each of this many solves.
pub(super) fn for_each_of(solves: usize, scenario: &Scenario, options: &Options) -> Effort {
    if solves <= full_solves(scenario, options) { Effort::Full } else { Effort::Quick }
}

fn size(scenario: &Scenario) -> usize {
    let workloads = 0..scenario.workloads.len();
    let demands = scenario.periods().map(|when| {
        workloads.clone().map(|id| scenario.demand(id, when).0.to_bits()).collect_vec()
    });
    let distinct = demands.unique().take(ALLOWANCE + 1).count();
    (distinct * (workloads.len() + scenario.jobs.len())).max(1)
}
