//! The small changes that annealing tries.

use super::limits::Limit;
use super::state::{State, Workload};

/// The replicas that a move adds to each of a few slots of one workload.
#[derive(Default)]
struct Move {
    changes: [(usize, i32); 4],
    length: usize,
}

impl Move {
    fn add(&mut self, slot: usize, change: i32) {
        self.changes[self.length] = (slot, change);
        self.length += 1;
    }

    fn changes(&self) -> &[(usize, i32)] {
        &self.changes[..self.length]
    }
}

impl State {
    /// Takes some replicas from one workload, perhaps gives it another, and makes up the rest from
    /// one slot. Keeps the result if it costs at most `allowed` more.
    pub fn try_move(&mut self, mut dice: u64, allowed: f64) {
        // One random number is enough for all of a move's small choices.
        let mut roll = |sides: usize| {
            let product = u128::from(dice) * sides as u128;
            dice = product as u64;
            (product >> 64) as usize
        };
        let place = roll(self.workloads.len());
        let Workload { slots, used, routing } = &mut self.workloads[place];
        if used.is_empty() {
            return;
        }
        let mut tried = Move::default();
        let [first, second, third] = [(); 3].map(|()| used[roll(used.len())]);
        tried.add(first, -[1, 1, 1, 1, 2, 2, 3, 4][roll(8)].min(self.slots[first].count));
        if roll(2) == 0 && second != first {
            tried.add(second, -1);
        }
        if roll(3) == 0 {
            tried.add(slots.start + roll(slots.len()), 1);
        }
        tried.changes().iter().for_each(|&(slot, change)| self.slots[slot].carry(routing, change));
        let routed = routing.fill();
        if !routed {
            let last = if roll(3) == 0 { third } else { slots.start + roll(slots.len()) };
            let slot = &self.slots[last];
            let more = (routing.shortfall(slot.lane) / slot.speed + (1.0 - 1e-9)) as i32;
            if more <= 0 || last == first {
                return self.take_back(place, &tried);
            }
            tried.add(last, more);
            slot.carry(routing, more);
        }
        // Rows give back little, so a dear move is dropped before they are looked at.
        let relief = if self.limits.is_empty() { 0.0 } else { self.replica_price / 2.0 };
        let cost: f64 =
            tried.changes().iter().map(|&(slot, change)| self.apply(slot, change)).sum();
        let fits = tried
            .changes()
            .iter()
            .all(|&(slot, _)| self.slots[slot].count <= self.slots[slot].most);
        tried.changes().iter().for_each(|&(slot, change)| self.put(slot, -change));
        let hardness = self.hardness;
        let is_cheap = |limits: &[Limit]| {
            cost + limits.iter().map(|limit| limit.change(hardness)).sum::<f64>() <= allowed
        };
        let hopeful =
            fits && cost <= allowed + relief && (routed || self.workloads[place].routing.fill());
        if hopeful && self.make_if(place, &tried, is_cheap) {
            self.record();
        } else {
            self.take_back(place, &tried);
        }
    }

    /// Takes away each replica that no workload and no rule needs.
    pub fn trim(&mut self) {
        for place in 0..self.workloads.len() {
            for slot in self.workloads[place].used.clone() {
                let mut tried = Move::default();
                tried.add(slot, -1);
                while self.slots[slot].count > 0 {
                    let routing = &mut self.workloads[place].routing;
                    self.slots[slot].carry(routing, -1);
                    if !(routing.fill()
                        && self
                            .make_if(place, &tried, |limits| limits.iter().all(Limit::would_hold)))
                    {
                        self.take_back(place, &tried);
                        break;
                    }
                }
            }
        }
    }

    /// Makes a move that has been routed, if the rows as it would leave them are acceptable.
    fn make_if(
        &mut self,
        place: usize,
        tried: &Move,
        is_acceptable: impl Fn(&[Limit]) -> bool,
    ) -> bool {
        for &(slot, change) in tried.changes() {
            self.put(slot, change);
            self.shift_limits(slot, change);
        }
        self.workloads[place].routing.shift(&mut self.limits);
        if !is_acceptable(&self.limits) {
            self.limits.iter_mut().for_each(|limit| limit.tried = limit.level);
            tried.changes().iter().for_each(|&(slot, change)| self.put(slot, -change));
            return false;
        }
        self.limits.iter_mut().for_each(|limit| limit.level = limit.tried);
        let Workload { used, routing, .. } = &mut self.workloads[place];
        routing.keep();
        for &(slot, _) in tried.changes() {
            if !used.contains(&slot) {
                used.push(slot);
            }
        }
        used.retain(|&slot| self.slots[slot].count > 0);
        true
    }

    fn take_back(&mut self, place: usize, tried: &Move) {
        let routing = &mut self.workloads[place].routing;
        tried.changes().iter().for_each(|&(slot, change)| self.slots[slot].carry(routing, -change));
    }
}
