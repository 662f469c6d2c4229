//! What a pool's nodes cost, as a staircase over the GPUs in use.

use good_lp::IntoAffineExpression;

use super::limits::{Column, Watched};
use crate::optimize::model::PeriodModel;
use crate::optimize::solver::Solver;
use crate::serving::Footprint;

/// The rented nodes considered on each side of the relaxation's.
const REACH: f64 = 64.0;

pub(super) struct Staircase {
    gpus_per_node: f64,
    /// The GPUs that are had before the first step.
    base: f64,
    /// The nodes that can be added, cheapest first: each one's price, and the cost of those before.
    steps: Vec<Step>,
    /// The cost of all the steps.
    top: f64,
    /// What a GPU that cannot be had is taken to cost.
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
            }
        }
        rentals.sort_by(|a, b| a.0.total_cmp(&b.0));
        let rented: f64 = rentals.iter().map(|&(.., var)| solver.value(var)).sum();
        let mut skipped = (rented - REACH).floor().max(0.0);
        let base = (free + skipped) * gpus_per_node;
        let allowed = model.pools.get(&id).map_or(0.0, |pool| solver.bounds(pool.nodes).1);
        let reach = (2.0 * REACH).min(allowed - free - skipped);
        let (mut steps, mut top) = (Vec::new(), 0.0);
        for &(price, rental, var) in &rentals {
            let (least, most) = solver.bounds(var);
            taken[rental] = most.min(skipped);
            skipped -= taken[rental];
            let room = reach - steps.len() as f64;
            for node in 0..(most - taken[rental]).min(room) as usize {
                let price = if (node as f64) < least { 0.0 } else { price };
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
        Self { gpus_per_node, base, steps, top, beyond, gpu_price, used: Usage::default() }
    }

    /// The steps that hold this many GPUs, which may be more than there are.
    pub fn nodes(&self, gpus: f64) -> usize {
        ((gpus - self.base) / self.gpus_per_node + (1.0 - 1e-9)) as usize
    }

    /// What the nodes cost; `None` if they cannot be had.
    pub fn cost(&self) -> Option<f64> {
        let nodes = self.nodes(self.used.width());
        self.steps
            .get(nodes)
            .map(|step| step.below)
            .or((nodes == self.steps.len()).then_some(self.top))
    }

    /// The cost with each step's edge sloped, so that a node in use for one GPU can be seen to be
    /// nearly free of it. A GPU on the slope costs `steepness` times its share of the node.
    pub fn eased(&self, gpus: f64, steepness: f64) -> f64 {
        let nodes = ((gpus - self.base) / self.gpus_per_node).max(0.0);
        let whole = nodes as usize;
        match self.steps.get(whole) {
            Some(step) => step.below + step.price * ((nodes - whole as f64) * steepness).min(1.0),
            None => {
                self.top
                    + (nodes - self.steps.len() as f64)
                        * self.gpus_per_node
                        * self.beyond
                        * steepness
            }
        }
    }

    /// The rentals gained (1) or given up (−1) between two numbers of GPUs.
    pub fn between(&self, from: f64, to: f64) -> impl Iterator<Item = (usize, f64)> {
        let [from, to] = [from, to].map(|gpus| self.nodes(gpus).min(self.steps.len()));
        let sign = if to > from { 1.0 } else { -1.0 };
        self.steps[from.min(to)..from.max(to)].iter().map(move |step| (step.rental, sign))
    }
}

/// Each rental's weights in the watched rows.
pub(super) fn columns(model: &PeriodModel, watched: &Watched) -> Vec<Column> {
    model.rentals.iter().map(|&(_, var)| watched.column(var)).collect()
}
