//! The `discounts` key: what is taken off each provider's prices.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::market::Market;
use super::{Context, Key, Name, ShortOrMap};
use crate::scenario::{Offer, Payment};
use crate::units::Share;

/// One discount on all of a provider's prices, or one for each way of paying.
pub(super) type DiscountInput = ShortOrMap<Share, DiscountKeys>;

/// A provider's discount for each way of paying.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct DiscountKeys {
    /// Off on-demand prices, and so off spot's fallback.
    on_demand: Option<Share>,
    /// Off reserved prices.
    reserved: Option<Share>,
    /// Off spot prices.
    spot: Option<Share>,
}

pub(super) fn apply(
    discounts: &IndexMap<Name, DiscountInput>,
    market: &mut Market,
    at: &Key,
    cx: &mut Context,
) {
    cx.distinct_keys(at, discounts);
    for (provider, written) in discounts {
        let at = at.field(provider);
        let discount = match *written {
            ShortOrMap::Short(all) => {
                DiscountKeys { on_demand: Some(all), reserved: Some(all), spot: Some(all) }
            }
            ShortOrMap::Map(each) => each,
        };
        let shares = [discount.on_demand, discount.reserved, discount.spot];
        let is_partial = shares.iter().flatten().all(|off| *off <= Share(0.99));
        cx.require(&at, is_partial, "a discount is the share taken off, up to 99%");
        for &id in cx.check(&at, market.providers.places(provider)).unwrap_or_default() {
            discount.take_off(&mut market.offers[id]);
        }
    }
}

impl DiscountKeys {
    fn take_off(self, offer: &mut Offer) {
        let paid = |off: Option<Share>| 1.0 - off.unwrap_or_default().0;
        offer.on_demand = offer.on_demand.map(|price| price * paid(self.on_demand));
        if let Some(spot) = &mut offer.spot {
            spot.price = spot.price * paid(self.spot);
            spot.fallback = spot.fallback.map(|price| price * paid(self.on_demand));
        }
        for term in &mut offer.terms {
            if let Payment::Reserved { price, .. } = &mut term.payment {
                *price = *price * paid(self.reserved);
            }
        }
    }
}
