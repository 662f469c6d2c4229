//! Whether one workload's replicas keep its own rules: demand, spares, least replicas and survival.

use super::limits::{Limits, is_broken};
use super::routing::{Relaxed, Routing};
use crate::optimize::program::{Column, Rows};
use crate::scenario::WorkloadId;

/// With more, a workload has too little idle time for a second routing to pay.
const FEW_REPLICAS: f64 = 10.0;

/// What one replica of a choice gives its workload.
pub(super) struct Gift {
    /// Its lane within its workload, and its capacity there.
    pub lane: usize,
    pub speed: f64,
    /// Its weight in each of the workload's floors.
    pub floors: Column,
}

pub(super) struct Service {
    /// Each lane's replicas, in units of its first choice.
    capacity: Vec<f64>,
    /// Each floor is met while its level is at most zero.
    floors: Vec<f64>,
    routing: Routing,
    /// Whether a replica is so large a part of it that rules on shares call for idle ones.
    may_split: bool,
    after_losses: Vec<Routing>,
}

impl Service {
    /// With no replicas yet.
    pub fn new(relaxed: Relaxed, floors: &Rows, id: WorkloadId) -> Self {
        let losses = relaxed.model.reroutes.iter().filter(|loss| loss.workload == id);
        let replicas =
            relaxed.model.replicas_of(id).iter().map(|&(_, var)| relaxed.solver.value(var));
        Self {
            may_split: relaxed.model.splits_load() && replicas.sum::<f64>() < FEW_REPLICAS,
            capacity: vec![0.0; relaxed.model.lanes_of(id).len()],
            floors: floors.constants.iter().map(|&(_, level)| level).collect(),
            routing: Routing::usual(relaxed, id),
            after_losses: losses.map(|loss| Routing::after_loss(relaxed, loss)).collect(),
        }
    }

    pub fn add(&mut self, gift: &Gift, replicas: i32) {
        self.capacity[gift.lane] += gift.speed * f64::from(replicas);
        for &(floor, weight) in &gift.floors {
            self.floors[floor] += weight * f64::from(replicas);
        }
    }

    /// Routes the workload, and returns whether every rule is kept.
    pub fn fill(&mut self) -> bool {
        let mut served = self.routing.fill(&self.capacity);
        for routing in &mut self.after_losses {
            served &= routing.fill(&self.capacity);
        }
        served && !self.floors.iter().copied().any(is_broken)
    }

    /// Adds the last filling to the rows. If that breaks one, looks for a routing that does not.
    pub fn shift(&mut self, limits: &mut Limits) {
        self.routing.shift(limits);
        if self.may_split && !(limits.hold() && limits.would_hold()) {
            self.routing.refill_within(&self.capacity, limits);
        }
    }

    pub fn keep(&mut self) {
        self.routing.keep();
    }

    /// The replicas of one choice that make up all that they can of what the last filling lacked.
    pub fn shortfall(&self, gift: &Gift) -> i32 {
        let after_losses = self.after_losses.iter().map(|routing| routing.shortfall(gift.lane));
        let for_load = after_losses.fold(self.routing.shortfall(gift.lane), f64::max) / gift.speed;
        let for_floors = gift.floors.iter().map(|&(floor, weight)| -self.floors[floor] / weight);
        (for_floors.fold(for_load, f64::max) + (1.0 - 1e-9)) as i32
    }

    /// What one filling costs, roughly.
    pub fn size(&self) -> usize {
        self.routing.size() + self.after_losses.iter().map(Routing::size).sum::<usize>()
    }
}
