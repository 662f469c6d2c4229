//! The interconnect gate: what it costs for a group of GPUs to exchange activations.

use super::Setup;
use crate::catalog::LinkKind;

/// PCIe 5 x16, which joins cards beyond their bridge.
const BEYOND_BRIDGE: f64 = 64e9;

/// The path among a group of neighbouring GPUs.
#[derive(Debug, Clone, Copy)]
pub(super) struct Path {
    /// The group's GPUs inside one node or NVL72.
    pub near: f64,
    /// The nodes or NVL72s that it spans.
    pub islands: f64,
    /// One GPU's speed to the near ones, in bytes a second.
    pub link: f64,
    /// One GPU's speed to the others.
    pub network: f64,
}

impl Path {
    pub fn among(gpus: u32, setup: &Setup) -> Self {
        let (island, link) = (setup.fabric.island(setup.accelerator), setup.accelerator.link);
        let near = gpus.min(island);
        let speed = match link.kind {
            LinkKind::Mesh => {
                link.bandwidth.0
                    * (f64::from(near.max(2) - 1) / f64::from(link.domain - 1)).min(1.0)
            }
            LinkKind::Bridge if near > link.domain => BEYOND_BRIDGE,
            _ => link.bandwidth.0,
        };
        Self {
            near: f64::from(near),
            islands: f64::from(gpus.div_ceil(island)),
            link: speed,
            network: setup.fabric.network.map_or(speed, |network| network.0),
        }
    }

    /// The ideal seconds for each byte of an all-reduce: a ring inside each node, then one between
    /// nodes in which each GPU carries its part.
    pub fn all_reduce(&self) -> f64 {
        let ring = |members: f64| 2.0 * (members - 1.0) / members;
        ring(self.near) / self.link + ring(self.islands) / (self.near * self.network)
    }
}
