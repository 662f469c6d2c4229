//! Whether a workload's chip wins by less than the predictions can be trusted.

use std::collections::BTreeMap;

use serde::Serialize;

use super::cost_by_chip;
use crate::analysis::trust;
use crate::plan::Plan;
use crate::scenario::{Scenario, WorkloadId};
use crate::serving::Menu;
use crate::units::Share;

/// A choice of chip that a benchmark could overturn.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CloseCall {
    /// The workload's name.
    pub workload: String,
    /// The chip that serves the most of it.
    pub winner: String,
    /// The cheapest other chip.
    pub runner_up: String,
    /// How much more a request costs on the runner-up, each at its lowest price off spot. It is
    /// negative where whole nodes or a rule decided against the cheaper chip.
    pub lead: Share,
    /// The larger of the two predictions' median errors, or 25% for a chip with no measurements.
    pub error: Share,
}

pub(super) fn find(scenario: &Scenario, menu: &Menu, plan: &Plan) -> Vec<CloseCall> {
    let mut served = vec![BTreeMap::<&str, f64>::new(); scenario.workloads.len()];
    for placement in plan.periods.iter().flat_map(|period| &period.placements) {
        if scenario.workloads[placement.workload].serving.is_some() {
            let deployment = &menu.workloads[placement.workload].deployments[placement.deployment];
            *served[placement.workload].entry(&deployment.accelerator.name).or_default() +=
                placement.load.iter().map(|load| load.0).sum::<f64>();
        }
    }
    let close_call = |(id, served): (WorkloadId, BTreeMap<&str, f64>)| {
        let (winner, _) = served.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let costs = cost_by_chip(scenario, menu, id);
        let (_, cost) = costs.iter().find(|(chip, _)| chip == winner)?;
        let (runner_up, other_cost) = costs.iter().find(|(chip, _)| chip != winner)?;
        let errors = [winner, runner_up].map(|chip| error(scenario, menu, id, chip));
        let error = errors.into_iter().flatten().reduce(Share::max)?;
        let lead = *other_cost / *cost - 1.0;
        (lead.abs() < error.0).then(|| CloseCall {
            workload: scenario.workloads[id].name.clone(),
            winner: winner.into(),
            runner_up: runner_up.clone(),
            lead: Share(lead),
            error,
        })
    };
    served.into_iter().enumerate().filter_map(close_call).collect()
}

/// The error of a workload's predictions on a chip; `None` for the user's own benchmark.
fn error(scenario: &Scenario, menu: &Menu, id: WorkloadId, chip: &str) -> Option<Share> {
    let mut on_chip =
        menu.workloads[id].deployments.iter().filter(|it| it.accelerator.name == chip);
    on_chip.find_map(|deployment| trust::error(scenario, id, deployment))
}
