//! The highest request rate at which a replica keeps a latency target.

use std::sync::Arc;

use serde::Serialize;

use super::buffer::Smoothing;
use super::profile::Profile;
use super::queue::{Loaded, Queue, knob};
use super::{Role, Server};
use crate::roofline::{Gate, Misfit, Replica};
use crate::scenario::{Burst, Latency, Levers, Sizes};
use crate::units::{Rate, Seconds, Share, Tokens};

/// The largest fleet whose smoothing is credited. The formulas grow hopeful for steadier arrivals.
const LARGE_FLEET: f64 = 12.0;
/// The smallest step worth running, in tokens.
const SMALLEST_CHUNK: f64 = 256.0;

/// Requests of one kind, and the promise made to them.
#[derive(Debug, Clone)]
pub struct Promise {
    profile: Arc<Profile>,
    latency: Latency,
    levers: Levers,
    max_context: Option<Tokens>,
    smoothing: Smoothing,
    /// These requests' share of the workload.
    share: Share,
}

/// One of the two latencies in a target.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Target {
    /// Time to first token.
    Ttft,
    /// Time per output token.
    Tpot,
}

/// What stops a replica from taking more requests.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Limit {
    /// The TTFT target.
    Ttft,
    /// The TPOT target.
    Tpot,
    /// The KV cache is full.
    Memory,
    /// It has no time left, whatever the latency.
    Throughput,
}

/// Why a replica cannot keep a promise at any load.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Miss {
    /// It cannot run, or cannot hold the longest request.
    #[error(transparent)]
    Misfit(#[from] Misfit),
    /// It is too slow with no other request to serve, or so nearly that any other tips it over.
    #[error("its {target} is {best} with one request ({gate}), against a target of {wanted}")]
    Slow {
        /// The latency that it misses.
        target: Target,
        /// The target.
        wanted: Seconds,
        /// That latency at the target's percentile, with the replica otherwise idle.
        best: Seconds,
        /// What takes most of that time.
        gate: Gate,
    },
}

impl Miss {
    /// The gate that stops it, if one does.
    pub fn gate(&self) -> Option<Gate> {
        match self {
            Self::Misfit(misfit) => misfit.gate(),
            Self::Slow { gate, .. } => Some(*gate),
        }
    }
}

/// A replica's capacity for one kind of request.
#[derive(Debug, Clone)]
pub struct Capacity {
    /// The highest rate at which it keeps the promise.
    pub rate: Rate,
    /// The replica, with the batch limits that give that rate.
    pub server: Server,
    /// What stops it from taking more.
    pub limit: Limit,
    /// The gate behind that limit.
    pub gate: Gate,
    /// The share of its working time that goes to prompts.
    pub prefill_share: Share,
    promise: Promise,
}

/// How a replica behind a router behaves at one rate.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct OperatingPoint {
    /// The rate.
    pub rate: Rate,
    /// The TTFT at the target's percentile; `None` on a decode replica.
    pub ttft: Option<Seconds>,
    /// The TPOT at that percentile; `None` where nothing is decoded.
    pub tpot: Option<Seconds>,
    /// The mean number of sequences being decoded.
    pub running: f64,
}

impl Promise {
    /// A promise to requests of these sizes. One request of `max_context` must fit as well.
    pub fn new(
        sizes: &Sizes,
        latency: Latency,
        burst: &Burst,
        levers: Levers,
        max_context: Option<Tokens>,
    ) -> Self {
        Self::of_mix(&[(Share(1.0), sizes)], latency, burst, levers, max_context)
    }

    pub(super) fn of_mix(
        classes: &[(Share, &Sizes)],
        latency: Latency,
        burst: &Burst,
        levers: Levers,
        max_context: Option<Tokens>,
    ) -> Self {
        let profile = Arc::new(Profile::new(classes, latency.percentile));
        let smoothing = Smoothing::new(&profile, latency, burst);
        Self { profile, latency, levers, max_context, smoothing, share: Share(1.0) }
    }

    /// The same promise to some of the classes, under the whole workload's buffer.
    pub(super) fn to_part(&self, classes: &[(Share, &Sizes)]) -> Self {
        let profile = Arc::new(Profile::new(classes, self.latency.percentile));
        Self { profile, share: classes.iter().map(|(share, _)| *share).sum(), ..self.clone() }
    }

    pub(super) fn smoothing(&self) -> Smoothing {
        self.smoothing
    }

    /// Whether any reply goes past its first token.
    pub(super) fn decodes(&self) -> bool {
        self.profile.decoded > 0.0
    }

    /// The capacity of a replica that prefills and decodes, with the best size of step.
    pub fn capacity(&self, replica: &Replica) -> Result<Capacity, Miss> {
        self.capacity_as(replica, Role::Whole)
    }

    pub(super) fn capacity_as(&self, replica: &Replica, role: Role) -> Result<Capacity, Miss> {
        let mut server = Server::new(replica.clone(), role, self.levers);
        self.check_alone(&server)?;
        let mut best = self.search(&self.queue(&server, LARGE_FLEET));
        // A smaller step stalls running replies for less time, and prefills more slowly.
        let mut chunk = server.chunk() / 2.0;
        while role == Role::Whole
            && best.limit != Limit::Memory
            && self.tpot(role).is_some()
            && chunk >= SMALLEST_CHUNK
        {
            let smaller = server.with_chunk(chunk);
            let queue = self.queue(&smaller, LARGE_FLEET);
            let takes_more = || {
                queue.at(best.arrivals * 1.05).is_some_and(|state| self.broken(&state).is_none())
            };
            if self.check_alone(&smaller).is_ok() && (best.arrivals == 0.0 || takes_more()) {
                let found = self.search(&queue);
                if found.rate > best.rate * 1.02 {
                    (best, server) = (found, smaller);
                }
            }
            chunk /= 2.0;
        }
        self.rate(server, best)
    }

    /// The capacity of a server whose limits are already chosen.
    pub(super) fn capacity_on(&self, server: &Server) -> Result<Capacity, Miss> {
        self.check_alone(server)?;
        self.rate(server.clone(), self.search(&self.queue(server, LARGE_FLEET)))
    }

    /// The rate that is safe in a fleet of any size, given the buffer that each size is bought with.
    fn rate(&self, server: Server, large: Found) -> Result<Capacity, Miss> {
        let alone = self.search(&self.queue(&server, 1.0));
        if large.rate == Rate(0.0) || alone.rate == Rate(0.0) {
            return Err(self.nearest_miss(&server));
        }
        let rates = [1.0, 2.0, 3.0, 5.0, 8.0].map(|replicas: f64| {
            let roughness = (1.0 / replicas - 1.0 / LARGE_FLEET) / (1.0 - 1.0 / LARGE_FLEET);
            let each = large.rate - (large.rate - alone.rate) * roughness.powf(knob(17, 0.8));
            each * self.smoothing.factor(each * (replicas / self.share.0))
        });
        let rate = rates.into_iter().fold(large.rate, Rate::min) * knob(18, 0.97);
        let rate = if knob(30, 0.0) > 0.0 { large.rate } else { rate };
        let Found { limit, gate, prefill_share, .. } = large;
        Ok(Capacity { rate, server, limit, gate, prefill_share, promise: self.clone() })
    }

    /// One of `replicas` that take requests in turn, which evens out the gaps between each one's.
    fn queue<'a>(&'a self, server: &'a Server, replicas: f64) -> Queue<'a> {
        Queue { server, profile: &self.profile, gap_scv: self.smoothing.gap_scv / replicas }
    }

    fn ttft(&self, role: Role) -> Option<Seconds> {
        self.latency.ttft.filter(|_| role != Role::Decode)
    }

    fn tpot(&self, role: Role) -> Option<Seconds> {
        self.latency.tpot.filter(|_| role != Role::Prefill && self.decodes())
    }

    /// Each target that a server answers for, with how near it comes when otherwise idle.
    fn at_best(&self, server: &Server) -> impl Iterator<Item = (f64, Miss)> {
        let queue = self.queue(server, 1.0);
        let ttft = self.ttft(server.role).map(|wanted| (Target::Ttft, wanted, queue.least_ttft()));
        let tpot = self.tpot(server.role).map(|wanted| (Target::Tpot, wanted, queue.least_tpot()));
        ttft.into_iter().chain(tpot).map(|(target, wanted, (best, cost))| {
            (best / wanted, Miss::Slow { target, wanted, best, gate: cost.gate() })
        })
    }

    fn nearest_miss(&self, server: &Server) -> Miss {
        let worst = self.at_best(server).max_by(|a, b| a.0.total_cmp(&b.0));
        let longest = self.profile.longest;
        worst.map_or(Misfit::Context { wanted: longest * 2.0, longest }.into(), |(_, miss)| miss)
    }

    fn check_alone(&self, server: &Server) -> Result<(), Miss> {
        let longest = self.profile.longest.max(self.max_context.unwrap_or_default());
        server.replica.check_context(longest)?;
        match self.at_best(server).any(|(ratio, _)| ratio > 1.0) {
            true => Err(self.nearest_miss(server)),
            false => Ok(()),
        }
    }

    /// The part of the promise that a steady state breaks.
    fn broken(&self, state: &Loaded) -> Option<Limit> {
        let (role, allowed) =
            (state.role(), (Share(1.0) - self.latency.percentile) * knob(27, 0.85));
        let limit = if self
            .tpot(role)
            .is_some_and(|target| state.misses_tpot(target * knob(28, 0.99)) > allowed)
        {
            Limit::Tpot
        } else if self
            .ttft(role)
            .is_some_and(|target| state.misses_ttft(target * knob(29, 0.97)) > allowed)
        {
            Limit::Ttft
        } else {
            return None;
        };
        Some(if state.kept_waiting() > allowed * 0.5 { Limit::Memory } else { limit })
    }

    /// The most load that keeps the promise on one queue.
    fn search(&self, queue: &Queue) -> Found {
        let mut limit = queue.ceiling();
        let (arrivals, state) =
            highest(queue, |state| match state.map(|state| self.broken(state)) {
                Some(None) => true,
                broken => {
                    limit = broken.flatten().unwrap_or(queue.ceiling());
                    false
                }
            });
        let gate = match (limit, &state) {
            (Limit::Memory, _) | (_, None) => Gate::Capacity,
            (Limit::Ttft, _) => queue.least_ttft().1.gate(),
            (_, Some(state)) => state.cost().gate(),
        };
        let (rate, prefill_share) =
            state.map(|state| (state.rate(), state.prefill_share())).unwrap_or_default();
        Found { arrivals, rate, limit, gate, prefill_share }
    }
}

#[derive(Debug, Clone, Copy)]
struct Found {
    arrivals: f64,
    rate: Rate,
    limit: Limit,
    gate: Gate,
    prefill_share: Share,
}

/// The most arrivals a step, to within 1%, whose steady state is accepted.
fn highest<'a>(
    queue: &Queue<'a>,
    mut accepts: impl FnMut(Option<&Loaded>) -> bool,
) -> (f64, Option<Loaded<'a>>) {
    let mut attempt = |arrivals: f64| {
        let state = queue.at(arrivals);
        if accepts(state.as_ref()) { state } else { None }
    };
    let most = queue.most_arrivals();
    let mut lower = (1..=9).map(|power| most / 6_f64.powi(power));
    let Some((mut low, mut best)) = lower.find_map(|low| Some((low, attempt(low)?))) else {
        return (0.0, None);
    };
    let mut high = low * 6.0;
    while high > low * 1.01 {
        let middle = (low * high).sqrt();
        match attempt(middle) {
            Some(state) => (low, best) = (middle, state),
            None => high = middle,
        }
    }
    (low, Some(best))
}

impl Capacity {
    /// How the replica behaves at its capacity.
    pub fn point(&self) -> OperatingPoint {
        self.point_at(self.rate)
    }

    /// How it behaves at `points` even steps of load, up to the most at which it keeps up.
    pub fn curve(&self, points: usize) -> Vec<OperatingPoint> {
        let most = self.state_at(self.rate * 1.5).map_or(self.rate, |state| state.rate());
        (1..=points).map(|step| self.point_at(most * (step as f64 / points as f64))).collect()
    }

    fn state_at(&self, rate: Rate) -> Option<Loaded<'_>> {
        let queue = self.promise.queue(&self.server, LARGE_FLEET);
        highest(&queue, |state| state.is_some_and(|state| state.rate() <= rate)).1
    }

    /// How it behaves at a rate, or at the most that it keeps up with if that is less.
    pub fn point_at(&self, rate: Rate) -> OperatingPoint {
        let (promise, role) = (&self.promise, self.server.role);
        let (state, queue) = (self.state_at(rate), promise.queue(&self.server, LARGE_FLEET));
        let allowed = Share(1.0) - promise.latency.percentile;
        let percentile = |least: Seconds, misses: fn(&Loaded, Seconds) -> Share| {
            state
                .as_ref()
                .map_or(least, |state| least_time(least, |time| misses(state, time) <= allowed))
        };
        let decodes = role != Role::Prefill && promise.decodes();
        OperatingPoint {
            rate,
            ttft: (role != Role::Decode)
                .then(|| percentile(queue.least_ttft().0, |state, time| state.misses_ttft(time))),
            tpot: decodes
                .then(|| percentile(queue.least_tpot().0, |state, time| state.misses_tpot(time))),
            running: state.map_or(0.0, |state| state.running()),
        }
    }
}

/// The least time from `least` up that is enough, to within 0.5% and rounded down.
fn least_time(least: Seconds, is_enough: impl Fn(Seconds) -> bool) -> Seconds {
    let mut low = least;
    while !is_enough(low * 4.0) && low < Seconds(1e6) {
        low = low * 4.0;
    }
    let mut ratio: f64 = 4.0;
    while ratio > 1.005 {
        ratio = ratio.sqrt();
        if !is_enough(low * ratio) {
            low = low * ratio;
        }
    }
    low
}
