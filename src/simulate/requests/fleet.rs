//! One workload's replicas in one period, and a stream of requests through them.

use itertools::Itertools;
use rand::distr::weighted::WeightedIndex;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, Gamma};
use rayon::prelude::*;

use super::Outcome;
use super::engine::{Request, serve};
use super::split::Split;
use crate::plan::{Period, Placement};
use crate::scenario::{Arrival, Burst, Offer, Scenario, Serving, Sizes, WorkloadId};
use crate::serving::{Menu, Role, Server};
use crate::units::{Rate, Seconds, Tokens};

/// The fewest requests measured in a run of random arrivals.
const FEWEST_REQUESTS: f64 = 40_000.0;
/// The fewest measured for each replica.
const FEWEST_EACH: f64 = 1_000.0;
/// The least warm-up, as a share of the requests measured.
const LEAST_WARM_UP: f64 = 0.02;
/// The times that a request lasts which are run before measuring, while measuring, and after.
const LIFETIMES: [f64; 3] = [6.0, 20.0, 2.0];
/// A fleet that would need more requests than this is replayed in part.
const MOST_REQUESTS: f64 = 1_500_000.0;
/// No run is longer than this, even at a load far above the plan's.
const LONGEST_RUN: f64 = 4.0 * MOST_REQUESTS;
/// The fewest replicas that a pool is cut to, which leaves the router its smoothing.
const FEWEST_REPLICAS: f64 = 32.0;

/// The replicas of one placement.
struct Pool<'a> {
    /// `None` for a measured deployment, which has no step cost to replay.
    server: Option<&'a Server>,
    role: Role,
    replicas: usize,
    load: &'a [Rate],
    /// The first pool of the same precision and site. Prefill pools hand over within their group.
    group: usize,
}

/// A workload's fleet in one period, ready to replay.
pub struct Fleet<'a> {
    serving: &'a Serving,
    classes: Vec<(f64, &'a Sizes)>,
    pools: Vec<Pool<'a>>,
    /// Roughly how long a request lasts, which sets how long a run must be.
    lifetime: Seconds,
    /// The part of the fleet, and of its traffic, that is replayed.
    pub(super) part: f64,
}

impl<'a> Fleet<'a> {
    /// `None` unless some of the period's load goes to predicted deployments.
    pub fn new(
        scenario: &'a Scenario,
        menu: &'a Menu,
        period: &'a Period,
        workload: WorkloadId,
    ) -> Option<Self> {
        let settings = &scenario.workloads[workload];
        let classes =
            settings.classes.iter().map(|class| Some((class.share.0, class.sizes.as_ref()?)));
        let classes: Vec<_> = classes.collect::<Option<_>>()?;
        let reply: Tokens = classes.iter().map(|(share, sizes)| sizes.output * *share).sum();
        let loaded = period.placements_of(workload).filter(|each| each.is_loaded()).collect_vec();
        let capacity = |placement: &Placement| {
            placement.deployment_in(menu).prediction.as_ref().map(|each| &each.capacity)
        };
        let tpots = loaded.iter().filter_map(|placement| capacity(placement)?.point().tpot);
        let lifetime = tpots.fold(Seconds(0.0), Seconds::max) * reply.0;
        let site = |placement: &Placement| {
            let Offer { accelerator, provider, region, .. } = &scenario.offers[placement.offer];
            (placement.deployment_in(menu).precision, &accelerator.vendor, provider, region)
        };
        let pools = loaded.iter().map(|placement| Pool {
            server: capacity(placement).map(|capacity| &capacity.server),
            role: placement.deployment_in(menu).role,
            replicas: placement.replicas as usize,
            load: &placement.load,
            group: loaded.iter().take_while(|other| site(other) != site(placement)).count(),
        });
        let pools = pools.collect_vec();
        let largest =
            pools.iter().filter(|pool| pool.server.is_some()).map(|pool| pool.replicas).max()?;
        let mut fleet =
            Self { serving: settings.serving.as_ref()?, classes, pools, lifetime, part: 1.0 };
        let needed: f64 = fleet.lengths(scenario.demand(workload, period.when)).iter().sum();
        let kept = (largest as f64 * MOST_REQUESTS / needed).max(FEWEST_REPLICAS).ceil();
        fleet.part = (kept / largest as f64).min(1.0);
        for pool in &mut fleet.pools {
            pool.replicas = (pool.replicas as f64 * fleet.part - 1e-6).ceil() as usize;
        }
        Some(fleet)
    }

    /// The rate at which requests are sent when the period's mean is `demand`.
    pub(super) fn rate(&self, demand: Rate) -> Rate {
        match self.serving.burst {
            Burst::Random { peak, .. } => demand * peak,
            Burst::Trace(_) => demand,
        }
    }

    /// The requests that warm the fleet up, that are measured, and that follow those.
    fn lengths(&self, demand: Rate) -> [f64; 3] {
        let rate = self.rate(demand) * self.part;
        let [before, during, after] = LIFETIMES.map(|times| times * self.lifetime.0 * rate.0);
        let replicas: usize = self.pools.iter().map(|pool| pool.replicas).sum();
        let during = during.max(FEWEST_EACH * replicas as f64);
        let during = match &self.serving.burst {
            Burst::Random { .. } => during.max(FEWEST_REQUESTS),
            Burst::Trace(trace) => {
                let lap = trace.arrivals.len() as f64 * (rate / trace.rate).max(1.0);
                lap * (during / lap).ceil()
            }
        };
        [before.max(during * LEAST_WARM_UP), during, after]
    }

    /// Replays the fleet with the period's mean rate at `demand`.
    pub fn run(&self, demand: Rate, seed: u64) -> Outcome {
        let lengths = self.lengths(demand);
        let cut = (LONGEST_RUN / lengths.iter().sum::<f64>()).min(1.0);
        let [before, during, after] = lengths.map(|length| (length * cut) as u32);
        let arrivals = self.arrivals(self.rate(demand) * self.part, seed);
        let requests = arrivals.zip(0..before + during + after).map(|(arrival, id)| Request {
            id,
            class: arrival.class,
            size: arrival.size,
            arrived: arrival.time.0,
            queued: 0.0,
            first_token: 0.0,
            finished: 0.0,
            preempted: false,
        });
        let mut served = Vec::new();
        let mut handed_over = vec![Vec::new(); self.pools.len()];
        for (pool, server, mut requests) in self.serve(|pool| pool.role != Role::Decode, requests) {
            for request in &mut requests {
                let handover = server.handover(Tokens(request.size.input.into())).0;
                request.first_token += handover;
                request.finished += handover;
            }
            let to =
                if pool.role == Role::Prefill { &mut handed_over[pool.group] } else { &mut served };
            to.append(&mut requests);
        }
        for (group, mut requests) in handed_over.into_iter().enumerate() {
            requests.sort_by(|a, b| a.first_token.total_cmp(&b.first_token));
            let decodes = |pool: &Pool| pool.role == Role::Decode && pool.group == group;
            let decoded = self.serve(decodes, requests.into_iter());
            served.extend(decoded.into_iter().flat_map(|(_, _, requests)| requests));
        }
        served.retain(|request| (before..before + during).contains(&request.id));
        Outcome::of(demand, &served, self.serving, self.classes.len())
    }

    fn arrivals(&self, rate: Rate, seed: u64) -> Box<dyn Iterator<Item = Arrival> + '_> {
        let gap_spread = match &self.serving.burst {
            Burst::Trace(trace) => return Box::new(trace.at_rate(rate)),
            Burst::Random { gap_spread, .. } => gap_spread.max(1e-3),
        };
        // Steadier gaps than Poisson's are gamma distributed, and burstier ones are short or long.
        let square = gap_spread * gap_spread;
        let (steady, short) = (square.min(1.0), Burst::short_gaps(square));
        let gaps = Gamma::new(1.0 / steady, steady / rate.0).ok();
        let classes = WeightedIndex::new(self.classes.iter().map(|(share, _)| share)).ok();
        let (mut random, mut time) = (ChaCha8Rng::seed_from_u64(seed), Seconds(0.0));
        Box::new(std::iter::from_fn(move || {
            let kind = if random.random_bool(short) { short } else { 1.0 - short };
            time += Seconds(gaps?.sample(&mut random) / (2.0 * kind));
            let class = classes.as_ref()?.sample(&mut random);
            let sample = &self.classes[class].1.sample;
            Some(Arrival {
                time,
                size: sample[random.random_range(0..sample.len())],
                class: class as u32,
            })
        }))
    }

    /// Routes requests to the chosen pools and serves them, giving each replica's back.
    fn serve(
        &self,
        is_chosen: impl Fn(&Pool) -> bool,
        requests: impl Iterator<Item = Request>,
    ) -> Vec<(&Pool<'a>, &'a Server, Vec<Request>)> {
        let pools = self.pools.iter().filter(|pool| is_chosen(pool)).collect_vec();
        let mut splits = (0..self.classes.len())
            .map(|class| Split::new(pools.iter().map(|pool| pool.load[class])))
            .collect_vec();
        let mut queues =
            pools.iter().map(|pool| (0, vec![Vec::new(); pool.replicas])).collect_vec();
        for request in requests {
            if let Some(pool) = splits[request.class as usize].next() {
                let (turn, replicas) = &mut queues[pool];
                replicas[*turn].push(request);
                *turn = (*turn + 1) % replicas.len();
            }
        }
        let replicas = pools.into_iter().zip(queues).flat_map(|(pool, (_, replicas))| {
            replicas.into_iter().filter_map(move |requests| Some((pool, pool.server?, requests)))
        });
        let mut replicas = replicas.collect_vec();
        replicas.par_iter_mut().for_each(|(_, server, requests)| serve(server, requests));
        replicas
    }
}
