//! What the commands that plan several times say about their solves.

use super::cell::WITHIN_GAP;
use super::{Cell, Section};
use crate::analysis::decision::Difference;
use crate::analysis::{Fleet, Outcome};

/// The plan's cost, chips and proof, in a sentence.
pub(super) fn plan_sentence(Fleet { total, mix, gap, .. }: &Fleet) -> String {
    format!("The plan costs {}, on {mix}, with a proven gap of {gap}.", Cell::from(*total))
}

/// What an outcome costs more than the plan, or why it has no cost.
pub(super) fn above_plan(outcome: &Outcome, above: Option<Difference>) -> Cell {
    above.map_or_else(|| failure(outcome).into(), Cell::from)
}

/// Why an outcome has no plan.
pub(super) fn failure(outcome: &Outcome) -> Option<&'static str> {
    match outcome {
        Outcome::Planned(_) => None,
        Outcome::Infeasible => Some("no fleet"),
        Outcome::Unknown => Some("out of time"),
    }
}

/// What [`WITHIN_GAP`] means, if any of these rows says it.
pub(super) fn gap_note(rows: &[Vec<Cell>]) -> Option<String> {
    rows.iter().any(|row| row.contains(&WITHIN_GAP.into())).then(|| {
        format!(
            "\"{WITHIN_GAP}\": the difference is smaller than the proven gaps, so it may be none."
        )
    })
}

pub(super) fn estimate_note() -> String {
    "Estimates: each changed scenario had a quick search, so its cost may be a little high. A --gap \
     under 0.5% gives each a full one."
        .into()
}

pub(super) fn time_warning() -> String {
    "Time ran out before every search had finished; a longer --time-limit would say more.".into()
}

pub(super) fn assumptions(sentences: &[String]) -> Section {
    Section::new("Assumptions").bullets(sentences)
}
