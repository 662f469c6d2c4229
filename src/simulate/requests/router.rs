//! The router that a plan assumes: each class is split between pools in the plan's proportions, and
//! a pool's replicas take requests in turn.

use itertools::Itertools;

use crate::plan::{Period, Placement};
use crate::scenario::{RequestClass, Scenario, WorkloadId};
use crate::serving::{Menu, Role};
use crate::units::{Rate, Share, grouped};

/// Deals requests out evenly in given proportions.
#[derive(Debug, Clone)]
pub(super) struct Split {
    /// Each pool, the gap between its turns, and when its next turn is due.
    turns: Vec<(usize, f64, f64)>,
}

impl Split {
    pub fn new(loads: impl Iterator<Item = (usize, Rate)>) -> Self {
        let loads = loads.filter(|(_, load)| load.0 > 0.0);
        Self { turns: loads.map(|(pool, load)| (pool, 1.0 / load.0, 0.5 / load.0)).collect() }
    }

    /// The pool whose turn it is, unless there are none.
    pub fn next(&mut self) -> Option<usize> {
        let (pool, gap, due) = self.turns.iter_mut().min_by(|a, b| a.2.total_cmp(&b.2))?;
        *due += *gap;
        Some(*pool)
    }
}

/// How a workload's requests are routed in a period, as a sentence for each class. Empty where all
/// its requests go to one pool.
pub fn routing_rule(
    scenario: &Scenario,
    menu: &Menu,
    period: &Period,
    workload: WorkloadId,
) -> Vec<String> {
    let own = period.placements.iter().filter(|each| each.workload == workload);
    let own = own.filter(|each| each.load.iter().any(|load| load.0 > 0.0)).collect_vec();
    if own.len() < 2 {
        return Vec::new();
    }
    let deployment =
        |placement: &Placement| &menu.workloads[workload].deployments[placement.deployment];
    let classes = &scenario.workloads[workload].classes;
    let rules = classes.iter().enumerate().filter_map(|(place, class)| {
        let to = |decode: bool| {
            let pools = own.iter().filter(|each| (deployment(each).role == Role::Decode) == decode);
            let pools = pools.filter(|each| each.load[place].0 > 0.0).collect_vec();
            let total: Rate = pools.iter().map(|each| each.load[place]).sum();
            let parts = pools.iter().map(|each| {
                let deployment = deployment(each);
                let share = match pools.len() {
                    1 => String::new(),
                    _ => format!("{} ", Share(each.load[place] / total)),
                };
                let role = match deployment.role {
                    Role::Whole => String::new(),
                    role => format!(" for {role}"),
                };
                let (offer, spot) =
                    (&scenario.offers[each.offer].name, if each.spot { " spot" } else { "" });
                format!(
                    "{share}to {} × {} of {offer}{spot}{role}",
                    each.replicas, deployment.footprint
                )
            });
            Some(parts.format(" and ").to_string()).filter(|text| !text.is_empty())
        };
        let then = to(true).map_or(String::new(), |pools| format!(", and from prefill {pools}"));
        Some(format!("Send {} {}{then}.", requests_of(class, classes.len()), to(false)?))
    });
    rules.collect()
}

/// A class by what a router can see of it.
fn requests_of(class: &RequestClass, classes: usize) -> String {
    let tokens = |length: u32| grouped(length.into(), 0);
    let prompts = class.sizes.as_ref().and_then(|sizes| sizes.prompts.clone());
    match prompts.map(|range| range.into_inner()) {
        Some((1, last)) => format!("prompts of up to {} tokens", tokens(last)),
        Some((first, u32::MAX)) => format!("prompts of over {} tokens", tokens(first - 1)),
        Some((first, last)) => format!("prompts of {} to {} tokens", tokens(first), tokens(last)),
        None if classes == 1 => "requests".into(),
        None => format!("{:?} requests", class.name),
    }
}
