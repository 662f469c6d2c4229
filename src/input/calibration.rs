//! Calibration files.

use std::path::Path;

use itertools::Itertools;

use super::file::read_text;
use super::{Context, Key, Problem, limits, yaml};
use crate::catalog::{Calibration, Catalog, Term};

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
    check(&calibration, &builtin)?;
    fill_in(&mut calibration, &builtin);
    Ok(calibration)
}

/// Refuses a figure that no fit could have given.
fn check(calibration: &Calibration, builtin: &Calibration) -> Result<(), Problem> {
    let out_of_range = |what: String| {
        Err(Problem::new(format!("{what} is out of range"))
            .help("the file as `fleetmix calibrate` wrote it"))
    };
    let is_near = |factor: f64| (1.0 / FURTHEST..=FURTHEST).contains(&factor);
    for (&constant, terms) in &calibration.constants {
        let usual = builtin.constants.get(&constant).and_then(|terms| terms.get(&Term::Base));
        for (&term, &value) in terms {
            let factor = match (term, usual) {
                (Term::Base, Some(&usual)) => constant.to_raw(value) / constant.to_raw(usual),
                _ => value,
            };
            if !is_near(factor) {
                return out_of_range(format!("{value} for {constant}"));
            }
        }
    }
    let mut factors = calibration.corrections.iter().flat_map(|each| &each.factors);
    if let Some((constant, factor)) = factors.find(|(_, factor)| !is_near(**factor)) {
        return out_of_range(format!("{factor} for {constant}"));
    }
    let errors = calibration.errors.iter().map(|known| &known.error);
    let shares = errors
        .chain(calibration.layout_errors.values())
        .flat_map(|error| [error.median, error.p90]);
    let ages = calibration.corrections.iter().map(|correction| correction.age.abs());
    if !shares.chain(ages).all(|figure| (0.0..FURTHEST).contains(&figure)) {
        return out_of_range("an error or an age".into());
    }
    Ok(())
}

/// Gives what the file lacks its built-in value.
fn fill_in(calibration: &mut Calibration, builtin: &Calibration) {
    for (&constant, terms) in &builtin.constants {
        let own = calibration.constants.entry(constant).or_insert_with(|| terms.clone());
        if let Some(&base) = terms.get(&Term::Base) {
            own.entry(Term::Base).or_insert(base);
        }
    }
    // The built-in errors describe only the built-in constants.
    if calibration.errors.is_empty() && calibration.constants == builtin.constants {
        calibration.errors.clone_from(&builtin.errors);
        calibration.layout_errors.clone_from(&builtin.layout_errors);
    }
}
