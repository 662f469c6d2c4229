//! The replicas as annealing moves them. Every state covers every workload.

use super::Annealing;
use super::limits::{Column, Limit, Watched};
use super::nodes::{self, Staircase, Usage};
use super::routing::Routing;
use crate::optimize::model::PeriodModel;
use crate::optimize::solver::{Solver, TOLERANCE};

/// One of the model's replica variables.
pub(super) struct Slot {
    pub count: i32,
    pub most: i32,
    pool: usize,
    takes: Usage,
    /// Its lane within its workload, and its capacity there.
    pub lane: usize,
    pub speed: f64,
    column: Column,
    /// The replicas that ran an hour before, and the cost of each one started beyond them.
    before: i32,
    start_cost: f64,
}

pub(super) struct Workload {
    pub slots: std::ops::Range<usize>,
    /// The slots that have replicas.
    pub used: Vec<usize>,
    pub routing: Routing,
}

impl Slot {
    /// Gives its lane the capacity of so many more replicas.
    pub fn carry(&self, routing: &mut Routing, replicas: i32) {
        routing.capacity[self.lane] += self.speed * f64::from(replicas);
    }
}

pub(super) struct State {
    pub slots: Vec<Slot>,
    pub workloads: Vec<Workload>,
    pools: Vec<Staircase>,
    rentals: Vec<Column>,
    pub limits: Vec<Limit>,
    /// From 0, where GPUs cost the relaxation's prices, to 1, where only whole nodes do.
    pub hardness: f64,
    steepness: f64,
    start_costs: f64,
    best: Option<(f64, Vec<i32>)>,
    relaxed_cost: f64,
    /// What the GPUs of a typical replica cost an hour: the scale of a move.
    pub replica_price: f64,
}

impl State {
    pub fn new(
        model: &PeriodModel,
        solver: &Solver,
        watched: &Watched,
        free: &[usize],
        plan: Annealing,
    ) -> Option<Self> {
        let problem = model.problem;
        let mut taken = vec![0.0; model.rentals.len()];
        let mut pools = indexmap::IndexMap::new();
        let mut slots = Vec::new();
        for (place, lane) in model.lanes.iter().enumerate() {
            for &(id, var) in model.replicas_on(lane) {
                let choice = &problem.choices[id];
                let entry = pools.entry(choice.pool);
                let pool = entry.index();
                entry.or_insert_with(|| Staircase::new(model, solver, choice.pool, &mut taken));
                let node = problem.pools[choice.pool].gpus_per_node;
                slots.push(Slot {
                    count: 0,
                    most: solver.bounds(var).1 as i32,
                    pool,
                    takes: Usage::of(problem.deployment(id).footprint, node),
                    lane: place - model.workloads[lane.lane.workload].start,
                    speed: choice.speed,
                    column: watched.column(var),
                    before: plan.before.map_or(0, |fleet| fleet.replicas_of(id) as i32),
                    start_cost: plan.before.map_or(0.0, |_| plan.start_cost * problem.worth(id)),
                });
            }
        }
        let limits = Limit::all(watched, solver);
        let workloads = free.iter().map(|&id| {
            let lanes = model.lanes_of(id);
            let slots = lanes.first().map_or(0, |lane| lane.replicas.start)
                ..lanes.last().map_or(0, |lane| lane.replicas.end);
            Workload {
                slots,
                used: Vec::new(),
                routing: Routing::new(model, solver, watched, &limits, id),
            }
        });
        let in_use = model.replicas.iter().filter(|&&(_, var)| solver.value(var) > TOLERANCE);
        let prices: Vec<_> = in_use.map(|&(id, _)| problem.worth(id).ln()).collect();
        let mut state = Self {
            slots,
            workloads: workloads.collect(),
            pools: pools.into_values().collect(),
            rentals: nodes::columns(model, watched),
            limits,
            hardness: 1.0,
            steepness: 1.0,
            start_costs: 0.0,
            best: None,
            relaxed_cost: 0.0,
            replica_price: (prices.iter().sum::<f64>() / prices.len().max(1) as f64).exp(),
        };
        for (column, nodes) in state.rentals.iter().zip(taken) {
            shift(&mut state.limits, column, nodes);
        }
        let fixed = model.lanes.iter().filter(|lane| !free.contains(&lane.lane.workload));
        for &load in fixed.flat_map(|lane| lane.loads.iter().flatten()) {
            shift(&mut state.limits, &watched.column(load), solver.value(load));
        }
        state
            .start(&model.replicas.iter().map(|&(_, var)| solver.value(var)).collect::<Vec<_>>())?;
        Some(state)
    }

    /// Rounds the relaxation up, and adds replicas until the filling finds a routing.
    fn start(&mut self, relaxed: &[f64]) -> Option<()> {
        let mut used = vec![Usage::default(); self.pools.len()];
        for (slot, count) in self.slots.iter().zip(relaxed) {
            used[slot.pool] = used[slot.pool].with(slot.takes, *count);
            self.relaxed_cost += slot.start_cost * (count - f64::from(slot.before)).max(0.0);
        }
        for (pool, used) in self.pools.iter().zip(used) {
            self.relaxed_cost += pool.eased(used.width(), 1.0);
            for (rental, sign) in pool.between(f64::NEG_INFINITY, 0.0) {
                shift(&mut self.limits, &self.rentals[rental], sign);
            }
        }
        let mut counts: Vec<_> =
            relaxed.iter().map(|count| (count - TOLERANCE).ceil() as i32).collect();
        while let Some(short) = self.go_to(&counts) {
            let open = self.workloads[short]
                .used
                .iter()
                .filter(|&&slot| self.slots[slot].count < self.slots[slot].most);
            open.clone().next()?;
            open.for_each(|&slot| counts[slot] += 1);
        }
        self.price_limits();
        self.record();
        Some(())
    }

    /// Sets every count. Returns a workload that they do not cover, if there is one.
    fn go_to(&mut self, counts: &[i32]) -> Option<usize> {
        for (slot, count) in counts.iter().enumerate() {
            let change = count - self.slots[slot].count;
            self.put(slot, change);
            self.shift_limits(slot, change);
        }
        let mut short = None;
        for (place, Workload { slots, used, routing }) in self.workloads.iter_mut().enumerate() {
            *used = slots.clone().filter(|&slot| counts[slot] > 0).collect();
            routing.capacity.fill(0.0);
            used.iter().for_each(|&slot| self.slots[slot].carry(routing, counts[slot]));
            if !routing.fill() {
                short = Some(place);
            }
            routing.shift(&mut self.limits);
            routing.keep();
        }
        self.limits.iter_mut().for_each(|limit| limit.level = limit.tried);
        short
    }

    /// Breaking a row starts at twice the relaxation's price, and a part of a replica's.
    fn price_limits(&mut self) {
        let mut steps = vec![0.0_f64; self.limits.len()];
        let columns = self.slots.iter().map(|slot| &slot.column).chain(&self.rentals);
        columns.flatten().for_each(|&(row, weight)| steps[row] = steps[row].max(weight.abs()));
        let share_of_work = 1.0 / f64::from(self.replicas().max(1));
        for (limit, step) in self.limits.iter_mut().zip(steps) {
            let step = if step > 0.0 { step } else { share_of_work };
            limit.penalty = 2.0 * limit.price + 0.3 * self.replica_price / step;
        }
    }

    /// Begins a stage. Rows that are still broken become dearer.
    pub fn harden(&mut self, hardness: f64, steepness: f64) {
        (self.hardness, self.steepness) = (hardness, steepness);
        for limit in self.limits.iter_mut().filter(|limit| limit.is_broken()) {
            limit.penalty *= 1.0 + 0.5 * hardness;
        }
    }

    /// Changes a count, and returns what that costs, rows aside.
    pub fn apply(&mut self, place: usize, change: i32) -> f64 {
        let slot = &self.slots[place];
        let pool = &self.pools[slot.pool];
        let (from, to) = (pool.used.width(), pool.used.with(slot.takes, change.into()).width());
        let nodes = pool.eased(to, self.steepness) - pool.eased(from, self.steepness);
        let cost = (1.0 - self.hardness) * pool.gpu_price * (to - from) + self.hardness * nodes;
        let starts = self.start_costs;
        self.put(place, change);
        cost + self.start_costs - starts
    }

    pub fn put(&mut self, place: usize, change: i32) {
        let slot = &mut self.slots[place];
        let started =
            (slot.count + change - slot.before).max(0) - (slot.count - slot.before).max(0);
        self.start_costs += slot.start_cost * f64::from(started);
        slot.count += change;
        let used = &mut self.pools[slot.pool].used;
        *used = used.with(slot.takes, change.into());
    }

    /// Adds to the rows' levels a change that has just been put.
    pub fn shift_limits(&mut self, place: usize, change: i32) {
        let slot = &self.slots[place];
        let pool = &self.pools[slot.pool];
        shift(&mut self.limits, &slot.column, f64::from(change));
        for (rental, sign) in
            pool.between(pool.used.with(slot.takes, (-change).into()).width(), pool.used.width())
        {
            shift(&mut self.limits, &self.rentals[rental], sign);
        }
    }

    pub fn record(&mut self) {
        if !self.limits.iter().any(Limit::is_broken)
            && let Some(rent) = self.pools.iter().map(Staircase::cost).sum::<Option<f64>>()
            && self.best.as_ref().is_none_or(|&(best, _)| rent + self.start_costs < best - 1e-9)
        {
            self.best =
                Some((rent + self.start_costs, self.slots.iter().map(|slot| slot.count).collect()));
        }
    }

    pub fn replicas(&self) -> i32 {
        self.slots.iter().map(|slot| slot.count).sum()
    }

    /// How many plain moves one move costs: routing many classes takes longer.
    pub fn move_cost(&self) -> usize {
        let paths: usize = self.workloads.iter().map(|workload| workload.routing.size()).sum();
        1 + paths / (40 * self.workloads.len())
    }

    /// Whether the best state costs at most this much more than the relaxation.
    pub fn is_within(&self, dollars: f64) -> bool {
        self.best.as_ref().is_some_and(|&(cost, _)| cost <= self.relaxed_cost + dollars + 1e-9)
    }

    /// The best state, less any replica that it can do without.
    pub fn into_best(mut self) -> Option<Vec<u32>> {
        let (_, counts) = self.best.take()?;
        self.go_to(&counts);
        self.trim();
        Some(self.slots.iter().map(|slot| slot.count as u32).collect())
    }
}

fn shift(limits: &mut [Limit], column: &Column, amount: f64) {
    for &(row, weight) in column {
        limits[row].tried += weight * amount;
    }
}
