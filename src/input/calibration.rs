//! Calibration files.

use std::path::Path;

use itertools::Itertools;

use super::file::read_text;
use super::{Context, Key, Problem, limits, yaml};
use crate::catalog::{Calibration, Catalog, Constant, Term};

/// No fit moves a constant by this factor, so a value that far off is a slip of the hand.
const FURTHEST: f64 = 1e3;

/// Reads what `fleetmix calibrate` wrote. Any constant that the file lacks keeps its built-in value,
/// so a file stays usable when a later release adds one.
pub fn read_calibration(path: &Path) -> Result<Calibration, Problem> {
    parse(&read_text(path)?).map_err(|problem| problem.in_file(path))
}

/// Applies a scenario's `calibration` key.
pub(super) fn load(name: &str, at: &Key, catalog: &mut Catalog, cx: &mut Context) -> Option<()> {
    let path = cx.file(at, name, limits::DOCUMENT_BYTES)?;
    catalog.calibration = cx.check(at, read_calibration(&path))?.into();
    let corrections = catalog.calibration.corrections.iter();
    let pairs =
        corrections.map(|each| format!("{} on {}", each.model, each.gpu)).unique().join(", ");
    let scope = if pairs.is_empty() { pairs } else { format!(", which corrects {pairs}") };
    cx.assume(format!("Predictions use the calibration in {name}{scope}."));
    Some(())
}

fn parse(text: &str) -> Result<Calibration, Problem> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: u32,
    }
    let malformed = |error: serde_yaml::Error| {
        let problem = Problem::new(format!("this is not a calibration file: {error}"))
            .help("the file that `fleetmix calibrate` writes");
        error.location().into_iter().fold(problem, |problem, at| problem.on_line(at.line()))
    };
    // This holds the text to the limits, and refuses a key that is written twice.
    yaml::parse(text)?;
    let Header { format } = serde_yaml::from_str(text).map_err(malformed)?;
    if format > Calibration::FORMAT {
        return Err(Problem::new(format!("the file is in format {format}, from a later release"))
            .help("a newer fleetmix, or calibrate again with this one"));
    }
    let mut calibration: Calibration = serde_yaml::from_str(text).map_err(malformed)?;

    let builtin = Catalog::builtin().calibration;
    for (&constant, terms) in &calibration.constants {
        for (&term, &value) in terms {
            let base = builtin.constants.get(&constant).and_then(|terms| terms.get(&Term::Base));
            match base.filter(|_| term == Term::Base) {
                Some(&base) => {
                    check(constant, value, constant.to_raw(value) / constant.to_raw(base))
                }
                None => check(constant, value, value),
            }?;
        }
    }
    for (&constant, &factor) in calibration.corrections.iter().flat_map(|each| &each.factors) {
        check(constant, factor, factor)?;
    }
    let errors = calibration
        .errors
        .iter()
        .map(|known| &known.error)
        .chain(calibration.layout_errors.values());
    let shares = errors.flat_map(|error| [error.median, error.p90]);
    let ages = calibration.corrections.iter().map(|correction| correction.age.abs());
    if !shares.chain(ages).all(|figure| (0.0..FURTHEST).contains(&figure)) {
        return Err(Problem::new("an error or an age in the file is out of range"));
    }

    for (&constant, terms) in &builtin.constants {
        let own = calibration.constants.entry(constant).or_insert_with(|| terms.clone());
        if let Some(&base) = terms.get(&Term::Base) {
            own.entry(Term::Base).or_insert(base);
        }
    }
    if calibration.errors.is_empty() && calibration.constants == builtin.constants {
        calibration.errors.clone_from(&builtin.errors);
        calibration.layout_errors.clone_from(&builtin.layout_errors);
    }
    Ok(calibration)
}

fn check(constant: Constant, value: f64, factor: f64) -> Result<(), Problem> {
    if (1.0 / FURTHEST..=FURTHEST).contains(&factor) {
        return Ok(());
    }
    Err(Problem::new(format!("{value} is out of range for {constant}"))
        .help("the file as `fleetmix calibrate` wrote it"))
}
