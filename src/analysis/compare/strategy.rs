//! The ways to buy that the optimum is set beside, each as a changed scenario.

use std::fmt;

use itertools::Itertools;

use super::Budget;
use crate::optimize::{Error, Solved};
use crate::plan;
use crate::scenario::{Constraints, Domain, Offer, Payment, Scenario, Term};
use crate::serving::Menu;
use crate::units::{Month, Share};

/// A restriction on how to buy. It keeps existing contracts, and every rule that it does not name.
#[derive(Debug, Clone, PartialEq)]
pub enum Strategy {
    /// No restriction.
    Optimal,
    /// No new contract and no spot.
    OnDemand,
    /// No rentals, so contracts cover every period.
    ReservedPeak,
    /// No spot.
    ReservedBase,
    /// No new contract, and `max_spot_share` lifted to 100%.
    SpotFirst,
    /// The scenario's `own_fleet` and no other new contract, with the cheapest rentals on top.
    OwnFleet,
    /// No new contract but those of this many months, and no purchase.
    Reserve(u32),
    /// Purchases, and no new contract.
    Own,
    /// Only this vendor's chips, with the vendor rules set aside.
    Vendor(String),
    /// Only this chip, with the vendor rules set aside.
    Chip(String),
    /// This `max_spot_share` in place of the scenario's.
    SpotShare(Share),
}

impl fmt::Display for Strategy {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Optimal => out.pad("optimal"),
            Self::OnDemand => out.pad("on-demand"),
            Self::ReservedPeak => out.pad("reserved-peak"),
            Self::ReservedBase => out.pad("reserved-base"),
            Self::SpotFirst => out.pad("spot-first"),
            Self::OwnFleet => out.pad("own-fleet"),
            Self::Reserve(months) => write!(out, "{months}-month-terms"),
            Self::Own => out.pad("own-hardware"),
            Self::Vendor(name) | Self::Chip(name) => write!(out, "{name}-only"),
            Self::SpotShare(share) => write!(out, "spot up to {share}"),
        }
    }
}

impl Strategy {
    /// Those that `compare` lists after the optimum. One term, vendor or chip needs another to
    /// differ from.
    pub(super) fn rivals(scenario: &Scenario) -> Vec<Self> {
        let offers = scenario.offers.iter().enumerate();
        let open = offers.filter(|&(id, offer)| scenario.constraints.allows(id, offer));
        let terms =
            open.clone().flat_map(|(_, offer)| &offer.terms).sorted_by_key(|term| term.months);
        let terms = terms.map(Self::signing).fold(Vec::new(), |mut kinds, kind| {
            kinds.extend((!kinds.contains(&kind)).then_some(kind));
            kinds
        });
        let several = |name: fn(&Offer) -> &String| {
            let names =
                open.clone().map(|(_, offer)| name(offer).clone()).sorted().dedup().collect_vec();
            if names.len() > 1 { names } else { Vec::new() }
        };
        let mut rivals =
            vec![Self::OnDemand, Self::ReservedPeak, Self::ReservedBase, Self::SpotFirst];
        rivals.extend(scenario.own_fleet.as_ref().map(|_| Self::OwnFleet));
        if terms.len() > 1 {
            rivals.extend(terms);
        }
        rivals.extend(several(|offer| &offer.accelerator.vendor).into_iter().map(Self::Vendor));
        rivals.extend(several(|offer| &offer.accelerator.name).into_iter().map(Self::Chip));
        rivals
    }

    /// The strategy that signs only terms like this one.
    fn signing(term: &Term) -> Self {
        match term.payment {
            Payment::Reserved { .. } => Self::Reserve(term.months),
            Payment::Owned { .. } => Self::Own,
        }
    }

    fn may_sign(&self, term: &Term) -> bool {
        match self {
            Self::OnDemand | Self::SpotFirst => false,
            Self::Reserve(_) | Self::Own => *self == Self::signing(term),
            _ => true,
        }
    }

    /// The scenario under this strategy. Offers and terms keep their places, and what is still on
    /// sale keeps its price, so a plan for one can be tried in the other.
    pub fn restrict(&self, scenario: &Scenario) -> Scenario {
        let mut changed = scenario.clone();
        let (offers, constraints) = (&mut changed.offers, &mut changed.constraints);
        for (id, offer) in offers.iter_mut().enumerate() {
            for term in offer.terms.iter_mut().filter(|term| !self.may_sign(term)) {
                term.valid_until = Some(Month(0));
            }
            if matches!(self, Self::OnDemand | Self::ReservedPeak | Self::ReservedBase) {
                offer.spot = None;
            }
            match self {
                Self::ReservedPeak => offer.on_demand = None,
                Self::Vendor(name) if *name != offer.accelerator.vendor => {
                    constraints.exclude.push(id)
                }
                Self::Chip(name) if *name != offer.accelerator.name => constraints.exclude.push(id),
                _ => {}
            }
        }
        match self {
            Self::SpotFirst => constraints.max_spot_share = Share(1.0),
            Self::SpotShare(share) => constraints.max_spot_share = *share,
            Self::Vendor(_) | Self::Chip(_) => set_aside_vendor_rules(constraints),
            _ => {}
        }
        changed
    }

    /// The cheapest plan under this strategy, given the scenario's own optimum.
    pub(super) fn solve(
        &self,
        scenario: &Scenario,
        menu: &Menu,
        optimum: &Solved,
        budget: &Budget,
    ) -> Result<Solved, Error> {
        if let (Self::OwnFleet, Some(fleet)) = (self, &scenario.own_fleet) {
            let price = |scenario| budget.solve(scenario, menu, Vec::new(), Some(fleet.clone()));
            let lenient = without_policies(scenario);
            return match price(scenario) {
                Err(Error::Infeasible) => price(&lenient),
                result => result,
            };
        }
        if !budget.has_time() {
            return Err(Error::TimeLimit);
        }
        let changed = self.restrict(scenario);
        if plan::check(&changed, menu, &optimum.plan).is_err() {
            let solved = budget.solve(&changed, menu, Vec::new(), None)?;
            let inherits =
                only_restricts(scenario, &changed) && optimum.lower_bound > solved.lower_bound;
            if !inherits {
                return Ok(solved);
            }
            let Solved { plan, cut_short, .. } = solved;
            Ok(Solved {
                cut_short,
                ..Solved::new(scenario, plan, optimum.lower_bound, budget.options().gap)
            })
        } else if only_restricts(scenario, &changed) {
            Ok(optimum.clone())
        } else {
            budget.solve(&changed, menu, vec![optimum.plan.clone()], None)
        }
    }
}

/// Whether a strategy lifts no rule, so that the scenario's lower bound holds for it too.
fn only_restricts(scenario: &Scenario, changed: &Scenario) -> bool {
    let (before, after) = (&scenario.constraints, &changed.constraints);
    let has_spot = scenario.offers.iter().any(|offer| offer.spot.is_some());
    (after.max_spot_share <= before.max_spot_share || !has_spot)
        && (after.max_vendor_share, after.min_vendors, &after.survive)
            == (before.max_vendor_share, before.min_vendors, &before.survive)
}

fn set_aside_vendor_rules(constraints: &mut Constraints) {
    constraints.max_vendor_share = None;
    constraints.min_vendors = None;
    constraints.survive.retain(|rule| rule.loss_of != Domain::Vendor);
}

/// A fleet that breaks the user's policies can still be priced. Supply and porting are facts, and stay.
fn without_policies(scenario: &Scenario) -> Scenario {
    let Constraints { max_spot_share, porting_cost, quotas, .. } = scenario.constraints.clone();
    let constraints =
        Constraints { max_spot_share, porting_cost, quotas, ..Constraints::default() };
    Scenario { constraints, ..scenario.clone() }
}
