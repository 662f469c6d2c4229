//! Exact bin packing for many items of a few sizes.
//!
//! First fit settles sizes that divide one another. For the rest, the best fractional packing
//! bounds the answer and places nearly every item, and a search places those that are left.

use std::collections::{BTreeMap, BTreeSet};

use nalgebra::{DMatrix, DVector};

/// A number of items of each size.
type Counts = Vec<u64>;

/// Whether items, counted by size, fit in `bins` bins of size `capacity`. No item is larger.
pub(super) fn fit(items: &BTreeMap<u64, u64>, bins: u64, capacity: u64) -> bool {
    if items.iter().map(|(size, count)| size * count).sum::<u64>() > bins * capacity {
        return false;
    }
    // Items of size 1 fill any room that the others leave.
    let (sizes, counts): (_, Counts) =
        items.iter().rev().filter(|&(&size, &count)| size > 1 && count > 0).unzip();
    let shape = Shape { sizes, capacity };
    shape.first_fit(counts.clone()) <= bins || shape.fit_exactly(&counts, bins)
}

struct Shape {
    /// Largest first.
    sizes: Vec<u64>,
    capacity: u64,
}

/// The best packing when bins may be used in part.
struct Fractional {
    /// Ways to fill a bin, and how often each is used.
    fills: Vec<(Counts, f64)>,
    /// What an item of each size weighs. No bin holds more than 1.
    weights: Vec<f64>,
}

impl Shape {
    /// The bins that first fit, largest first, takes.
    fn first_fit(&self, mut left: Counts) -> u64 {
        let mut bins = 0;
        loop {
            let mut room = self.capacity;
            let fill: Counts = std::iter::zip(&self.sizes, &left)
                .map(|(size, &left)| {
                    let taken = left.min(room / size);
                    room -= taken * size;
                    taken
                })
                .collect();
            let Some(times) = repeats(&fill, &left) else { return bins };
            take(&mut left, &fill, times);
            bins += times;
        }
    }

    fn fit_exactly(&self, counts: &Counts, bins: u64) -> bool {
        let Fractional { fills, weights } = self.fractional(counts);
        if too_heavy(counts, &weights, bins) {
            return false;
        }
        // Rounding down nearly always works. Giving the search more, in the end all, keeps it exact.
        let mut held_back = 0;
        loop {
            let (mut left, mut used) = (counts.clone(), 0);
            for (fill, times) in &fills {
                let times = (*times as u64).saturating_sub(held_back).min(bins - used);
                take(&mut left, fill, times);
                used += times;
            }
            if self.search(left, bins - used, &weights) {
                return true;
            }
            if used == 0 {
                return false;
            }
            held_back = held_back * 2 + 1;
        }
    }

    /// Gilmore and Gomory's column generation. Any weights that it returns are a valid bound.
    fn fractional(&self, counts: &Counts) -> Fractional {
        const MOST_PIVOTS: usize = 500;
        let n = self.sizes.len();
        let column = |counts: &Counts| DVector::from_fn(n, |size, _| counts[size] as f64);
        let mut basis: Vec<Counts> = (0..n)
            .map(|only| {
                (0..n).map(|i| u64::from(i == only) * (self.capacity / self.sizes[i])).collect()
            })
            .collect();
        let mut best = Fractional { fills: Vec::new(), weights: vec![0.0; n] };
        for _ in 0..MOST_PIVOTS {
            let matrix = DMatrix::from_fn(n, n, |size, fill| basis[fill][size] as f64);
            let Some(inverse) = matrix.try_inverse() else { break };
            let times = &inverse * column(counts);
            let prices: Vec<f64> = inverse.row_sum().iter().map(|price| price.max(0.0)).collect();
            let (value, fill) = self.most_valuable_fill(&prices);
            best = Fractional {
                fills: basis.iter().cloned().zip(times.iter().copied()).collect(),
                weights: prices.iter().map(|price| price / value.max(1.0)).collect(),
            };
            let direction = &inverse * column(&fill);
            let leaving = (0..n)
                .filter(|&row| direction[row] > 1e-9)
                .min_by(|&a, &b| (times[a] / direction[a]).total_cmp(&(times[b] / direction[b])));
            match leaving {
                Some(row) if value > 1.0 + 1e-12 => basis[row] = fill,
                _ => break,
            }
        }
        best
    }

    /// The unbounded knapsack.
    fn most_valuable_fill(&self, prices: &[f64]) -> (f64, Counts) {
        let mut best = vec![(0.0, vec![0; prices.len()])];
        for room in 1..=self.capacity as usize {
            let mut here = best[room - 1].clone();
            for (index, &size) in self.sizes.iter().enumerate() {
                if let Some((value, fill)) = room.checked_sub(size as usize).map(|rest| &best[rest])
                    && value + prices[index] > here.0
                {
                    here = (value + prices[index], fill.clone());
                    here.1[index] += 1;
                }
            }
            best.push(here);
        }
        best.swap_remove(self.capacity as usize)
    }

    /// Tries every way to fill each bin in turn.
    fn search(&self, counts: Counts, bins: u64, weights: &[f64]) -> bool {
        let mut open = BTreeSet::from([counts]);
        for bins_left in (0..=bins).rev() {
            open.retain(|left| !too_heavy(left, weights, bins_left));
            if open.iter().any(|left| self.first_fit(left.clone()) <= bins_left) {
                return true;
            }
            open = open.into_iter().flat_map(|left| self.after_one_bin(left)).collect();
        }
        false
    }

    /// What may be left once a bin has taken the largest item, and then more until none fits.
    fn after_one_bin(&self, mut left: Counts) -> impl Iterator<Item = Counts> {
        let mut room = self.capacity;
        if let Some(largest) = left.iter().position(|&count| count > 0) {
            left[largest] -= 1;
            room -= self.sizes[largest];
        }
        let mut partial = vec![(left, room)];
        for (index, &size) in self.sizes.iter().enumerate() {
            let choices = partial.into_iter().flat_map(|(left, room)| {
                (0..=left[index].min(room / size)).map(move |taken| {
                    let mut left = left.clone();
                    left[index] -= taken;
                    (left, room - taken * size)
                })
            });
            partial = choices.collect();
        }
        let is_full = |(left, room): &(Counts, u64)| {
            left.iter().zip(&self.sizes).all(|(&count, size)| count == 0 || size > room)
        };
        partial.into_iter().filter(is_full).map(|(left, _)| left)
    }
}

/// How many bins can be filled this way; `None` for an empty fill.
fn repeats(fill: &Counts, left: &Counts) -> Option<u64> {
    left.iter().zip(fill).filter_map(|(left, &each)| left.checked_div(each)).min()
}

fn take(left: &mut Counts, fill: &Counts, times: u64) {
    for (left, each) in left.iter_mut().zip(fill) {
        *left = left.saturating_sub(each * times);
    }
}

fn too_heavy(counts: &Counts, weights: &[f64], bins: u64) -> bool {
    let weight: f64 = counts.iter().zip(weights).map(|(&count, each)| count as f64 * each).sum();
    weight > bins as f64 + 1e-6
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// Tries every item in every bin.
    fn fits_by_brute_force(items: &[u64], rooms: &mut [u64]) -> bool {
        let Some((&item, rest)) = items.split_first() else { return true };
        (0..rooms.len()).any(|bin| {
            if rooms[bin] < item || rooms[..bin].contains(&rooms[bin]) {
                return false;
            }
            rooms[bin] -= item;
            let fits = fits_by_brute_force(rest, rooms);
            rooms[bin] += item;
            fits
        })
    }

    fn counted(items: impl IntoIterator<Item = (u64, u64)>) -> BTreeMap<u64, u64> {
        let mut counts = BTreeMap::new();
        for (size, count) in items {
            *counts.entry(size).or_default() += count;
        }
        counts
    }

    #[test]
    fn agrees_with_brute_force() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..5000 {
            let capacity = rng.random_range(3..=18);
            let largest = rng.random_range(capacity / 2..=capacity);
            let mut items: Vec<u64> =
                (0..rng.random_range(0..=12)).map(|_| rng.random_range(1..=largest)).collect();
            items.sort_by(|a, b| b.cmp(a));
            let bins = items.iter().sum::<u64>().div_ceil(capacity) + rng.random_range(0..=1);
            assert_eq!(
                fit(&counted(items.iter().map(|&size| (size, 1))), bins, capacity),
                fits_by_brute_force(&items, &mut vec![capacity; bins as usize]),
                "{items:?} in {bins} bins of {capacity}"
            );
        }
    }

    #[test]
    fn finds_a_hidden_packing_of_a_vast_fleet() {
        let mut rng = ChaCha8Rng::seed_from_u64(2);
        for _ in 0..500 {
            let capacity = [6, 7, 8, 10, 12, 16, 72][rng.random_range(0..7)];
            let (mut items, mut bins) = (Vec::new(), 0);
            for _ in 0..4 {
                let times = rng.random_range(1..=5000);
                let mut room = capacity;
                while room >= 2 {
                    let size = rng.random_range(2..=room.min(8));
                    items.push((size, times));
                    room -= size;
                }
                bins += times;
            }
            assert!(fit(&counted(items.clone()), bins, capacity), "{items:?} in {capacity}");
        }
    }

    #[test]
    fn counting_gpus_is_not_enough() {
        // Nodes of 8 hold 4 + 4, 4 + 3 or 3 + 3, so two replicas each.
        let items = counted([(4, 1001), (3, 1000)]);
        assert!(!fit(&items, 1000, 8));
        assert!(fit(&items, 1001, 8));
    }
}
