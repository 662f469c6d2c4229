//! A program loaded into HiGHS, to be solved again and again as its bounds change.
//!
//! good_lp writes the program. Changing bounds, reading a MILP's bound and stopping on an
//! interrupt need HiGHS's C interface, so this is the one file with unsafe code.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;

use good_lp::{Expression, IntoAffineExpression};
use highs_sys as ffi;

use super::Error;
use super::clock::Clock;
use super::program::{Arrays, Program, Row, Rows, Var};

/// How far from a whole number a value may be, and how far a row may be broken. The plan's check
/// allows ten times as much.
pub(super) const TOLERANCE: f64 = 1e-7;

/// HiGHS's number for approximate edge weights.
const DEVEX: i32 = 1;

/// A minimisation that keeps its basis from one solve to the next.
pub(super) struct Solver<'a> {
    model: highs::Model,
    /// HiGHS holds its address.
    watch: Box<Watch<'a>>,
    bounds: Vec<(f64, f64)>,
    /// The bounds that each change replaced, for undoing it.
    trail: Vec<(usize, (f64, f64))>,
    values: Vec<f64>,
    reduced_costs: Vec<f64>,
    prices: Vec<f64>,
    /// The relaxations solved so far.
    pub solves: usize,
}

/// The state of the bounds at some moment.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

/// When a MILP search stops.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub relative_gap: f64,
    pub absolute_gap: f64,
    /// The simplex iterations after which the search gives up.
    pub iterations: i64,
    /// Whether it goes on past them until it has a solution.
    pub must_solve: bool,
}

/// What a MILP search found.
pub(super) struct Searched {
    /// Whether the solver's values hold a solution.
    pub solved: bool,
    /// No solution costs less; infinite if there is none.
    pub bound: f64,
}

impl<'a> Solver<'a> {
    pub fn new(mut program: Program, cost: Expression, clock: &'a Clock) -> Result<Self, Error> {
        // This column carries the constant. HiGHS also skips the rows of a program that has none.
        let one = program.var_between(1.0, 1.0);
        let cost = one * cost.constant() + cost;
        let presolves = program.has_copies && program.variables.len() > 3000;
        let arrays = program.into_arrays(&cost);
        let watch = Box::new(Watch { clock, limits: Cell::new(None) });
        let mut model = load(&arrays, &watch)?;
        let (bounds, rows) = (arrays.bounds, arrays.row_bounds.len());
        // One thread gives the same bits on every run; rayon runs many solves at once instead.
        model.set_option("threads", 1);
        model.set_option("primal_feasibility_tolerance", TOLERANCE / 10.0);
        model.set_option("mip_feasibility_tolerance", TOLERANCE);
        // Exact edge weights cost more than they save, and so does presolve with no copies to merge.
        model.set_option("presolve", if presolves { "on" } else { "off" });
        model.set_option("simplex_dual_edge_weight_strategy", DEVEX);
        let values = vec![0.0; bounds.len()];
        let (reduced_costs, prices) = (values.clone(), vec![0.0; rows]);
        Ok(Self {
            model,
            watch,
            bounds,
            trail: Vec::new(),
            values,
            reduced_costs,
            prices,
            solves: 0,
        })
    }

    pub fn columns(&self) -> usize {
        self.bounds.len()
    }

    pub fn value(&self, var: Var) -> f64 {
        self.values[var.column]
    }

    pub fn count(&self, var: Var) -> u32 {
        self.value(var).round() as u32
    }

    pub fn is_whole(&self, var: Var) -> bool {
        (self.value(var) - self.value(var).round()).abs() <= TOLERANCE
    }

    /// What one more of a variable would cost in the last relaxation.
    pub fn reduced_cost(&self, var: Var) -> f64 {
        self.reduced_costs[var.column]
    }

    /// What raising a row's right-hand side by one would cost in the last relaxation.
    pub fn price(&self, row: Row) -> f64 {
        self.prices[row.0]
    }

    /// What one unit of a variable pays some rows, at the last relaxation's prices.
    pub fn charge(&self, rows: &Rows, var: Var) -> f64 {
        let column = rows.column(var).into_iter();
        column.map(|(row, weight)| weight * self.price(rows.constants[row].0).abs()).sum()
    }

    pub fn bounds(&self, var: Var) -> (f64, f64) {
        self.bounds[var.column]
    }

    pub fn at_least(&mut self, var: Var, min: f64) {
        let (_, max) = self.bounds(var);
        self.bound(var, min.min(max), max);
    }

    pub fn at_most(&mut self, var: Var, max: f64) {
        let (min, _) = self.bounds(var);
        self.bound(var, min, max.max(min));
    }

    pub fn bound(&mut self, var: Var, min: f64, max: f64) {
        if self.bounds(var) != (min, max) {
            self.trail.push((var.column, self.bounds(var)));
            self.set_bounds(var.column, (min, max));
        }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.trail.len())
    }

    /// Puts back the bounds as they stood at a mark.
    pub fn undo(&mut self, Mark(length): Mark) {
        for (column, bounds) in self.trail.split_off(length).into_iter().rev() {
            self.set_bounds(column, bounds);
        }
    }

    /// Solves with no variable held to a whole number. `None` if that is infeasible.
    pub fn relax(&mut self) -> Result<Option<f64>, Error> {
        self.solves += 1;
        let mut status = self.run(ffi::kHighsCallbackSimplexInterrupt, None)?;
        if !is_settled(status) && !self.watch.clock.is_up() {
            // A stale basis can stall the simplex; a cold start settles it.
            // SAFETY: the model is live.
            unsafe { ffi::Highs_clearSolver(self.model.as_mut_ptr()) };
            status = self.run(ffi::kHighsCallbackSimplexInterrupt, None)?;
        }
        match status {
            ffi::MODEL_STATUS_OPTIMAL => Ok(Some(self.read())),
            _ if is_settled(status) => Ok(None),
            _ if self.watch.clock.is_up() => Err(Error::TimeLimit),
            _ => Err(Error::Solver(format!("a relaxation ended with status {status}"))),
        }
    }

    /// Solves with these variables whole.
    pub fn search(&mut self, whole: &[Var], limits: Limits) -> Result<Searched, Error> {
        self.set_whole(whole, 1);
        self.model.set_option("presolve", "on");
        self.model.set_option("mip_rel_gap", limits.relative_gap);
        self.model.set_option("mip_abs_gap", limits.absolute_gap);
        self.model.set_option("mip_heuristic_run_feasibility_jump", false);
        // Presolve and the heuristics' own searches never ask the callback.
        self.model.set_option("time_limit", self.watch.clock.left().as_secs_f64().max(1e-3));
        // HiGHS can presolve a starting solution into a cheaper, false one, and then call the
        // start optimal. So it is given none, not even the last relaxation's.
        // SAFETY: the model is live.
        unsafe { ffi::Highs_clearSolver(self.model.as_mut_ptr()) };
        let status = self.run(ffi::kHighsCallbackMipInterrupt, Some(limits))?;
        let (mut bound, mut solution) = (f64::NEG_INFINITY, 0);
        // SAFETY: the model is live, the names end in a nul, and each answer has its place.
        unsafe {
            let model = self.model.as_ptr();
            ffi::Highs_getDoubleInfoValue(model, c"mip_dual_bound".as_ptr(), &mut bound);
            ffi::Highs_getIntInfoValue(model, c"primal_solution_status".as_ptr(), &mut solution);
        }
        let solved = solution == ffi::SOLUTION_STATUS_FEASIBLE;
        let cost = if solved { self.read() } else { f64::INFINITY };
        self.set_whole(whole, 0);
        self.model.set_option("time_limit", f64::INFINITY);
        match status {
            ffi::MODEL_STATUS_OPTIMAL if whole.is_empty() => bound = cost,
            ffi::MODEL_STATUS_OPTIMAL | ffi::MODEL_STATUS_REACHED_INTERRUPT => {}
            ffi::MODEL_STATUS_REACHED_TIME_LIMIT => _ = self.watch.clock.is_up(),
            _ if is_settled(status) => bound = f64::INFINITY,
            _ => return Err(Error::Solver(format!("a search ended with status {status}"))),
        }
        Ok(Searched { solved, bound })
    }

    fn set_bounds(&mut self, column: usize, (min, max): (f64, f64)) {
        self.bounds[column] = (min, max);
        // SAFETY: the model is live, and HiGHS checks the column.
        unsafe { ffi::Highs_changeColBounds(self.model.as_mut_ptr(), column as c_int, min, max) };
    }

    fn set_whole(&mut self, vars: &[Var], integrality: c_int) {
        let mut mask = vec![0; self.columns()];
        for var in vars {
            mask[var.column] = 1;
        }
        let kinds = vec![integrality; self.columns()];
        // SAFETY: the model is live, and both arrays have an entry for each column.
        unsafe {
            let model = self.model.as_mut_ptr();
            ffi::Highs_changeColsIntegralityByMask(model, mask.as_ptr(), kinds.as_ptr());
        }
    }

    fn run(&mut self, callback: c_int, limits: Option<Limits>) -> Result<c_int, Error> {
        self.watch.clock.check()?;
        self.watch.limits.set(limits);
        let model = self.model.as_mut_ptr();
        // SAFETY: the model is live, and so is the watch with which it calls back.
        unsafe {
            ffi::Highs_startCallback(model, callback);
            ffi::Highs_run(model);
            ffi::Highs_stopCallback(model, callback);
            Ok(ffi::Highs_getModelStatus(model))
        }
    }

    /// Fetches the solution, and returns its cost.
    fn read(&mut self) -> f64 {
        let model = self.model.as_ptr();
        let (values, reduced) = (self.values.as_mut_ptr(), self.reduced_costs.as_mut_ptr());
        // SAFETY: the model is live, and the arrays have an entry for each column or row.
        unsafe {
            ffi::Highs_getSolution(model, values, reduced, null_mut(), self.prices.as_mut_ptr());
            ffi::Highs_getObjectiveValue(model)
        }
    }
}

/// A model that calls back with the watch, which must outlive its runs.
fn load(arrays: &Arrays, watch: &Watch) -> Result<highs::Model, Error> {
    let mut model = highs::RowProblem::default().optimise(highs::Sense::Minimise);
    let (least, most): (Vec<_>, Vec<_>) = arrays.bounds.iter().copied().unzip();
    let (row_least, row_most): (Vec<_>, Vec<_>) = arrays.row_bounds.iter().copied().unzip();
    // SAFETY: the model is live, and each array has an entry for each column, row or weight.
    let status = unsafe {
        // Each call back copies a buffer with an entry for each column that the model had when the
        // callback was set. So it is set first, which makes a large program twice as fast.
        let watch = std::ptr::from_ref(watch).cast_mut().cast();
        ffi::Highs_setCallback(model.as_mut_ptr(), Some(stop_if_due), watch);
        ffi::Highs_passLp(
            model.as_mut_ptr(),
            least.len() as c_int,
            row_least.len() as c_int,
            arrays.weights.len() as c_int,
            ffi::MATRIX_FORMAT_ROW_WISE,
            ffi::OBJECTIVE_SENSE_MINIMIZE,
            0.0,
            arrays.costs.as_ptr(),
            least.as_ptr(),
            most.as_ptr(),
            row_least.as_ptr(),
            row_most.as_ptr(),
            arrays.row_starts.as_ptr(),
            arrays.columns.as_ptr(),
            arrays.weights.as_ptr(),
        )
    };
    if status == ffi::STATUS_ERROR {
        return Err(Error::Solver("a number in the scenario is too large for it".into()));
    }
    Ok(model)
}

/// Every variable is bounded, so "unbounded or infeasible" is infeasible.
fn is_settled(status: c_int) -> bool {
    matches!(
        status,
        ffi::MODEL_STATUS_OPTIMAL
            | ffi::MODEL_STATUS_INFEASIBLE
            | ffi::MODEL_STATUS_UNBOUNDED_OR_INFEASIBLE
    )
}

struct Watch<'a> {
    clock: &'a Clock,
    limits: Cell<Option<Limits>>,
}

unsafe extern "C" fn stop_if_due(
    _kind: c_int,
    _message: *const c_char,
    state: *const ffi::HighsCallbackDataOut,
    answer: *mut ffi::HighsCallbackDataIn,
    watch: *mut c_void,
) {
    // SAFETY: HiGHS passes live structs to an interrupt callback, and the pointer that `load` gave.
    let (state, answer, watch) = unsafe { (&*state, &mut *answer, &*watch.cast::<Watch>()) };
    let spent = watch.limits.get().is_some_and(|limits| {
        state.mip_total_lp_iterations >= limits.iterations
            && (state.mip_primal_bound.is_finite() || !limits.must_solve)
    });
    answer.user_interrupt = c_int::from(spent || watch.clock.is_up());
}
