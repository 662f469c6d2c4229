//! Tiny random scenarios, solved by trying every fleet. Nothing here uses the library's sums.

use std::collections::BTreeSet;

use itertools::{Itertools, iproduct};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde_json::json;

use super::{agree, load, optimum};

/// One offer of each vendor.
const CHIPS: [&str; 2] = ["h100-sxm", "mi300x"];
/// Enough for the most demand on the least capacity.
const MOST_REPLICAS: u32 = 3;

struct Offer {
    gpus: u32,
    max_nodes: u32,
    on_demand: Option<f64>,
    spot: f64,
    reserved: f64,
    term: u32,
}

struct Workload {
    /// In each of two steps, in month 1.
    demand: [f64; 2],
    /// The GPUs and the capacity of a replica on each chip.
    replica: [(u32, f64); 2],
}

struct Tiny {
    months: u32,
    growth: f64,
    spot_share: f64,
    vendor_share: f64,
    offers: [Offer; 2],
    workloads: Vec<Workload>,
}

/// For each offer, a count off spot and a count on it.
type Counts = [[u32; 2]; 2];

impl Tiny {
    fn new(seed: u64) -> Self {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let price = |random: &mut ChaCha8Rng, cents: std::ops::Range<u32>| {
            f64::from(random.random_range(cents)) / 100.0
        };
        let offers = [(); 2].map(|()| Offer {
            gpus: *[2, 4, 6].choose(random).unwrap(),
            max_nodes: *[2, 3, 6, 6].choose(random).unwrap(),
            on_demand: random.random_bool(0.8).then(|| price(random, 800..1400)),
            spot: price(random, 300..900),
            reserved: price(random, 400..1000),
            term: random.random_range(1..=2),
        });
        let workloads = (0..random.random_range(1..=2)).map(|_| Workload {
            demand: [(); 2].map(|()| f64::from(random.random_range(1..=20))),
            replica: [(); 2].map(|()| {
                (*[1, 2, 4].choose(random).unwrap(), f64::from(random.random_range(8..=14)))
            }),
        });
        Self {
            workloads: workloads.collect(),
            months: random.random_range(1..=2),
            growth: *[0.0, 0.2].choose(random).unwrap(),
            spot_share: *[0.0, 0.4].choose(random).unwrap(),
            vendor_share: *[1.0, 1.0, 0.7].choose(random).unwrap(),
            offers,
        }
    }

    fn yaml(&self) -> String {
        let hourly = |price: f64| format!("${price}/node-hour");
        let offers = self.offers.iter().zip(CHIPS).map(|(offer, chip)| {
            let mut keys = json!({
                "name": chip, "gpu": chip, "gpus_per_node": offer.gpus, "max_nodes": offer.max_nodes,
                "spot": { "price": hourly(offer.spot), "availability": "100%", "mean_lifetime": "10h", "restart": "1h" },
                "reserved": [{ "months": offer.term, "price": hourly(offer.reserved) }],
            });
            offer.on_demand.inspect(|&price| keys["on_demand"] = hourly(price).into());
            keys
        });
        let workloads = self.workloads.iter().enumerate().map(|(id, workload)| {
            let measured = workload.replica.iter().zip(CHIPS).map(|((gpus, capacity), chip)| {
                json!({ "gpu": chip, "gpus": gpus, "capacity": format!("{capacity} req/s") })
            });
            let peak = format!("{} req/s", workload.demand[0].max(workload.demand[1]));
            let growth = format!("{}%/month", self.growth * 100.0);
            let traffic = json!({ "peak": peak, "shape": workload.demand, "growth": growth });
            json!({ "name": format!("w{id}"), "headroom": "0%", "traffic": traffic, "measured": measured.collect_vec() })
        });
        let scenario = json!({
            "horizon": { "months": self.months }, "offers": offers.collect_vec(), "workloads": workloads.collect_vec(),
            "constraints": { "max_spot_share": self.spot_share, "max_vendor_share": self.vendor_share },
        });
        scenario.to_string()
    }

    /// Each way to serve a workload, with the most work that it can give each vendor and the work in all.
    fn ways(&self, workload: &Workload, demand: f64) -> Vec<(Counts, [f64; 3])> {
        let most_on_spot = if self.spot_share > 0.0 { 2 } else { 0 };
        let counts = iproduct!(0..=MOST_REPLICAS, 0..=most_on_spot).map(<[u32; 2]>::from);
        let seconds = workload.replica.map(|(gpus, capacity)| f64::from(gpus) / capacity);
        let weight = seconds[0].min(seconds[1]);
        let ways =
            counts.clone().cartesian_product(counts).map(Counts::from).filter_map(|counts| {
                let served = |chips: &[usize]| {
                    let sum = |kind: usize| -> f64 {
                        chips
                            .iter()
                            .map(|&chip| f64::from(counts[chip][kind]) * workload.replica[chip].1)
                            .sum()
                    };
                    (sum(0) + sum(1).min(demand * self.spot_share)).min(demand)
                };
                let fits = (0..2).all(|chip| {
                    counts[chip] == [0, 0] || workload.replica[chip].0 <= self.offers[chip].gpus
                });
                (fits && served(&[0, 1]) >= demand - 1e-9).then(|| {
                    (counts, [served(&[0]), served(&[1]), demand].map(|rate| rate * weight))
                })
            });
        ways.collect()
    }

    /// The nodes of every fleet that serves a period.
    fn fleets(&self, month: u32, step: usize) -> BTreeSet<Counts> {
        let growth = (1.0 + self.growth).powi(month as i32);
        let ways = self
            .workloads
            .iter()
            .map(|workload| self.ways(workload, workload.demand[step] * growth));
        let diverse = ways.multi_cartesian_product().filter(|ways| {
            let [first, second, all] =
                [0, 1, 2].map(|place| ways.iter().map(|way| way.1[place]).sum::<f64>());
            first.min(second) >= all * (1.0 - self.vendor_share) - 1e-9
        });
        let nodes = diverse.map(|ways| {
            [0, 1].map(|chip| {
                [0, 1].map(|kind| {
                    let sizes =
                        ways.iter().zip(&self.workloads).flat_map(|((counts, _), workload)| {
                            std::iter::repeat_n(
                                workload.replica[chip].0,
                                counts[chip][kind] as usize,
                            )
                        });
                    first_fit(sizes, self.offers[chip].gpus)
                })
            })
        });
        nodes.collect()
    }

    /// What a fleet rents an hour beyond the reserved nodes.
    fn rent(&self, fleet: &Counts, reserved: [u32; 2]) -> Option<f64> {
        let rents = itertools::izip!(&self.offers, fleet, reserved).map(
            |(offer, &[off_spot, spot], reserved)| {
                let on_demand = off_spot.saturating_sub(reserved);
                let price = if on_demand > 0 { offer.on_demand? } else { 0.0 };
                (reserved + on_demand + spot <= offer.max_nodes)
                    .then(|| price * f64::from(on_demand) + offer.spot * 1.1 * f64::from(spot))
            },
        );
        rents.sum()
    }

    fn cheapest(&self) -> Option<f64> {
        let periods = iproduct!(0..self.months, 0..2)
            .map(|(month, step)| (month, self.fleets(month, step)))
            .collect_vec();
        let contracts = iproduct!(0..2, 0..self.months).collect_vec();
        let calendars = contracts
            .iter()
            .map(|&(chip, _)| 0..=self.offers[chip].max_nodes)
            .multi_cartesian_product();
        let totals = calendars.filter_map(|nodes| {
            let mut total = 0.0;
            let mut reserved = [[0; 2]; 4];
            for (&(chip, start), nodes) in contracts.iter().zip(nodes) {
                let offer = &self.offers[chip];
                total += offer.reserved * 730.0 * f64::from(offer.term * nodes);
                (start..start + offer.term)
                    .for_each(|month| reserved[month as usize][chip] += nodes);
            }
            for (month, fleets) in &periods {
                let rents =
                    fleets.iter().filter_map(|fleet| self.rent(fleet, reserved[*month as usize]));
                total += 365.0 * rents.reduce(f64::min)?;
            }
            Some(total)
        });
        totals.reduce(f64::min)
    }
}

/// Largest first, which is exact where each size divides the next.
fn first_fit(sizes: impl Iterator<Item = u32>, node: u32) -> u32 {
    let mut rooms: Vec<u32> = Vec::new();
    for size in sizes.sorted().rev() {
        match rooms.iter_mut().find(|room| **room >= size) {
            Some(room) => *room -= size,
            None => rooms.push(node - size),
        }
    }
    rooms.len() as u32
}

#[test]
fn the_optimum_is_that_of_brute_force() {
    let feasible = (0..200).into_par_iter().filter(|&seed| {
        let tiny = Tiny::new(seed);
        let (expected, found) = (tiny.cheapest(), optimum(&load(&tiny.yaml())));
        assert!(
            agree(expected, found),
            "seed {seed}: {found:?}, not {expected:?}\n{}",
            tiny.yaml()
        );
        found.is_some()
    });
    assert!((100..200).contains(&feasible.count()), "both outcomes must be tried");
}
