//! What a pool's nodes cost, as a staircase over the GPUs in use.

use good_lp::IntoAffineExpression;

use crate::optimize::model::PeriodModel;
use crate::optimize::solver::Solver;
use crate::serving::Footprint;

/// The rented nodes considered on each side of the relaxation's.
const REACH: f64 = 64.0;

pub(super) struct Staircase {
    nodes_a_gpu: f64,
    /// The GPUs that are had before the first step.
    base: f64,
    /// The nodes that can be added, cheapest first: each one's price, and the cost of those before.
    steps: Vec<Step>,
    /// The cost of all the steps.
    top: f64,
    /// What a node that cannot be had is taken to cost.
    beyond: f64,
    /// What the relaxation pays for a GPU.
    pub gpu_price: f64,
    pub used: Usage,
}

/// GPUs in use, counted two ways. A pool needs nodes for the larger.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub gpus: f64,
    /// Those of replicas whose size does not divide a node, with the remainder that each leaves.
    bulky: f64,
}

impl Usage {
    pub fn of(footprint: Footprint, node: u32) -> Self {
        let bulky = match footprint {
            Footprint::Gpus(size) if size < node && !node.is_multiple_of(size) => {
                f64::from(node) / f64::from(node / size)
            }
            _ => 0.0,
        };
        Self { gpus: footprint.gpus(), bulky }
    }

    pub fn with(self, replica: Self, count: f64) -> Self {
        Self { gpus: self.gpus + replica.gpus * count, bulky: self.bulky + replica.bulky * count }
    }

    pub fn width(self) -> f64 {
        self.gpus.max(self.bulky)
    }
}

/// What whole nodes cost an hour, and how many more are needed than can be had.
#[derive(Clone, Copy, Default, derive_more::AddAssign, derive_more::Sub)]
pub(super) struct Bill {
    pub dollars: f64,
    pub nodes_missing: i64,
}

struct Step {
    price: f64,
    below: f64,
    rental: usize,
}

impl Staircase {
    /// Also adds to `taken` the nodes of each rental that lie below the first step.
    pub fn new(model: &PeriodModel, solver: &Solver, id: usize, taken: &mut [f64]) -> Self {
        let pool = &model.problem.pools[id];
        let gpus_per_node = f64::from(pool.gpus_per_node);
        let mut free = 0.0;
        for &offer in &pool.offers {
            let for_jobs = model.given.job_nodes.get(&(offer, pool.spot));
            free += f64::from(!pool.spot) * model.given.reserved[offer].constant()
                - for_jobs.map_or(0.0, |nodes| nodes.constant());
        }
        let mut rentals = Vec::new();
        for (place, &(rental, var)) in model.rentals.iter().enumerate() {
            if rental.spot == pool.spot && pool.offers.contains(&rental.offer) {
                // Spot and on-demand nodes compete for an offer's supply.
                let scarcity = model
                    .supply_rows
                    .get(&rental.offer)
                    .map_or(0.0, |&row| solver.price(row).abs());
                rentals.push((rental.price + scarcity, place, var));
                taken[place] = solver.bounds(var).0;
                free += taken[place];
            }
        }
        rentals.sort_by(|a, b| a.0.total_cmp(&b.0));
        let rented: f64 =
            rentals.iter().map(|&(_, rental, var)| solver.value(var) - taken[rental]).sum();
        let mut skipped = (rented - REACH).floor().max(0.0);
        let base = (free + skipped) * gpus_per_node;
        let allowed = model.pools.get(&id).map_or(0.0, |pool| solver.bounds(pool.nodes).1);
        let reach = (2.0 * REACH).min(allowed - free - skipped);
        let (mut steps, mut top) = (Vec::new(), 0.0);
        for &(price, rental, var) in &rentals {
            let most = solver.bounds(var).1;
            let skip = (most - taken[rental]).min(skipped);
            taken[rental] += skip;
            skipped -= skip;
            let room = reach - steps.len() as f64;
            for _ in 0..(most - taken[rental]).min(room) as usize {
                steps.push(Step { price, below: top, rental });
                top += price;
            }
        }
        let listed = model.problem.gpu_price(id);
        let relaxed = model.pools.get(&id).map_or(0.0, |nodes| solver.price(nodes.room).abs());
        // The price of a pool that has no nodes is anywhere up to that of its first.
        let first =
            steps.first().filter(|_| base <= 0.0).map_or(0.0, |step| step.price / gpus_per_node);
        let gpu_price = relaxed.max(first);
        let beyond = 3.0
            * gpu_price
                .max(listed)
                .max(steps.last().map_or(0.0, |step| step.price / gpus_per_node));
        Self {
            nodes_a_gpu: gpus_per_node.recip(),
            base,
            steps,
            top,
            beyond: beyond * gpus_per_node,
            gpu_price,
            used: Usage::default(),
        }
    }

    /// The steps that hold this many GPUs, which may be more than there are.
    pub fn nodes(&self, gpus: f64) -> usize {
        ((gpus - self.base) * self.nodes_a_gpu + (1.0 - 1e-9)) as u32 as usize
    }

    pub fn bill(&self, gpus: f64) -> Bill {
        let nodes = self.nodes(gpus);
        Bill {
            dollars: self.steps.get(nodes).map_or(self.top, |step| step.below),
            nodes_missing: nodes.saturating_sub(self.steps.len()) as i64,
        }
    }

    /// The cost with each step's edge sloped, so that a node in use for one GPU can be seen to be
    /// nearly free of it. A GPU on the slope costs `steepness` times its share of the node.
    pub fn eased(&self, gpus: f64, steepness: f64) -> f64 {
        if gpus <= self.base {
            return 0.0;
        }
        let nodes = (gpus - self.base) * self.nodes_a_gpu;
        let whole = nodes as u32;
        match self.steps.get(whole as usize) {
            Some(step) => {
                step.below + step.price * ((nodes - f64::from(whole)) * steepness).min(1.0)
            }
            None => self.top + (nodes - self.steps.len() as f64) * self.beyond * steepness,
        }
    }

    /// The rentals gained (1) or given up (−1) between two numbers of GPUs.
    pub fn between(&self, from: f64, to: f64) -> impl Iterator<Item = (usize, f64)> {
        let [from, to] = [from, to].map(|gpus| self.nodes(gpus).min(self.steps.len()));
        let sign = if to > from { 1.0 } else { -1.0 };
        self.steps[from.min(to)..from.max(to)].iter().map(move |step| (step.rental, sign))
    }
}
