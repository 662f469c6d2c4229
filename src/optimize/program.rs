//! A linear program being written, with variables that know their column.

use std::collections::HashMap;

use good_lp::{Constraint, Expression, IntoAffineExpression, ProblemVariables, Variable, variable};

/// A variable from 0 to a finite limit: HiGHS can overrun its time limit on an unbounded one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Var {
    pub column: usize,
    pub variable: Variable,
}

/// A constraint's place, for reading its price.
#[derive(Debug, Clone, Copy)]
pub(super) struct Row(pub usize);

/// Variables and constraints. Which variables are whole numbers is said when solving, since one
/// program is solved both relaxed and whole.
#[derive(Default)]
pub(super) struct Program {
    pub variables: ProblemVariables,
    pub constraints: Vec<Constraint>,
    /// Whether many rows only make one variable equal another.
    pub has_copies: bool,
}

impl Program {
    pub fn var(&mut self, max: f64) -> Var {
        self.var_between(0.0, max)
    }

    pub fn var_between(&mut self, min: f64, max: f64) -> Var {
        let column = self.variables.len();
        Var { column, variable: self.variables.add(variable().min(min).max(max)) }
    }

    pub fn require(&mut self, constraint: Constraint) -> Row {
        self.constraints.push(constraint);
        Row(self.constraints.len() - 1)
    }

    /// The program as arrays, to minimise a cost.
    pub fn into_arrays(self, cost: &Expression) -> Arrays {
        let definitions = || self.variables.iter_variables_with_def();
        let columns: HashMap<_, _> = definitions().map(|(variable, _)| variable).zip(0..).collect();
        let mut arrays = Arrays {
            bounds: definitions().map(|(_, var)| (var.get_min(), var.get_max())).collect(),
            costs: vec![0.0; columns.len()],
            ..Arrays::default()
        };
        for (variable, weight) in cost.linear_coefficients() {
            arrays.costs[columns[&variable] as usize] = weight;
        }
        for constraint in self.constraints {
            let (sum, limit) = (constraint.expression(), -constraint.expression().constant());
            let least = if constraint.is_equality() { limit } else { f64::NEG_INFINITY };
            arrays.row_bounds.push((least, limit));
            arrays.row_starts.push(arrays.weights.len() as i32);
            for (variable, weight) in sum.linear_coefficients() {
                arrays.columns.push(columns[&variable]);
                arrays.weights.push(weight);
            }
        }
        arrays
    }
}

/// A program in the form that HiGHS reads: its rows one after another.
#[derive(Default)]
pub(super) struct Arrays {
    pub costs: Vec<f64>,
    pub bounds: Vec<(f64, f64)>,
    pub row_bounds: Vec<(f64, f64)>,
    pub row_starts: Vec<i32>,
    pub columns: Vec<i32>,
    pub weights: Vec<f64>,
}

/// A variable's weight in each of some rows.
pub(super) type Column = Vec<(usize, f64)>;

/// Some inequalities, each as a sum that is at most zero, kept aside when the program is loaded.
pub(super) struct Rows {
    pub constants: Vec<(Row, f64)>,
    columns: HashMap<Variable, Column>,
}

impl Rows {
    pub fn new(program: &Program, rows: impl IntoIterator<Item = Row>) -> Self {
        let mut kept = Self { constants: Vec::new(), columns: HashMap::new() };
        for (place, row) in rows.into_iter().enumerate() {
            let sum = program.constraints[row.0].expression();
            kept.constants.push((row, sum.constant()));
            for (variable, weight) in sum.linear_coefficients() {
                kept.columns.entry(variable).or_default().push((place, weight));
            }
        }
        kept
    }

    pub fn column(&self, var: Var) -> Column {
        self.columns.get(&var.variable).cloned().unwrap_or_default()
    }
}

/// The sum of weighted variables.
pub(super) fn weighted(terms: impl IntoIterator<Item = (f64, Var)>) -> Expression {
    let mut sum = Expression::default();
    for (weight, var) in terms {
        sum.add_mul(weight, var);
    }
    sum
}

/// The value of an expression that has no variables.
pub(super) fn known(expression: &Expression) -> Option<f64> {
    expression.linear_coefficients().next().is_none().then(|| expression.constant())
}

impl IntoAffineExpression for Var {
    type Iter = <Variable as IntoAffineExpression>::Iter;

    fn linear_coefficients(self) -> Self::Iter {
        self.variable.linear_coefficients()
    }
}

impl From<Var> for Expression {
    fn from(var: Var) -> Self {
        var.variable.into()
    }
}

impl std::ops::Mul<f64> for Var {
    type Output = Expression;

    fn mul(self, factor: f64) -> Expression {
        self.variable * factor
    }
}
