//! Each workload's chosen deployments, the runners-up, and those that were rejected.

use itertools::Itertools;
use serde::Serialize;

use crate::analysis::decision::LowestPrices;
use crate::plan::Plan;
use crate::roofline::Gate;
use crate::scenario::{OfferId, Scenario, Workload, WorkloadId};
use crate::serving::{Deployment, Limit, Menu, Reason, Rejection, Role};
use crate::units::{Rate, Share, Usd};

/// One workload's deployments, on every chip that is on offer.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Choice {
    /// The workload.
    pub name: String,
    /// What the costs are for a million of: `tokens`, or `requests` if their lengths are not known.
    pub cost_of: &'static str,
    /// The chosen ones by their share, the others by their cost, and then the rejected.
    pub deployments: Vec<Contender>,
}

/// One way to run a workload, and how it fared.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Contender {
    /// Its chip, GPUs, layout and precision.
    pub name: String,
    /// The chip alone.
    pub gpu: String,
    /// The GPUs that a replica takes.
    pub gpus: f64,
    /// Whether it is in the plan.
    pub standing: Standing,
    /// The share of the workload's requests that it serves.
    pub share: Option<Share>,
    /// One replica's capacity, for the classes that it can serve in the workload's own mix.
    pub capacity: Option<Rate>,
    /// What a million cost with the replica kept full, at the chip's lowest price off spot.
    pub usd_per_million: Option<Usd>,
    /// The gate that holds it back, or that it fails.
    pub gate: Option<Gate>,
    /// The target or resource at which its capacity stops.
    pub limit: Option<Limit>,
    /// Why it is not in the plan.
    pub reason: Option<String>,
}

/// How a deployment fared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Standing {
    /// The plan runs it.
    Chosen,
    /// It would do, and the plan passed it over.
    RunnerUp,
    /// It does not fit, misses the target, or is outdone on its own hardware.
    Rejected,
}

pub(super) fn choices(scenario: &Scenario, menu: &Menu, plan: &Plan) -> Vec<Choice> {
    let prices = LowestPrices::new(scenario);
    let mut loads = menu.workloads.iter().map(|it| vec![None; it.deployments.len()]).collect_vec();
    for period in &plan.periods {
        let probability = scenario.outlooks[period.when.outlook].probability.0;
        for placement in period.placements.iter().filter(|each| each.replicas > 0) {
            *loads[placement.workload][placement.deployment].get_or_insert(0.0) +=
                placement.load.iter().map(|load| load.0 * probability).sum::<f64>();
        }
    }
    let choice = |(id, loads): (WorkloadId, &Vec<Option<f64>>)| {
        let (workload, menu) = (&scenario.workloads[id], &menu.workloads[id]);
        let field = Field { scenario, workload, prices: &prices };
        let listed = || menu.deployments.iter().zip(loads);
        let counted = listed().filter(|(each, _)| each.role != Role::Prefill);
        let demand: f64 = counted.filter_map(|(_, load)| *load).sum();
        let share = |load: f64| Share(if demand > 0.0 { load / demand } else { 0.0 });
        let offered = listed().filter(|(each, _)| !each.offers.is_empty());
        let mut all =
            offered.map(|(each, load)| field.contender(each, load.map(share))).collect_vec();
        let rank = |it: &Contender| it.share.map(|it| -it.0).or(it.usd_per_million.map(|it| it.0));
        all.sort_by(|a, b| {
            rank(a).unwrap_or(f64::INFINITY).total_cmp(&rank(b).unwrap_or(f64::INFINITY))
        });
        let chosen = all.first().and_then(|first| first.usd_per_million);
        for other in all.iter_mut().filter(|it| it.share.is_none() && it.reason.is_none()) {
            other.reason =
                other.usd_per_million.zip(chosen).map(|(own, chosen)| match own / chosen {
                    ratio if ratio > 1.0 => format!("costs {} more", Share(ratio - 1.0)),
                    _ => "no dearer when full; loses on whole nodes, supply or a rule".into(),
                });
        }
        let rejected = menu.rejected.iter().filter(|each| !each.candidate.offers.is_empty());
        all.extend(rejected.map(|each| field.rejected(each)).unique_by(|it| it.name.clone()));
        let cost_of = if field.has_lengths() { "tokens" } else { "requests" };
        Choice { name: workload.name.clone(), cost_of, deployments: all }
    };
    loads.iter().enumerate().map(choice).collect()
}

struct Field<'a> {
    scenario: &'a Scenario,
    workload: &'a Workload,
    prices: &'a LowestPrices<'a>,
}

impl Field<'_> {
    fn has_lengths(&self) -> bool {
        self.workload.classes.iter().all(|class| class.sizes.is_some())
    }

    fn contender(&self, deployment: &Deployment, share: Option<Share>) -> Contender {
        let (mut served, mut seconds, mut units) = (Vec::new(), 0.0, 0.0);
        for (class, capacity) in self.workload.classes.iter().zip(&deployment.capacity) {
            let Some(capacity) = capacity else { continue };
            let sizes = class.sizes.as_ref().filter(|_| self.has_lengths());
            served.push(class);
            seconds += class.share.0 / capacity.0;
            units += class.share.0 * sizes.map_or(1.0, |sizes| (sizes.input + sizes.output).0);
        }
        let price = self.prices.of_replica(self.workload, deployment);
        let cost = price.filter(|_| units > 0.0).map(|price| price * (seconds / 3600.0 / units));

        let prediction = deployment.prediction.as_ref();
        let name = prediction.map_or_else(
            || format!("{}, {}, measured", deployment.accelerator.name, deployment.footprint),
            |prediction| prediction.candidate.to_string(),
        );
        let classes = match &served[..] {
            all if all.len() == self.workload.classes.len() => None,
            [only] => Some(only.name.clone()),
            some => Some(format!("{} classes", some.len())),
        };
        let is_allowed = |&id: &OfferId| self.workload.allowed.includes(&self.scenario.offers[id]);
        let reason = match price {
            Some(_) => None,
            None if !deployment.offers.iter().any(is_allowed) => {
                Some("not allowed for this workload")
            }
            None => Some("barred by a rule, or on sale only as spot"),
        };
        let rate = served.iter().map(|class| class.share.0).sum::<f64>() / seconds;
        Contender {
            name: qualified(name, deployment.role, classes),
            gpu: deployment.accelerator.name.clone(),
            gpus: deployment.footprint.gpus(),
            standing: if share.is_some() { Standing::Chosen } else { Standing::RunnerUp },
            share,
            capacity: rate.is_finite().then_some(Rate(rate)),
            usd_per_million: cost.map(|cost| cost * 1e6),
            gate: prediction.map(|prediction| prediction.capacity.gate),
            limit: prediction.map(|prediction| prediction.capacity.limit),
            reason: reason.filter(|_| share.is_none()).map(String::from),
        }
    }

    fn rejected(&self, rejection: &Rejection) -> Contender {
        let Rejection { candidate, role, class, reason } = rejection;
        let classes = &self.workload.classes;
        let class = class.filter(|_| classes.len() > 1).map(|class| classes[class].name.clone());
        Contender {
            name: qualified(candidate.to_string(), *role, class),
            gpu: candidate.accelerator.name.clone(),
            gpus: candidate.footprint.gpus(),
            standing: Standing::Rejected,
            share: None,
            capacity: None,
            usd_per_million: None,
            gate: if let Reason::Miss(miss) = reason { miss.gate() } else { None },
            limit: None,
            reason: Some(reason.to_string()),
        }
    }
}

fn qualified(name: String, role: Role, classes: Option<String>) -> String {
    let role = (role != Role::Whole).then(|| role.to_string());
    match role.into_iter().chain(classes).join(", ") {
        only if only.is_empty() => name,
        only => format!("{name} ({only})"),
    }
}
