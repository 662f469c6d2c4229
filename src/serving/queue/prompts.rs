//! Time to first token. Prompts form a G/G/1 queue for prefill.

use super::{Loaded, Profile, Queue, Steps, Wait, tail};
use crate::units::{Seconds, Share};

/// Past this share of its time spent prefilling, a replica is taken to be overloaded.
const BUSIEST: f64 = 0.99;
/// The part of a full step that prompts behind one's own fill, at the most.
const COMPANY: f64 = 0.4;
/// The part of the step under way that a slow request waits out.
const REST_OF_STEP: f64 = 0.95;

/// The prefill work that requests bring.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Prompts {
    /// What a mean prompt adds to the steps that it is in.
    pub work: f64,
    /// Of that work.
    pub scv: f64,
    /// The share of time that it takes.
    pub load: f64,
    /// The wait behind other prompts.
    wait: Wait,
    /// The wait for the step under way, and for the company in one's own.
    boarding: f64,
    /// The time to prefill a prompt alone, as a line in its tokens: at none, and for each.
    own_fixed: f64,
    own_per_token: f64,
}

impl Prompts {
    /// The time to prefill this many tokens with no other prompt about.
    pub fn alone(&self, tokens: f64) -> f64 {
        self.own_fixed + self.own_per_token * tokens
    }
}

impl Queue<'_> {
    pub(super) fn prompts(&self, steps: &Steps) -> Option<Prompts> {
        let (rate, fresh) = (steps.rate(), self.profile.fresh);
        let service = fresh * steps.full / steps.room;
        if rate * service >= BUSIEST {
            return None;
        }
        let (scv, third_moment) = self.work_moments(steps);
        let wait = wait_in_queue(rate * service, self.gap_scv, scv, third_moment);

        // A step with prefill costs something however few its tokens, until every step has some.
        let fixed = steps.prefill - steps.decode - steps.per_token * steps.prefill_tokens;
        let steps_each = steps.prefill_share / steps.arrivals * (1.0 - steps.prefill_share);
        let work = (steps.per_token * fresh + fixed * steps_each).max(0.0);
        let load = (rate * work).min(BUSIEST);

        // Those who arrive during a wait share one's step, as far as it has room.
        let mean = wait.mean * service;
        let company = (mean * load / (1.0 + load)).min(COMPANY * steps.full);

        // The queue counts full steps only. What other steps spend is waited out on top.
        let unused = 1.0 - steps.prefill_tokens / steps.room;
        let decoding = steps.decode * -(-steps.running).exp_m1();
        let spare = (steps.prefill - steps.per_token * steps.prefill_tokens).max(0.0) * unused;
        let in_prefill = steps.prefill_share * steps.prefill / steps.mean;
        let base = (1.0 - in_prefill) * decoding + in_prefill * spare;
        let boarding = (base / (1.0 - load)).min(steps.full) * (REST_OF_STEP + load * unused);

        let own =
            |tokens| (self.own_prefill(steps.running, tokens).time() + self.handover(tokens)).0;
        let long = self.profile.long_prompt;
        let (short, longest) = (fresh.min(long / 1.5).max(0.5), own(long));
        let own_per_token = (longest - own(short)) / (long - short);
        let own_fixed = longest - own_per_token * long;
        let wait = Wait { mean: mean + company, ..wait };
        Some(Prompts { work, scv, load, wait, boarding, own_fixed, own_per_token })
    }

    /// The scv of a prompt's work, and its third moment over its mean cubed. Attention grows with the
    /// square of a prompt, so work varies more than length does.
    fn work_moments(&self, steps: &Steps) -> (f64, f64) {
        let Profile { fresh, attended, fresh_moments: [square, cube], pair_moments, .. } =
            *self.profile;
        let longer = self.step(steps.running, steps.room, 1.5 * attended).time().0;
        let attention = (2.0 * (longer / steps.full - 1.0)).clamp(0.0, 1.0);
        let (linear, quadratic) = (1.0 - attention, attention / attended);
        let work_square = linear * linear * square
            + 2.0 * linear * quadratic * pair_moments[0]
            + quadratic * quadratic * pair_moments[1];
        let scv = (work_square / (fresh * fresh) - 1.0).max(0.0);
        (scv, cube / fresh.powi(3) * (work_square / square).powi(3))
    }
}

/// The wait in a G/G/1 queue, in mean service times: its chance and mean by Krämer and
/// Langenbach-Belz, and its spread by Whitt.
fn wait_in_queue(busy: f64, gaps: f64, scv: f64, third_moment: f64) -> Wait {
    let (idle, both) = (1.0 - busy, (gaps + scv).max(1e-6));
    let kingman = busy / idle * both / 2.0;
    let lift = |weight: f64, base: f64| {
        (gaps - 1.0) * busy * idle * weight / (base + busy * busy * (4.0 * gaps + scv))
    };
    let (chance, mean) = if gaps <= 1.0 {
        let chance = busy + lift(1.0 + gaps + busy * scv, 1.0 + busy * (scv - 1.0));
        let smoothing = (-2.0 * idle * (1.0 - gaps).powi(2) / (3.0 * busy * both)).exp();
        (chance, kingman * smoothing / chance.max(1e-9))
    } else {
        let chance = (busy + lift(4.0 * busy, gaps)).min(1.0);
        (chance.max(tail::short_gap(busy, gaps)), kingman / chance)
    };
    let spread = 2.0 * busy - 1.0 + 4.0 * idle * third_moment / (3.0 * (1.0 + scv).powi(2));
    Wait { chance, mean, scv: spread }
}

impl Loaded<'_> {
    /// The share of requests whose first token takes longer than `target`.
    pub fn misses_ttft(&self, target: Seconds) -> Share {
        let Prompts { wait, boarding, .. } = self.prompts;
        let misses = self.queue.profile.prompts.iter().map(|prompt| {
            let slack = target.0 - boarding - self.prompts.alone(prompt.tokens);
            let late = match slack {
                ..=0.0 => 1.0,
                _ => {
                    wait.exceeds(slack) + self.memory.wait.exceeds(slack - wait.chance * wait.mean)
                }
            };
            prompt.weight * late.min(1.0)
        });
        Share(misses.sum())
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn the_wait_is_exact_for_an_m_m_1_queue() {
        let wait = wait_in_queue(0.8, 1.0, 1.0, 6.0);
        assert_relative_eq!(wait.chance, 0.8);
        assert_relative_eq!(wait.mean, 5.0, max_relative = 1e-12);
        assert_relative_eq!(wait.scv, 1.0, max_relative = 1e-12);
    }
}
