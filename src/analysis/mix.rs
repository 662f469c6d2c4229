//! What kind of fleet a plan holds: its chips, its providers and how it pays.

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use crate::plan::{Nodes, Plan};
use crate::scenario::{Offer, Scenario};
use crate::units::Share;

/// A plan's GPU-hours, divided three ways. With outlooks, they are weighted by probability.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Mix {
    /// The GPUs held, on average.
    pub mean_gpus: f64,
    /// By chip, the largest first.
    pub chips: Vec<Part>,
    /// By provider, the largest first.
    pub providers: Vec<Part>,
    /// By way of paying, the largest first: reserved, on-demand and spot.
    pub payment: Vec<Part>,
}

/// One share of a fleet's GPU-hours.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Part {
    /// The chip, provider or way of paying.
    pub name: String,
    /// Its share.
    pub share: Share,
}

/// The ways of paying, in the order of [`held_gpus`].
pub(crate) const PAYMENTS: [&str; 3] = ["reserved", "on-demand", "spot"];
/// A smaller share than this does not make a fleet different in kind.
pub(crate) const MATERIAL: Share = Share(0.05);

/// The GPUs held from each offer on average: reserved, on demand and on spot.
pub(crate) fn held_gpus(scenario: &Scenario, plan: &Plan) -> Vec<[f64; 3]> {
    let mut held = vec![[0.0; 3]; scenario.offers.len()];
    let periods = f64::from(scenario.horizon.months) * scenario.steps() as f64;
    for period in &plan.periods {
        let weight = scenario.outlooks[period.when.outlook].probability.0 / periods;
        for &Nodes { offer, reserved, on_demand, spot } in &period.nodes {
            let gpus = weight * f64::from(scenario.offers[offer].gpus_per_node);
            for (sum, nodes) in held[offer].iter_mut().zip([reserved, on_demand, spot]) {
                *sum += gpus * f64::from(nodes);
            }
        }
    }
    held
}

impl Mix {
    /// The mix of a plan.
    pub fn of(scenario: &Scenario, plan: &Plan) -> Self {
        let held = held_gpus(scenario, plan);
        let mean_gpus: f64 = held.iter().flatten().sum();
        let parts = |name: fn(&Offer, usize) -> &str| {
            let mut sums = BTreeMap::<&str, f64>::new();
            for (offer, gpus) in scenario.offers.iter().zip(&held) {
                for (way, gpus) in gpus.iter().enumerate().filter(|(_, gpus)| **gpus > 0.0) {
                    *sums.entry(name(offer, way)).or_default() += gpus;
                }
            }
            let largest_first = sums.into_iter().sorted_by(|a, b| b.1.total_cmp(&a.1));
            let part = |(name, gpus): (&str, f64)| Part {
                name: name.into(),
                share: Share(gpus / mean_gpus),
            };
            largest_first.map(part).collect()
        };
        Self {
            mean_gpus,
            chips: parts(|offer, _| &offer.accelerator.name),
            providers: parts(|offer, _| &offer.provider),
            payment: parts(|_, way| PAYMENTS[way]),
        }
    }

    /// A chip's share, which is 0 if it is not held.
    pub fn share_of(&self, chip: &str) -> Share {
        self.chips.iter().find(|part| part.name == chip).map_or(Share(0.0), |part| part.share)
    }

    /// How the next fleet differs in kind: another chip or way of paying leads, or a chip comes or goes.
    pub fn flip_to(&self, next: &Self) -> Option<String> {
        let lead = |before: &[Part], after: &[Part]| {
            let (before, after) = (&before.first()?.name, &after.first()?.name);
            (before != after).then(|| format!("{after} overtakes {before}"))
        };
        let only_in = |one: &Self, other: &Self, verb: &str| {
            let alone = one.chips.iter().filter(|part| other.share_of(&part.name).0 == 0.0);
            let material = alone.filter(|part| part.share >= MATERIAL);
            material.map(|part| format!("{} {verb}", part.name)).collect_vec()
        };
        let of_chips = match lead(&self.chips, &next.chips) {
            Some(change) => vec![change],
            None => [only_in(next, self, "enters"), only_in(self, next, "leaves")].concat(),
        };
        let changes = of_chips.into_iter().chain(lead(&self.payment, &next.payment)).join("; ");
        (!changes.is_empty()).then_some(changes)
    }
}

/// The three main chips: `h200-sxm 70%, b200 30%`.
impl fmt::Display for Mix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let main = self.chips.iter().take(3).filter(|part| part.share.0 >= 0.005);
        match &main.collect_vec()[..] {
            [only] if only.share.0 >= 0.995 => f.write_str(&only.name),
            parts => {
                let each =
                    parts.iter().map(|part| format!("{} {:.0}%", part.name, part.share.0 * 100.0));
                f.write_str(&{ each }.join(", "))
            }
        }
    }
}
