//! What each job needs from each offer.

use crate::scenario::OfferId;
use crate::units::Hours;

/// One way to run a job.
#[derive(Debug, Clone, PartialEq)]
pub struct JobOption {
    /// The offer, whose hardware can run it. The job's `allowed` is not yet applied.
    pub offer: OfferId,
    /// The job runs on a multiple of this many whole nodes.
    pub min_nodes: u32,
    /// The node-hours that the whole job takes here.
    pub node_hours: Hours,
    /// The same on spot, with lost work; `None` if it cannot use this offer's spot.
    pub spot_node_hours: Option<Hours>,
}
