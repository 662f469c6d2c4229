//! The least that whole replicas can cost one workload, at given prices.
//!
//! A mix's *waste* is what it costs beyond the cheapest items, perfectly divided. Mixes are tried
//! in order of what they waste when busy, so stopping early still gives a bound.

use std::collections::BinaryHeap;

use itertools::Itertools;

use crate::optimize::rounding::Cheapest;

/// One way to run a replica.
#[derive(Clone, Copy)]
pub(super) struct Item {
    /// In requests a second.
    pub capacity: f64,
    /// What a replica costs, and a request a second sent to it.
    pub price: f64,
    pub load_price: f64,
    pub spot: bool,
}

/// An item, measured against the cheapest on its side: off spot or on it.
#[derive(Clone, Copy)]
struct Measured {
    side: usize,
    capacity: f64,
    /// What a busy replica wastes, and what each unit of capacity left idle adds to that.
    waste: f64,
    idle_cost: f64,
}

const OFF_SPOT: usize = 0;
const ON_SPOT: usize = 1;
/// The counts of the filler on spot that are tried with each mix.
const SPOT_TRIES: usize = 8;

/// Some replicas.
#[derive(Clone, Copy)]
struct Mix {
    /// What they waste when all are busy.
    waste: f64,
    /// On each side, their capacity, and the least that a unit of it wastes by idling.
    capacity: [f64; 2],
    idle_cost: [f64; 2],
}

impl Mix {
    const EMPTY: Self = Self { waste: 0.0, capacity: [0.0; 2], idle_cost: [f64::MAX; 2] };

    fn with(mut self, item: Measured, replicas: f64) -> Self {
        if replicas > 0.0 {
            self.waste += item.waste * replicas;
            self.capacity[item.side] += item.capacity * replicas;
            self.idle_cost[item.side] = self.idle_cost[item.side].min(item.idle_cost);
        }
        self
    }
}

pub(super) struct Knapsack {
    /// What a request a second costs at best on each side.
    unit_costs: [f64; 2],
    /// The items that cost just that, which make up whatever a mix leaves.
    filler: Measured,
    spot_filler: Option<Measured>,
    /// The rest, least waste first.
    others: Vec<Measured>,
    spot_share: f64,
    /// The capacity on each side past which more is of no use.
    enough: [f64; 2],
    /// The mixes of `others` so far, least waste first.
    mixes: Vec<Mix>,
    /// Those to come, each as a mix and the item to add to it.
    next: BinaryHeap<Cheapest<(Mix, usize)>>,
}

impl Knapsack {
    /// `None` if every item is on spot.
    pub fn new(items: &[Item], busiest: f64, spot_share: f64) -> Option<Self> {
        let unit_cost = |item: &Item| item.price / item.capacity + item.load_price;
        let items =
            items.iter().sorted_by(|a, b| unit_cost(a).total_cmp(&unit_cost(b))).collect_vec();
        let first_off_spot = items.iter().position(|item| !item.spot)?;
        let unit_costs = [unit_cost(items[first_off_spot]), unit_cost(items[0])];
        let measured = items.iter().map(|item| {
            // Charging less for load keeps the bound true, and makes the fewest fillers the best.
            let side = usize::from(item.spot);
            let idle_cost = (unit_costs[side] - item.load_price).max(0.0);
            let waste = (item.price - idle_cost * item.capacity).max(0.0);
            Measured { side, capacity: item.capacity, waste, idle_cost }
        });
        let mut others = measured.collect_vec();
        let filler = others.remove(first_off_spot);
        let spot_filler = (first_off_spot > 0).then(|| others.remove(0));
        others.sort_by(|a, b| a.waste.total_cmp(&b.waste));
        let mut knapsack = Self {
            unit_costs,
            filler,
            spot_filler,
            others,
            spot_share,
            enough: [busiest, busiest * spot_share],
            mixes: vec![Mix::EMPTY],
            next: BinaryHeap::new(),
        };
        knapsack.queue(Mix::EMPTY, 0);
        Some(knapsack)
    }

    /// What serving a rate costs at least, after trying at most so many mixes.
    pub fn least_cost(&mut self, rate: f64, mixes: usize) -> f64 {
        let mut least = f64::INFINITY;
        for place in 0.. {
            let Some(mix) = self.mix(place) else { break };
            if mix.waste >= least || place == mixes {
                least = least.min(mix.waste);
                break;
            }
            least = self.least_when_filled(mix, rate, least);
        }
        let [off_spot, on_spot] = self.unit_costs;
        rate * (off_spot * (1.0 - self.spot_share) + on_spot * self.spot_share) + least
    }

    fn mix(&mut self, place: usize) -> Option<Mix> {
        if place == self.mixes.len() {
            let (rest, item) = self.next.pop()?.item;
            self.mixes.push(rest.with(self.others[item], 1.0));
            self.queue(self.mixes[place], item);
            self.queue(rest, item + 1);
        }
        Some(self.mixes[place])
    }

    /// Queues a mix with one more replica: of the first item from `from` on that is of use.
    fn queue(&mut self, mix: Mix, from: usize) {
        let is_useful = |item: &Measured| mix.capacity[item.side] < self.enough[item.side];
        if let Some(skipped) = self.others[from..].iter().position(is_useful) {
            let cost = mix.waste + self.others[from + skipped].waste;
            self.next.push(Cheapest { cost, item: (mix, from + skipped) });
        }
    }

    /// The lesser of `least` and what a mix wastes with the best counts of fillers.
    fn least_when_filled(&self, mix: Mix, rate: f64, mut least: f64) -> f64 {
        let Some(filler) = self.spot_filler else { return least.min(self.waste(mix, rate)) };
        let room = rate * self.spot_share - mix.capacity[ON_SPOT];
        let saving = self.unit_costs[OFF_SPOT] - self.unit_costs[ON_SPOT];
        let most = (room / filler.capacity).ceil().max(0.0) as u32;
        for (tries, count) in (0..=most).rev().map(f64::from).enumerate() {
            let floor = mix.waste + saving * (room - count * filler.capacity).max(0.0);
            if floor >= least || tries == SPOT_TRIES {
                return least.min(floor);
            }
            least = least.min(self.waste(mix.with(filler, count), rate));
        }
        least
    }

    /// What a mix wastes at least, once the filler off spot has made up the rest.
    fn waste(&self, mix: Mix, rate: f64) -> f64 {
        let on_spot = mix.capacity[ON_SPOT].min(rate * self.spot_share);
        let short = rate - on_spot - mix.capacity[OFF_SPOT];
        // The plan's check lets a replica carry a hair more than its capacity.
        let mix = mix.with(self.filler, ((short - rate * 1e-6) / self.filler.capacity).ceil());
        let saving = self.unit_costs[OFF_SPOT] - self.unit_costs[ON_SPOT];
        // Capacity beyond the rate idles on whichever side wastes less by it.
        let surplus = (mix.capacity[OFF_SPOT] + on_spot - rate).max(0.0);
        mix.waste
            + saving * (rate * self.spot_share - on_spot)
            + (mix.capacity[ON_SPOT] - on_spot) * mix.idle_cost[ON_SPOT]
            + surplus * mix.idle_cost[OFF_SPOT].min(mix.idle_cost[ON_SPOT] + saving)
    }
}
