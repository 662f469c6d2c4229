//! When each pool of spot nodes is lost and when it returns. Times are hours into the month.
//!
//! A pool is one offer's spot nodes, which come and go together. Losses and returns are Poisson
//! events, each a pool's own, its region's or the whole market's. Sharing a part c of both kinds
//! makes two like pools' availability correlate by c ÷ (2 − c), and leaves each one's
//! availability and mean lifetime as they were given.

use std::ops::Range;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::Exp1;

use crate::scenario::Spot;
use crate::units::HOURS_PER_MONTH;

/// The correlation of availability between the zones of a region, in SkyPilot's V100 traces.
const WITHIN_REGION: f64 = 0.43;
/// The same between regions.
const ACROSS_REGIONS: f64 = 0.14;
/// Events an hour beyond this are a pool's own, which bounds the lists of shared ones.
const FASTEST_SHARED: f64 = 6.0;

/// How one pool behaves.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pool {
    /// Pools with the same number share a region.
    pub region: usize,
    availability: f64,
    /// Losses an hour while it is there, and returns an hour while it is not.
    rates: [f64; 2],
}

impl Pool {
    pub fn new(spot: &Spot, region: usize) -> Self {
        let (availability, loss) = (spot.availability.0, spot.mean_lifetime.0.recip());
        Self { region, availability, rates: [loss, loss * availability / (1.0 - availability)] }
    }

    pub fn expected_losses(&self) -> f64 {
        HOURS_PER_MONTH.0 * self.availability * self.rates[LOSS]
    }
}

const LOSS: usize = 0;
const RETURN: usize = 1;

/// Each pool's outages in one month. One that began earlier starts at minus infinity, and one that
/// is still on ends after the month. At full availability they have no length.
pub(super) fn outages(pools: &[Pool], random: &mut ChaCha8Rng) -> Vec<Vec<Range<f64>>> {
    let part = |correlation: f64| 2.0 * correlation / (1.0 + correlation);
    let (market_part, region_part) =
        (part(ACROSS_REGIONS), part(WITHIN_REGION) - part(ACROSS_REGIONS));
    let regions = pools.iter().map(|pool| pool.region + 1).max().unwrap_or(0);
    let market = [LOSS, RETURN].map(|kind| Shared::new(pools.iter(), kind, market_part, random));
    let by_region: Vec<_> = (0..regions)
        .map(|region| {
            let members = || pools.iter().filter(|pool| pool.region == region);
            [LOSS, RETURN].map(|kind| Shared::new(members(), kind, region_part, random))
        })
        .collect();
    let timeline = |pool: &Pool| {
        let mut up = random.random::<f64>() < pool.availability;
        let mut sources = [LOSS, RETURN]
            .map(|kind| [&market[kind], &by_region[pool.region][kind]].map(Shared::rest));
        let mut next = |kind: usize, after: f64| {
            let rate = pool.rates[kind];
            let shared = sources[kind].iter().map(|source| source.part).sum::<f64>();
            let own = rate - shared * rate.min(FASTEST_SHARED);
            let own = after + random.sample::<f64, _>(Exp1) / own;
            sources[kind].iter_mut().fold(own, |first, source| source.first_hit(after..first, rate))
        };
        let (mut outages, mut now, mut lost) = (Vec::new(), 0.0, f64::NEG_INFINITY);
        while now < HOURS_PER_MONTH.0 || !up {
            if up {
                now = next(LOSS, now);
                lost = now;
            } else {
                now = next(RETURN, now);
                outages.push(lost..now);
            }
            up = !up || now >= HOURS_PER_MONTH.0;
        }
        outages
    };
    pools.iter().map(timeline).collect()
}

/// Events that several pools share: each one's time, and the least rate of a pool that it hits.
struct Shared<Events = Vec<(f64, f64)>> {
    /// The part of each pool's events that comes from here.
    part: f64,
    events: Events,
}

impl Shared {
    fn new<'a>(
        pools: impl Iterator<Item = &'a Pool> + Clone,
        kind: usize,
        part: f64,
        random: &mut ChaCha8Rng,
    ) -> Self {
        if pools.clone().count() < 2 {
            return Self { part: 0.0, events: Vec::new() };
        }
        let fastest = pools.map(|pool| pool.rates[kind]).fold(0.0, f64::max).min(FASTEST_SHARED);
        let mut now = 0.0;
        let events = std::iter::from_fn(|| {
            now += random.sample::<f64, _>(Exp1) / (part * fastest);
            (now < HOURS_PER_MONTH.0).then(|| (now, random.random::<f64>() * fastest))
        });
        Self { part, events: events.collect() }
    }

    fn rest(&self) -> Shared<&[(f64, f64)]> {
        Shared { part: self.part, events: &self.events }
    }
}

impl Shared<&[(f64, f64)]> {
    /// The first event in a span that hits a pool of this rate, or else the span's end.
    fn first_hit(&mut self, span: Range<f64>, rate: f64) -> f64 {
        let past = self.events.iter().take_while(|(time, _)| *time <= span.start).count();
        self.events = &self.events[past..];
        let mut within = self.events.iter().take_while(|(time, _)| *time < span.end);
        within.find(|(_, least)| *least < rate).map_or(span.end, |&(time, _)| time)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn pools_keep_their_availability_and_correlate_as_measured() {
        let pool = |region| Pool { region, availability: 0.75, rates: [1.0 / 6.0, 0.5] };
        let unlike = Pool { region: 0, availability: 0.4, rates: [0.5, 1.0 / 3.0] };
        let pools = [pool(0), pool(0), pool(1), unlike];
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut down: Vec<[bool; 4]> = Vec::new();
        for _ in 0..300 {
            let outages = outages(&pools, &mut random);
            down.extend((0..730).step_by(3).map(|hour| {
                std::array::from_fn(|pool| {
                    outages[pool].iter().any(|outage| outage.contains(&f64::from(hour)))
                })
            }));
        }
        let both = |a: usize, b: usize| {
            down.iter().filter(|down| down[a] && down[b]).count() as f64 / down.len() as f64
        };
        let correlation = |a, b| (both(a, b) - 0.25 * 0.25) / (0.25 * 0.75);
        assert_abs_diff_eq!(both(0, 0), 0.25, epsilon = 0.01);
        assert_abs_diff_eq!(both(3, 3), 0.6, epsilon = 0.01);
        assert_abs_diff_eq!(correlation(0, 1), WITHIN_REGION, epsilon = 0.03);
        assert_abs_diff_eq!(correlation(0, 2), ACROSS_REGIONS, epsilon = 0.03);
    }
}
