//! Whether a workload's replicas carry it, by filling its lanes in the relaxation's order of merit.
//!
//! That is exact for one class. For several it may miss a routing, and never accepts a false one.

use super::limits::{Column, Limit, Watched};
use crate::optimize::model::{LaneVars, PeriodModel};
use crate::optimize::solver::Solver;
use crate::scenario::WorkloadId;
use crate::serving::Role;

/// One way for a class to be served: by one lane, or by a prefill lane and a decode lane.
struct Path {
    class: usize,
    spot: bool,
    /// The lane that decodes, and the replicas there that the whole class keeps busy.
    decode: (usize, f64),
    prefill: Option<(usize, f64)>,
    column: Column,
}

pub(super) struct Routing {
    paths: Vec<Path>,
    /// For each lane and class, the replicas that the whole class keeps busy; 0 if it cannot go there.
    busy: Vec<Vec<f64>>,
    /// The share of each class to serve: 1, or 0 where it has no demand.
    wanted: Vec<f64>,
    spot_share: f64,
    spares: f64,
    /// Each lane's replicas, in units of its first choice.
    pub capacity: Vec<f64>,
    /// What the last filling left: time on each lane, and each class unserved and allowed on spot.
    room: Vec<f64>,
    left: Vec<(f64, f64)>,
    /// The load on each path, as kept and under the last filling.
    loads: Vec<f64>,
    tried: Vec<f64>,
}

impl Routing {
    pub fn new(
        model: &PeriodModel,
        solver: &Solver,
        watched: &Watched,
        limits: &[Limit],
        id: WorkloadId,
    ) -> Self {
        let problem = model.problem;
        let workload = &problem.scenario.workloads[id];
        let required = model.need.workloads[id].required;
        let lanes = model.lanes_of(id);
        let busy_on = |lane: &LaneVars| {
            let seconds = problem.seconds_a_request(lane.lane.choices.start);
            seconds.map(|seconds| required * seconds.unwrap_or(0.0)).collect::<Vec<_>>()
        };
        let busy: Vec<_> = lanes.iter().map(busy_on).collect();
        let mut ranked = Vec::new();
        for (decode, lane) in
            lanes.iter().enumerate().filter(|(_, each)| each.lane.role != Role::Prefill)
        {
            let feeds = |other: &LaneVars| {
                other.lane.role == Role::Prefill && problem.site(other.id) == problem.site(lane.id)
            };
            let feeders: Vec<_> = match lane.lane.role {
                Role::Decode => {
                    (0..lanes.len()).filter(|&place| feeds(&lanes[place])).map(Some).collect()
                }
                _ => vec![None],
            };
            for (prefill, class) in itertools::iproduct!(feeders, 0..workload.classes.len()) {
                let used = std::iter::once(decode).chain(prefill);
                let Some(loads) =
                    used.clone().map(|place| lanes[place].loads[class]).collect::<Option<Vec<_>>>()
                else {
                    continue;
                };
                let column = watched.column(loads[0]);
                let merit = if workload.classes.len() == 1 {
                    [
                        column.iter().map(|&(row, weight)| limits[row].price * weight).sum(),
                        f64::from(lane.lane.spot),
                    ]
                } else {
                    let worth = |place: usize| {
                        busy[place][class] * problem.worth(lanes[place].lane.choices.start)
                    };
                    let premium: f64 = loads.iter().map(|&load| solver.reduced_cost(load)).sum();
                    [
                        (premium / used.map(worth).sum::<f64>() * 1e7).round(),
                        -loads.iter().map(|&load| solver.value(load)).fold(1.0, f64::min),
                    ]
                };
                let on = |place: usize| (place, busy[place][class]);
                ranked.push((
                    merit,
                    Path {
                        class,
                        spot: lane.lane.spot,
                        decode: on(decode),
                        prefill: prefill.map(on),
                        column,
                    },
                ));
            }
        }
        ranked.sort_by(|(a, _), (b, _)| {
            (a[0] + 0.0).total_cmp(&(b[0] + 0.0)).then(a[1].total_cmp(&b[1]))
        });
        let wanted: Vec<_> = workload
            .classes
            .iter()
            .map(|class| f64::from(class.share.0 * required > 0.0))
            .collect();
        Self {
            loads: vec![0.0; ranked.len()],
            tried: vec![0.0; ranked.len()],
            paths: ranked.into_iter().map(|(_, path)| path).collect(),
            spot_share: problem.scenario.constraints.max_spot_share.0,
            spares: f64::from(workload.spare_replicas),
            capacity: vec![0.0; lanes.len()],
            room: vec![0.0; lanes.len()],
            left: vec![(0.0, 0.0); wanted.len()],
            wanted,
            busy,
        }
    }

    /// What one filling costs, roughly.
    pub fn size(&self) -> usize {
        self.paths.len()
    }

    /// Routes as much as the capacity carries. Returns whether that is everything.
    pub fn fill(&mut self) -> bool {
        for (room, capacity) in self.room.iter_mut().zip(&self.capacity) {
            *room = capacity - self.spares;
        }
        for (left, &wanted) in self.left.iter_mut().zip(&self.wanted) {
            *left = (wanted, self.spot_share);
        }
        for (path, tried) in self.paths.iter().zip(&mut self.tried) {
            *tried = 0.0;
            let (lane, busy) = path.decode;
            if self.room[lane] <= 1e-9 {
                continue;
            }
            let (left, spot_left) = &mut self.left[path.class];
            let mut load = left.min(self.room[lane] / busy);
            if let Some((lane, busy)) = path.prefill {
                load = load.min(self.room[lane].max(0.0) / busy);
                self.room[lane] -= load * busy;
            } else if path.spot {
                load = load.min(*spot_left);
                *spot_left -= load;
            }
            self.room[lane] -= load * busy;
            *left -= load;
            *tried = load;
        }
        self.left.iter().all(|&(left, _)| left <= 1e-10)
    }

    /// The capacity that a lane must gain to take what the last filling left.
    pub fn shortfall(&self, lane: usize) -> f64 {
        let needed: f64 =
            self.left.iter().zip(&self.busy[lane]).map(|(&(left, _), busy)| left * busy).sum();
        needed - self.room[lane]
    }

    /// Adds to the rows' levels what the last filling changes.
    pub fn shift(&self, limits: &mut [Limit]) {
        for ((path, tried), kept) in self.paths.iter().zip(&self.tried).zip(&self.loads) {
            for &(row, weight) in &path.column {
                limits[row].tried += weight * (tried - kept);
            }
        }
    }

    pub fn keep(&mut self) {
        self.loads.copy_from_slice(&self.tried);
    }
}
