//! The wait for a place in the batch: a G/G/c queue, with as many places as the KV cache holds.

use super::{Prompts, Queue, Role, Steps, Swell, Wait, tail};
use crate::units::Tokens;

/// A replica that could not recover from a full cache may be this likely to find it so.
const NEVER: f64 = 1e-3;
/// Halfin and Whitt's chance of delay is about this times the odds that an unlimited batch overflows.
const DELAY_ODDS: f64 = 1.2;
/// The least share of its spare rate that is left to clear a queue.
const LEAST_CLEARING: f64 = 0.05;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Memory {
    pub wait: Wait,
    /// The share of requests admitted to a full cache that are later preempted.
    pub preempted: f64,
    /// Whether the cache gives out before the engine's limit on sequences.
    pub is_cache: bool,
}

impl Queue<'_> {
    /// `None` if the batch would not stay within its places.
    pub(super) fn memory(&self, steps: &Steps, prompts: &Prompts, swell: &Swell) -> Option<Memory> {
        if steps.per_reply == 0.0 {
            return Some(Memory::default());
        }
        // Memory is counted in sequences of mean context.
        let (profile, rate, in_cache) = (self.profile, steps.rate(), self.kv_slots());
        let size = |tokens: f64| self.server.replica.kv_share(Tokens(tokens)) * in_cache;
        let prompt = size(profile.input);
        let held = steps.running + rate * prompts.alone(self.fresh()) * prompt;
        let most = f64::from(self.server.limits.sequences);
        let is_cache = in_cache < most + 2.0 * (most * profile.context_scv).sqrt();
        let (places, variance, preempted) = if is_cache {
            // A prompt is admitted whole, so a full cache has half of one to spare on average.
            let growth = 1.0 - prompt / size(profile.input + profile.decoded);
            let variance = swell.variance + held * profile.context_scv;
            ((in_cache - 0.5 * prompt).min(most), variance, growth)
        } else {
            (most, swell.variance, 0.0)
        };
        let surplus = rate * (places - held) * (1.0 - swell.gain) / held;
        // A preempted request is prefilled again, which eats into the rate at which a queue clears.
        let redone = match self.server.role {
            Role::Decode => rate * self.own_prefill(0.0, profile.input).time().0,
            _ => prompts.load / (1.0 - prompts.load),
        };
        let clearing = surplus - rate * preempted * redone;
        let over = tail::gamma(places - 0.3 * prompt, held, variance);
        if surplus <= 0.0 || (clearing <= 0.0 && over > NEVER) {
            return None;
        }
        let clearing = clearing.max(LEAST_CLEARING * surplus);
        let chance = (DELAY_ODDS * over / (1.0 - over) * surplus / clearing).min(1.0);
        let mean = variance * (1.0 - swell.gain) / held / clearing;
        Some(Memory { wait: Wait { chance, mean, scv: 1.0 }, preempted, is_cache })
    }
}
