//! What one replica delivers on each chip, and at what cost a token.

use std::sync::Arc;

use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use crate::catalog::{Accelerator, Calibration, Engine, Lengths, Load, Model, Precision};
use crate::roofline::{Benchmark, Fabric, Gate, Layout, Replica, Setup};
use crate::scenario::{Burst, Latency, Levers, Offer, Sizes, Spread};
use crate::serving::{Capacity, Miss, OperatingPoint, Promise};
use crate::units::{Rate, Seconds, Tokens, TokensPerSecond, Usd};

/// The points on an open-loop latency curve.
const CURVE_POINTS: usize = 8;

/// A model, the hardware to try it on, and the requests that it serves.
#[derive(Debug, Clone)]
pub struct Question {
    /// The model.
    pub model: Arc<Model>,
    /// The chips.
    pub accelerators: Vec<Arc<Accelerator>>,
    /// The layouts tried on each.
    pub layouts: Layouts,
    /// The weight formats tried.
    pub precisions: Vec<Precision>,
    /// The KV cache's format.
    pub kv_precision: Precision,
    /// The serving software.
    pub engine: Engine,
    /// The mean prompt.
    pub input: Tokens,
    /// The mean reply.
    pub output: Tokens,
    /// One request of this length must fit.
    pub max_context: Option<Tokens>,
    /// How hard the replica is driven.
    pub demand: Demand,
    /// What GPUs cost.
    pub prices: Prices,
    /// The efficiency constants.
    pub calibration: Arc<Calibration>,
}

/// Which layouts to try. Replicas may span nodes, over [`Fabric::USUAL_NETWORK`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Layouts {
    /// All that the planner would.
    All,
    /// Those of this many GPUs.
    Of(u32),
    /// This one.
    Only(Layout),
}

/// How hard a replica is driven.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Demand {
    /// As a benchmark does, with this many requests always in flight. Latencies are means.
    Concurrency(u32, Lengths),
    /// As a plan does, with random arrivals at the highest rate that keeps the target.
    Target(Latency),
}

/// Where the price of a GPU comes from.
#[derive(Debug, Clone)]
pub enum Prices {
    /// The cheapest on-demand offer whose nodes can host the replica.
    Offers(Vec<Offer>),
    /// This much for one GPU for an hour, whatever the chip.
    Given(Usd),
}

/// One way to run the model, and how it does.
#[derive(Debug, Clone)]
pub struct Estimate {
    /// The chip.
    pub accelerator: Arc<Accelerator>,
    /// The split.
    pub layout: Layout,
    /// The weight format.
    pub precision: Precision,
    /// One GPU for an hour, if there is a price.
    pub price: Option<Usd>,
    /// The offer with that price.
    pub offer: Option<String>,
    /// What it delivers, or why it cannot serve.
    pub served: Result<Served, Miss>,
}

/// What a replica delivers.
#[derive(Debug, Clone)]
pub struct Served {
    /// Requests a second.
    pub rate: Rate,
    /// What limits it.
    pub gate: Gate,
    latency: Latencies,
}

/// Percentiles take a search each, so they are found only for the estimates that are shown.
#[derive(Debug, Clone)]
enum Latencies {
    Known(OperatingPoint),
    At(Box<Capacity>),
}

impl Served {
    /// The latencies and the batch at that rate.
    pub fn point(&self) -> OperatingPoint {
        match &self.latency {
            Latencies::Known(point) => *point,
            Latencies::At(capacity) => capacity.point(),
        }
    }
}

impl Estimate {
    /// What the replica costs for each million of the tokens of which a request has `tokens`.
    pub fn cost_per_million(&self, tokens: Tokens) -> Option<Usd> {
        Some(self.price? * self.gpu_hours_per_million(tokens)?)
    }

    /// The kilowatt-hours for the same, at the nodes' rated draw.
    pub fn kwh_per_million(&self, tokens: Tokens) -> Option<f64> {
        Some(self.accelerator.node_power_per_gpu.0 / 1e3 * self.gpu_hours_per_million(tokens)?)
    }

    /// The rate of the tokens of which a request has `tokens`; 0 if it cannot serve.
    pub fn throughput(&self, tokens: Tokens) -> TokensPerSecond {
        TokensPerSecond(self.served.as_ref().map_or(0.0, |served| served.rate.0 * tokens.0))
    }

    fn gpu_hours_per_million(&self, tokens: Tokens) -> Option<f64> {
        let per_hour = self.throughput(tokens).0 * 3600.0;
        (per_hour > 0.0).then(|| f64::from(self.layout.gpus()) * 1e6 / per_hour)
    }

    /// Lower is better: the cheapest, then the unpriced by GPU time, then the nearest misses.
    fn rank(&self) -> (u8, f64) {
        let request = Tokens(1.0);
        match (&self.served, self.cost_per_million(request)) {
            (Ok(_), Some(cost)) => (0, cost.0),
            (Ok(_), None) => (1, self.gpu_hours_per_million(request).unwrap_or(f64::INFINITY)),
            (Err(Miss::Slow { wanted, best, .. }), _) => (2, *best / *wanted),
            (Err(miss), _) => (3 + u8::from(miss.gate().is_none()), -f64::from(self.layout.gpus())),
        }
    }
}

impl Question {
    /// Every chip, layout and precision, from the cheapest a token to those that cannot serve.
    pub fn estimates(&self) -> Vec<Estimate> {
        let promise = match self.demand {
            Demand::Target(latency) => Some(self.promise(latency)),
            Demand::Concurrency(..) => None,
        };
        let layouts = self.accelerators.iter().flat_map(|chip| {
            iproduct!([chip], self.layouts_on(chip), self.precisions.iter().copied())
        });
        let mut estimates: Vec<_> = (layouts.collect_vec().into_par_iter())
            .map(|(chip, layout, precision)| {
                let (price, offer) = self.price(chip, layout.gpus());
                let served = self.serve(&self.setup_of(chip, layout, precision), promise.as_ref());
                Estimate { accelerator: chip.clone(), layout, precision, price, offer, served }
            })
            .collect();
        estimates.sort_by(|a, b| {
            let (a, b) = (a.rank(), b.rank());
            a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
        });
        estimates
    }

    /// What an estimate ran.
    pub fn setup<'a>(&'a self, estimate: &'a Estimate) -> Setup<'a> {
        self.setup_of(&estimate.accelerator, estimate.layout, estimate.precision)
    }

    /// An estimate's latency against its load, up to the most that it can take.
    pub fn curve(&self, estimate: &Estimate) -> Vec<OperatingPoint> {
        match (&estimate.served, self.demand) {
            (Ok(Served { latency: Latencies::At(capacity), .. }), _) => {
                capacity.curve(CURVE_POINTS)
            }
            (Ok(_), Demand::Concurrency(_, lengths)) => {
                let (setup, mut full) = (self.setup(estimate), false);
                let levels = (0..20).map(|doublings| f64::from(1 << doublings));
                let points = levels.map_while(|clients| {
                    let (point, _) =
                        self.closed_loop(&setup, clients, lengths).ok().filter(|_| !full)?;
                    full = point.running < clients;
                    Some(point)
                });
                points.collect()
            }
            _ => Vec::new(),
        }
    }

    fn setup_of<'a>(
        &'a self,
        chip: &'a Accelerator,
        layout: Layout,
        precision: Precision,
    ) -> Setup<'a> {
        Setup {
            model: &self.model,
            accelerator: chip,
            fabric: Fabric::cluster_of(chip),
            layout,
            precision,
            kv_precision: self.kv_precision,
            engine: self.engine,
            draft_tokens: 0,
            calibration: &self.calibration,
        }
    }

    fn layouts_on(&self, chip: &Accelerator) -> Vec<Layout> {
        let usual = || Layout::candidates(&self.model, chip, Fabric::cluster_of(chip));
        match self.layouts {
            Layouts::All => usual(),
            Layouts::Only(layout) => vec![layout],
            Layouts::Of(gpus) => {
                let mut layouts = usual();
                layouts.retain(|layout| layout.gpus() == gpus);
                if layouts.is_empty() {
                    let tp = 1 << gpus.trailing_zeros().min(3);
                    layouts =
                        vec![Layout::tensor(gpus), Layout { pp: gpus / tp, ..Layout::tensor(tp) }];
                    layouts.dedup();
                }
                layouts
            }
        }
    }

    fn price(&self, chip: &Accelerator, gpus: u32) -> (Option<Usd>, Option<String>) {
        let offers = match &self.prices {
            Prices::Given(price) => return (Some(*price), None),
            Prices::Offers(offers) => {
                offers.iter().filter(|offer| offer.accelerator.name == chip.name)
            }
        };
        let hosts = offers.filter(|offer| offer.gpus_per_node >= gpus.min(chip.gpus_per_node));
        let prices = hosts
            .filter_map(|offer| Some((offer.on_demand?.0 / f64::from(offer.gpus_per_node), offer)));
        let cheapest = prices.min_by(|a, b| a.0.total_cmp(&b.0));
        cheapest.map(|(price, offer)| (Usd(price), offer.name.clone())).unzip()
    }

    /// The promise of a scenario that gives only these sizes and this target.
    fn promise(&self, latency: Latency) -> Promise {
        let declared = self.model.max_positions.map(|tokens| Tokens(tokens.into()));
        let limit =
            self.max_context.or(declared.filter(|&limit| self.input + self.output <= limit));
        let sizes = Sizes::around(self.input, self.output, Spread::default(), limit);
        Promise::new(&sizes, latency, &Burst::default(), Levers::default(), self.max_context)
    }

    fn serve(&self, setup: &Setup, promise: Option<&Promise>) -> Result<Served, Miss> {
        let replica = Replica::new(setup)?;
        if let Demand::Concurrency(clients, lengths) = self.demand {
            replica.check_context(self.max_context.unwrap_or_default())?;
            let (point, gate) = self.closed_loop(setup, clients.into(), lengths)?;
            return Ok(Served { rate: point.rate, gate, latency: Latencies::Known(point) });
        }
        let capacity = promise.expect("a target has a promise").capacity(&replica)?;
        Ok(Served {
            rate: capacity.rate,
            gate: capacity.gate,
            latency: Latencies::At(Box::new(capacity)),
        })
    }

    fn closed_loop(
        &self,
        setup: &Setup,
        clients: f64,
        lengths: Lengths,
    ) -> Result<(OperatingPoint, Gate), Miss> {
        // Work that only prefills still returns one result.
        let (input, output) = (self.input, self.output.max(Tokens(1.0)));
        let load = Load::ClosedLoop(clients);
        let run = Benchmark { input, output, lengths, load }.run(setup)?;
        let tpot: Option<Seconds> = (self.output.0 > 0.0).then_some(run.tpot);
        let rate = Rate(run.throughput.0 / output.0);
        Ok((OperatingPoint { rate, ttft: run.ttft, tpot, running: run.running }, run.gate))
    }
}
