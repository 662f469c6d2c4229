//! Robust least squares on log ratios, with every unknown pulled toward its prior.
//!
//! Minimises  Σ weight × 2(√(1 + (ln(predicted ÷ measured) ÷ tolerance)²) − 1) + Σ ((x − mean) ÷ spread)²
//! by reweighted Gauss-Newton steps. Many unknowns scale one constant, so the slopes are taken
//! once for each constant and shared out by the chain rule.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use strum::EnumCount;

use super::priors::Unknown;
use crate::analysis::accuracy::Case;
use crate::catalog::{Conditions, Constant, Constants};

const MOST_STEPS: usize = 40;
/// A step that lowers the loss by less than this ends the fit.
const SETTLED: f64 = 0.05;
const NUDGE: f64 = 1e-5;

/// One measurement, as the fit sees it. Arrays hold throughput, time per token and time to first token.
#[derive(Debug, Clone)]
pub(super) struct Point<'a> {
    pub case: Case<'a>,
    pub conditions: Conditions,
    /// The constants that the unknowns scale.
    pub start: Constants,
    pub measured: [Option<f64>; 3],
    pub weights: [f64; 3],
    /// The log ratio beyond which an error counts linearly, and no longer by its square.
    pub tolerances: [f64; 3],
}

impl Point<'_> {
    fn constants(&self, unknowns: &[Unknown], values: &DVector<f64>) -> Constants {
        let mut constants = self.start;
        for (unknown, value) in unknowns.iter().zip(values) {
            let power = self.conditions.power_of(unknown.term);
            if power != 0.0 {
                constants.scale(unknown.constant, (power * value).exp());
            }
        }
        constants
    }

    /// Log ratios in tolerances; 0 for a figure that is not both measured and predicted.
    fn residuals(&self, constants: &Constants) -> [f64; 3] {
        let predicted = self.case.predict(constants).map_or([None; 3], |figures| figures.all());
        std::array::from_fn(|figure| match (predicted[figure], self.measured[figure]) {
            (Some(predicted), Some(measured)) => {
                (predicted / measured).ln() / self.tolerances[figure]
            }
            _ => 0.0,
        })
    }

    fn loss(&self, constants: &Constants) -> f64 {
        let losses = self.residuals(constants).map(|residual| 2.0 * (residual.hypot(1.0) - 1.0));
        losses.iter().zip(self.weights).map(|(loss, weight)| loss * weight).sum()
    }

    /// For each measured figure, its slopes and then its residual, scaled by its robust weight.
    fn linearised(&self, unknowns: &[Unknown], values: &DVector<f64>) -> Vec<f64> {
        let constants = self.constants(unknowns, values);
        let residuals = self.residuals(&constants);
        let mut nudged = [None; Constant::COUNT];
        let mut rows = Vec::new();
        for figure in (0..3).filter(|&figure| self.measured[figure].is_some()) {
            let residual = residuals[figure];
            let scale = (self.weights[figure] / residual.hypot(1.0)).sqrt();
            rows.extend(unknowns.iter().map(|&Unknown { constant, term, .. }| {
                let moved = nudged[constant as usize].get_or_insert_with(|| {
                    let mut constants = constants;
                    constants.scale(constant, NUDGE.exp());
                    self.residuals(&constants)
                });
                scale * self.conditions.power_of(term) * (moved[figure] - residual) / NUDGE
            }));
            rows.push(scale * residual);
        }
        rows
    }
}

/// The unknowns at their priors.
pub(super) fn prior_means(unknowns: &[Unknown]) -> DVector<f64> {
    DVector::from_iterator(unknowns.len(), unknowns.iter().map(|unknown| unknown.mean))
}

/// The unknowns that fit the points best, searching from `values`.
pub(super) fn solve(
    points: &[&Point],
    unknowns: &[Unknown],
    mut values: DVector<f64>,
) -> DVector<f64> {
    let (count, means) = (unknowns.len(), prior_means(unknowns));
    let pull =
        DVector::from_iterator(count, unknowns.iter().map(|unknown| unknown.spread.powi(-2)));
    let loss = |values: &DVector<f64>| {
        let of_points = points.iter().map(|point| point.loss(&point.constants(unknowns, values)));
        let offsets = values - &means;
        of_points.sum::<f64>() + offsets.component_mul(&offsets).dot(&pull)
    };
    let mut least = loss(&values);
    for _ in 0..MOST_STEPS {
        let rows: Vec<_> =
            points.par_iter().map(|point| point.linearised(unknowns, &values)).collect();
        let rows = rows.concat();
        let columns = DMatrix::from_vec(count + 1, rows.len() / (count + 1), rows);
        let products = &columns * columns.transpose();
        let curvature = products.view((0, 0), (count, count)) + DMatrix::from_diagonal(&pull);
        let slope = products.column(count).rows(0, count) + pull.component_mul(&(&values - &means));
        let Some(step) = curvature.cholesky().map(|factors| factors.solve(&slope)) else { break };

        // Reweighting makes steps too short, so a longer one is tried too.
        let tried = [1.5, 1.0, 0.5, 0.2, 0.05].map(|length| &values - &step * length);
        let tried = tried.into_iter().map(|values| (loss(&values), values));
        let Some((lower, better)) =
            tried.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 < least)
        else {
            break;
        };
        let gain = least - lower;
        (least, values) = (lower, better);
        if gain < SETTLED {
            break;
        }
    }
    values
}
