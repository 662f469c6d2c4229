//! Everything on sale: written offers and price lists together, net of negotiated discounts.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use super::decode::{Part, each};
use super::offer::{self, OfferKeys, is_on_sale};
use super::price_list::{self, ListInput, PriceList};
use super::{Context, Key, Name, Problem, ShortOrMap, limits, names, plausible};
use crate::catalog::Catalog;
use crate::scenario::{Existing, Offer, Payment};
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

/// The written offers in their order, then those of each list. With neither, the built-in list.
pub(super) fn read(
    written: Option<Vec<Part<OfferKeys>>>,
    lists: Option<ListInput>,
    catalog: &Catalog,
    months: u32,
    cx: &mut Context,
) -> Option<(Vec<Offer>, Vec<PriceList>)> {
    let at = Key::default().field("offers");
    // If `offers` was misspelt, names must not be looked up among the built-in ones.
    let is_misspelt = cx.dropped.iter().any(|key| key.0.len() == 1);
    let lists = lists.or(written.is_none().then(price_list::builtin_input));
    let is_unknown = written.is_none() && is_misspelt;
    let written = written.unwrap_or_default();
    cx.limit(&at, written.len(), limits::OFFERS, "offers")?;
    let offers = each(written, &at, cx, |keys, at, cx| offer::read(&keys, at, catalog, months, cx));
    let lists_at = Key::default().field("price_lists");
    let listed = lists.map_or(Some(Default::default()), |lists| {
        price_list::read(&lists, &lists_at, catalog, months, cx)
    });
    let (mut offers, (listed, reports)) = (offers.filter(|_| !is_unknown)?, listed?);
    cx.distinct(&at, offers.iter().map(|offer| offer.name.as_str()));
    plausible::note(&offers, cx);

    let written: BTreeSet<String> = offers.iter().map(|offer| offer.name.to_lowercase()).collect();
    let (replaced, listed): (Vec<_>, Vec<_>) =
        listed.into_iter().partition(|offer| written.contains(&offer.name.to_lowercase()));
    for offer in replaced {
        cx.assume(format!("The written offer {:?} replaces the listed one.", offer.name));
    }
    if let Some(twice) = listed.iter().duplicates_by(|offer| offer.name.to_lowercase()).next() {
        let problem = Problem::new(format!("two price lists have the offer {:?}", twice.name));
        return cx.refuse(&lists_at, problem.help("filters that keep it in only one of them"));
    }
    offers.extend(listed);
    cx.limit(&lists_at, offers.len(), limits::OFFERS, "offers")?;
    if offers.is_empty() {
        let why = reports.iter().map(|report| format!("; {}", report.summary())).join("");
        let (at, help) = match reports.is_empty() {
            true => (at, "writing one, or leaving the key out to use the built-in prices"),
            false => (lists_at, "wider filters, or marketplace: true or consumer_cards: true"),
        };
        return cx.refuse(&at, Problem::new(format!("there are no offers{why}")).help(help));
    }
    spell_alike(offers.iter_mut().map(|offer| &mut offer.provider));
    spell_alike(offers.iter_mut().filter_map(|offer| offer.region.as_mut()));
    Some((offers, reports))
}

/// Gives names that differ only in case their first spelling, so that `AWS` and `aws` fail together.
fn spell_alike<'a>(names: impl Iterator<Item = &'a mut String>) {
    let mut first = BTreeMap::new();
    for name in names {
        name.clone_from(first.entry(name.to_lowercase()).or_insert_with(|| name.clone()));
    }
}

pub(super) fn discount(
    discounts: &IndexMap<Name, DiscountInput>,
    offers: &mut [Offer],
    at: &Key,
    cx: &mut Context,
) {
    if let Some(twice) = discounts.keys().duplicates_by(|name| name.to_lowercase()).next() {
        cx.report(&at.field(twice), Problem::new("this provider already has a discount"));
    }
    for (name, written) in discounts {
        let at = at.field(name);
        let providers = offers.iter().map(|offer| offer.provider.as_str());
        let Some(provider) = cx.check(&at, names::among("provider", name, providers)) else {
            continue;
        };
        let shares = match written {
            ShortOrMap::Short(all) => [Some(*all); 3],
            ShortOrMap::Map(each) => [each.on_demand, each.reserved, each.spot],
        };
        let paid @ [on_demand, reserved, spot] = shares.map(|off| 1.0 - off.unwrap_or_default().0);
        let cause = "a discount is the share taken off, up to 99%";
        cx.require(&at, paid.iter().all(|paid| *paid >= 0.00999), cause);
        for offer in offers.iter_mut().filter(|offer| offer.provider == provider) {
            offer.on_demand = offer.on_demand.map(|price| price * on_demand);
            if let Some(market) = &mut offer.spot {
                market.price = market.price * spot;
                market.fallback = market.fallback.map(|price| price * on_demand);
            }
            for term in &mut offer.terms {
                if let Payment::Reserved { price, .. } = &mut term.payment {
                    *price = *price * reserved;
                }
            }
        }
    }
}

/// Refuses offers that nothing can come of, and notes where supply is not limited.
pub(super) fn check(offers: &[Offer], existing: &[Existing], cx: &mut Context) {
    for (id, offer) in offers.iter().enumerate() {
        if !is_on_sale(offer) && !existing.iter().any(|contract| contract.offer == id) {
            let problem = Problem::new(format!("the offer {:?} has no price", offer.name));
            let at = Key::default().field("offers").item(id);
            cx.report(&at, problem.help("on_demand, spot, reserved or own"));
        }
    }
    let on_sale = || offers.iter().filter(|offer| is_on_sale(offer));
    match on_sale().filter(|offer| offer.max_nodes.is_none()).count() {
        0 => {}
        all if all == on_sale().count() => {
            cx.assume("Supply is taken as unlimited: no offer has max_nodes.");
        }
        some => cx.assume(format!(
            "Supply is taken as unlimited where max_nodes is not given, for {some} of the offers."
        )),
    }
}
