//! A scenario's rules one by one, each of which can be loosened or lifted.
//!
//! Changing a rule keeps every offer, term and list item in its place, so a plan for one scenario
//! can be tried in the other.

mod menus;
mod scale;
mod words;

use std::mem::discriminant;

use itertools::Itertools;
pub(super) use menus::Menus;
pub(super) use scale::Ladder;
use scale::Scale;
pub(crate) use words::set_argument;
pub use words::{Change, Stated};

use crate::scenario::{Allowed, JobId, MinVendors, OfferId, Scenario, WorkloadId};
use crate::units::{Month, Seconds, Share, Usd, Watts};

/// One key of a scenario that narrows the choice of fleet. A bare `usize` is a place in the key's
/// own list: of `survive`, `quotas`, `pin`, `porting_cost` or an offer's terms.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the scenario's keys are documented where they are declared")]
pub enum Rule {
    MaxVendorShare,
    MaxProviderShare,
    MinVendorCount,
    MinVendorShare,
    MaxProviders,
    Survive(usize),
    MaxPower,
    MaxRackPower,
    MaxLiquidCooledPower,
    MonthlyBudget,
    UpfrontBudget,
    QuotaNodes(usize),
    QuotaGpus(usize),
    Pin(usize),
    Exclude(OfferId),
    PortingCost(usize),
    MaxNodes(OfferId),
    MaxOnDemandNodes(OfferId),
    AvailableFrom(OfferId),
    LeadMonths(OfferId, usize),
    ValidUntil(OfferId, usize),
    MinNodes(OfferId, usize),
    StepNodes(OfferId, usize),
    JobUntil(JobId),
    JobFrom(JobId),
    JobAllowed(JobId),
    Interruptible(JobId),
    Allowed(WorkloadId),
    SpareReplicas(WorkloadId),
    MinReplicas(WorkloadId),
    Autoscale(WorkloadId),
    MaxSpotShare,
    Tpot(WorkloadId),
    Ttft(WorkloadId),
    Headroom(WorkloadId),
}

/// A rule's value in its base unit, with 0 and 1 for false and true. `None` if it is not set.
pub(crate) type Level = Option<f64>;

impl Rule {
    /// Every rule that is in force, with those of one key together and the procurement rules first.
    pub fn all(scenario: &Scenario) -> Vec<Self> {
        use Rule::*;
        let constraints = &scenario.constraints;
        let each = |count: usize, rules: &[fn(usize) -> Self]| {
            rules.iter().flat_map(|rule| (0..count).map(rule)).collect_vec()
        };
        let terms = scenario.offers.iter().enumerate().flat_map(|(id, offer)| {
            let rules = [LeadMonths, ValidUntil, MinNodes, StepNodes];
            itertools::iproduct!(rules, 0..offer.terms.len()).map(move |(rule, at)| rule(id, at))
        });
        let has_spot = scenario.offers.iter().any(|offer| offer.spot.is_some());
        // A pin holds from its offer's first month, so an earlier month would be no loosening.
        let moves_a_pin =
            |rule: &Self| constraints.pin.iter().any(|pin| *rule == AvailableFrom(pin.offer));
        [
            vec![MaxVendorShare, MaxProviderShare, MinVendorCount, MaxProviders, MaxPower],
            vec![MaxRackPower, MaxLiquidCooledPower, MonthlyBudget, UpfrontBudget],
            each(constraints.survive.len(), &[Survive]),
            each(constraints.quotas.len(), &[QuotaNodes, QuotaGpus]),
            each(constraints.pin.len(), &[Pin]),
            each(constraints.porting_cost.len(), &[PortingCost]),
            each(scenario.offers.len(), &[Exclude, MaxNodes, MaxOnDemandNodes, AvailableFrom]),
            terms.collect(),
            each(scenario.jobs.len(), &[JobUntil, JobFrom, JobAllowed, Interruptible]),
            each(scenario.workloads.len(), &[Allowed, SpareReplicas, MinReplicas, Autoscale]),
            each(scenario.workloads.len(), &[Tpot, Ttft, Headroom]),
            Vec::from_iter((has_spot && !scenario.workloads.is_empty()).then_some(MaxSpotShare)),
        ]
        .concat()
        .into_iter()
        .filter(|rule| rule.level(scenario).is_some() && !moves_a_pin(rule))
        .filter(|rule| rule.level(scenario) != rule.scale(scenario).loosest())
        .sorted()
        .collect()
    }

    /// Sorted rules, in runs that have the same key.
    pub(crate) fn families(rules: &[Self]) -> impl DoubleEndedIterator<Item = &[Self]> {
        rules.chunk_by(|a, b| discriminant(a) == discriminant(b))
    }

    /// The offer whose supply or terms it is about.
    pub(crate) fn offer(self) -> Option<OfferId> {
        use Rule::*;
        match self {
            Exclude(id) | MaxNodes(id) | MaxOnDemandNodes(id) | AvailableFrom(id) => Some(id),
            LeadMonths(id, _) | ValidUntil(id, _) | MinNodes(id, _) | StepNodes(id, _) => Some(id),
            _ => None,
        }
    }

    /// Takes the rule out of a scenario.
    pub fn lift(self, scenario: &mut Scenario) {
        self.set(scenario, self.scale(scenario).loosest());
    }

    /// The values that are looser than its own, from the nearest to the one that lifts it.
    pub(crate) fn ladder(self, scenario: &Scenario) -> Ladder {
        Ladder::new(self.scale(scenario), self.level(scenario).unwrap_or_default())
    }

    fn scale(self, scenario: &Scenario) -> Scale {
        use Rule::*;
        let months = scenario.horizon.months;
        match self {
            MaxVendorShare | MaxProviderShare | MaxSpotShare => Scale::ShareUp,
            Survive(_) | Headroom(_) | MinVendorShare => Scale::ShareDown,
            MaxProviders | QuotaNodes(_) | QuotaGpus(_) | MaxNodes(_) | MaxOnDemandNodes(_) => {
                Scale::Limit
            }
            MinVendorCount => Scale::CountDownAndOut { least: 2 },
            Pin(_) | LeadMonths(..) | SpareReplicas(_) | MinReplicas(_) => Scale::CountTo(0),
            AvailableFrom(_) | MinNodes(..) | StepNodes(..) | JobFrom(_) => Scale::CountTo(1),
            JobUntil(_) => Scale::CountTo(months),
            ValidUntil(offer, term) => {
                let last = scenario.offers[offer].terms[term].valid_until;
                Scale::CountTo(last.map_or(months, |last| last.0.max(months)))
            }
            MaxPower | MaxRackPower | MaxLiquidCooledPower => Scale::Power,
            MonthlyBudget | UpfrontBudget => Scale::Money,
            PortingCost(_) => Scale::Cost,
            Tpot(_) | Ttft(_) => Scale::Time,
            Autoscale(_) | Interruptible(_) => Scale::Flag,
            Exclude(_) | JobAllowed(_) | Allowed(_) => Scale::List,
        }
    }

    pub(crate) fn level(self, scenario: &Scenario) -> Level {
        let Scenario { constraints: rules, offers, workloads, jobs, .. } = scenario;
        let count = |count: u32| Some(f64::from(count));
        let listed = |is_listed: bool| is_listed.then_some(0.0);
        let latency = |id: WorkloadId| workloads[id].serving.as_ref().map(|each| each.latency);
        match self {
            Self::MaxVendorShare => Some(rules.max_vendor_share.map_or(1.0, |share| share.0)),
            Self::MaxProviderShare => Some(rules.max_provider_share.map_or(1.0, |share| share.0)),
            Self::MinVendorCount => count(rules.min_vendors?.count),
            Self::MinVendorShare => Some(rules.min_vendors?.share.0),
            Self::MaxProviders => count(rules.max_providers?),
            Self::Survive(at) => Some(rules.survive[at].serving.0),
            Self::MaxPower => Some(rules.max_power?.0),
            Self::MaxRackPower => Some(rules.max_rack_power?.0),
            Self::MaxLiquidCooledPower => Some(rules.max_liquid_cooled_power?.0),
            Self::MonthlyBudget => Some(rules.monthly_budget?.0),
            Self::UpfrontBudget => Some(rules.upfront_budget?.0),
            Self::QuotaNodes(at) => count(rules.quotas[at].max_nodes?),
            Self::QuotaGpus(at) => count(rules.quotas[at].max_gpus?),
            Self::Pin(at) => count(rules.pin[at].nodes),
            Self::Exclude(id) => listed(rules.exclude.contains(&id)),
            Self::PortingCost(at) => Some(rules.porting_cost.values().nth(at)?.0),
            Self::MaxSpotShare => Some(rules.max_spot_share.0),
            Self::MaxNodes(id) => count(offers[id].max_nodes?),
            Self::MaxOnDemandNodes(id) => count(offers[id].max_on_demand_nodes?),
            Self::AvailableFrom(id) => count(offers[id].available_from.0),
            Self::LeadMonths(id, at) => count(offers[id].terms[at].lead_months),
            Self::ValidUntil(id, at) => count(offers[id].terms[at].valid_until?.0),
            Self::MinNodes(id, at) => count(offers[id].terms[at].min_nodes),
            Self::StepNodes(id, at) => count(offers[id].terms[at].step_nodes),
            Self::JobUntil(id) => count(jobs[id].until.0),
            Self::JobFrom(id) => count(jobs[id].from.0),
            Self::JobAllowed(id) => listed(jobs[id].allowed != Allowed::default()),
            Self::Interruptible(id) => count(jobs[id].interruptible.into()),
            Self::Allowed(id) => listed(workloads[id].allowed != Allowed::default()),
            Self::SpareReplicas(id) => count(workloads[id].spare_replicas),
            Self::MinReplicas(id) => count(workloads[id].min_replicas),
            Self::Autoscale(id) => count(workloads[id].autoscale.into()),
            Self::Tpot(id) => Some(latency(id)?.tpot?.0),
            Self::Ttft(id) => Some(latency(id)?.ttft?.0),
            Self::Headroom(id) => Some(workloads[id].headroom.0),
        }
    }

    /// Gives the rule a value from its [`Ladder`].
    pub(crate) fn set(self, scenario: &mut Scenario, level: Level) {
        let Scenario { constraints: rules, offers, workloads, jobs, .. } = scenario;
        let value = level.unwrap_or_default();
        let (limit, count) = (level.map(|level| level as u32), value as u32);
        let cap = (value < 1.0).then_some(Share(value));
        match self {
            Self::MaxVendorShare => rules.max_vendor_share = cap,
            Self::MaxProviderShare => rules.max_provider_share = cap,
            Self::MinVendorCount => {
                let both = rules.min_vendors.zip(limit);
                rules.min_vendors = both.map(|(rule, count)| MinVendors { count, ..rule });
            }
            Self::MinVendorShare => {
                let kept = rules.min_vendors.filter(|_| value > 0.0);
                rules.min_vendors = kept.map(|rule| MinVendors { share: Share(value), ..rule });
            }
            Self::MaxProviders => rules.max_providers = limit,
            Self::Survive(at) => rules.survive[at].serving = Share(value),
            Self::MaxPower => rules.max_power = level.map(Watts),
            Self::MaxRackPower => rules.max_rack_power = level.map(Watts),
            Self::MaxLiquidCooledPower => rules.max_liquid_cooled_power = level.map(Watts),
            Self::MonthlyBudget => rules.monthly_budget = level.map(Usd),
            Self::UpfrontBudget => rules.upfront_budget = level.map(Usd),
            Self::QuotaNodes(at) => rules.quotas[at].max_nodes = limit,
            Self::QuotaGpus(at) => rules.quotas[at].max_gpus = limit,
            Self::Pin(at) => rules.pin[at].nodes = count,
            Self::Exclude(id) => rules.exclude.retain(|&excluded| excluded != id),
            Self::PortingCost(at) => {
                rules.porting_cost.values_mut().skip(at).take(1).for_each(|cost| cost.0 = value);
            }
            Self::MaxSpotShare => rules.max_spot_share = Share(value),
            Self::MaxNodes(id) => offers[id].max_nodes = limit,
            Self::MaxOnDemandNodes(id) => offers[id].max_on_demand_nodes = limit,
            Self::AvailableFrom(id) => offers[id].available_from = Month(count),
            Self::LeadMonths(id, at) => offers[id].terms[at].lead_months = count,
            Self::ValidUntil(id, at) => offers[id].terms[at].valid_until = limit.map(Month),
            Self::MinNodes(id, at) => offers[id].terms[at].min_nodes = count,
            Self::StepNodes(id, at) => offers[id].terms[at].step_nodes = count,
            Self::JobUntil(id) => jobs[id].until = Month(count),
            Self::JobFrom(id) => jobs[id].from = Month(count),
            Self::JobAllowed(id) => jobs[id].allowed = Allowed::default(),
            Self::Interruptible(id) => jobs[id].interruptible = count > 0,
            Self::Allowed(id) => workloads[id].allowed = Allowed::default(),
            Self::SpareReplicas(id) => workloads[id].spare_replicas = count,
            Self::MinReplicas(id) => workloads[id].min_replicas = count,
            Self::Autoscale(id) => workloads[id].autoscale = count > 0,
            Self::Tpot(id) | Self::Ttft(id) => {
                if let Some(serving) = &mut workloads[id].serving {
                    let latency = &mut serving.latency;
                    let time =
                        if self == Self::Tpot(id) { &mut latency.tpot } else { &mut latency.ttft };
                    *time = level.map(Seconds);
                }
            }
            Self::Headroom(id) => workloads[id].headroom = Share(value),
        }
    }
}

/// The scenario without these rules.
pub fn without(scenario: &Scenario, rules: impl IntoIterator<Item = Rule>) -> Scenario {
    let mut changed = scenario.clone();
    rules.into_iter().for_each(|rule| rule.lift(&mut changed));
    changed
}
