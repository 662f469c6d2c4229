//! Where each workload's replicas may go, less the deployments that others make needless.

use indexmap::IndexMap;
use itertools::Itertools;

use super::{ChoiceId, Distinctions, Problem, pool};
use crate::scenario::{OfferId, WorkloadId};
use crate::serving::{Deployment, Footprint, Role};

/// One deployment on one pool: a count of replicas to decide in each period.
#[derive(Debug, Clone, Copy)]
pub(in crate::optimize) struct Choice {
    pub workload: WorkloadId,
    pub deployment: usize,
    pub pool: usize,
    /// For a replica that spans nodes, the one offer that they come from, and how many.
    pub spans: Option<(OfferId, u32)>,
    pub lane: usize,
    /// Its capacity as a multiple of its lane's first choice's.
    pub speed: f64,
}

/// Choices that no rule tells apart when routing, so they share their load by capacity.
#[derive(Debug)]
pub(in crate::optimize) struct Lane {
    pub workload: WorkloadId,
    pub role: Role,
    pub spot: bool,
    /// One of its offers, which stands for the rest in every rule on load.
    pub offer: OfferId,
    pub choices: std::ops::Range<ChoiceId>,
}

pub(super) fn fill(problem: &mut Problem) {
    let mut lanes = IndexMap::<_, Vec<Choice>>::new();
    let choices = (0..problem.pools.len()).flat_map(|pool| on_pool(problem, pool));
    for choice in choices.sorted_by_key(|choice| choice.workload) {
        lanes.entry(lane_key(problem, &choice)).or_default().push(choice);
    }
    for (lane, choices) in lanes.into_values().enumerate() {
        let first = choices[0];
        let deployments = &problem.menu.workloads[first.workload].deployments;
        let total = |choice: &Choice| -> f64 {
            deployments[choice.deployment].capacity.iter().flatten().map(|rate| rate.0).sum()
        };
        let start = problem.choices.len();
        let speed = |choice| total(choice) / total(&first);
        problem.choices.extend(choices.iter().map(|each| Choice {
            lane,
            speed: speed(each),
            ..*each
        }));
        problem.lanes.push(Lane {
            workload: first.workload,
            role: deployments[first.deployment].role,
            spot: problem.pools[first.pool].spot,
            offer: problem.pools[first.pool].offers[0],
            choices: start..problem.choices.len(),
        });
    }
    let mut sizes = vec![Vec::new(); problem.pools.len()];
    for (id, choice) in problem.choices.iter().enumerate() {
        if let (Footprint::Gpus(size), None) = (problem.deployment(id).footprint, choice.spans) {
            sizes[choice.pool].push(size);
        }
    }
    for (pool, sizes) in problem.pools.iter_mut().zip(sizes) {
        pool.hold_sizes(sizes.into_iter());
    }
}

fn on_pool(problem: &Problem, id: usize) -> Vec<Choice> {
    let Problem { scenario, menu, .. } = *problem;
    let pool = &problem.pools[id];
    let choice = |workload, deployment, spans| Choice {
        workload,
        deployment,
        pool: id,
        spans,
        lane: 0,
        speed: 1.0,
    };
    let mut all =
        pool.hosts.iter().map(|&(w, deployment)| choice(w, deployment, None)).collect_vec();
    for (workload, listed) in menu.workloads.iter().enumerate() {
        for (index, deployment) in listed.deployments.iter().enumerate() {
            if let Footprint::Gpus(gpus) = deployment.footprint
                && gpus > pool.gpus_per_node
                && problem.scope.has_deployment(workload, index)
                && pool::may_run(scenario, deployment.role, pool.spot)
            {
                let nodes = gpus.div_ceil(pool.gpus_per_node);
                let offers = pool.offers.iter().filter(|&&offer| {
                    deployment.offers.contains(&offer)
                        && scenario.workloads[workload].allowed.includes(&scenario.offers[offer])
                });
                all.extend(offers.map(|&offer| choice(workload, index, Some((offer, nodes)))));
            }
        }
    }
    all.sort_by_key(|choice| choice.workload);
    let mut kept = Vec::new();
    for rivals in all.chunk_by(|a, b| a.workload == b.workload) {
        let deployments = &menu.workloads[rivals[0].workload].deployments;
        let replaces = |new: &Choice, old: &Choice| {
            let (a, b) = (&deployments[new.deployment], &deployments[old.deployment]);
            matches(a, b, room_for(a, new, b, old, pool.gpus_per_node))
        };
        kept.extend(rivals.iter().enumerate().filter_map(|(place, old)| {
            let needless = rivals.iter().enumerate().any(|(other, new)| {
                other != place && replaces(new, old) && (other < place || !replaces(old, new))
            });
            (!needless).then_some(*old)
        }));
    }
    kept
}

/// How many replicas of `new` fit on the hardware that one of `old` gives up.
fn room_for(new: &Deployment, at: &Choice, old: &Deployment, was: &Choice, node: u32) -> u32 {
    let within = |gpus: u32| match new.footprint {
        Footprint::Gpus(size) => gpus / size,
        Footprint::Slice(per_gpu) => gpus * per_gpu,
    };
    match (at.spans, was.spans, old.footprint) {
        (Some((offer, nodes)), Some((same, freed)), _) if offer == same => freed / nodes,
        (Some(_), ..) => 0,
        (None, Some((_, freed)), _) => freed * within(node),
        (None, None, Footprint::Gpus(freed)) => within(freed),
        (None, None, slice) => u32::from(slice == new.footprint),
    }
}

/// Whether `count` replicas of `new` do all that one of `old` does.
fn matches(new: &Deployment, old: &Deployment, count: u32) -> bool {
    count > 0
        && new.role == old.role
        && (new.role == Role::Whole || new.precision == old.precision)
        && new
            .capacity
            .iter()
            .zip(&old.capacity)
            .all(|(new, old)| new.unwrap_or_default() * f64::from(count) >= old.unwrap_or_default())
}

fn lane_key<'a>(problem: &Problem<'a>, choice: &Choice) -> impl std::hash::Hash + Eq + use<'a> {
    let Problem { scenario, menu, .. } = *problem;
    let workload = &scenario.workloads[choice.workload];
    let deployment = &menu.workloads[choice.workload].deployments[choice.deployment];
    let pool = &problem.pools[choice.pool];
    let paired = deployment.role != Role::Whole;
    let Distinctions { counted, lost, paired: sites, .. } = &problem.distinctions;
    let place = problem.place(pool.offers[0], |domain| {
        counted.contains(&domain)
            || (paired && sites.contains(&domain))
            || (lost.contains(&domain) && !problem.is_plain(choice.workload))
    });
    let own_lane = workload.classes.len() > 1 || workload.spare_replicas > 0;
    let kind = (deployment.role, paired.then_some(deployment.precision), pool.spot);
    (choice.workload, kind, place, own_lane.then_some(choice.deployment))
}
