//! The part of a scenario that a problem covers.

use std::collections::BTreeSet;

use super::{Case, is_split};
use crate::scenario::{Domain, OfferId, Scenario, WorkloadId};
use crate::serving::Menu;

#[derive(Clone, Default)]
pub(in crate::optimize) struct Scope<'a> {
    /// `None` where the gates are left to the solver.
    pub case: Option<Case<'a>>,
    /// The domains that it does not tell apart, if it is loose. That gives a bound and no plan.
    pub forgets: Option<&'static [Domain]>,
    /// That gives a plan and no bound.
    pub only: Option<Selection>,
}

/// Some offers, and some of each workload's deployments.
#[derive(Clone)]
pub(in crate::optimize) struct Selection {
    pub offers: BTreeSet<OfferId>,
    pub deployments: BTreeSet<(WorkloadId, usize)>,
}

impl<'a> Scope<'a> {
    pub fn of(case: &Case<'a>) -> Self {
        Self { case: Some(case.clone()), ..Self::default() }
    }

    /// Whether new nodes may come from an offer.
    pub fn has_offer(&self, scenario: &Scenario, id: OfferId) -> bool {
        let offer = &scenario.offers[id];
        scenario.constraints.allows(id, offer)
            && self.case.as_ref().is_none_or(|case| case.allows(offer))
            && self.only.as_ref().is_none_or(|only| only.offers.contains(&id))
    }

    pub fn has_deployment(&self, workload: WorkloadId, deployment: usize) -> bool {
        self.only.as_ref().is_none_or(|only| only.deployments.contains(&(workload, deployment)))
    }
}

/// What the rules need to know of where a node stands. Offers that differ in nothing else share a pool.
#[derive(Clone, PartialEq)]
pub(in crate::optimize) struct Distinctions {
    /// The domains whose work or use is counted.
    pub counted: Vec<Domain>,
    /// Those of which any one may be lost.
    pub lost: Vec<Domain>,
    /// Those that a prefill replica and a decode replica must share.
    pub paired: Vec<Domain>,
    /// Whether replicas that stay all month stay on their offers.
    pub offers: bool,
}

impl Distinctions {
    pub fn new(scenario: &Scenario, menu: &Menu, scope: &Scope) -> Self {
        let rules = &scenario.constraints;
        let gated = scope.case.is_none();
        let counts_vendors = rules.max_vendor_share.is_some()
            || rules.min_vendors.is_some()
            || (gated && !rules.porting_cost.is_empty());
        let counts_providers =
            rules.max_provider_share.is_some() || (gated && rules.max_providers.is_some());
        let counted = [(Domain::Vendor, counts_vendors), (Domain::Provider, counts_providers)];

        let is_kept = |domain: &Domain| scope.forgets.is_none_or(|all| !all.contains(domain));
        let lost = rules.survive.iter().map(|rule| rule.loss_of);
        let is_split = (0..menu.workloads.len()).any(|workload| is_split(menu, workload));
        let paired =
            [Domain::Vendor, Domain::Provider, Domain::Region].into_iter().filter(|_| is_split);
        Self {
            counted: counted
                .into_iter()
                .filter(|each| each.1)
                .map(|each| each.0)
                .filter(is_kept)
                .collect(),
            lost: lost.filter(is_kept).collect(),
            paired: paired.filter(is_kept).collect(),
            offers: scope.forgets.is_none()
                && scenario.workloads.iter().any(|workload| !workload.autoscale),
        }
    }

    pub fn tells_apart(&self, domain: Domain) -> bool {
        [&self.counted, &self.lost, &self.paired].iter().any(|each| each.contains(&domain))
    }
}
