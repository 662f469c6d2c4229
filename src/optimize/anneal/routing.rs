//! Whether a workload's replicas carry it, by filling its lanes in the relaxation's order of merit.
//!
//! That is exact for one class. For several it may miss a routing, and never accepts a false one.

use itertools::Itertools;

use super::limits::Limits;
use crate::optimize::model::{LaneVars, PeriodModel, Rerouted};
use crate::optimize::program::{Column, Rows, Var};
use crate::optimize::solver::Solver;
use crate::scenario::WorkloadId;
use crate::serving::Role;

/// One way for a class to be served: by one lane, or by a prefill lane and a decode lane.
struct Path {
    class: usize,
    /// The lane that decodes, and the replicas there that the whole class keeps busy.
    decode: (usize, f64),
    prefill: Option<(usize, f64)>,
    column: Column,
}

struct Lane {
    /// For each class, the replicas that all of it keeps busy; 0 if it cannot go here.
    busy: Vec<f64>,
    spot: bool,
    /// The first of the lanes with which it shares its spares.
    family: usize,
    /// The replicas that the last filling left idle.
    room: f64,
}

#[derive(Clone, Copy, Default)]
struct Class {
    /// The share to serve: 1, or 0 where it has no demand.
    wanted: f64,
    /// What the last filling left unserved, and how much more could go to spot.
    left: f64,
    left_on_spot: f64,
}

pub(super) struct Routing {
    paths: Vec<Path>,
    lanes: Vec<Lane>,
    classes: Vec<Class>,
    spot_share: f64,
    spares: f64,
    /// The replicas that the last filling left idle in each family of lanes, beyond its spares.
    family_room: Vec<f64>,
    /// The load on each path, as kept and under the last filling.
    loads: Vec<f64>,
    tried: Vec<f64>,
}

/// A period's solved relaxation, from which a routing takes its order of merit.
#[derive(Clone, Copy)]
pub(super) struct Relaxed<'r, 'a> {
    pub model: &'r PeriodModel<'a>,
    pub solver: &'r Solver<'r>,
    pub watched: &'r Rows,
    pub limits: &'r Limits,
}

impl Routing {
    /// How a workload is served while nothing is lost.
    pub fn usual(relaxed: Relaxed, id: WorkloadId) -> Self {
        let model = relaxed.model;
        let loads = model.lanes_of(id).iter().map(|lane| &lane.loads[..]).collect_vec();
        let spares = f64::from(model.problem.scenario.workloads[id].spare_replicas);
        Self { spares, ..Self::new(relaxed, id, model.need.workloads[id].required, &loads) }
    }

    pub fn after_loss(relaxed: Relaxed, loss: &Rerouted) -> Self {
        let loads = relaxed.model.lanes_of(loss.workload).iter().map(|lane| {
            let left = loss.loads.iter().find(|(id, _)| *id == lane.id);
            left.map_or(&[][..], |(_, loads)| loads)
        });
        Self::new(relaxed, loss.workload, loss.rate, &loads.collect_vec())
    }

    /// `loads` has the variables of each of the workload's lanes.
    fn new(relaxed: Relaxed, id: WorkloadId, rate: f64, loads: &[&[Option<Var>]]) -> Self {
        let problem = relaxed.model.problem;
        let all = relaxed.model.lanes_of(id);
        let deployment = |lane: &LaneVars| problem.choices[lane.lane.choices.start].deployment;
        let lanes = all.iter().zip(loads).map(|(lane, loads)| {
            let seconds = problem.seconds_a_request(lane.lane.choices.start).take(loads.len());
            Lane {
                busy: seconds.map(|seconds| rate * seconds.unwrap_or(0.0)).collect(),
                spot: lane.lane.spot,
                family: all
                    .iter()
                    .take_while(|other| deployment(other) != deployment(lane))
                    .count(),
                room: 0.0,
            }
        });
        let lanes = lanes.collect_vec();
        let paths = by_merit(relaxed, id, &lanes, loads);
        let classes = problem.scenario.workloads[id].classes.iter();
        let wanted = classes.map(|class| f64::from(class.share.0 * rate > 0.0));
        Self {
            loads: vec![0.0; paths.len()],
            tried: vec![0.0; paths.len()],
            spot_share: problem.scenario.constraints.max_spot_share.0,
            spares: 0.0,
            family_room: vec![f64::INFINITY; lanes.len()],
            classes: wanted.map(|wanted| Class { wanted, ..Class::default() }).collect(),
            paths,
            lanes,
        }
    }

    /// What one filling costs, roughly.
    pub fn size(&self) -> usize {
        self.paths.len()
    }

    /// Routes as much as the lanes' capacity carries. Returns whether that is everything.
    pub fn fill(&mut self, capacity: &[f64]) -> bool {
        self.empty(capacity);
        for place in 0..self.paths.len() {
            self.tried[place] = self.pour(place, 1.0);
        }
        self.is_full()
    }

    /// Routes again, first only as far as the rows allow. They hold the last filling, which stays
    /// if this one does not serve everything.
    pub fn refill_within(&mut self, capacity: &[f64], limits: &mut Limits) {
        self.shift_tried(limits, -1.0);
        self.empty(capacity);
        for place in 0..self.paths.len() {
            self.tried[place] = self.pour(place, limits.room_for(&self.paths[place].column));
            limits.shift_load(&self.paths[place].column, self.tried[place]);
        }
        self.shift_tried(limits, -1.0);
        for place in 0..self.paths.len() {
            self.tried[place] += self.pour(place, 1.0);
        }
        if !self.is_full() {
            self.fill(capacity);
        }
        self.shift_tried(limits, 1.0);
    }

    fn empty(&mut self, capacity: &[f64]) {
        for (lane, &capacity) in self.lanes.iter_mut().zip(capacity) {
            lane.room = capacity;
        }
        if self.spares > 0.0 {
            self.family_room.fill(-self.spares);
            self.lanes.iter().for_each(|lane| self.family_room[lane.family] += lane.room);
        }
        for class in &mut self.classes {
            (class.left, class.left_on_spot) = (class.wanted, self.spot_share);
        }
    }

    /// Sends down a path what it can take of its class, up to a share, and returns that.
    #[inline]
    fn pour(&mut self, place: usize, most: f64) -> f64 {
        let Path { class, decode, prefill, .. } = self.paths[place];
        if self.lanes[decode.0].room <= 1e-9 {
            return 0.0;
        }
        let fits = |(lane, busy)| self.room_on(lane) / busy;
        let load = self.left_for(decode.0, class).min(most).min(fits(decode));
        let load = prefill.map_or(load, |prefill| load.min(fits(prefill))).max(0.0);
        for (lane, busy) in [Some(decode), prefill].into_iter().flatten() {
            self.lanes[lane].room -= load * busy;
            self.family_room[self.lanes[lane].family] -= load * busy;
        }
        let class = &mut self.classes[class];
        class.left -= load;
        class.left_on_spot -= if self.lanes[decode.0].spot { load } else { 0.0 };
        load
    }

    /// Whether the last filling served everything.
    fn is_full(&self) -> bool {
        self.classes.iter().all(|class| class.left <= 1e-10)
    }

    /// The capacity that a lane must gain to take what it can of what the last filling left.
    pub fn shortfall(&self, lane: usize) -> f64 {
        let busy = self.lanes[lane].busy.iter().enumerate();
        let needed: f64 = busy.map(|(class, busy)| self.left_for(lane, class) * busy).sum();
        if needed > 1e-9 { needed - self.room_on(lane) } else { 0.0 }
    }

    fn room_on(&self, lane: usize) -> f64 {
        self.lanes[lane].room.min(self.family_room[self.lanes[lane].family])
    }

    fn left_for(&self, lane: usize, class: usize) -> f64 {
        let Class { left, left_on_spot, .. } = self.classes[class];
        if self.lanes[lane].spot { left.min(left_on_spot) } else { left }
    }

    /// Adds to the rows' levels what the last filling changes.
    pub fn shift(&self, limits: &mut Limits) {
        for ((path, tried), kept) in self.paths.iter().zip(&self.tried).zip(&self.loads) {
            if tried != kept {
                limits.shift_load(&path.column, tried - kept);
            }
        }
    }

    fn shift_tried(&self, limits: &mut Limits, sign: f64) {
        for (path, &tried) in self.paths.iter().zip(&self.tried).filter(|(_, tried)| **tried > 0.0)
        {
            limits.shift_load(&path.column, sign * tried);
        }
    }

    pub fn keep(&mut self) {
        self.loads.copy_from_slice(&self.tried);
    }
}

/// Every path, first those that the relaxation likes best.
fn by_merit(
    Relaxed { model, solver, watched, limits }: Relaxed,
    id: WorkloadId,
    lanes: &[Lane],
    loads: &[&[Option<Var>]],
) -> Vec<Path> {
    let problem = model.problem;
    let all = model.lanes_of(id);
    let classes = problem.scenario.workloads[id].classes.len();
    let mut ranked = Vec::new();
    for (decode, lane) in all.iter().enumerate() {
        let feeds = |other: &LaneVars| {
            other.lane.role == Role::Prefill && problem.site(other.id) == problem.site(lane.id)
        };
        let feeders = match lane.lane.role {
            Role::Prefill => Vec::new(),
            Role::Decode => all.iter().positions(feeds).map(Some).collect(),
            Role::Whole => vec![None],
        };
        for (prefill, class) in itertools::iproduct!(feeders, 0..classes) {
            let used = std::iter::once(decode).chain(prefill);
            let loads = used.clone().map(|place| *loads[place].get(class)?);
            let Some(loads) = loads.collect::<Option<Vec<_>>>() else { continue };
            let column = watched.column(loads[0]);
            let on = |place: usize| (place, lanes[place].busy[class]);
            let merit = if classes == 1 {
                [limits.price(&column), f64::from(lane.lane.spot)]
            } else {
                let worth =
                    |place: usize| on(place).1 * problem.worth(all[place].lane.choices.start);
                let premium: f64 = loads.iter().map(|&load| solver.reduced_cost(load)).sum();
                let least = loads.iter().map(|&load| solver.value(load)).fold(1.0, f64::min);
                [(premium / used.map(worth).sum::<f64>() * 1e7).round(), -least]
            };
            ranked.push((
                merit,
                Path { class, decode: on(decode), prefill: prefill.map(on), column },
            ));
        }
    }
    // Adding zero makes −0 the equal of 0.
    ranked.sort_by(|(a, _), (b, _)| {
        (a[0] + 0.0).total_cmp(&(b[0] + 0.0)).then(a[1].total_cmp(&b[1]))
    });
    ranked.into_iter().map(|(_, path)| path).collect()
}
