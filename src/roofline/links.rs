//! The interconnect gate: what it costs for a replica's GPUs to exchange activations.

use super::Setup;
use crate::catalog::{Accelerator, Constant, Constants, LinkKind};
use crate::units::BytesPerSecond;

/// PCIe 5 x16, which joins cards beyond their bridge.
const BEYOND_BRIDGE: BytesPerSecond = BytesPerSecond(64e9);

/// Handing a batch to the next pipeline stage, which goes through the host.
const HANDOVER: f64 = 30e-6;

/// One GPU's published speed to the others of a group inside one node or NVL72.
pub(crate) fn link_speed(chip: &Accelerator, gpus: u32) -> BytesPerSecond {
    let link = chip.link;
    if link.kind == LinkKind::Mesh {
        let peers = f64::from(gpus.max(2) - 1) / f64::from(link.domain.max(2) - 1);
        link.bandwidth * peers.min(1.0)
    } else if is_beyond_domain(chip, gpus) {
        link.bandwidth.min(BEYOND_BRIDGE)
    } else {
        link.bandwidth
    }
}

fn is_beyond_domain(chip: &Accelerator, gpus: u32) -> bool {
    gpus > chip.link.domain && chip.link.kind != LinkKind::Mesh
}

/// The path among a group of neighbouring GPUs.
#[derive(Debug, Clone, Copy)]
pub(super) struct Path {
    /// The group's GPUs inside one node or NVL72.
    near: f64,
    /// The nodes or NVL72s that it spans.
    islands: f64,
    /// One GPU's speed to the near ones, in bytes a second.
    link: f64,
    /// One GPU's speed to the others.
    network: f64,
    over_pcie: bool,
}

impl Path {
    /// The path at its published speeds.
    pub fn among(gpus: u32, setup: &Setup) -> Self {
        let (island, link) = (setup.fabric.island(setup.accelerator), setup.accelerator.link);
        let near = gpus.min(island);
        let speed = link_speed(setup.accelerator, near).0;
        Self {
            near: f64::from(near),
            islands: f64::from(gpus.div_ceil(island)),
            link: speed,
            network: setup.fabric.network.map_or(speed, |network| network.0),
            over_pcie: is_beyond_domain(setup.accelerator, near) || link.kind == LinkKind::Pcie,
        }
    }

    fn calibrated(self, constants: &Constants) -> Self {
        Self {
            link: self.link * constants.get(Constant::Link),
            network: self.network * constants.get(Constant::Network),
            ..self
        }
    }

    /// Seconds for each byte of an all-reduce: a ring inside each node, then one between nodes in
    /// which each GPU carries its part.
    pub fn all_reduce(&self) -> f64 {
        let ring = |members: f64| 2.0 * (members - 1.0) / members;
        ring(self.near) / self.link + ring(self.islands) / (self.near * self.network)
    }

    /// Seconds for each byte that a GPU sends to a peer picked at random.
    fn scatter(&self) -> f64 {
        let near_share = (self.near - 1.0) / (self.near * self.islands);
        near_share / self.link + (1.0 - 1.0 / self.islands) / self.network
    }

    fn latency(&self, constants: &Constants) -> f64 {
        constants.seconds(Constant::LinkLatencyUs) * self.near.log2().sqrt()
            + constants.seconds(Constant::NetworkLatencyUs) * self.islands.log2().sqrt()
    }
}

/// What a step's exchanges cost.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Exchange {
    latency: f64,
    /// Seconds for each token of the busiest attention group.
    per_token: f64,
    knee: f64,
    /// Exchanges and handovers that go through the host.
    through_host: f64,
    handover_per_token: f64,
}

impl Exchange {
    pub fn new(setup: &Setup, constants: &Constants) -> Self {
        let Setup { model, layout, .. } = *setup;
        let path = Path::among(layout.tp, setup).calibrated(constants);
        let (layers, vector) = (f64::from(model.layers()), 2.0 * f64::from(model.hidden));
        let (exchanges, per_byte) = match model.experts {
            // After attention and after the feed-forward block, and for each norm across heads.
            _ if !layout.dp_attention => {
                let norms = if model.norm_across_heads { 2.0 } else { 0.0 };
                ((2.0 + norms) * layers, 2.0 * layers * path.all_reduce())
            }
            // Every rank's tokens are gathered everywhere, unless sending each only to its experts
            // is cheaper: there in 8 bits, and back in 16.
            Some(experts) => {
                let gathered = f64::from(layout.tp) * path.all_reduce();
                let sent = 1.5 * f64::from(experts.active.min(layout.tp)) * path.scatter();
                let per_byte = if layout.ep == layout.tp { gathered.min(sent) } else { gathered };
                (2.0 * f64::from(experts.layers), f64::from(experts.layers) * per_byte)
            }
            None => (0.0, 0.0),
        };
        let whole = Path::among(layout.gpus(), setup).calibrated(constants);
        let between_stages = if whole.islands > 1.0 { whole.network } else { whole.link };
        let hops = f64::from(layout.pp - 1);
        let doublings = if path.over_pcie { path.near.log2() } else { 0.0 };
        Self {
            latency: exchanges * path.latency(constants),
            per_token: vector * per_byte,
            knee: constants.get(Constant::LinkKnee),
            through_host: hops * HANDOVER
                + exchanges * doublings * constants.seconds(Constant::PcieLatencyUs),
            // The hidden state and the residual.
            handover_per_token: hops * 2.0 * vector / between_stages,
        }
    }

    #[inline]
    pub fn time(&self, tokens: f64) -> f64 {
        let volume = tokens * self.per_token;
        let within_stages = self.latency + volume + self.knee * (self.latency * volume).sqrt();
        within_stages + self.through_host + tokens * self.handover_per_token
    }
}
