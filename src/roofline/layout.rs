//! The ways to split a model over GPUs.

use std::fmt;

use itertools::iproduct;
use serde::Serialize;

use super::Misfit;
use crate::catalog::{Accelerator, LinkKind, Mixer, Model};
use crate::units::BytesPerSecond;

/// An all-reduce is too slow past this many GPUs; only an exchange of tokens goes wider.
const WIDEST_ALL_REDUCE: u32 = 16;

/// How one replica is split over `tp` × `pp` GPUs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Layout {
    /// The GPUs that share each layer.
    pub tp: u32,
    /// Pipeline stages.
    #[serde(skip_serializing_if = "is_one")]
    pub pp: u32,
    /// The groups, within `tp`, among which whole experts are dealt out.
    #[serde(skip_serializing_if = "is_one")]
    pub ep: u32,
    /// Whether each of the `tp` GPUs runs attention for sequences of its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dp_attention: bool,
}

fn is_one(width: &u32) -> bool {
    *width == 1
}

/// The nodes that a replica runs on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fabric {
    /// GPUs in one node.
    pub gpus_per_node: u32,
    /// The network between nodes, for each GPU, if replicas may span them.
    pub network: Option<BytesPerSecond>,
}

impl Fabric {
    /// The usual network of a GPU cluster: 400 Gb/s for each GPU.
    pub const USUAL_NETWORK: BytesPerSecond = BytesPerSecond(50e9);

    /// The chip's usual node, with no network.
    pub fn node_of(accelerator: &Accelerator) -> Self {
        Self { gpus_per_node: accelerator.gpus_per_node, network: None }
    }

    /// The chip's usual nodes, on the usual network.
    pub fn cluster_of(accelerator: &Accelerator) -> Self {
        Self { network: Some(Self::USUAL_NETWORK), ..Self::node_of(accelerator) }
    }

    /// The GPUs that can talk without the network: a node, or an NVL72's rack.
    pub(super) fn island(&self, accelerator: &Accelerator) -> u32 {
        accelerator.gpus_per_rack(self.gpus_per_node)
    }
}

impl Layout {
    /// Tensor parallelism alone.
    pub const fn tensor(tp: u32) -> Self {
        Self { tp, pp: 1, ep: 1, dp_attention: false }
    }

    /// The GPUs that one replica takes.
    pub fn gpus(self) -> u32 {
        self.tp.saturating_mul(self.pp)
    }

    /// The GPUs among which attention and dense weights are divided.
    pub(super) fn attention_width(self) -> u32 {
        if self.dp_attention { 1 } else { self.tp }
    }

    /// The groups that each run attention for their own sequences.
    pub(super) fn attention_groups(self) -> u32 {
        if self.dp_attention { self.tp } else { 1 }
    }

    /// The layouts worth trying, fewest GPUs first. Each lies inside a node or takes whole nodes.
    /// Memory is not looked at.
    pub fn candidates(model: &Model, accelerator: &Accelerator, fabric: Fabric) -> Vec<Self> {
        let (node, island) = (fabric.gpus_per_node, fabric.island(accelerator));
        // On a fast link, a pipeline gains nothing until the widest tensor split has been used.
        let slow_link = matches!(accelerator.link.kind, LinkKind::Pcie | LinkKind::Bridge);
        let divides = |&tp: &u32| tp <= island && Self::tensor(tp).check_split(model).is_ok();
        let widest = [8, 4, 2, 1].into_iter().find(divides);
        let is_worth_trying = |layout: &Self| match *layout {
            Self { pp: 1, tp, dp_attention, .. } => dp_attention || tp <= WIDEST_ALL_REDUCE,
            Self { dp_attention: true, .. } => false,
            // Three stages are for three nodes, or a node of three or six.
            Self { pp: 3, .. } if layout.gpus() <= island && node.is_power_of_two() => false,
            Self { tp, .. } => Some(tp) == widest || (slow_link && Some(tp) < widest),
        };
        let shapes = iproduct!([1, 2, 4, 8, 16, 32, 64], [1, 2, 3, 4, 8]);
        let mut layouts: Vec<_> = shapes
            .flat_map(|(tp, pp)| {
                let whole = Self { pp, ..Self::tensor(tp) };
                let by_expert =
                    [false, true].map(|dp_attention| Self { ep: tp, dp_attention, ..whole });
                let has_experts_to_deal = model.experts.is_some() && tp > 1;
                [whole]
                    .into_iter()
                    .chain(by_expert.into_iter().filter(move |_| has_experts_to_deal))
            })
            .filter(is_worth_trying)
            .filter(|layout| layout.gpus() <= node || layout.gpus().is_multiple_of(node))
            .filter(|layout| layout.check(model, accelerator, fabric).is_ok())
            .collect();
        layouts.sort_by_key(|layout| (layout.gpus(), layout.pp, layout.ep, layout.dp_attention));
        layouts
    }

    /// Whether the model can be split this way on these nodes.
    pub(super) fn check(
        self,
        model: &Model,
        accelerator: &Accelerator,
        fabric: Fabric,
    ) -> Result<(), Misfit> {
        self.check_split(model)?;
        let island = fabric.island(accelerator);
        if self.gpus() > island && fabric.network.is_none() {
            return Err(Misfit::NoNetwork { gpus: self.gpus(), island });
        }
        Ok(())
    }

    fn check_split(self, model: &Model) -> Result<(), Misfit> {
        let Self { tp, pp, ep, .. } = self;
        let width = self.attention_width();
        let divides = |mixer: &&Mixer| {
            let kv_heads = mixer.kv_heads();
            mixer.heads().is_multiple_of(width)
                && (kv_heads.is_multiple_of(width) || width.is_multiple_of(kv_heads))
        };
        let experts = model.experts.map_or(1, |experts| experts.count);
        let fault = if tp == 0 || pp == 0 || ep == 0 {
            "tp, pp and ep are at least 1".into()
        } else if let Some(mixer) = model.mixers.iter().find(|mixer| !divides(mixer)) {
            let (heads, kv_heads) = (mixer.heads(), mixer.kv_heads());
            format!("{heads} heads with {kv_heads} KV heads do not divide among {width} GPUs")
        } else if pp > model.layers() {
            format!("{} layers cannot fill {pp} pipeline stages", model.layers())
        } else if !tp.is_multiple_of(ep) {
            format!("ep {ep} does not divide tp {tp}")
        } else if model.experts.is_none() && ep > 1 {
            "a dense model has no experts to deal out".into()
        } else if ep > experts {
            format!("{experts} experts cannot fill {ep} GPUs")
        } else {
            return Ok(());
        };
        Err(Misfit::Split(fault))
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.dp_attention { "dp" } else { "tp" }, self.tp)?;
        for (name, width) in [("ep", self.ep), ("pp", self.pp)] {
            if width > 1 {
                write!(f, " {name}{width}")?;
            }
        }
        Ok(())
    }
}
