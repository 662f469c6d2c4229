//! The order in which a best-first search takes its branches.

use std::cmp::Ordering;

/// An item that a `BinaryHeap` gives out cheapest first.
pub(in crate::optimize) struct Cheapest<T> {
    pub cost: f64,
    pub item: T,
}

impl<T> Ord for Cheapest<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.cost.total_cmp(&self.cost)
    }
}

impl<T> PartialOrd for Cheapest<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Cheapest<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T> Eq for Cheapest<T> {}
