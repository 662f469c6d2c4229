//! The mean step of a replica under load.
//!
//! Load is counted in arrivals per step, m. By Little's law the running batch is then m times the
//! steps of a reply, so the mean step time T follows directly, and the request rate is m ÷ T.

use super::{Prefill, Queue, Role, tail};
use crate::roofline::StepCost;

/// How often a replica with nothing to decode looks for work, in seconds.
const IDLE_STEP: f64 = 2e-4;

/// Times are in seconds.
#[derive(Debug, Clone, Copy)]
pub(super) struct Steps {
    /// Requests that arrive in a mean step.
    pub arrivals: f64,
    /// The steps that a mean reply takes.
    pub per_reply: f64,
    /// The mean running batch.
    pub running: f64,
    /// The mean step's time.
    pub mean: f64,
    /// What the mean step is spent on.
    pub cost: StepCost,
    /// The time of a step with no prefill.
    pub decode: f64,
    /// What one more running sequence adds to it.
    pub per_sequence: f64,
    /// The share of steps that carry prefill.
    pub prefill_share: f64,
    /// The mean time of those.
    pub prefill: f64,
    /// Their mean prompt tokens.
    pub prefill_tokens: f64,
    /// The most prompt tokens in a step.
    pub room: f64,
    /// The time of a step with that many.
    pub full: f64,
    /// The time of the slowest step. In a pipeline that may be one that a single prompt fills in part.
    pub slowest: f64,
    /// What one more prompt token adds to a step.
    pub per_token: f64,
}

impl Steps {
    pub fn rate(&self) -> f64 {
        self.arrivals / self.mean
    }
}

impl Queue<'_> {
    /// The mean prompt tokens that this replica prefills for a request.
    pub(super) fn fresh(&self) -> f64 {
        if self.server.role == Role::Decode { 0.0 } else { self.profile.fresh }
    }

    /// The mean steps in which this replica decodes a request.
    pub(super) fn steps_per_reply(&self) -> f64 {
        match self.profile.decoded {
            tokens if tokens > 0.0 && self.server.role != Role::Prefill => self.steps_for(tokens),
            _ => 0.0,
        }
    }

    /// The steps that decode this many tokens. The last of a speculative reply is partly wasted.
    pub(super) fn steps_for(&self, tokens: f64) -> f64 {
        let per_step = self.server.tokens_per_step();
        (tokens + (per_step - 1.0) / 2.0) / per_step
    }

    /// A step of `running` sequences beside this many prompt tokens.
    pub(super) fn step(&self, running: f64, tokens: f64, context: f64) -> StepCost {
        // A token is more likely to be in a long prompt than a request is to be one.
        let piece = self.profile.fresh_moments[0] / self.profile.fresh;
        let largest_piece = tokens.min(piece).min(self.server.chunk());
        let prefill = Prefill { tokens, context, largest_piece };
        self.server.step(running, running * self.profile.context, prefill)
    }

    /// The mean step at `arrivals` a step, or `None` if its prefill would not fit.
    pub(super) fn steps(&self, arrivals: f64) -> Option<Steps> {
        let per_reply = self.steps_per_reply();
        let running = arrivals * per_reply;
        // An idle replica is taken to step for one sequence, so that time passes in steps.
        let batch = if per_reply > 0.0 { running + (-running).exp() } else { 0.0 };
        let (decode_cost, per_sequence) = if batch > 0.0 {
            let (more, cost) = (1.0 + 0.2 * batch, self.step(batch, 0.0, 0.0));
            (cost, (self.step(batch + more, 0.0, 0.0).time() - cost.time()).0 / more)
        } else {
            (StepCost::default(), 0.0)
        };
        let decode = decode_cost.time().0.max(IDLE_STEP);
        let room = self.room(running);
        let mut steps = Steps {
            arrivals,
            per_reply,
            running,
            mean: decode,
            cost: decode_cost,
            decode,
            per_sequence,
            prefill_share: 0.0,
            prefill: decode,
            prefill_tokens: 0.0,
            room,
            full: decode,
            slowest: decode,
            per_token: 0.0,
        };
        if self.fresh() > 0.0 {
            self.add_prefill(&mut steps, batch)?;
        }
        Some(steps)
    }

    /// Finds how prefill falls in lumps. Steps with and without it form a two-state Markov chain.
    fn add_prefill(&self, steps: &mut Steps, batch: f64) -> Option<()> {
        let Steps { arrivals, decode, room, .. } = *steps;
        let (tokens, attended) = (arrivals * self.fresh(), self.profile.attended);
        if tokens >= room {
            return None;
        }
        let chunk = room.min(self.server.chunk());
        let pieces = (self.fresh() / chunk + 0.5).max(1.0);
        // A prompt gives each step one piece at most, however many lanes the step has room for.
        let fewest = (tokens / room).max(1.0 - tail::no_arrival(tokens / chunk, self.gap_scv));
        let most = (arrivals * pieces).min(1.0).max(fewest);
        let full = self.step(batch, room, attended).time().0;
        let mut share = (-(-arrivals * pieces).exp_m1()).clamp(fewest, most);
        let mut cost = self.step(batch, tokens / share, attended);
        // The share sets the size of a lump, whose time sets the share. The inner rounds settle that
        // on a straight line through two known steps, since pricing a step is what takes time.
        for _ in 0..2 {
            let (known_tokens, known) = (tokens / share, cost.time().0);
            let slope = (full - known) / (room - known_tokens).max(1.0);
            for _ in 0..3 {
                let lump = tokens / share;
                let time = known + slope * (lump - known_tokens);
                let rate = arrivals / (decode + share * (time - decode));
                let starts = 1.0 - tail::no_arrival(rate * decode, self.gap_scv);
                let nothing_left = (2.0 * (1.0 - lump / room)).min(1.0 / pieces);
                let ends = tail::no_arrival(rate * time, self.gap_scv) * nothing_left;
                share = (share * starts / (starts + ends)).sqrt().clamp(fewest, most);
            }
            if (tokens / share / known_tokens - 1.0).abs() < 1e-3 {
                break;
            }
            cost = self.step(batch, tokens / share, attended);
        }
        let (lump, prefill) = (tokens / share, cost.time().0);
        // The slope up to a full step, from a point that is well short of it.
        let per_token = if lump < 0.7 * room {
            (full - prefill) / (room - lump)
        } else {
            (full - self.step(batch, room / 2.0, attended).time().0) / (room / 2.0)
        };
        *steps = Steps {
            mean: decode + share * (prefill - decode),
            cost: steps.cost * (1.0 - share) + cost * share,
            prefill_share: share,
            prefill,
            prefill_tokens: lump,
            full,
            slowest: if chunk < room {
                full.max(self.step(batch, chunk, attended).time().0)
            } else {
                full
            },
            per_token,
            ..*steps
        };
        Some(())
    }
}
