//! The small changes that annealing tries.

use super::limits::Limits;
use super::state::{State, Workload};

/// The slots from which a move may make up what it took away.
const MAKE_UPS: usize = 2;

/// A change to one slot's count, with the GPUs that its pool used before and after.
#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    slot: usize,
    change: i32,
    from: f64,
    to: f64,
    start_costs: f64,
}

/// Steps in one workload that have been taken, and may yet be taken back.
#[derive(Default)]
struct Move {
    workload: usize,
    steps: [Step; 3 + MAKE_UPS],
    length: usize,
    /// What they cost at the present hardness, rows aside.
    cost: f64,
}

impl Move {
    fn steps(&self) -> &[Step] {
        &self.steps[..self.length]
    }
}

impl State {
    /// Takes some replicas from one workload, perhaps gives it another, and makes up the rest.
    /// Keeps the result if it costs at most `allowed` more.
    pub fn try_move(&mut self, mut dice: u64, allowed: f64) {
        // One random number is enough for all of a move's small choices.
        let mut roll = |sides: usize| {
            let product = u128::from(dice) * sides as u128;
            dice = product as u64;
            (product >> 64) as usize
        };
        let mut tried = Move { workload: roll(self.workloads.len()), ..Move::default() };
        let Workload { slots, used, .. } = &self.workloads[tried.workload];
        if used.is_empty() {
            return;
        }
        let [first, second, third] = [(); 3].map(|()| used[roll(used.len())]);
        let proposed = [(); 1 + MAKE_UPS].map(|()| slots.start + roll(slots.len()));
        let fewer = [1, 1, 1, 1, 2, 2, 3, 4][roll(8)].min(self.slots[first].count);
        self.take(&mut tried, first, -fewer);
        if roll(2) == 0 && second != first {
            self.take(&mut tried, second, -1);
        }
        if roll(3) == 0 {
            self.take(&mut tried, proposed[MAKE_UPS], 1);
        }
        // Rows give back little, so a dear move is dropped before they are looked at.
        let ceiling = allowed + if self.limits.len() > 0 { self.replica_price / 2.0 } else { 0.0 };
        let mut make_ups = 0;
        while tried.cost <= ceiling {
            let service = &mut self.workloads[tried.workload].service;
            if service.fill() {
                let (cost, hardness) = (tried.cost, self.hardness);
                if self.keep_if(&tried, |limits| cost + limits.cost(hardness) <= allowed) {
                    self.record();
                }
                return;
            }
            let slot = if roll(3) == 0 { third } else { proposed[make_ups] };
            let more = service.shortfall(&self.slots[slot].gift);
            if more <= 0 || slot == first || make_ups == MAKE_UPS {
                break;
            }
            self.take(&mut tried, slot, more);
            make_ups += 1;
        }
        self.take_back(&tried);
    }

    /// Takes away each replica that no workload and no rule needs.
    pub fn trim(&mut self) {
        for workload in 0..self.workloads.len() {
            for slot in self.workloads[workload].used.clone() {
                while self.slots[slot].count > *self.slots[slot].allowed.start() {
                    let mut tried = Move { workload, ..Move::default() };
                    self.take(&mut tried, slot, -1);
                    let served = self.workloads[workload].service.fill();
                    if !self.keep_if(&tried, |limits| served && limits.would_hold()) {
                        break;
                    }
                }
            }
        }
    }

    /// Changes a slot's count and its pool's use.
    pub fn step(&mut self, place: usize, change: i32) -> Step {
        let slot = &mut self.slots[place];
        let used = &mut self.pools[slot.pool].used;
        let (from, start_costs) = (used.width(), slot.start_costs(slot.count.into()));
        *used = used.with(slot.takes, change.into());
        slot.count += change;
        let start_costs = slot.start_costs(slot.count.into()) - start_costs;
        Step { slot: place, change, from, to: used.width(), start_costs }
    }

    pub fn shift_limits(&mut self, Step { slot, from, to, .. }: Step) {
        for (rental, sign) in self.pools[self.slots[slot].pool].between(from, to) {
            self.limits.shift(&self.rentals[rental], sign);
        }
    }

    pub fn charge(&mut self, step: Step) {
        let pool = &self.pools[self.slots[step.slot].pool];
        self.bill += pool.bill(step.to) - pool.bill(step.from);
        self.bill.dollars += step.start_costs;
    }

    fn take(&mut self, tried: &mut Move, place: usize, change: i32) {
        let step @ Step { from, to, .. } = self.step(place, change);
        let slot = &self.slots[place];
        self.workloads[tried.workload].service.add(&slot.gift, change);
        let pool = &self.pools[slot.pool];
        let nodes = pool.eased(to, self.steepness) - pool.eased(from, self.steepness);
        let gpus = pool.gpu_price * (to - from);
        tried.cost += (1.0 - self.hardness) * gpus + self.hardness * nodes + step.start_costs;
        if !slot.allowed.contains(&slot.count) {
            tried.cost = f64::INFINITY;
        }
        tried.steps[tried.length] = step;
        tried.length += 1;
    }

    /// Keeps a move that has been routed, if the rows as it would leave them are acceptable.
    fn keep_if(&mut self, tried: &Move, is_acceptable: impl Fn(&Limits) -> bool) -> bool {
        tried.steps().iter().for_each(|&step| self.shift_limits(step));
        self.workloads[tried.workload].service.shift(&mut self.limits);
        if !is_acceptable(&self.limits) {
            self.limits.take_back();
            self.take_back(tried);
            return false;
        }
        self.limits.keep();
        tried.steps().iter().for_each(|&step| self.charge(step));
        let Workload { used, service, .. } = &mut self.workloads[tried.workload];
        service.keep();
        for step in tried.steps() {
            if !used.contains(&step.slot) {
                used.push(step.slot);
            }
        }
        used.retain(|&slot| self.slots[slot].count > 0);
        true
    }

    fn take_back(&mut self, tried: &Move) {
        for &Step { slot, change, .. } in tried.steps() {
            self.step(slot, -change);
            self.workloads[tried.workload].service.add(&self.slots[slot].gift, -change);
        }
    }
}
