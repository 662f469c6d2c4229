//! The replicas as annealing moves them. Every state serves every workload.

use itertools::Itertools;

use super::limits::Limits;
use super::nodes::{Bill, Staircase, Usage};
use super::routing::Relaxed;
use super::service::{Gift, Service};
use super::{Annealing, Watched};
use crate::optimize::model::PeriodModel;
use crate::optimize::program::Column;
use crate::optimize::solver::{Solver, TOLERANCE};
use crate::scenario::WorkloadId;

/// One of the model's replica variables.
pub(super) struct Slot {
    pub count: i32,
    pub allowed: std::ops::RangeInclusive<i32>,
    pub pool: usize,
    pub takes: Usage,
    pub gift: Gift,
    /// The replicas that ran an hour before, and the cost of each one started beyond them.
    before: i32,
    start_cost: f64,
}

impl Slot {
    /// What starting replicas costs, if it has so many.
    pub fn start_costs(&self, count: f64) -> f64 {
        self.start_cost * (count - f64::from(self.before)).max(0.0)
    }
}

pub(super) struct Workload {
    pub slots: std::ops::Range<usize>,
    /// The slots that have replicas.
    pub used: Vec<usize>,
    pub service: Service,
}

/// The state from which a cycle begins.
#[derive(Clone, Copy)]
pub(super) enum Start {
    Last,
    Best,
    /// The best, with each workload's replicas as they were an hour before.
    HourBefore,
}

pub(super) struct State {
    pub slots: Vec<Slot>,
    pub workloads: Vec<Workload>,
    pub pools: Vec<Staircase>,
    /// Each rental's weights in the limits.
    pub rentals: Vec<Column>,
    pub limits: Limits,
    pub bill: Bill,
    /// From 0, where GPUs cost the relaxation's prices, to 1, where only whole nodes do.
    pub hardness: f64,
    pub steepness: f64,
    /// What the GPUs of a typical replica cost an hour: the scale of a move.
    pub replica_price: f64,
    best: Option<(f64, Vec<i32>)>,
    relaxed_cost: f64,
}

impl State {
    pub fn new(
        model: &PeriodModel,
        solver: &Solver,
        watched: &Watched,
        free: &[WorkloadId],
        plan: Annealing,
    ) -> Option<Self> {
        let problem = model.problem;
        let mut taken = vec![0.0; model.rentals.len()];
        let mut pools = indexmap::IndexMap::new();
        let mut slots = Vec::new();
        for (place, lane) in model.lanes.iter().enumerate() {
            let workload = lane.lane.workload;
            for &(id, var) in model.replicas_on(lane) {
                let choice = &problem.choices[id];
                let entry = pools.entry(choice.pool);
                let pool = entry.index();
                entry.or_insert_with(|| Staircase::new(model, solver, choice.pool, &mut taken));
                let node = problem.pools[choice.pool].gpus_per_node;
                slots.push(Slot {
                    count: 0,
                    allowed: solver.bounds(var).0 as i32..=solver.bounds(var).1 as i32,
                    pool,
                    takes: Usage::of(problem.deployment(id).footprint, node),
                    gift: Gift {
                        lane: place - model.workloads[workload].start,
                        speed: choice.speed,
                        floors: watched.floors[workload].column(var),
                    },
                    before: plan.before.map_or(0, |fleet| fleet.replicas_of(id) as i32),
                    start_cost: plan.before.map_or(0.0, |_| plan.start_cost * problem.worth(id)),
                });
            }
        }
        let limits = Limits::new(&watched.limits, solver);
        let relaxed = Relaxed { model, solver, watched: &watched.limits, limits: &limits };
        let workloads = free.iter().map(|&id| Workload {
            slots: model.slots_of(id),
            used: Vec::new(),
            service: Service::new(relaxed, &watched.floors[id], id),
        });
        let in_use = model.replicas.iter().filter(|&&(_, var)| solver.value(var) > TOLERANCE);
        let prices = in_use.map(|&(id, _)| problem.worth(id).ln()).collect_vec();
        let mut state = Self {
            slots,
            workloads: workloads.collect(),
            pools: pools.into_values().collect(),
            rentals: model.rentals.iter().map(|&(_, var)| watched.limits.column(var)).collect(),
            limits,
            bill: Bill::default(),
            hardness: 1.0,
            steepness: 1.0,
            replica_price: (prices.iter().sum::<f64>() / prices.len().max(1) as f64).exp(),
            best: None,
            relaxed_cost: 0.0,
        };
        for (column, nodes) in state.rentals.iter().zip(taken) {
            state.limits.shift(column, nodes);
        }
        let fixed = model.lanes.iter().filter(|lane| !free.contains(&lane.lane.workload));
        for &load in fixed.flat_map(|lane| lane.loads.iter().flatten()) {
            state.limits.shift(&watched.limits.column(load), solver.value(load));
        }
        state.start(&model.replicas.iter().map(|&(_, var)| solver.value(var)).collect_vec())?;
        Some(state)
    }

    /// Rounds the relaxation up.
    fn start(&mut self, relaxed: &[f64]) -> Option<()> {
        let mut used = vec![Usage::default(); self.pools.len()];
        for (slot, &count) in self.slots.iter().zip(relaxed) {
            used[slot.pool] = used[slot.pool].with(slot.takes, count);
            self.relaxed_cost += slot.start_costs(count);
        }
        for (pool, used) in self.pools.iter().zip(used) {
            self.relaxed_cost += pool.eased(used.width(), 1.0);
            self.bill += pool.bill(0.0);
            for (rental, sign) in pool.between(f64::NEG_INFINITY, 0.0) {
                self.limits.shift(&self.rentals[rental], sign);
            }
        }
        self.go_to_at_least(
            relaxed.iter().map(|count| (count - TOLERANCE).ceil() as i32).collect(),
        )?;
        self.price_limits();
        self.record();
        Some(())
    }

    /// Begins a cycle.
    pub fn restart(&mut self, from: Start) {
        let now = self.slots.iter().map(|slot| slot.count).collect_vec();
        let mut counts = self.best.as_ref().map_or(&now, |best| &best.1).clone();
        match from {
            Start::Last => return,
            Start::Best => {}
            Start::HourBefore => {
                let ran = self
                    .workloads
                    .iter()
                    .filter(|each| each.slots.clone().any(|slot| self.slots[slot].before > 0));
                for place in ran.flat_map(|each| each.slots.clone()) {
                    let Slot { before, allowed, .. } = &self.slots[place];
                    counts[place] = *before.clamp(allowed.start(), allowed.end());
                }
            }
        }
        if self.go_to_at_least(counts).is_none() {
            self.go_to(&now);
        }
    }

    /// Sets every count, and adds replicas until the filling finds a routing. `None` if it cannot.
    fn go_to_at_least(&mut self, mut counts: Vec<i32>) -> Option<()> {
        while let Some(short) = self.go_to(&counts) {
            let used = self.workloads[short].used.iter();
            let open =
                used.filter(|&&slot| self.slots[slot].count < *self.slots[slot].allowed.end());
            open.clone().next()?;
            open.for_each(|&slot| counts[slot] += 1);
        }
        Some(())
    }

    /// Sets every count. Returns a workload that they do not serve, if there is one.
    fn go_to(&mut self, counts: &[i32]) -> Option<usize> {
        let changes = self.slots.iter().zip(counts).map(|(slot, count)| count - slot.count);
        let changes = changes.collect_vec();
        for (slot, &change) in changes.iter().enumerate().filter(|(_, change)| **change != 0) {
            let step = self.step(slot, change);
            self.shift_limits(step);
            self.charge(step);
        }
        let mut short = None;
        for (place, Workload { slots, used, service }) in self.workloads.iter_mut().enumerate() {
            *used = slots.clone().filter(|&slot| counts[slot] > 0).collect();
            slots.clone().for_each(|slot| service.add(&self.slots[slot].gift, changes[slot]));
            if !service.fill() {
                short = Some(place);
            }
            service.shift(&mut self.limits);
            service.keep();
            self.limits.keep();
        }
        self.limits.keep();
        short
    }

    /// Breaking a row by what one node, or one replica's work, weighs in it costs a part of a replica's price.
    fn price_limits(&mut self) {
        let mut steps = vec![0.0_f64; self.limits.len()];
        self.rentals
            .iter()
            .flatten()
            .for_each(|&(row, weight)| steps[row] = steps[row].max(weight.abs()));
        let share_of_work = 1.0 / f64::from(self.replicas().max(1));
        let step = |row: usize| if steps[row] > 0.0 { steps[row] } else { share_of_work };
        self.limits.set_penalties(|row| 0.3 * self.replica_price / step(row));
    }

    /// Begins a stage. Rows that are still broken become dearer.
    pub fn harden(&mut self, hardness: f64, steepness: f64) {
        (self.hardness, self.steepness) = (hardness, steepness);
        self.limits.raise_penalties(1.0 + 0.5 * hardness);
    }

    pub fn record(&mut self) {
        if self.limits.hold()
            && self.bill.nodes_missing == 0
            && self.best.as_ref().is_none_or(|&(best, _)| self.bill.dollars < best - 1e-7)
        {
            self.best =
                Some((self.bill.dollars, self.slots.iter().map(|slot| slot.count).collect()));
        }
    }

    pub fn replicas(&self) -> i32 {
        self.slots.iter().map(|slot| slot.count).sum()
    }

    /// How many plain moves one move costs: routing many classes takes longer.
    pub fn move_cost(&self) -> usize {
        let paths: usize = self.workloads.iter().map(|workload| workload.service.size()).sum();
        1 + paths / (40 * self.workloads.len())
    }

    /// Whether the best state costs at most this much more than the relaxation.
    pub fn is_within(&self, dollars: f64) -> bool {
        self.best.as_ref().is_some_and(|&(cost, _)| cost <= self.relaxed_cost + dollars + 1e-7)
    }

    /// The best state, less any replica that it can do without.
    pub fn into_best(mut self) -> Option<Vec<u32>> {
        let (_, counts) = self.best.take()?;
        self.go_to(&counts);
        self.trim();
        Some(self.slots.iter().map(|slot| slot.count as u32).collect())
    }
}
