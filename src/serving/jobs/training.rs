//! Training under the gates: its state in memory gives the fewest nodes, and a token takes the
//! longer of its arithmetic and its share of the traffic between GPUs, which overlap.

use super::{JobMiss, JobSize};
use crate::catalog::{Accelerator, Family, LinkKind, Mixer, Model, Precision};
use crate::roofline::{Gate, link_speed};
use crate::scenario::{Job, Offer, Training};
use crate::units::{Bytes, BytesPerSecond, Flop, FlopPerSecond, Hours, Seconds, Share, Tokens};

/// Bytes for a trained parameter: 16-bit weight and gradient, 32-bit master copy and two moments.
const TRAINED: f64 = 16.0;
/// Bytes for a frozen one.
const FROZEN: f64 = 2.0;
/// LoRA's adapters, as a share of the model's parameters.
const ADAPTERS: f64 = 0.01;
/// The share of memory that state may take. Activations and buffers have the rest.
const FOR_STATE: f64 = 0.75;
/// The tokens that each GPU takes between two exchanges of weights.
const TOKENS_A_STEP: f64 = 16_384.0;
/// The share of a link's published speed that large collectives reach.
const LINK_REACHED: f64 = 0.7;
/// The network of a whole node whose offer states none: 100 Gb/s Ethernet.
const PLAIN_NETWORK: BytesPerSecond = BytesPerSecond(12.5e9);
/// The most PCIe cards over which one copy of the state is spread.
const WIDEST_ON_PCIE: u32 = 64;
/// What fp8 gains over bf16, well short of its doubled peak.
const FP8_GAIN: f64 = 1.3;
/// What a mixture of experts reaches, of a dense model's utilisation.
const WITH_EXPERTS: f64 = 0.6;
/// The share of serving throughput that rollouts reach, since each round waits for its longest reply.
const ROLLOUTS_REACH: f64 = 0.5;

/// The share of the bf16 peak that a whole run of a dense model reaches, restarts included.
/// `docs/jobs.md` sets these beside published runs.
fn usual_utilisation(chip: &Accelerator) -> Share {
    Share(match chip.family {
        Family::Ampere => 0.43,
        Family::Hopper | Family::Blackwell | Family::Gddr => 0.36,
        Family::Cdna3 | Family::Cdna4 => 0.30,
    })
}

pub(super) fn usual_speed(chip: &Accelerator) -> FlopPerSecond {
    chip.bf16 * usual_utilisation(chip).0
}

/// What is held and done besides the training itself.
#[derive(Default)]
struct Extra {
    frozen_copies: f64,
    forward_passes: f64,
    rollouts: Hours,
}

pub(super) fn size(job: &Job, work: &Training, offer: &Offer) -> Result<JobSize, JobMiss> {
    size_with(job, work, offer, Extra::default())
}

/// RLHF also holds a reference model, a reward model and the copy that generates, all of the
/// policy's size, and runs the first two over every token.
pub(super) fn with_rollouts(
    job: &Job,
    work: &Training,
    offer: &Offer,
    rollouts: JobSize,
) -> Result<JobSize, JobMiss> {
    let generating = rollouts.node_hours / ROLLOUTS_REACH;
    let extra = Extra { frozen_copies: 3.0, forward_passes: 2.0, rollouts: generating };
    let size = size_with(job, work, offer, extra)?;
    Ok(JobSize {
        min_nodes: size.min_nodes.max(rollouts.min_nodes),
        gate: if generating > size.node_hours / 2.0 { rollouts.gate } else { size.gate },
        ..size
    })
}

fn size_with(job: &Job, work: &Training, offer: &Offer, extra: Extra) -> Result<JobSize, JobMiss> {
    let (chip, gpus_per_node) = (&*offer.accelerator, f64::from(offer.gpus_per_node));
    chip.native_flops(work.precision).ok_or(JobMiss::Format(work.precision))?;
    let parameters = work.model.parameters();
    let trained = if work.adapters { parameters * ADAPTERS } else { parameters };
    let frozen = parameters * (f64::from(u8::from(work.adapters)) + extra.frozen_copies);
    let state = Bytes(trained * TRAINED + frozen * FROZEN);
    let gpus = (state / (chip.memory * FOR_STATE)).ceil() as u32;
    if matches!(chip.link.kind, LinkKind::Pcie | LinkKind::Bridge) && gpus > WIDEST_ON_PCIE {
        return Err(JobMiss::TooWide { state, gpus });
    }
    let min_nodes = gpus.div_ceil(offer.gpus_per_node);

    let (matrices, attention) = forward(&work.model, work.sequence);
    // Going back costs twice the way forward, less the gradients of weights that are frozen.
    let backward = matrices * if work.adapters { 1.0 } else { 2.0 } + attention * 2.0;
    let arithmetic = (matrices + attention) * (1.0 + extra.forward_passes) + backward;
    let computing = arithmetic / (chip.bf16 * utilisation(work, chip).0);

    let island = chip.gpus_per_rack(offer.gpus_per_node);
    let traffic = Traffic { model: &work.model, trained };
    let link = link_speed(chip, gpus.max(offer.gpus_per_node).min(island));
    let on_link = if gpus > 1 { traffic.sharded(link, 1) } else { Seconds(0.0) };
    let node_hours =
        |token: Seconds| Hours::from(token * work.tokens.0 / gpus_per_node) + extra.rollouts;
    let to_finish = node_hours(computing.max(on_link)) / job.window() * gpus_per_node;
    let network = offer.network.unwrap_or(PLAIN_NETWORK / gpus_per_node);
    let on_network = if gpus > island {
        traffic.sharded(network, island)
    } else if to_finish.max(job.min_gpus.into()) > f64::from(island) {
        traffic.copied(network, island)
    } else {
        Seconds(0.0)
    };

    let token = computing.max(on_link).max(on_network);
    Ok(JobSize {
        min_nodes,
        node_hours: node_hours(token),
        gate: Some(if token > computing { Gate::Interconnect } else { Gate::Compute }),
        utilisation: Some(Share(arithmetic / chip.bf16 / token)),
        network_assumed: offer.network.is_none() && on_network > computing.max(on_link),
    })
}

/// What a token's share of training makes the GPUs send one another.
struct Traffic<'a> {
    model: &'a Model,
    /// The parameters that have gradients.
    trained: f64,
}

impl Traffic<'_> {
    /// With one copy of the state spread over a link, where `sharing` GPUs fetch weights together.
    fn sharded(&self, speed: BytesPerSecond, sharing: u32) -> Seconds {
        let Self { model, trained } = *self;
        let time = |weights: Bytes, tokens: Bytes| {
            (weights / f64::from(sharing) + tokens) / (speed * LINK_REACHED)
        };
        // Weights are gathered on the way forward and back, and gradients are reduced once.
        let weights = Bytes(FROZEN * (2.0 * model.parameters() + trained)) / TOKENS_A_STEP;
        let gathered = time(weights, Bytes(0.0));
        let Some(experts) = model.experts else { return gathered };
        // Experts can stay where they are instead, and have each token sent to them and back, twice.
        let others = 1.0 - model.parameters_by_kind().experts / model.parameters();
        let visits = f64::from(experts.layers) * f64::from(experts.active);
        gathered.min(time(weights * others, Bytes(4.0 * FROZEN * visits * f64::from(model.hidden))))
    }

    /// With a copy in each island of GPUs, so that only gradients cross the network.
    fn copied(&self, network: BytesPerSecond, island: u32) -> Seconds {
        let gradients = Bytes(2.0 * FROZEN * self.trained) / TOKENS_A_STEP;
        gradients / (network * f64::from(island) * LINK_REACHED)
    }
}

fn utilisation(work: &Training, chip: &Accelerator) -> Share {
    let mut stated = work.utilisation.iter();
    let stated = stated.find(|(name, _)| name.as_ref().is_none_or(|name| *name == chip.name));
    stated.map_or_else(
        || {
            let experts = if work.model.experts.is_some() { WITH_EXPERTS } else { 1.0 };
            let format = if work.precision == Precision::Fp8 { FP8_GAIN } else { 1.0 };
            usual_utilisation(chip) * experts * format
        },
        |&(_, share)| share,
    )
}

/// One token's way forward: through the weights that it uses, and attending to those before it.
fn forward(model: &Model, sequence: Tokens) -> (Flop, Flop) {
    // Looking up an embedding takes no arithmetic, and a dense model's count includes that table.
    let has_lookup = model.experts.is_none() && !model.tied_embeddings;
    let lookup = if has_lookup { model.parameters_by_kind().embeddings / 2.0 } else { 0.0 };
    let attention = model.mixers.iter().map(|mixer| {
        let (width, most) = match *mixer {
            Mixer::Attention { head_size, window, .. } => (2 * head_size, window),
            Mixer::Latent { rope_size, key_size, value_size, indexer, .. } => {
                (rope_size + key_size + value_size, indexer.map(|indexer| indexer.picks))
            }
            Mixer::Recurrent { .. } => (0, None),
        };
        let most = most.map_or(sequence.0, |most| sequence.0.min(most.into()));
        let attended = most * (1.0 - most / sequence.0 / 2.0);
        2.0 * attended * f64::from(width) * f64::from(mixer.heads()) * f64::from(mixer.layers())
    });
    (Flop(2.0 * (model.active_parameters() - lookup)), Flop(attention.sum()))
}
