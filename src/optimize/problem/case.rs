//! One way to settle which vendors are ported to and which providers are used.

use std::collections::BTreeMap;

use crate::scenario::{Offer, Scenario};
use crate::units::Usd;

/// A yes or no that holds for the whole horizon.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::optimize) enum Gate<'a> {
    /// The vendor's porting cost is paid.
    Ported(&'a str),
    /// The provider is one of the few allowed.
    Provider(&'a str),
    /// The vendor is one of those that keep a least share.
    Counted(&'a str),
}

impl Gate<'_> {
    pub fn is_provider(self) -> bool {
        matches!(self, Self::Provider(_))
    }

    /// Whether the offer's nodes can be held only while it is open.
    pub fn guards(self, offer: &Offer) -> bool {
        match self {
            Self::Ported(vendor) => offer.accelerator.vendor == vendor,
            Self::Provider(provider) => offer.provider == provider,
            Self::Counted(_) => false,
        }
    }
}

/// Gates, each open or closed. Those left out are open and free, which is a relaxation.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(in crate::optimize) struct Case<'a>(pub BTreeMap<Gate<'a>, bool>);

impl<'a> Case<'a> {
    pub fn with(&self, gate: Gate<'a>, open: bool) -> Self {
        let mut case = self.clone();
        case.0.insert(gate, open);
        case
    }

    pub fn closed(&self) -> impl Iterator<Item = Gate<'a>> {
        self.0.iter().filter(|(_, open)| !**open).map(|(&gate, _)| gate)
    }

    pub fn allows(&self, offer: &Offer) -> bool {
        !self.closed().any(|gate| gate.guards(offer))
    }

    pub fn open_providers(&self) -> usize {
        self.0.iter().filter(|&(gate, &open)| open && gate.is_provider()).count()
    }

    pub fn porting_cost(&self, scenario: &Scenario) -> Usd {
        let costs = scenario.constraints.porting_cost.iter();
        let paid = costs.filter(|(vendor, _)| self.0.get(&Gate::Ported(vendor)) == Some(&true));
        paid.map(|(_, &cost)| cost).sum()
    }
}

/// The gates that keep some offer's nodes out while they are closed.
pub(in crate::optimize) fn guarding_gates(scenario: &Scenario) -> Vec<Gate<'_>> {
    let rules = &scenario.constraints;
    let mut gates = std::collections::BTreeSet::new();
    for offer in &scenario.offers {
        let vendor = &offer.accelerator.vendor;
        gates.extend(rules.porting_cost.contains_key(vendor).then_some(Gate::Ported(vendor)));
        gates.extend(rules.max_providers.map(|_| Gate::Provider(&offer.provider)));
    }
    gates.into_iter().collect()
}
