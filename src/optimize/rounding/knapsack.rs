//! The whole replicas that cover one workload most cheaply, at the relaxation's prices.
//!
//! Rounding each count up wastes half a replica on each. Swapping a replica or two for those of a
//! chip that is nearly as cheap usually fits the demand far more closely.

use super::Room;
use crate::optimize::model::PeriodModel;
use crate::optimize::problem::ChoiceId;
use crate::optimize::program::Var;
use crate::optimize::solver::{Solver, TOLERANCE};
use crate::scenario::WorkloadId;

/// The choices weighed for one workload, and the combinations tried.
const CANDIDATES: usize = 10;
const COMBINATIONS: usize = 1500;

#[derive(Clone, Copy)]
struct Candidate {
    choice: ChoiceId,
    var: Var,
    pool: usize,
    gpus: f64,
    /// Its place in `Search::lanes`.
    lane: usize,
    /// The share of the workload that one replica carries.
    carries: f64,
    price: f64,
    /// What a busy replica costs beyond what the relaxation pays for the same work.
    premium: f64,
    /// The count that the search starts from, the one it has reached, and its limit.
    base: f64,
    count: f64,
    most: f64,
}

struct LaneState {
    spot: bool,
    /// What sending it the whole workload would save, its replicas aside.
    benefit: f64,
    capacity: f64,
}

struct Search {
    candidates: Vec<Candidate>,
    lanes: Vec<LaneState>,
    /// The lanes, best first.
    filling_order: Vec<usize>,
    spot_share: f64,
    room: Vec<f64>,
    /// What the relaxation pays, in the same terms as `best`.
    floor: f64,
    best: Option<(f64, Vec<f64>)>,
    tried: usize,
}

/// The least replicas to give each choice. Empty where capacities do not simply add, or nothing fits.
pub(super) fn cheapest_cover(
    model: &PeriodModel,
    workload: WorkloadId,
    solver: &Solver,
    room: &Room,
) -> Vec<(ChoiceId, Var, f64)> {
    let problem = model.problem;
    let need = model.need.workloads[workload];
    if !problem.is_plain(workload)
        || problem.scenario.workloads[workload].spare_replicas > 0
        || need.required == 0.0
    {
        return Vec::new();
    }
    let mut search = Search::new(model, workload, solver, room);
    search.try_from(0, 0.0, 0.0);
    let Some((_, counts)) = search.best else { return Vec::new() };
    search
        .candidates
        .iter()
        .zip(counts)
        .map(|(each, count)| (each.choice, each.var, count))
        .collect()
}

impl Search {
    fn new(model: &PeriodModel, workload: WorkloadId, solver: &Solver, room: &Room) -> Self {
        let problem = model.problem;
        let required = model.need.workloads[workload].required;
        let spot_price = model.spot_rows[workload].map_or(0.0, |row| solver.price(row).abs());
        let mut room: Vec<_> = (0..problem.pools.len()).map(|pool| room.of(pool)).collect();
        let (mut lanes, mut candidates, mut floor) = (Vec::new(), Vec::new(), 0.0);
        for lane in model.lanes_of(workload) {
            let (Some(load), Some((row, weights))) = (lane.loads[0], &lane.capacity) else {
                continue;
            };
            let time_price = solver.price(*row).abs();
            let mut benefit = f64::from(lane.lane.spot) * spot_price - solver.reduced_cost(load);
            for (place, (&(choice, var), weight)) in
                model.replicas_on(lane).iter().zip(weights).enumerate()
            {
                let deployment = problem.deployment(choice);
                let carries = (deployment.capacity[0].unwrap_or_default().0 / required).min(1.0);
                if place == 0 {
                    benefit += time_price * weight / carries;
                }
                let (least, most) = solver.bounds(var);
                let base = ((solver.value(var) + TOLERANCE).floor() - 1.0).max(least);
                let price = solver.reduced_cost(var) + time_price * weight;
                let (pool, gpus) = (problem.choices[choice].pool, deployment.footprint.gpus());
                floor += price * (solver.value(var) - base);
                room[pool] -= (base - least) * gpus;
                let premium =
                    (solver.reduced_cost(var) + carries * solver.reduced_cost(load)).max(0.0);
                let lane = lanes.len();
                candidates.push(Candidate {
                    choice,
                    var,
                    pool,
                    gpus,
                    lane,
                    carries,
                    price,
                    premium,
                    base,
                    count: base,
                    most,
                });
            }
            floor -= benefit * solver.value(load);
            lanes.push(LaneState { spot: lane.lane.spot, benefit, capacity: 0.0 });
        }
        for each in &candidates {
            lanes[each.lane].capacity += each.base * each.carries;
        }
        candidates
            .retain(|each| each.base > 0.0 || (each.most > 0.0 && room[each.pool] >= each.gpus));
        candidates.sort_by(|a, b| {
            (a.base == 0.0).cmp(&(b.base == 0.0)).then(a.premium.total_cmp(&b.premium))
        });
        let kept = candidates.iter().filter(|each| each.base > 0.0).count().max(CANDIDATES);
        candidates.truncate(kept);
        // The search varies the last candidates first, and the best off spot can always finish it.
        candidates.sort_by(|a, b| {
            b.premium.total_cmp(&a.premium).then(lanes[b.lane].spot.cmp(&lanes[a.lane].spot))
        });
        let mut filling_order: Vec<_> = (0..lanes.len()).collect();
        filling_order.sort_by(|&a, &b| lanes[b].benefit.total_cmp(&lanes[a].benefit));
        let spot_share = problem.scenario.constraints.max_spot_share.0;
        Self { candidates, lanes, filling_order, spot_share, room, floor, best: None, tried: 0 }
    }

    /// Tries every count of the candidates from `first` on. `paid` and `premium` are the sums
    /// over the replicas added so far.
    fn try_from(&mut self, first: usize, paid: f64, premium: f64) {
        self.tried += 1;
        let (served, benefit, spot_full) = self.route();
        if served >= 1.0 - TOLERANCE / 100.0 {
            let excess = paid - benefit - self.floor;
            if self.best.as_ref().is_none_or(|&(best, _)| excess < best) {
                self.best = Some((excess, self.candidates.iter().map(|each| each.count).collect()));
            }
            return;
        }
        for place in (first..self.candidates.len()).rev() {
            let next = self.candidates[place];
            let premium = premium + next.premium;
            let hopeless = self.best.as_ref().is_some_and(|&(best, _)| premium >= best);
            let useless = spot_full && self.lanes[next.lane].spot;
            let fits = next.count < next.most && self.room[next.pool] >= next.gpus - TOLERANCE;
            if fits && !hopeless && !useless && self.tried < COMBINATIONS {
                self.add(place, 1.0);
                self.try_from(place, paid + next.price, premium);
                self.add(place, -1.0);
            }
        }
    }

    fn add(&mut self, place: usize, replicas: f64) {
        let candidate = &mut self.candidates[place];
        candidate.count += replicas;
        self.lanes[candidate.lane].capacity += replicas * candidate.carries;
        self.room[candidate.pool] -= replicas * candidate.gpus;
    }

    /// The share of the workload that the replicas serve, what that saves, and whether spot can
    /// take no more.
    fn route(&self) -> (f64, f64, bool) {
        let (mut left, mut spot_left, mut benefit) = (1.0_f64, self.spot_share, 0.0);
        for lane in self.filling_order.iter().map(|&place| &self.lanes[place]) {
            let load = lane.capacity.min(if lane.spot { left.min(spot_left) } else { left });
            left -= load;
            spot_left -= f64::from(lane.spot) * load;
            benefit += lane.benefit * load;
        }
        (1.0 - left, benefit, spot_left <= 0.0)
    }
}
