//! Replicas fit on whole nodes.
//!
//! For each pool:  nodes ≤ held − the nodes taken whole by jobs and replicas that span nodes
//! Where each size divides the next, for each size s:
//!     Σ GPUs of replicas of size s or more ≤ nodes × s × ⌊GPUs a node ÷ s⌋
//! Otherwise each node is filled to a pattern, and single GPUs take what is left.
//! MIG slices of one size share whole GPUs.

use std::collections::BTreeMap;

use good_lp::Expression;

use crate::optimize::model::{PeriodModel, PoolVars};
use crate::optimize::program::{Program, Var, weighted};
use crate::serving::Footprint;

pub(super) fn add(program: &mut Program, period: &mut PeriodModel) {
    let (problem, first_row) = (period.problem, program.constraints.len());
    let mut taken = period.given.job_nodes.clone();
    let mut by_pool = BTreeMap::<usize, BTreeMap<Footprint, Vec<Var>>>::new();
    for &(id, replicas) in &period.replicas {
        let choice = &problem.choices[id];
        if let Some((offer, nodes)) = choice.spans {
            let spot = problem.pools[choice.pool].spot;
            taken.entry((offer, spot)).or_default().add_mul(nodes, replicas);
        } else {
            let footprint = problem.deployment(id).footprint;
            by_pool.entry(choice.pool).or_default().entry(footprint).or_default().push(replicas);
        }
    }

    let mut free = period.held_by_offer();
    for ((offer, spot), taken) in taken {
        let free = &mut free[offer][usize::from(spot)];
        *free -= taken;
        program.require(free.clone().geq(0.0));
    }
    for (id, replicas) in by_pool {
        let pool = &problem.pools[id];
        let free: Expression =
            pool.offers.iter().map(|&offer| &free[offer][usize::from(pool.spot)]).sum();
        let most = pool.offers.iter().map(|&offer| problem.most_held(offer)).sum();
        let nodes = program.var(most);
        program.require(free.geq(nodes * 1.0));
        let sized = by_size(program, period, replicas, most * f64::from(pool.gpus_per_node));
        fill(program, period, (id, nodes), &sized, most);
    }
    period.packing_rows = first_row..program.constraints.len();
}

/// Counts of things by the GPUs that they take: replicas, and GPUs cut into slices.
fn by_size(
    program: &mut Program,
    period: &mut PeriodModel,
    replicas: BTreeMap<Footprint, Vec<Var>>,
    most_gpus: f64,
) -> Vec<(u32, Var)> {
    let mut sized = Vec::new();
    for (footprint, replicas) in replicas {
        match footprint {
            Footprint::Gpus(size) => sized.extend(replicas.into_iter().map(|var| (size, var))),
            Footprint::Slice(per_gpu) => {
                let cut = program.var(most_gpus);
                program.require(
                    (cut * f64::from(per_gpu)).geq(replicas.into_iter().sum::<Expression>()),
                );
                period.cut_gpus.push(cut);
                sized.push((1, cut));
            }
        }
    }
    sized
}

fn fill(
    program: &mut Program,
    period: &mut PeriodModel,
    (id, nodes): (usize, Var),
    sized: &[(u32, Var)],
    most: f64,
) {
    let pool = &period.problem.pools[id];
    let mut require_room = |least: u32| {
        let larger = sized.iter().filter(|&&(size, _)| size >= least);
        let room = pool.gpus_per_node / least * least;
        let gpus = weighted(larger.map(|&(size, count)| (f64::from(size), count)));
        program.require(gpus.leq(nodes * f64::from(room)))
    };
    period.pools.insert(id, PoolVars { nodes, room: require_room(1) });
    if pool.patterns.is_empty() {
        pool.sizes
            .iter()
            .filter(|&&size| !pool.gpus_per_node.is_multiple_of(size))
            .for_each(|&size| _ = require_room(size));
        return;
    }
    let filled: Vec<_> = pool.patterns.iter().map(|_| program.var(most)).collect();
    program.require((nodes * 1.0).geq(filled.iter().copied().sum::<Expression>()));
    for (place, &size) in pool.sizes.iter().enumerate() {
        let slots =
            pool.patterns.iter().zip(&filled).map(|(way, &nodes)| (f64::from(way[place]), nodes));
        let replicas = sized.iter().filter(|&&(other, _)| other == size).map(|&(_, count)| count);
        program.require(weighted(slots).geq(replicas.sum::<Expression>()));
    }
    period.patterns.extend(filled.into_iter().enumerate().map(|(way, nodes)| (id, way, nodes)));
}
