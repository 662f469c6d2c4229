//! From pools and lanes to a plan that names offers.

use std::collections::BTreeMap;
use std::sync::Arc;

use good_lp::IntoAffineExpression;
use itertools::Itertools;
use rayon::prelude::*;

use super::model::{Fleet, Orders, Routes};
use super::problem::{ChoiceId, PeriodId, Problem};
use crate::plan::{Nodes, Period, Placement, Plan, Reroute};
use crate::scenario::OfferId;
use crate::serving::Footprint;
use crate::units::Rate;

/// Orders, and each period's fleet under them.
#[derive(Clone)]
pub(super) struct Draft<'a> {
    pub orders: Orders<'a>,
    pub fleets: Vec<Arc<Fleet<'a>>>,
}

/// The replicas of each choice on each offer.
type Spread = BTreeMap<(ChoiceId, OfferId), u32>;

impl Draft<'_> {
    /// The plan's nodes and nothing on them: enough to price it.
    pub fn outline(&self, problem: &Problem) -> Plan {
        let periods = problem.months().into_iter().flat_map(|month| {
            let reserved = self.orders.given(problem, month.start).reserved;
            month.map(move |period| {
                let held = reserved.iter().enumerate().map(|(offer, nodes)| Nodes {
                    offer,
                    reserved: nodes.constant() as u32,
                    on_demand: 0,
                    spot: 0,
                });
                let mut nodes = held.collect_vec();
                for &(rental, count) in &self.fleets[period].rentals {
                    let held = &mut nodes[rental.offer];
                    *(if rental.spot { &mut held.spot } else { &mut held.on_demand }) += count;
                }
                nodes.retain(|held| held.reserved + held.on_demand + held.spot > 0);
                nodes.shrink_to_fit();
                let (when, jobs) = (problem.periods[period], self.orders.jobs[period].clone());
                Period { when, nodes, placements: Vec::new(), jobs, reroutes: Vec::new() }
            })
        });
        Plan { commitments: self.orders.commitments(problem), periods: periods.collect() }
    }

    /// Puts the replicas on an outline's nodes, each where it was an hour before if it can be.
    pub fn place(&self, problem: &Problem, plan: &mut Plan) {
        let steps = problem.scenario.steps();
        plan.periods.par_chunks_mut(steps).enumerate().for_each(|(month, periods)| {
            let mut before = Spread::new();
            for (step, period) in periods.iter_mut().enumerate() {
                let fleet = &self.fleets[month * steps + step];
                before = spread(problem, fleet, period, &before);
                route(problem, fleet, &before, month * steps + step, period);
            }
        });
    }
}

/// What is left of one offer's nodes in one pool.
struct Space {
    offer: OfferId,
    nodes: u32,
    gpus_used: u32,
    /// Where nodes are filled to patterns, the replicas of each size that they can still take.
    slots: Vec<u32>,
    /// The slices left on the GPUs cut so far, by their size.
    slices: BTreeMap<u32, u32>,
}

fn spread(problem: &Problem, fleet: &Fleet, period: &Period, before: &Spread) -> Spread {
    let mut free = BTreeMap::new();
    for held in &period.nodes {
        free.insert((held.offer, false), held.reserved + held.on_demand);
        free.insert((held.offer, true), held.spot);
    }
    let mut take = |offer, spot, nodes: u32| {
        free.entry((offer, spot)).and_modify(|free| *free = free.saturating_sub(nodes));
    };
    period.jobs.iter().for_each(|run| take(run.offer, run.spot, run.nodes));
    let mut spread = Spread::new();
    let mut by_pool = BTreeMap::<usize, Vec<(Footprint, ChoiceId, u32)>>::new();
    for &(id, replicas) in &fleet.replicas {
        let choice = &problem.choices[id];
        if let Some((offer, nodes)) = choice.spans {
            take(offer, problem.pools[choice.pool].spot, nodes * replicas);
            spread.insert((id, offer), replicas);
        } else {
            by_pool.entry(choice.pool).or_default().push((
                problem.deployment(id).footprint,
                id,
                replicas,
            ));
        }
    }
    for (id, mut replicas) in by_pool {
        let pool = &problem.pools[id];
        let patterns = fleet.patterns.iter().filter(|&&(pool, ..)| pool == id);
        let mut patterns = patterns
            .flat_map(|&(_, way, nodes)| std::iter::repeat_n(&pool.patterns[way], nodes as usize));
        let spaces = pool.offers.iter().filter_map(|&offer| {
            let nodes = *free.get(&(offer, pool.spot))?;
            let mut slots = vec![0; if pool.patterns.is_empty() { 0 } else { pool.sizes.len() }];
            for pattern in patterns.by_ref().take(nodes as usize) {
                slots.iter_mut().zip(pattern).for_each(|(slots, more)| *slots += more);
            }
            Some(Space { offer, nodes, gpus_used: 0, slots, slices: BTreeMap::new() })
        });
        let mut spaces = spaces.collect_vec();
        // Placed largest first, replicas fit wherever the counts said they would.
        replicas.sort_by_key(|&(footprint, ..)| std::cmp::Reverse(footprint));
        for alike in replicas.chunk_by_mut(|a, b| a.0 == b.0) {
            // A slice kept in place could cut one GPU more than was counted.
            let stays = matches!(alike[0].0, Footprint::Gpus(_));
            for as_before in [true, false].into_iter().filter(|&as_before| stays || !as_before) {
                for (footprint, choice, left) in alike.iter_mut() {
                    for space in &mut spaces {
                        let wanted = if as_before {
                            before.get(&(*choice, space.offer)).copied().unwrap_or(0)
                        } else {
                            *left
                        };
                        let placed = space.hold(pool, *footprint, wanted.min(*left));
                        if placed > 0 {
                            *left -= placed;
                            *spread.entry((*choice, space.offer)).or_default() += placed;
                        }
                    }
                }
            }
        }
    }
    spread
}

impl Space {
    /// Takes as many of `wanted` replicas as fit, and returns how many.
    fn hold(&mut self, pool: &super::problem::Pool, footprint: Footprint, wanted: u32) -> u32 {
        let room = |size: u32| {
            (self.nodes * (pool.gpus_per_node / size)).saturating_sub(self.gpus_used.div_ceil(size))
        };
        match footprint {
            Footprint::Gpus(size) => {
                let slots = pool
                    .sizes
                    .iter()
                    .position(|&each| each == size)
                    .and_then(|place| self.slots.get(place).map(|&slots| (place, slots)));
                let placed = wanted.min(slots.map_or_else(|| room(size), |(_, slots)| slots));
                if let Some((place, _)) = slots {
                    self.slots[place] -= placed;
                }
                self.gpus_used += placed * size;
                placed
            }
            Footprint::Slice(per_gpu) => {
                let spare = self.slices.get(&per_gpu).copied().unwrap_or(0);
                let cut = wanted.saturating_sub(spare).div_ceil(per_gpu).min(room(1));
                let placed = wanted.min(spare + cut * per_gpu);
                self.gpus_used += cut;
                self.slices.insert(per_gpu, spare + cut * per_gpu - placed);
                placed
            }
        }
    }
}

/// Shares each lane's load among its replicas by their capacity.
fn route(problem: &Problem, fleet: &Fleet, spread: &Spread, id: PeriodId, period: &mut Period) {
    let Problem { scenario, choices, .. } = problem;
    let placed =
        spread.iter().map(|(&(choice, offer), &replicas)| (choice, offer, replicas)).collect_vec();
    let loads = |routes: &Routes, serving: f64| {
        let mut loads = Vec::new();
        for (lane, shares) in routes {
            let lane = &problem.lanes[*lane];
            let first = placed.partition_point(|each| each.0 < lane.choices.start);
            let places = first..placed.partition_point(|each| each.0 < lane.choices.end);
            let capacity =
                |place: usize| choices[placed[place].0].speed * f64::from(placed[place].2);
            let total: f64 = places.clone().map(capacity).sum();
            let demand = scenario.demand(lane.workload, problem.periods[id]) * serving;
            for place in places {
                let classes = scenario.workloads[lane.workload].classes.iter().zip(shares);
                let load = classes.map(|(class, share)| {
                    demand * (class.share.0 * share * capacity(place) / total)
                });
                loads.push((place, load.collect::<Vec<Rate>>()));
            }
        }
        loads
    };
    let idle = placed.iter().map(|&(choice, offer, replicas)| {
        let super::problem::Choice { workload, deployment, pool, .. } = choices[choice];
        let load = vec![Rate(0.0); scenario.workloads[workload].classes.len()];
        Placement { workload, deployment, offer, spot: problem.pools[pool].spot, replicas, load }
    });
    period.placements = idle.collect();
    for (place, load) in loads(&fleet.routes, 1.0) {
        period.placements[place].load = load;
    }
    for alike in fleet.reroutes.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (rule, lost, _) = alike[0];
        let serving = scenario.constraints.survive[rule].serving.0;
        let loads = alike.iter().flat_map(|(.., routes)| loads(routes, serving)).collect();
        period.reroutes.push(Reroute { rule, lost: lost.to_owned(), loads });
    }
}
