//! The share of requests that miss a latency on one replica, from queueing formulas.
//!
//! Three things delay a request: prompts ahead of it wait for prefill (a G/G/1 queue), the running
//! batch swells and slows every step (a G/G/∞ system with feedback), and the KV cache fills (a
//! G/G/c queue). `docs/latency.md` gives the equations.

mod steps;
mod tail;

use steps::Steps;

use super::profile::Profile;
use super::server::Prefill;
use super::{Limit, Role, Server};
use crate::roofline::StepCost;
use crate::units::{Rate, Seconds, Share, Tokens};

pub(crate) fn knob(index: usize, default: f64) -> f64 {
    static KNOBS: std::sync::LazyLock<Vec<Option<f64>>> = std::sync::LazyLock::new(|| {
        (0..40).map(|i| std::env::var(format!("K{i}")).ok().and_then(|v| v.parse().ok())).collect()
    });
    KNOBS[index].unwrap_or(default)
}

/// One replica and the requests that it is sent.
#[derive(Debug, Clone, Copy)]
pub(super) struct Queue<'a> {
    pub server: &'a Server,
    pub profile: &'a Profile,
    /// The squared coefficient of variation of the gaps between its arrivals.
    pub gap_scv: f64,
}

/// A replica in steady state. Times are in seconds.
#[derive(Debug, Clone, Copy)]
pub(super) struct Loaded<'a> {
    queue: Queue<'a>,
    steps: Steps,
    prompts: Prompts,
    batch: Swell,
    memory: Wait,
    /// The share of requests that are preempted while the cache is full.
    preempted: f64,
}

/// The prefill work that requests bring.
#[derive(Debug, Clone, Copy, Default)]
struct Prompts {
    /// What a mean prompt adds to the steps that it is in.
    work: f64,
    /// That work's squared coefficient of variation.
    scv: f64,
    /// The share of time that it takes.
    load: f64,
    /// The wait behind other prompts.
    wait: Wait,
    /// The wait for the step under way, and for the company in one's own.
    boarding: f64,
    /// The time to prefill a prompt alone, as a line in its tokens: at none, and for each.
    own: (f64, f64),
}

/// How the running batch moves about its mean.
#[derive(Debug, Clone, Copy, Default)]
struct Swell {
    /// The squared coefficient of variation of arrivals, counted in steps and not in time.
    arrival_scv: f64,
    /// The share of a swell that comes back, as slower steps keep more requests running.
    gain: f64,
    variance: f64,
}

/// A delay that only some requests have.
#[derive(Debug, Clone, Copy, Default)]
struct Wait {
    chance: f64,
    /// The mean for those that have it.
    mean: f64,
    scv: f64,
}

impl Wait {
    fn exceeds(&self, slack: f64) -> f64 {
        match self.chance {
            ..1e-6 => 0.0,
            chance => chance * tail::gamma(slack, self.mean, self.scv * self.mean * self.mean),
        }
    }
}

impl<'a> Queue<'a> {
    /// More arrivals a step than the replica can take.
    pub fn most_arrivals(&self) -> f64 {
        let limits = self.server.limits;
        let slots = (1.0 / self.kv_share()).min(limits.sequences.into());
        (slots / self.steps_per_reply()).min(limits.step_tokens.0 / self.fresh())
    }

    /// What gives out first when latency is no object.
    pub fn ceiling(&self) -> Limit {
        let limits = self.server.limits;
        let slots = 1.0 / self.kv_share();
        let steps_full = slots / self.steps_per_reply() * self.fresh() > limits.step_tokens.0;
        if steps_full || slots > limits.sequences.into() {
            Limit::Throughput
        } else {
            Limit::Memory
        }
    }

    fn kv_share(&self) -> f64 {
        self.server.replica.kv_share(Tokens(self.profile.context))
    }

    /// The TTFT at the target's percentile of a request that has the replica to itself.
    pub fn least_ttft(&self) -> (Seconds, StepCost) {
        let tokens = self.profile.long_prompt;
        let cost = self.own_prefill(0.0, tokens);
        (cost.time() + self.handover(tokens), cost)
    }

    /// The TPOT at the target's percentile of a request that has the replica to itself.
    pub fn least_tpot(&self) -> (Seconds, StepCost) {
        let cost = self.server.step(1.0, self.profile.long_context, Prefill::default());
        (cost.time() / self.server.tokens_per_step(), cost)
    }

    fn handover(&self, fresh: f64) -> Seconds {
        self.server.handover(Tokens(fresh * self.profile.input / self.profile.fresh))
    }

    /// The steps that prefill one prompt, with no other in them.
    fn own_prefill(&self, running: f64, tokens: f64) -> StepCost {
        let room = self.server.limits.step_tokens.0 - running * self.server.tokens_per_sequence();
        let pieces = (tokens / room.min(self.server.chunk())).ceil();
        let context = tokens * (self.profile.input / self.profile.fresh - 0.5);
        let piece = Prefill { tokens: tokens / pieces, context, largest_piece: tokens / pieces };
        self.server.step(running, running * self.profile.context, piece) * pieces
    }

    /// The steady state at `arrivals` a step, if there is one.
    pub fn at(&self, arrivals: f64) -> Option<Loaded<'a>> {
        let steps = self.steps(arrivals)?;
        let prompts = if self.fresh() > 0.0 { self.prompts(&steps)? } else { Prompts::default() };
        let batch = self.swell(&steps, &prompts);
        let (memory, preempted) = self.memory(&steps, &prompts, &batch)?;
        Some(Loaded { queue: *self, steps, prompts, batch, memory, preempted })
    }

    /// The prefill queue, by the formulas of Krämer and Langenbach-Belz and Whitt's third moment.
    fn prompts(&self, steps: &Steps) -> Option<Prompts> {
        let Profile { fresh, attended, fresh_moments: [square, cube], pair_moments, .. } =
            *self.profile;
        let (rate, gaps) = (steps.rate(), self.gap_scv);
        let service = fresh * steps.full / steps.room;
        let busy = rate * service;
        if busy >= 0.99 {
            return None;
        }
        // Attention grows with the square of a prompt, so work varies more than length does.
        let longer = self.step(steps.running, steps.room, 1.5 * attended).time().0;
        let attention = (2.0 * (longer / steps.full - 1.0)).clamp(0.0, 1.0);
        let (linear, quadratic) = (1.0 - attention, attention / attended);
        let work_square = linear * linear * square
            + 2.0 * linear * quadratic * pair_moments[0]
            + quadratic * quadratic * pair_moments[1];
        let scv = (work_square / (fresh * fresh) - 1.0).max(0.0);
        let third = cube / fresh.powi(3) * (work_square / square).powi(3);

        let both = (gaps + scv).max(1e-6);
        let idle = 1.0 - busy;
        let (smoothing, lift) = if gaps < 1.0 {
            let smoothing = (-2.0 * idle * (1.0 - gaps).powi(2) / (3.0 * busy * both)).exp();
            let lift = (1.0 + gaps + busy * scv)
                / (1.0 + busy * (scv - 1.0) + busy * busy * (4.0 * gaps + scv));
            (smoothing, lift)
        } else {
            (1.0, 4.0 * busy / (gaps + busy * busy * (4.0 * gaps + scv)))
        };
        let chance = (busy + (gaps - 1.0) * busy * idle * lift).clamp(1e-9, 1.0);
        let wait = service * busy / idle * both / 2.0 * smoothing / chance;
        let (chance, wait) = match gaps > 1.0 {
            true => (chance.max(tail::short_gap(busy, gaps)), wait.max(service * both / 4.0)),
            false => (chance, wait),
        };

        // A step with prefill costs something however few its tokens, until every step has some.
        let fixed = steps.prefill - steps.decode - steps.per_token * steps.prefill_tokens;
        let steps_each = steps.prefill_share / steps.arrivals * (1.0 - steps.prefill_share);
        let work = (steps.per_token * fresh + fixed * steps_each).max(0.0);
        let load = (rate * work).min(0.99);

        // Those who arrive during a wait share one's step, as far as it has room.
        let company = (wait * load / (1.0 + load)).min(knob(0, 0.4) * steps.full);
        let unused = 1.0 - steps.prefill_tokens / steps.room;
        let decoding = steps.decode * -(-steps.running).exp_m1();
        let spare = (steps.prefill - steps.per_token * steps.prefill_tokens).max(0.0) * unused;
        let in_prefill = steps.prefill_share * steps.prefill / steps.mean;
        let base = (1.0 - in_prefill) * decoding + in_prefill * spare;
        let boarding = (base / (1.0 - load)).min(steps.full) * (knob(1, 0.95) + load * unused);

        let own = |tokens: f64| {
            (self.own_prefill(steps.running, tokens).time() + self.handover(tokens)).0
        };
        let long = self.profile.long_prompt;
        let (short, longest) = (fresh.min(long / 1.5).max(0.5), own(long));
        let slope = (longest - own(short)) / (long - short);
        Some(Prompts {
            work,
            scv,
            load,
            wait: Wait {
                chance,
                mean: (wait + company) * knob(2, 1.0),
                scv: 2.0 * busy - 1.0 + 4.0 * idle * third / (3.0 * (1.0 + scv).powi(2)),
            },
            boarding,
            own: (longest - slope * long, slope),
        })
    }

    fn swell(&self, steps: &Steps, prompts: &Prompts) -> Swell {
        // Requests that arrive during one prefill join the batch together.
        let load = prompts.load;
        let arrival_scv = (self.gap_scv + load * load * prompts.scv) / (1.0 - load).powi(2);
        let arrival_scv = arrival_scv.min(
            self.gap_scv
                + knob(3, 1.0) * steps.room / self.fresh().max(1.0)
                + self.cluster_room(steps),
        );
        let peakedness =
            (1.0 + (arrival_scv - 1.0) * self.profile.overlap).max(1.0 - steps.running);
        let gain = (steps.per_sequence * steps.running / (steps.mean * (1.0 - load))).min(0.98);
        Swell { arrival_scv, gain, variance: steps.running * peakedness / (1.0 - gain) }
    }

    /// Prompts leave prefill no faster than full steps let them, which bounds a cluster's variance.
    fn cluster_room(&self, steps: &Steps) -> f64 {
        let most = steps.per_reply * steps.room / self.fresh().max(1.0);
        knob(4, 1.0) * (most - steps.running).max(0.0)
    }

    /// The wait for room in the batch, and the share of those admitted then that are preempted.
    fn memory(&self, steps: &Steps, prompts: &Prompts, batch: &Swell) -> Option<(Wait, f64)> {
        if steps.per_reply == 0.0 {
            return Some((Wait::default(), 0.0));
        }
        let profile = self.profile;
        let (rate, each) = (steps.rate(), self.kv_share());
        let prompt = self.server.replica.kv_share(Tokens(profile.input)) / each;
        let prefilling = rate * (prompts.own.0 + prompts.own.1 * self.fresh());
        let held = steps.running + prefilling * prompt;
        let sizes = held * profile.context_scv;
        let most = f64::from(self.server.limits.sequences);
        let fits_most = 1.0 / each > most + 2.0 * (most * profile.context_scv).sqrt();
        let (slots, variance, preempted) = if fits_most {
            (most, batch.variance, 0.0)
        } else {
            let growth = 1.0
                - prompt * each
                    / self.server.replica.kv_share(Tokens(profile.input + profile.decoded));
            (1.0 / each - knob(5, 0.5) * prompt, batch.variance + sizes, knob(6, 1.0) * growth)
        };
        let surplus = rate * (slots - held) * (1.0 - batch.gain) / held;
        // A preempted request is prefilled again, which eats into the rate at which a queue clears.
        let redone = match self.server.role {
            Role::Decode => rate * self.own_prefill(0.0, profile.input).time().0,
            _ => prompts.load / (1.0 - prompts.load),
        };
        let clearing = surplus - rate * preempted * redone * knob(7, 1.0);
        let over = tail::gamma(slots - knob(8, 0.3) * prompt, held, variance);
        if surplus <= 0.0 || (clearing <= 0.0 && over > knob(9, 1e-3)) {
            return None;
        }
        let clearing = clearing.max(0.05 * surplus);
        let chance = (1.2 * over / (1.0 - over) * surplus / clearing).min(1.0);
        let mean = variance * (1.0 - batch.gain) / held / clearing;
        Some((Wait { chance, mean: mean * knob(10, 1.0), scv: 1.0 }, preempted))
    }
}

impl Loaded<'_> {
    pub fn role(&self) -> Role {
        self.queue.server.role
    }

    pub fn rate(&self) -> Rate {
        Rate(self.steps.rate())
    }

    /// The mean running batch.
    pub fn running(&self) -> f64 {
        self.steps.running
    }

    /// What the mean step is spent on.
    pub fn cost(&self) -> StepCost {
        self.steps.cost
    }

    /// The share of the replica's working time that goes to prompts.
    pub fn prefill_share(&self) -> Share {
        let Steps { decode, mean, per_reply, .. } = self.steps;
        Share(if per_reply > 0.0 { (1.0 - decode / mean).max(0.0) } else { 1.0 })
    }

    /// The share of requests that find no room in the batch.
    pub fn kept_waiting(&self) -> Share {
        Share(self.memory.chance)
    }

    /// The share of requests whose first token takes longer than `target`.
    pub fn misses_ttft(&self, target: Seconds) -> Share {
        let Prompts { wait, boarding, own: (fixed, per_token), .. } = self.prompts;
        let misses = self.queue.profile.prompts.iter().map(|prompt| {
            let slack = target.0 - boarding - fixed - per_token * prompt.tokens;
            let late = match slack {
                ..=0.0 => 1.0,
                _ => wait.exceeds(slack) + self.memory.exceeds(slack - wait.chance * wait.mean),
            };
            prompt.weight * late.min(1.0)
        });
        Share(misses.sum())
    }

    /// The share of replies whose mean time for a token is longer than `target`.
    pub fn misses_tpot(&self, target: Seconds) -> Share {
        let replies = self.queue.profile.replies.iter();
        let misses = replies.map(|reply| {
            reply.weight
                * self.reply_exceeds(self.queue.steps_for(reply.tokens), target.0 * reply.tokens)
        });
        Share(misses.sum())
    }

    /// The chance that `count` steps take longer than `allowed`.
    fn reply_exceeds(&self, count: f64, allowed: f64) -> f64 {
        let Self { steps, prompts, batch, queue, .. } = self;
        let dilation = 1.0 / (1.0 - prompts.load);
        // A request is more likely to be in a large batch than in a small one.
        let company = batch.variance / steps.running - (-steps.running).exp();
        let crowding = steps.per_sequence * company.max(0.0);
        let memory_of_swell =
            knob(11, 0.6) * steps.per_reply * queue.profile.overlap / (1.0 - batch.gain);
        let swell =
            batch.variance + (steps.running + 1.0) * queue.profile.context_scv * knob(12, 0.5);
        let decode_deviation =
            count * steps.per_sequence * (swell / (1.0 + count / (2.0 * memory_of_swell))).sqrt();
        let decode = count * (steps.decode + crowding);
        let beyond = |time: f64| tail::normal((allowed - time) / decode_deviation.max(1e-12));

        let cluster = prompts.work * (batch.arrival_scv - 1.0) / 2.0
            * (1.0 - steps.prefill_share)
            * knob(13, 1.0);
        let prefill = (count * (steps.mean - steps.decode + crowding * (dilation - 1.0))).max(0.0);
        let prefill = prefill + cluster.max(-0.5 * prefill);
        let expected = count * steps.arrivals + prompts.load * knob(25, 1.0);
        let lumps = expected * (queue.gap_scv + prompts.scv)
            + (1.0 - queue.gap_scv).max(0.0) * expected.min(1.0 / 6.0);
        let prefill_deviation = prompts.work * lumps.sqrt() * knob(14, 1.0);
        let together = knob(15, 0.5) * (count / steps.per_reply).min(1.0).sqrt();
        let variance = dilation.powi(2)
            * (prefill_deviation.powi(2)
                + decode_deviation.powi(2)
                + 2.0 * together * prefill_deviation * decode_deviation);

        // A reply may meet no prompt at all, and then the others meet more than their share.
        let exposed = decode + prompts.own.0 + prompts.own.1 * queue.fresh();
        let meets = if prompts.work > 0.0 {
            tail::short_gap(steps.rate() * exposed, queue.gap_scv).max(1e-9)
        } else {
            1.0
        };
        let met = (prefill / meets).max(prompts.work * knob(26, 1.0));
        let meets = meets.min(prefill / met.max(1e-12) + f64::from(met == 0.0));
        let variance = (variance / meets - met * met * (1.0 - meets))
            .max(decode_deviation.powi(2) + prompts.work.powi(2) * prompts.scv);
        // What varies is the prefill, and the part of decoding that other requests cause.
        let others = (count * steps.per_sequence * steps.running)
            .min(knob(16, 3.0) * decode_deviation)
            + count * crowding;
        let slow = meets * tail::gamma(allowed - decode + others, met + others, variance)
            + (1.0 - meets) * beyond(decode);
        // No step takes longer than a full one, however many prompts are waiting.
        let slow = if prompts.work > 0.0 {
            slow.min(beyond(count * (steps.slowest + crowding)))
        } else {
            slow
        };

        let stalled = if queue.server.role == Role::Decode { 1.0 } else { self.preempted };
        (slow + stalled * self.memory.exceeds(allowed - decode - prefill)).min(1.0)
    }
}
