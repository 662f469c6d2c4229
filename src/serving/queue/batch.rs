//! Time per output token. The running batch is a G/G/∞ system with feedback: a larger batch makes
//! steps slower, and slower steps keep more requests running.

use super::{Loaded, Prompts, Queue, Role, Steps, tail};
use crate::units::{Seconds, Share};

/// How long a swell lasts without feedback, as a share of the overlap of two replies.
const SWELL_LENGTH: f64 = 0.6;
/// The share of a sequence's cost taken to grow with its context.
const BY_CONTEXT: f64 = 0.5;
/// The correlation between the prefill that a reply meets and the batch that it runs in.
const TOGETHER: f64 = 0.5;
/// Steps that are full differ a little, by where in their prompts the tokens fall.
const SLOWEST_MARGIN: f64 = 1.03;

/// How the running batch moves about its mean.
#[derive(Debug, Clone, Copy)]
pub(super) struct Swell {
    /// Of the gaps between requests that join the batch, counted in steps and not in time.
    joining_scv: f64,
    /// The share of a swell that comes back as feedback.
    pub gain: f64,
    pub variance: f64,
}

impl Queue<'_> {
    pub(super) fn swell(&self, steps: &Steps, prompts: &Prompts) -> Swell {
        // Requests that arrive during one prefill join the batch together, though no faster than
        // full steps let them.
        let load = prompts.load;
        let clumped = (self.gap_scv + load * load * prompts.scv) / (1.0 - load).powi(2);
        let per_step = steps.room / self.fresh().max(1.0);
        let most = self.gap_scv + per_step + (steps.per_reply * per_step - steps.running).max(0.0);
        let joining_scv = clumped.min(most);
        let peakedness =
            (1.0 + (joining_scv - 1.0) * self.profile.overlap).max(1.0 - steps.running);
        let gain = (steps.per_sequence * steps.running / (steps.mean * (1.0 - load))).min(0.98);
        Swell { joining_scv, gain, variance: steps.running * peakedness / (1.0 - gain) }
    }
}

/// A time, by its mean and standard deviation.
#[derive(Clone, Copy)]
struct Varying {
    mean: f64,
    deviation: f64,
}

impl Loaded<'_> {
    /// The share of replies whose mean time for a token is longer than `target`.
    pub fn misses_tpot(&self, target: Seconds) -> Share {
        // A request is more likely to be in a large batch than in a small one.
        let running = self.steps.running;
        let company = (self.swell.variance / running - (-running).exp()).max(0.0);
        let crowding = self.steps.per_sequence * company;
        let misses = self.queue.profile.replies.iter().map(|reply| {
            let count = self.queue.steps_for(reply.tokens);
            reply.weight * self.reply_exceeds(count, crowding, target.0 * reply.tokens)
        });
        Share(misses.sum())
    }

    /// The chance that `count` steps, each `crowding` slower than the mean, take over `allowed`.
    fn reply_exceeds(&self, count: f64, crowding: f64, allowed: f64) -> f64 {
        let Self { steps, prompts, queue, memory, .. } = self;
        let (decode, prefill) = (self.decoding(count, crowding), self.prefill_met(count, crowding));
        let together = TOGETHER * (count / steps.per_reply).min(1.0).sqrt();
        let variance = (prefill.deviation.powi(2)
            + decode.deviation.powi(2)
            + 2.0 * together * prefill.deviation * decode.deviation)
            / (1.0 - prompts.load).powi(2);
        // Only the part of decoding that other requests cause can vary.
        let others = (count * steps.per_sequence * steps.running).min(3.0 * decode.deviation)
            + count * crowding;
        let exceeds = |prefill: f64, variance| {
            tail::gamma(allowed - decode.mean + others, prefill + others, variance)
        };
        let beyond = |time: f64| tail::normal((allowed - time) / decode.deviation.max(1e-12));

        let slow = if prompts.work > 0.0 {
            // A reply may meet no prompt at all, and then the others meet more than their share.
            let exposed = decode.mean + prompts.alone(queue.fresh());
            let meets = tail::short_gap(steps.rate() * exposed, queue.gap_scv)
                .min(prefill.mean / prompts.work)
                .max(1e-9);
            let met = prefill.mean / meets;
            let least = decode.deviation.powi(2) + prompts.work.powi(2) * prompts.scv;
            let variance = (variance / meets - met * met * (1.0 - meets)).max(least);
            let slow = meets * exceeds(met, variance) + (1.0 - meets) * beyond(decode.mean);
            // However many prompts are waiting, each step has a limit on its tokens.
            slow.min(beyond(count * (steps.slowest + crowding) * SLOWEST_MARGIN))
        } else {
            exceeds(prefill.mean, variance)
        };
        let stalled = if queue.server.role == Role::Decode { 1.0 } else { memory.preempted };
        (slow + stalled * memory.wait.exceeds(allowed - decode.mean - prefill.mean)).min(1.0)
    }

    /// The time that `count` steps spend on decoding. Swells even out over a long reply.
    fn decoding(&self, count: f64, crowding: f64) -> Varying {
        let (steps, profile) = (&self.steps, self.queue.profile);
        let length = SWELL_LENGTH * steps.per_reply * profile.overlap / (1.0 - self.swell.gain);
        let variance =
            self.swell.variance + BY_CONTEXT * (steps.running + 1.0) * profile.context_scv;
        let deviation = steps.per_sequence * (variance / (1.0 + count / (2.0 * length))).sqrt();
        Varying { mean: count * (steps.decode + crowding), deviation: count * deviation }
    }

    /// The time that they spend on other requests' prompts.
    fn prefill_met(&self, count: f64, crowding: f64) -> Varying {
        let Self { steps, prompts, queue, swell, .. } = self;
        let by_step = steps.mean - steps.decode + crowding * prompts.load / (1.0 - prompts.load);
        let steady = (count * by_step).max(0.0);
        // A request's own prefill leaves others waiting behind it, unless arrivals are regular.
        let behind = prompts.work * (swell.joining_scv - 1.0) / 2.0 * (1.0 - steps.prefill_share);
        let expected = count * steps.arrivals + prompts.load;
        // Even clockwork arrivals vary by one either way in a given time.
        let rounding = (1.0 - queue.gap_scv).max(0.0) * expected.min(1.0 / 6.0);
        let lumps = expected * (queue.gap_scv + prompts.scv) + rounding;
        Varying { mean: steady + behind.max(-0.5 * steady), deviation: prompts.work * lumps.sqrt() }
    }
}
