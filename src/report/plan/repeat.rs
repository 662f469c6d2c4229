//! Enough to repeat a run.

use serde::Serialize;

use crate::input::InputFile;
use crate::report::document::printable;
use crate::report::{Section, Table, row};
use crate::units::{Seconds, Share};

pub(super) const SCENARIO_FILE: &str = "resolved-scenario.yaml";

/// What a plan was made from.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Run {
    /// The program's version.
    pub version: &'static str,
    /// The gap that was asked for.
    pub gap: Share,
    /// The time limit. The JSON leaves it out, as it changes nothing unless it is reached.
    #[serde(skip)]
    pub time_limit: Seconds,
    /// The scenario's file and every file that it names, with their hashes.
    pub inputs: Vec<InputFile>,
    /// The scenario as YAML, with merges and overrides applied.
    #[serde(skip)]
    pub resolved: String,
}

impl Run {
    /// The figures are written in full, since rounding them could change the plan.
    fn command(&self) -> String {
        let (gap, limit) = (self.gap.0, self.time_limit.0);
        format!("fleetmix plan {SCENARIO_FILE} --gap {gap} --time-limit {limit}s")
    }

    pub(super) fn section(&self) -> Section {
        let rows = self.inputs.iter().map(|input| row![&input.name, &input.sha256]);
        Section::new("Repeating this plan")
            .sentence(format!(
                "With fleetmix {} and the same inputs, this command gives the same plan, unless \
                 the time limit is reached. Beside this page, plan.xlsx rebuilds the total from \
                 quantities and prices.",
                self.version
            ))
            .code(self.command())
            .table(Table::new("inputs", ["Input", "SHA-256"]).rows(rows))
    }

    pub(super) fn scenario_file(&self) -> String {
        let mut text = format!("# To repeat with fleetmix {}: {}\n", self.version, self.command());
        for InputFile { name, sha256, .. } in &self.inputs {
            text += &format!("# sha256 {sha256}  {}\n", printable(name));
        }
        text + &self.resolved
    }
}
