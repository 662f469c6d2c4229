//! What one node costs: by the hour, or under a contract.

use crate::scenario::{Existing, OfferId, Payment, Scenario};
use crate::units::{HOURS_PER_MONTH, Month, Usd, UsdPerNodeHour};

/// A scenario's prices, as they move over the months and the outlooks.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pricing<'a> {
    scenario: &'a Scenario,
}

/// What one node under contract, or owned, costs. Its other costs are included.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ContractCost {
    /// The present value that counts in the total, net of tail value and resale.
    pub charged: Usd,
    /// The cash paid in the first month beyond the recurring payment.
    pub upfront: Usd,
    /// The cash paid in each month of the term.
    pub monthly: Usd,
    /// The cash recovered when the term ends, at the start of the month after its last.
    pub resale: Usd,
    /// The whole cost, prepaid money included, spread evenly over the term's hours.
    pub amortised: UsdPerNodeHour,
}

impl<'a> Pricing<'a> {
    /// The prices of a scenario.
    pub fn new(scenario: &'a Scenario) -> Self {
        Self { scenario }
    }

    /// What a dollar paid at the start of a month is worth today.
    pub fn discount(self, month: Month) -> f64 {
        self.scenario.horizon.discount_rate.factor(month).recip()
    }

    /// The factor on an offer's listed rental prices in a month. Other costs do not move.
    pub fn rental_factor(self, offer: OfferId, outlook: usize, month: Month) -> f64 {
        self.listed_factor(offer, month) * self.scenario.outlooks[outlook].price[month.index()]
    }

    /// An on-demand hour, undiscounted. `None` if it cannot be had.
    pub fn on_demand(self, offer: OfferId, outlook: usize, month: Month) -> Option<UsdPerNodeHour> {
        self.rental(self.scenario.offers[offer].on_demand?, offer, outlook, month)
    }

    /// A useful hour on spot, undiscounted. `None` if it cannot be had.
    pub fn spot(self, offer: OfferId, outlook: usize, month: Month) -> Option<UsdPerNodeHour> {
        let listed = self.scenario.offers[offer].spot.as_ref()?.useful_hour();
        self.rental(listed, offer, outlook, month)
    }

    /// One node under a new contract or purchase.
    pub fn contract(
        self,
        offer: OfferId,
        term: usize,
        start: Month,
        outlook: usize,
    ) -> ContractCost {
        // What is signed today has today's price, whichever outlook comes true.
        let factor = if start == Month(1) {
            self.listed_factor(offer, start)
        } else {
            self.rental_factor(offer, outlook, start)
        };
        let offer = &self.scenario.offers[offer];
        let term = &offer.terms[term];
        let (upfront, hourly, resale) = match term.payment {
            Payment::Reserved { price, upfront } => {
                let whole = price * factor * (HOURS_PER_MONTH * f64::from(term.months));
                (whole * upfront.0, price * factor * (1.0 - upfront.0), Usd(0.0))
            }
            Payment::Owned { purchase, resale, running } => {
                (purchase * factor, running, purchase * factor * resale.0)
            }
        };
        self.cash_flows(start, term.months, upfront, hourly + offer.other_costs, resale)
    }

    /// One node under a contract already signed. What was prepaid is sunk: it is amortised, but
    /// neither paid nor charged.
    pub fn existing(self, existing: &Existing) -> ContractCost {
        let other_costs = self.scenario.offers[existing.offer].other_costs;
        let owed = existing.price * (1.0 - existing.prepaid.0) + other_costs;
        ContractCost {
            amortised: existing.price + other_costs,
            ..self.cash_flows(Month(1), existing.months_left, Usd(0.0), owed, Usd(0.0))
        }
    }

    /// What all the existing contracts add to the total.
    pub fn existing_total(self) -> Usd {
        let charged = |each: &Existing| self.existing(each).charged * f64::from(each.nodes);
        self.scenario.existing.iter().map(charged).sum()
    }

    fn listed_factor(self, offer: OfferId, month: Month) -> f64 {
        match &self.scenario.offers[offer].price_path {
            Some(path) => path[month.index()],
            None => self.scenario.horizon.price_change.factor(month),
        }
    }

    fn rental(
        self,
        listed: UsdPerNodeHour,
        id: OfferId,
        outlook: usize,
        month: Month,
    ) -> Option<UsdPerNodeHour> {
        let offer = &self.scenario.offers[id];
        (month >= offer.available_from)
            .then(|| listed * self.rental_factor(id, outlook, month) + offer.other_costs)
    }

    fn cash_flows(
        self,
        start: Month,
        months: u32,
        upfront: Usd,
        hourly: UsdPerNodeHour,
        resale: Usd,
    ) -> ContractCost {
        let horizon = &self.scenario.horizon;
        let end = Month(start.0 + months);
        let discounts_from = |first: u32| (first..end.0).map(|m| self.discount(Month(m))).sum();
        let monthly = hourly * HOURS_PER_MONTH;
        let paid = upfront * self.discount(start) + monthly * discounts_from(start.0)
            - resale * self.discount(end);
        let cost = ContractCost { charged: paid, upfront, monthly, resale, amortised: hourly };
        let even = cost.even_monthly(months);
        ContractCost {
            charged: paid - even * horizon.tail_value.0 * discounts_from(horizon.months + 1),
            amortised: UsdPerNodeHour(even.0 / HOURS_PER_MONTH.0),
            ..cost
        }
    }
}

impl ContractCost {
    /// The cash still to be paid, less resale, spread evenly over a term.
    pub fn even_monthly(&self, months: u32) -> Usd {
        self.monthly + (self.upfront - self.resale) / f64::from(months.max(1))
    }
}
