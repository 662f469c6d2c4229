//! The `outlooks` key: named futures of demand and price.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::decode::{Part, each};
use super::monthly::Monthly;
use super::names::Index;
use super::traffic::{self, Trend};
use super::{Context, Key, Name, Problem, horizon, limits, offer};
use crate::scenario::{Horizon, Outlook, Workload};
use crate::units::{Factor, PerYear, Share};

/// One future of demand and prices.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OutlookKeys {
    /// Unique among the outlooks.
    name: Name,
    /// How likely it is. Together they make 100%.
    probability: Share,
    /// The factor on every workload's demand: one, or by month. Default 100%.
    demand: Option<Monthly<Factor>>,
    /// Growth in place of each workload's own.
    growth: Option<PerYear>,
    /// Other demand or growth for particular workloads.
    workloads: Option<IndexMap<Name, DemandKeys>>,
    /// The factor on rentals, and on contracts that start after month 1: one, or by month.
    price: Option<Monthly<Factor>>,
    /// A price change in place of the horizon's.
    price_change: Option<PerYear>,
}

/// One workload's demand in an outlook.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DemandKeys {
    /// The factor on its demand: one, or by month.
    demand: Option<Monthly<Factor>>,
    /// Growth in place of its own.
    growth: Option<PerYear>,
}

/// The outlooks that are written, or else the one in which everything goes as the scenario says.
pub(super) fn read(
    parts: Vec<Part<OutlookKeys>>,
    at: &Key,
    horizon: &Horizon,
    workloads: Option<&[(Workload, Trend)]>,
    cx: &mut Context,
) -> Option<Vec<Outlook>> {
    if parts.is_empty() {
        let same = vec![1.0; horizon.months as usize];
        let demand = vec![same.clone(); workloads?.len()];
        return Some(vec![Outlook {
            name: "base".into(),
            probability: Share(1.0),
            demand,
            price: same,
        }]);
    }
    cx.limit(at, parts.len(), limits::OUTLOOKS, "outlooks")?;
    let mut outlooks = each(parts, at, cx, |keys, at, cx| {
        let cause = "an outlook that cannot happen has no effect; leave it out";
        cx.require(&at.field("probability"), keys.probability.0 > 0.0, cause);
        let price = keys.price(horizon, at, cx);
        let demand = keys.demand(horizon, workloads?, at, cx)?;
        Some(Outlook { name: keys.name.0, probability: keys.probability, demand, price: price? })
    })?;
    cx.distinct(at, outlooks.iter().map(|outlook| outlook.name.as_str()));
    let total: Share = outlooks.iter().map(|outlook| outlook.probability).sum();
    // Three thirds are usually written as 33% each.
    let cause = format!("the probabilities add up to {total}, and must make 100%");
    cx.require(at, (total.0 - 1.0).abs() < 0.0101, &cause)?;
    outlooks.iter_mut().for_each(|outlook| outlook.probability.0 /= total.0);
    Some(outlooks)
}

impl OutlookKeys {
    fn price(&self, horizon: &Horizon, at: &Key, cx: &mut Context) -> Option<Vec<f64>> {
        let change = self.price_change.unwrap_or(horizon.price_change);
        let change =
            cx.check(&at.field("price_change"), horizon::price_trend(change, horizon.months))?;
        let factors = match &self.price {
            Some(path) => offer::price_factors(path, horizon.months, &at.field("price"), cx)?,
            None => vec![1.0; horizon.months as usize],
        };
        let moved = |(month, factor): (_, f64)| {
            factor * change.factor(month) / horizon.price_change.factor(month)
        };
        Some(horizon.months().zip(factors).map(moved).collect())
    }

    fn demand(
        &self,
        horizon: &Horizon,
        workloads: &[(Workload, Trend)],
        at: &Key,
        cx: &mut Context,
    ) -> Option<Vec<Vec<f64>>> {
        let mut particular = vec![None; workloads.len()];
        if let Some(written) = &self.workloads {
            let at = at.field("workloads");
            cx.distinct_keys(&at, written);
            let known = Index::new("workload", workloads.iter().map(|(each, _)| &*each.name));
            for (name, keys) in written {
                particular[cx.check(&at.field(name), known.place(name))?] = Some((name, keys));
            }
        }
        let of_workload =
            |((workload, trend), own): (&(Workload, Trend), Option<(&Name, &DemandKeys)>)| {
                let (written, key) = match own {
                    Some((name, DemandKeys { demand: Some(own), .. })) => {
                        (Some(own), at.field("workloads").field(name).field("demand"))
                    }
                    _ => (self.demand.as_ref(), at.field("demand")),
                };
                let factors = match written {
                    Some(written) => cx.check(&key, demand_factors(written, horizon.months))?,
                    None => vec![Factor(1.0); horizon.months as usize],
                };
                let growth =
                    own.and_then(|(_, own)| own.growth).or(self.growth).unwrap_or(trend.growth);
                let instead = Trend { growth, ..*trend };
                let factors: Vec<f64> = (horizon.months().zip(factors))
                    .map(|(month, factor)| factor.0 * instead.factor(month) / trend.factor(month))
                    .collect();
                let peaks =
                    workload.traffic.peaks.iter().zip(&factors).map(|(peak, by)| *peak * *by);
                cx.check(at, traffic::check_size(peaks))?;
                Some(factors)
            };
        workloads.iter().zip(particular).map(of_workload).collect()
    }
}

fn demand_factors(written: &Monthly<Factor>, months: u32) -> Result<Vec<Factor>, Problem> {
    let factors = written.by_month(months, Factor(1.0))?;
    if factors.iter().any(|factor| factor.0 > 30.0) {
        return Err(Problem::new("a factor on demand has a limit of 30").help("1.5 or 150%"));
    }
    Ok(factors)
}
