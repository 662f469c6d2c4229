//! A replica's capacity, what limits it, and its latency at any lower rate.

use serde::Serialize;

use super::promise::{LARGE_FLEET, highest};
use super::queue::{Loaded, Queue};
use super::{Promise, Role, Server};
use crate::roofline::{Gate, Misfit};
use crate::units::{Rate, Seconds, Share};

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
    #[error(
        "its {target} is {best} with one request ({gate}), {} the target of {wanted}",
        if best > wanted { "over" } else { "which leaves no room for more within" }
    )]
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
    pub(super) promise: Promise,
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

impl Capacity {
    /// How the replica behaves at its capacity.
    pub fn point(&self) -> OperatingPoint {
        self.point_at(self.rate)
    }

    /// How it behaves at `points` even steps of load, up to half as much again as its capacity, or
    /// the most at which it keeps up.
    pub fn curve(&self, points: usize) -> Vec<OperatingPoint> {
        let most = self.state_at(self.rate * 1.5).map_or(self.rate, |state| state.rate());
        (1..=points).map(|step| self.point_at(most * (step as f64 / points as f64))).collect()
    }

    fn queue(&self) -> Queue<'_> {
        self.promise.queue(&self.server, LARGE_FLEET)
    }

    fn state_at(&self, rate: Rate) -> Option<Loaded<'_>> {
        let queue = self.queue();
        highest(&queue, |state| state.is_some_and(|state| state.rate() <= rate)).1
    }

    /// How it behaves at a rate, or at the most that it keeps up with if that is less.
    pub fn point_at(&self, rate: Rate) -> OperatingPoint {
        let (promise, role) = (&self.promise, self.server.role);
        let (state, queue) = (self.state_at(rate), self.queue());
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
