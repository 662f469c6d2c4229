//! How far a deployment's predicted capacity can be trusted.

use crate::roofline::Trust;
use crate::scenario::{Scenario, WorkloadId};
use crate::serving::Deployment;
use crate::units::Share;

/// The error taken for a prediction on chips that have no measurements.
const UNMEASURED: Share = Share(0.25);

/// `None` for the user's own benchmark.
pub(crate) fn of(scenario: &Scenario, id: WorkloadId, deployment: &Deployment) -> Option<Trust> {
    let serving = scenario.workloads[id].serving.as_ref()?;
    let candidate = &deployment.prediction.as_ref()?.candidate;
    Some(candidate.setup(serving, &scenario.catalog.calibration).trust())
}

/// Its median error in throughput; `None` for the user's own benchmark.
pub(super) fn error(scenario: &Scenario, id: WorkloadId, deployment: &Deployment) -> Option<Share> {
    Some(of(scenario, id, deployment)?.error.unwrap_or(UNMEASURED))
}
