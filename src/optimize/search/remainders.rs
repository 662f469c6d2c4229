//! A bound that knows replicas are whole, cheap enough for a fleet of any size.
//!
//! Let each workload pay the master problem's prices for GPUs and for its part in shared rules.
//! It then stands alone in each period, as a small knapsack. What whole replicas cost there beyond
//! what the relaxation paid can be added to the relaxation's bound (Lagrangian relaxation).

use itertools::Itertools;
use rayon::prelude::*;

use super::knapsack::{Item, Knapsack};
use super::master::Master;
use crate::optimize::model::{Block, HorizonModel};
use crate::scenario::WorkloadId;

/// One workload in one group of periods.
struct Knapsacks {
    items: Vec<Item>,
    /// What the relaxation paid.
    relaxed: f64,
    required: Vec<f64>,
    busiest: f64,
}

/// What no plan can avoid paying beyond the solved relaxation, in dollars. Each knapsack tries at
/// most so many mixes of replicas.
pub(super) fn bound(master: &Master, mixes: usize) -> f64 {
    let problem = master.model.problem;
    let workloads = problem.scenario.workloads.iter().enumerate();
    let workloads = workloads.filter(|&(id, workload)| workload.autoscale && problem.is_plain(id));
    let all = itertools::iproduct!(&master.model.blocks, workloads);
    let all = all.filter_map(|(block, (id, _))| Knapsacks::read(master, block, id)).collect_vec();
    let spot_share = problem.scenario.constraints.max_spot_share.0;
    let gains: Vec<_> = all.par_iter().map(|each| each.gain(spot_share, mixes)).collect();
    gains.into_iter().sum::<f64>() * HorizonModel::UNIT
}

impl Knapsacks {
    /// `None` if it has no demand, or a replica is paid to run.
    fn read(Master { solver, shared, .. }: &Master, block: &Block, id: WorkloadId) -> Option<Self> {
        let (period, problem) = (&block.period, block.period.problem);
        let need = period.need.workloads[id];
        let (mut items, mut relaxed) = (Vec::new(), 0.0);
        for lane in period.lanes_of(id) {
            let load = lane.loads[0]?;
            let load_price = solver.charge(shared, load);
            relaxed += load_price * solver.value(load);
            for &(choice, replicas) in period.replicas_on(lane) {
                let price = solver.charge(shared, replicas);
                relaxed += price * solver.value(replicas);
                items.push(Item {
                    capacity: problem.deployment(choice).capacity[0]?.0,
                    price,
                    load_price: load_price / need.required,
                    spot: lane.lane.spot,
                });
            }
        }
        let required = block.group.periods.iter().map(|&period| problem.required[period][id]);
        let is_priced = items.iter().all(|item| item.price >= 0.0) && relaxed > 0.0;
        is_priced.then(|| Self {
            items,
            relaxed,
            required: required.collect(),
            busiest: need.busiest,
        })
    }

    fn gain(&self, spot_share: f64, mixes: usize) -> f64 {
        let Some(mut knapsack) = Knapsack::new(&self.items, self.busiest, spot_share) else {
            return 0.0;
        };
        let costs = self.required.iter().map(|&rate| knapsack.least_cost(rate, mixes));
        (costs.sum::<f64>() / self.required.len() as f64 - self.relaxed).max(0.0)
    }
}
