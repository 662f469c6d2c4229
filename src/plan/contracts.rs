//! A plan's contracts, new and existing alike, and what they hold in each month.

use super::{ContractCost, Pricing};
use crate::scenario::{Commitment, OfferId, Scenario};
use crate::units::{Month, Usd, UsdPerNodeHour};

/// Nodes held for a term, at the prices of one outlook.
#[derive(Debug, Clone, Copy)]
pub(super) struct Contract {
    pub offer: OfferId,
    pub nodes: u32,
    pub start: Month,
    pub months: u32,
    /// Whether it was signed before the plan.
    pub is_existing: bool,
    /// For one node.
    pub cost: ContractCost,
}

impl Contract {
    /// The month after its last.
    pub fn end(&self) -> Month {
        Month(self.start.0 + self.months)
    }

    pub fn covers(&self, month: Month) -> bool {
        (self.start..self.end()).contains(&month)
    }
}

/// The existing contracts, then the new ones.
pub(super) fn contracts(
    scenario: &Scenario,
    commitments: &[Commitment],
    outlook: usize,
) -> Vec<Contract> {
    let pricing = Pricing::new(scenario);
    let existing = scenario.existing.iter().map(|each| Contract {
        offer: each.offer,
        nodes: each.nodes,
        start: Month(1),
        months: each.months_left,
        is_existing: true,
        cost: pricing.existing(each),
    });
    let new = commitments.iter().map(|each| Contract {
        offer: each.offer,
        nodes: each.nodes,
        start: each.start,
        months: scenario.offers[each.offer].terms[each.term].months,
        is_existing: false,
        cost: pricing.contract(each.offer, each.term, each.start, outlook),
    });
    existing.chain(new).collect()
}

/// What one offer's nodes cost in one month of one outlook.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Rates {
    /// The nodes under contract.
    pub reserved: u32,
    /// The recurring cash for all of those.
    pub reserved_cash: Usd,
    /// The mean amortised price of one of those.
    pub amortised: UsdPerNodeHour,
    pub on_demand: Option<UsdPerNodeHour>,
    pub spot: Option<UsdPerNodeHour>,
}

/// Each offer's [`Rates`], given the outlook's contracts.
pub(super) fn rates(
    scenario: &Scenario,
    contracts: &[Contract],
    outlook: usize,
    month: Month,
) -> Vec<Rates> {
    let pricing = Pricing::new(scenario);
    let mut rates: Vec<Rates> = (0..scenario.offers.len())
        .map(|offer| Rates {
            on_demand: pricing.on_demand(offer, outlook, month),
            spot: pricing.spot(offer, outlook, month),
            ..Rates::default()
        })
        .collect();
    for contract in contracts.iter().filter(|contract| contract.covers(month)) {
        let offer = &mut rates[contract.offer];
        offer.reserved += contract.nodes;
        offer.reserved_cash += contract.cost.monthly * f64::from(contract.nodes);
        offer.amortised += contract.cost.amortised * f64::from(contract.nodes);
    }
    for offer in &mut rates {
        offer.amortised = offer.amortised / f64::from(offer.reserved.max(1));
    }
    rates
}
