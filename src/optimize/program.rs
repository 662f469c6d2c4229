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
