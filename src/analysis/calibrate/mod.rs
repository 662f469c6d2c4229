//! Fits the constants to measurements.
//!
//! Many chip and model pairs refit every constant. A few correct only themselves.

mod fit;
mod priors;

use std::collections::BTreeMap;

use itertools::Itertools;
use nalgebra::DVector;
use rayon::prelude::*;

use self::fit::Point;
use self::priors::Unknown;
use super::accuracy::{Accuracy, Case, Scored, Spread, TrialKind};
use crate::catalog::{
    Calibration, Constants, Correction, HeldOut, KnownError, Measurement, ModelKind, Stretch, Term,
    Trial,
};

/// The chip and model pairs from which every constant is refitted.
const PAIRS_TO_REFIT: usize = 30;

/// The groups into which pairs are dealt, each left out of one fit.
pub(crate) const FOLDS: usize = 20;

/// The rows of one sweep share their errors, so beyond this many, more of them add little weight.
const INDEPENDENT_ROWS: f64 = 15.0;

/// A fitted calibration, and how well it does.
#[derive(Debug, Clone)]
pub struct Calibrated<'a> {
    /// The result.
    pub calibration: Calibration,
    /// After a refit, each row as predicted by a fit that saw nothing of its chip and model pair.
    /// `None` if the measurements only made corrections.
    pub held_out: Option<Accuracy<'a>>,
}

/// No row has both a prediction and a measured figure.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("no measurement can be used: {reason}")]
pub struct NothingToFit {
    /// Why the first cannot.
    pub reason: String,
}

/// Fits to the measurements. Corrections are added to `current`; a refit replaces it.
pub fn calibrate<'a>(
    measurements: &'a [Measurement],
    current: &Calibration,
) -> Result<Calibrated<'a>, NothingToFit> {
    let points: Vec<Point> = measurements.iter().filter_map(|each| point(each, current)).collect();
    if points.is_empty() {
        let reason =
            measurements.first().and_then(|first| Scored::new(first, current).predicted.err());
        let reason = reason.unwrap_or_else(|| "none has output_tok_s, tpot_ms or ttft_ms".into());
        return Err(NothingToFit { reason });
    }
    // A finite batch's result turns on details of the run that the model does not have.
    let is_steady = |point: &&Point| TrialKind::of(point.case.trial) != TrialKind::Batch;
    let steady = points.iter().filter(is_steady);
    if steady.clone().map(|point| pair(point.case.trial)).unique().count() >= PAIRS_TO_REFIT {
        Ok(refit(steady.cloned().collect(), measurements))
    } else {
        Ok(Calibrated { calibration: correct(points, current), held_out: None })
    }
}

fn pair(trial: &Trial) -> (&str, &str) {
    (&trial.accelerator.name, &trial.model.name)
}

fn point<'a>(measurement: &'a Measurement, calibration: &'a Calibration) -> Option<Point<'a>> {
    let (case, _) = Case::new(measurement.trial.as_ref().ok()?, calibration).ok()?;
    let measured =
        Some(measurement.measured.all()).filter(|all| all.iter().any(Option::is_some))?;
    Some(Point {
        conditions: case.conditions(),
        case,
        start: Constants::NEUTRAL,
        measured,
        // Time to first token varies most between runs, so it counts least.
        weights: [1.0, 1.0, 0.35],
        tolerances: [0.08, 0.08, 0.2],
    })
}

/// Four digits are more than any measurement supports, and keep the file readable.
fn rounded(value: f64) -> f64 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

fn correct(points: Vec<Point>, current: &Calibration) -> Calibration {
    let unknowns = priors::of_correction();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for point in points {
        let trial = point.case.trial;
        groups.entry((pair(trial), trial.engine, trial.precision)).or_default().push(point);
    }
    let mut calibration = current.clone();
    for (((gpu, model), engine, precision), mut points) in groups {
        let age = points.iter().map(|point| point.case.age()).fold(f64::INFINITY, f64::min);
        let age = rounded(age);
        for point in &mut points {
            point.start = current.constants(&point.case.setup().conditions(age));
            // One team's runs of one setup repeat far more closely than published ones agree.
            (point.tolerances, point.weights) = ([0.02, 0.02, 0.04], [1.0, 1.0, 0.7]);
        }
        let values =
            fit::solve(&points.iter().collect_vec(), &unknowns, fit::prior_means(&unknowns));
        let factors =
            unknowns.iter().zip(&values).map(|(each, value)| (each.constant, rounded(value.exp())));
        let correction = Correction {
            gpu: gpu.into(),
            model: model.into(),
            engine,
            precision,
            rows: points.len(),
            age,
            factors: factors.filter(|&(_, factor)| factor != 1.0).collect(),
        };
        calibration.corrections.retain(|earlier| !correction.replaces(earlier));
        calibration.corrections.push(correction);
    }
    calibration
}

fn refit<'a>(mut points: Vec<Point>, measurements: &'a [Measurement]) -> Calibrated<'a> {
    weigh(&mut points);
    let unknowns = priors::of_calibration();
    let whole = fit::solve(&points.iter().collect_vec(), &unknowns, fit::prior_means(&unknowns));

    // Dealing the pairs out in order of family keeps each family's pairs in different folds.
    let trials = measurements.iter().filter_map(|each| each.trial.as_ref().ok());
    let pairs = trials.map(|trial| (trial.accelerator.family, pair(trial))).sorted().dedup();
    let folds: BTreeMap<_, _> = pairs.map(|(_, pair)| pair).zip((0..FOLDS).cycle()).collect();
    let without = |fold: usize| {
        let kept = points.iter().filter(|point| folds[&pair(point.case.trial)] != fold);
        calibration(&unknowns, &fit::solve(&kept.collect_vec(), &unknowns, whole.clone()))
    };
    let fits: Vec<_> = (0..FOLDS).into_par_iter().map(without).collect();
    let rows = measurements.iter().map(|measurement| {
        let fold = measurement.trial.as_ref().map_or(0, |trial| folds[&pair(trial)]);
        Scored::new(measurement, &fits[fold])
    });
    let held_out = Accuracy { rows: rows.collect() };
    let calibration = Calibration {
        errors: known_errors(&held_out),
        layout_errors: layout_errors(&held_out),
        ..calibration(&unknowns, &whole)
    };
    Calibrated { calibration, held_out: Some(held_out) }
}

/// Weighs each row as the part of an independent observation that it is.
fn weigh(points: &mut [Point]) {
    let kind = |point: &Point| TrialKind::of(point.case.trial);
    let sweep = |point: &Point| {
        let trial = point.case.trial;
        let (gpu, model) = pair(trial);
        (
            gpu.to_owned(),
            model.to_owned(),
            trial.engine,
            trial.precision,
            kind(point) == TrialKind::Plain,
        )
    };
    let rows = points.iter().counts_by(sweep);
    for point in points {
        let share = 0.3 * (INDEPENDENT_ROWS / rows[&sweep(point)] as f64).min(1.0).sqrt();
        // The other kinds leave settings unsaid, and a disaggregated run's first tokens include warm-up.
        let of_kind = match kind(point) {
            TrialKind::Plain => [1.0; 3],
            TrialKind::Disaggregated => [0.3, 0.3, 0.1],
            _ => [0.3; 3],
        };
        point.weights =
            std::array::from_fn(|figure| point.weights[figure] * share * of_kind[figure]);
    }
}

fn calibration(unknowns: &[Unknown], values: &DVector<f64>) -> Calibration {
    let mut constants = BTreeMap::<_, BTreeMap<_, _>>::new();
    for (&Unknown { constant, term, .. }, value) in unknowns.iter().zip(values) {
        let value = if term == Term::Base { constant.to_value(value.exp()) } else { value.exp() };
        constants.entry(constant).or_default().insert(term, rounded(value));
    }
    Calibration {
        format: Calibration::FORMAT,
        corrections: Vec::new(),
        constants,
        errors: Vec::new(),
        layout_errors: BTreeMap::new(),
    }
}

fn held_out_error(rows: &[&Scored]) -> Option<HeldOut> {
    let errors = rows.iter().map(|row| row.errors()).filter_map(|[rate, tpot, _]| rate.or(tpot));
    let Spread { rows, median, p90, .. } = Spread::of(errors.collect())?;
    Some(HeldOut { rows, median: rounded(median), p90: rounded(p90) })
}

fn known_errors(held_out: &Accuracy) -> Vec<KnownError> {
    let groups = held_out.groups(|_, trial| {
        let key = (trial.accelerator.family, ModelKind::of(&trial.model));
        (TrialKind::of(trial) == TrialKind::Plain).then_some(key)
    });
    let known = groups.into_iter().filter_map(|((family, kind), rows)| {
        let gpus = rows.iter().map(|row| row.measurement.gpu.clone()).sorted().dedup().collect();
        Some(KnownError { family, kind, gpus, error: held_out_error(&rows)? })
    });
    known.collect()
}

fn layout_errors(held_out: &Accuracy) -> BTreeMap<Stretch, HeldOut> {
    let groups = held_out.groups(|_, trial| Stretch::of(trial.tp, trial.pp));
    groups
        .into_iter()
        .filter_map(|(stretch, rows)| Some((stretch, held_out_error(&rows)?)))
        .collect()
}
