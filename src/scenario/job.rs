//! Training and batch work that must be finished within a window.

use super::Allowed;
use crate::units::Month;

/// A fixed amount of work.
#[derive(Debug, Clone)]
pub struct Job {
    /// Unique in the scenario.
    pub name: String,
    /// The first month in which it may run.
    pub from: Month,
    /// The month by whose end it must be finished.
    pub until: Month,
    /// Whether it may stop and resume. If not, it holds the same nodes of one offer, off spot,
    /// through its whole window.
    pub interruptible: bool,
    /// The hardware that it may use.
    pub allowed: Allowed,
}

impl Job {
    /// Whether it may run in a month.
    pub fn runs_in(&self, month: Month) -> bool {
        (self.from..=self.until).contains(&month)
    }
}
