//! The period's rules that annealing sees only as rows, each with a price on breaking it.

use crate::optimize::program::{Column, Rows};
use crate::optimize::solver::{Solver, TOLERANCE};

/// One row, which is kept while its level is at most zero.
struct Limit {
    level: f64,
    /// What the move being tried adds to the level.
    change: f64,
    /// What the relaxation pays for a unit of level.
    price: f64,
    /// What a unit above zero costs. It rises while the row stays broken.
    penalty: f64,
}

pub(super) struct Limits {
    rows: Vec<Limit>,
    /// The rows that the move being tried changes.
    touched: Vec<usize>,
    /// What the relaxation pays for the loads that it moves. Its price of a GPU covers the nodes.
    moved: f64,
    broken: usize,
}

impl Limits {
    pub fn new(rows: &Rows, solver: &Solver) -> Self {
        let limit = |&(row, level)| Limit {
            level,
            change: 0.0,
            price: solver.price(row).abs(),
            penalty: 0.0,
        };
        let rows: Vec<_> = rows.constants.iter().map(limit).collect();
        let broken = rows.iter().filter(|limit| is_broken(limit.level)).count();
        Self { rows, touched: Vec::new(), moved: 0.0, broken }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// What the relaxation pays for one unit of a variable's weight in these rows.
    pub fn price(&self, column: &Column) -> f64 {
        column.iter().map(|&(row, weight)| self.rows[row].price * weight).sum()
    }

    /// Breaking a row starts at twice the relaxation's price, and `extra` of it.
    pub fn set_penalties(&mut self, extra: impl Fn(usize) -> f64) {
        for (row, limit) in self.rows.iter_mut().enumerate() {
            limit.penalty = 2.0 * limit.price + extra(row);
        }
    }

    pub fn raise_penalties(&mut self, factor: f64) {
        for limit in self.rows.iter_mut().filter(|limit| is_broken(limit.level)) {
            limit.penalty *= factor;
        }
    }

    /// Adds so much of a load to the move being tried.
    pub fn shift_load(&mut self, column: &Column, amount: f64) {
        self.moved += self.price(column) * amount;
        self.shift(column, amount);
    }

    /// Adds so much of a variable to the move being tried.
    pub fn shift(&mut self, column: &Column, amount: f64) {
        for &(row, weight) in column {
            if !self.touched.contains(&row) {
                self.touched.push(row);
            }
            self.rows[row].change += weight * amount;
        }
    }

    /// What the move being tried adds, between the relaxation's view at 0 and the truth at 1.
    pub fn cost(&self, hardness: f64) -> f64 {
        let penalties = self.touched.iter().map(|&row| {
            let Limit { level, change, penalty, .. } = self.rows[row];
            penalty * ((level + change).max(0.0) - level.max(0.0))
        });
        (1.0 - hardness) * self.moved + hardness * penalties.sum::<f64>()
    }

    /// How much of a variable the rows allow, after the move being tried.
    pub fn room_for(&self, column: &Column) -> f64 {
        let room = |&(row, weight): &(usize, f64)| {
            -(self.rows[row].level + self.rows[row].change) / weight
        };
        column.iter().map(room).fold(f64::INFINITY, f64::min)
    }

    pub fn hold(&self) -> bool {
        self.broken == 0
    }

    /// Whether the rows that the move being tried changes would hold after it.
    pub fn would_hold(&self) -> bool {
        !self.touched.iter().any(|&row| is_broken(self.rows[row].level + self.rows[row].change))
    }

    pub fn keep(&mut self) {
        self.moved = 0.0;
        for row in self.touched.drain(..) {
            let limit = &mut self.rows[row];
            self.broken -= usize::from(is_broken(limit.level));
            limit.level += std::mem::take(&mut limit.change);
            self.broken += usize::from(is_broken(limit.level));
        }
    }

    pub fn take_back(&mut self) {
        self.moved = 0.0;
        self.touched.drain(..).for_each(|row| self.rows[row].change = 0.0);
    }
}

pub(super) fn is_broken(level: f64) -> bool {
    level > TOLERANCE / 100.0
}
