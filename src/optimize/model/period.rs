//! One period's variables: the nodes rented, the replicas run and the load sent to them.

use std::collections::BTreeMap;
use std::ops::Range;

use good_lp::Expression;
use itertools::Itertools;

use super::Given;
use crate::optimize::constraints;
use crate::optimize::problem::{ChoiceId, Lane, Need, Problem, Rental};
use crate::optimize::program::{Program, Row, Var, known, weighted};
use crate::scenario::{Offer, OfferId, ShareBasis, WorkloadId};
use crate::serving::Role;

/// One period, or a group of them at its mean, with every constraint on it.
pub(in crate::optimize) struct PeriodModel<'a> {
    pub problem: &'a Problem<'a>,
    pub need: Need,
    pub given: Given<'a>,
    pub rentals: Vec<(Rental, Var)>,
    /// Ordered by lane.
    pub replicas: Vec<(ChoiceId, Var)>,
    /// Ordered by workload.
    pub lanes: Vec<LaneVars<'a>>,
    /// Each workload's part of `lanes`.
    pub workloads: Vec<Range<usize>>,
    /// The nodes that each pool gives to replicas.
    pub pools: BTreeMap<usize, PoolVars>,
    /// The nodes filled to each pattern of each pool that needs them.
    pub patterns: Vec<(usize, usize, Var)>,
    /// The GPUs cut into slices, for each size of slice in each pool.
    pub cut_gpus: Vec<Var>,
    /// Each workload's yes-or-no variables.
    pub switches: Vec<Vec<Var>>,
    pub reroutes: Vec<Rerouted<'a>>,
    /// The rows that limit each offer's nodes.
    pub supply_rows: BTreeMap<OfferId, Row>,
    /// The rows that fit replicas on nodes.
    pub packing_rows: Range<usize>,
    /// The rows that annealing must keep. They may use only loads and rentals.
    pub watched: Vec<Row>,
    /// For each workload, the rows that ask for enough of its replicas and use nothing else.
    pub floors: Vec<Vec<Row>>,
}

/// The nodes that one pool gives to replicas, and the row that keeps the replicas' GPUs on them.
#[derive(Clone, Copy)]
pub(in crate::optimize) struct PoolVars {
    pub nodes: Var,
    pub room: Row,
}

/// The part of a period's variables that a restricted model keeps.
#[derive(Clone)]
pub(in crate::optimize) struct Shortlist {
    /// In order.
    pub choices: Vec<ChoiceId>,
    /// The offers that may be rented, in order; `None` for all.
    pub rentals: Option<Vec<OfferId>>,
}

impl Shortlist {
    pub fn of_choices(choices: impl IntoIterator<Item = ChoiceId>) -> Self {
        Self { choices: choices.into_iter().collect(), rentals: None }
    }

    /// With the choices of these replicas too.
    pub fn with(&self, replicas: &[(ChoiceId, u32)]) -> Self {
        let choices = self.choices.iter().copied().merge(replicas.iter().map(|each| each.0));
        Self { choices: choices.dedup().collect(), rentals: self.rentals.clone() }
    }
}

/// The load on one lane.
pub(in crate::optimize) struct LaneVars<'a> {
    pub id: usize,
    pub lane: &'a Lane,
    /// Its part of the period's `replicas`.
    pub replicas: Range<usize>,
    /// The share of each class sent here; `None` where it has no capacity or there is no demand.
    pub loads: Vec<Option<Var>>,
}

/// One workload's routing after one loss.
pub(in crate::optimize) struct Rerouted<'a> {
    pub workload: WorkloadId,
    /// The requests a second to serve.
    pub rate: f64,
    pub rule: usize,
    pub lost: &'a str,
    /// A lane, and the share of each class sent there.
    pub loads: Vec<(usize, Vec<Option<Var>>)>,
}

impl<'a> PeriodModel<'a> {
    /// Adds a period to a program. With a shortlist, the model proves no bound.
    pub fn new(
        program: &mut Program,
        problem: &'a Problem<'a>,
        need: Need,
        given: Given<'a>,
        only: Option<&Shortlist>,
    ) -> Self {
        let listed = only.and_then(|only| only.rentals.as_ref());
        let is_listed = |rental: &&Rental| {
            listed.is_none_or(|offers| offers.binary_search(&rental.offer).is_ok())
        };
        let rentals = problem.rentals[need.month].iter().filter(is_listed).chain(&given.hires);
        let rentals = rentals.filter_map(|&rental| {
            let most = constraints::most_rented(problem, &given, rental);
            let least =
                constraints::least_rented(problem, &given, rental, need.when.month).min(most);
            (most > 0.0).then(|| (rental, program.var_between(least, most)))
        });
        let mut model = Self {
            rentals: rentals.collect(),
            replicas: Vec::new(),
            lanes: Vec::new(),
            workloads: Vec::new(),
            pools: BTreeMap::new(),
            patterns: Vec::new(),
            cut_gpus: Vec::new(),
            switches: vec![Vec::new(); need.workloads.len()],
            reroutes: Vec::new(),
            supply_rows: BTreeMap::new(),
            packing_rows: 0..0,
            watched: Vec::new(),
            floors: vec![Vec::new(); need.workloads.len()],
            problem,
            need,
            given,
        };
        match only {
            Some(only) => model.add_replicas(program, &only.choices),
            None => model.add_replicas(program, &(0..problem.choices.len()).collect::<Vec<_>>()),
        }
        constraints::add_to_period(program, &mut model);
        model
    }

    fn add_replicas(&mut self, program: &mut Program, choices: &[ChoiceId]) {
        let problem = self.problem;
        let has_nodes = self.offers_with_nodes();
        let pool_has_nodes: Vec<_> = (problem.pools.iter())
            .map(|pool| pool.offers.iter().any(|&offer| has_nodes[offer][usize::from(pool.spot)]))
            .collect();
        for choices in choices.chunk_by(|&a, &b| problem.choices[a].lane == problem.choices[b].lane)
        {
            let start = self.replicas.len();
            for &choice in choices.iter().filter(|&&id| pool_has_nodes[problem.choices[id].pool]) {
                self.replicas
                    .push((choice, program.var(self.need.enough_replicas(problem, choice))));
            }
            if self.replicas.len() > start {
                let id = problem.choices[choices[0]].lane;
                let lane = &problem.lanes[id];
                let wanted = self.need.workloads[lane.workload].required > 0.0;
                let loads = Self::loads_on(program, problem, lane, wanted);
                let replicas = start..self.replicas.len();
                self.lanes.push(LaneVars { id, lane, replicas, loads });
            }
        }
        let first_of = |workload| self.lanes.partition_point(|each| each.lane.workload < workload);
        self.workloads =
            (0..self.need.workloads.len()).map(|id| first_of(id)..first_of(id + 1)).collect();
    }

    /// A variable for the share of each class that a lane can serve.
    pub fn loads_on(
        program: &mut Program,
        problem: &Problem,
        lane: &Lane,
        wanted: bool,
    ) -> Vec<Option<Var>> {
        // The limit is above 1 so that it never binds, and a load's price stays in the rows.
        let seconds = problem.seconds_a_request(lane.choices.start);
        seconds.map(|seconds| (wanted && seconds.is_some()).then(|| program.var(2.0))).collect()
    }

    /// For each offer, whether it can have nodes off spot, and on it.
    fn offers_with_nodes(&self) -> Vec<[bool; 2]> {
        let reserved = self.given.reserved.iter();
        let mut has: Vec<_> = reserved.map(|nodes| [known(nodes) != Some(0.0), false]).collect();
        for (rental, _) in &self.rentals {
            has[rental.offer][usize::from(rental.spot)] = true;
        }
        has
    }

    /// The inequalities that replicas and loads are in, but for those on demand, spot and spares.
    pub fn shared_rows(&self) -> impl Iterator<Item = Row> {
        let rules = self.watched.iter().chain(self.floors.iter().flatten()).copied();
        self.packing_rows.clone().map(Row).chain(rules)
    }

    /// Whether a rule limits the share of the work that some lanes serve.
    pub fn splits_load(&self) -> bool {
        let rules = &self.problem.scenario.constraints;
        let limit = rules.max_vendor_share.or(rules.max_provider_share);
        rules.shares_of == ShareBasis::Work && (limit.is_some() || rules.min_vendors.is_some())
    }

    pub fn lanes_of(&self, workload: WorkloadId) -> &[LaneVars<'a>] {
        &self.lanes[self.workloads[workload].clone()]
    }

    /// The lanes on which a request counts as served: all but those that only prefill.
    pub fn serving_lanes(
        &self,
        workload: WorkloadId,
    ) -> impl Iterator<Item = &LaneVars<'a>> + Clone {
        self.lanes_of(workload).iter().filter(|each| each.lane.role != Role::Prefill)
    }

    pub fn replicas_on(&self, lane: &LaneVars) -> &[(ChoiceId, Var)] {
        &self.replicas[lane.replicas.clone()]
    }

    /// A workload's replicas.
    pub fn replicas_of(&self, workload: WorkloadId) -> &[(ChoiceId, Var)] {
        &self.replicas[self.slots_of(workload)]
    }

    /// A workload's part of `replicas`.
    pub fn slots_of(&self, workload: WorkloadId) -> Range<usize> {
        match self.lanes_of(workload) {
            [] => 0..0,
            lanes => lanes[0].replicas.start..lanes[lanes.len() - 1].replicas.end,
        }
    }

    /// The replica variables of each of these workloads.
    pub fn replica_vars(&self, workloads: impl IntoIterator<Item = WorkloadId>) -> Vec<Vec<Var>> {
        let vars = |id| self.replicas_of(id).iter().map(|&(_, var)| var).collect();
        workloads.into_iter().map(vars).collect()
    }

    /// The nodes held, however they are paid for, each weighed by its offer.
    pub fn held(&self, weight: impl Fn(OfferId, &Offer) -> f64) -> Expression {
        let offers = self.problem.scenario.offers.iter().enumerate();
        let weights: Vec<_> = offers.map(|(id, offer)| weight(id, offer)).collect();
        let rented = self.rentals.iter().map(|&(rental, nodes)| (weights[rental.offer], nodes));
        let mut held = weighted(rented.filter(|&(weight, _)| weight != 0.0));
        for (&weight, reserved) in weights.iter().zip(&self.given.reserved) {
            if weight != 0.0 {
                held.add_mul(weight, reserved);
            }
        }
        held
    }

    /// Each offer's nodes off spot, and on it.
    pub fn held_by_offer(&self) -> Vec<[Expression; 2]> {
        let reserved = self.given.reserved.iter();
        let mut held: Vec<_> =
            reserved.map(|nodes| [nodes.clone(), Expression::default()]).collect();
        for &(rental, nodes) in &self.rentals {
            held[rental.offer][usize::from(rental.spot)] += nodes;
        }
        held
    }

    /// What the rentals cost an hour, undiscounted.
    pub fn rent(&self) -> Expression {
        weighted(self.rentals.iter().map(|&(rental, nodes)| (rental.price, nodes)))
    }

    /// The variables that follow from the replicas, in the order in which they do.
    pub fn hardware(&self) -> [Vec<Var>; 4] {
        [
            self.cut_gpus.clone(),
            self.patterns.iter().map(|&(.., var)| var).collect(),
            self.pools.values().map(|pool| pool.nodes).collect(),
            self.rentals.iter().map(|&(_, var)| var).collect(),
        ]
    }

    /// Every variable that must be whole.
    pub fn whole(&self) -> Vec<Var> {
        let replicas = self.replicas.iter().map(|&(_, var)| var);
        replicas.chain(self.switches.concat()).chain(self.hardware().concat()).collect()
    }
}
