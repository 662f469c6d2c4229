//! The period's rules that annealing sees only as rows, each with a price on breaking it.

use std::collections::HashMap;

use good_lp::{Expression, IntoAffineExpression, Variable};

use crate::optimize::program::{Program, Row, Var};
use crate::optimize::solver::{Solver, TOLERANCE};

/// A variable's weight in each watched row.
pub(super) type Column = Vec<(usize, f64)>;

/// Rows over replicas, loads and rentals, kept aside when the program is loaded.
pub(in crate::optimize) struct Watched {
    rows: Vec<(Row, f64)>,
    columns: HashMap<Variable, Column>,
}

impl Watched {
    pub fn new(program: &Program, rows: &[Row]) -> Self {
        let mut watched = Self { rows: Vec::new(), columns: HashMap::new() };
        for (place, &row) in rows.iter().enumerate() {
            let at_most_zero: &Expression = program.constraints[row.0].expression();
            watched.rows.push((row, at_most_zero.constant()));
            for (variable, weight) in at_most_zero.linear_coefficients() {
                watched.columns.entry(variable).or_default().push((place, weight));
            }
        }
        watched
    }

    pub(super) fn column(&self, var: Var) -> Column {
        self.columns.get(&var.variable).cloned().unwrap_or_default()
    }
}

/// One row, which is kept while its level is at most zero.
pub(super) struct Limit {
    pub level: f64,
    /// The level under the move being tried.
    pub tried: f64,
    /// What the relaxation pays for a unit of level.
    pub price: f64,
    /// What a unit above zero costs. It rises while the row stays broken.
    pub penalty: f64,
}

impl Limit {
    pub fn all(watched: &Watched, solver: &Solver) -> Vec<Self> {
        let limit = |&(row, level): &(Row, f64)| Self {
            level,
            tried: level,
            price: solver.price(row).abs(),
            penalty: 0.0,
        };
        watched.rows.iter().map(limit).collect()
    }

    pub fn is_broken(&self) -> bool {
        self.level > TOLERANCE / 100.0
    }

    pub fn would_hold(&self) -> bool {
        self.tried <= TOLERANCE / 100.0
    }

    /// What the move being tried adds, between the relaxation's view at 0 and the truth at 1.
    pub fn change(&self, hardness: f64) -> f64 {
        let broken = self.tried.max(0.0) - self.level.max(0.0);
        (1.0 - hardness) * self.price * (self.tried - self.level) + hardness * self.penalty * broken
    }
}
