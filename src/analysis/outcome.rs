//! What came of solving a scenario, in brief.

use serde::Serialize;

use super::Mix;
use super::decision::Difference;
use crate::optimize::{Error, Solved};
use crate::scenario::Scenario;
use crate::units::{Share, Usd};

/// What came of solving a scenario.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Outcome {
    /// A plan was found.
    Planned(Fleet),
    /// It is proven that there is none.
    Infeasible,
    /// Time ran out first.
    Unknown,
}

/// A plan in brief.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Fleet {
    /// What it costs.
    pub total: Usd,
    /// No plan for its scenario costs less.
    pub lower_bound: Usd,
    /// The proven gap.
    pub gap: Share,
    /// What it holds.
    pub mix: Mix,
}

impl Fleet {
    pub(super) fn new(scenario: &Scenario, solved: &Solved) -> Self {
        let Solved { total, lower_bound, gap, .. } = *solved;
        Self { total, lower_bound, gap, mix: Mix::of(scenario, &solved.plan) }
    }

    /// What it costs more than another.
    pub fn above(&self, other: &Self) -> Difference {
        Difference::of((self.lower_bound, self.total), (other.lower_bound, other.total))
    }
}

impl Outcome {
    /// Passes on only a failure of the solver itself.
    pub(super) fn new(scenario: &Scenario, result: &Result<Solved, Error>) -> Result<Self, Error> {
        match result {
            Ok(solved) => Ok(Self::Planned(Fleet::new(scenario, solved))),
            Err(Error::Infeasible) => Ok(Self::Infeasible),
            Err(Error::TimeLimit) => Ok(Self::Unknown),
            Err(error) => Err(error.clone()),
        }
    }

    /// The plan, if one was found.
    pub fn fleet(&self) -> Option<&Fleet> {
        match self {
            Self::Planned(fleet) => Some(fleet),
            _ => None,
        }
    }
}
