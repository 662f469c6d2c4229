//! A scenario shrunk to the choices that can matter, with nothing lost.

mod case;
mod choices;
mod market;
mod need;
mod pool;
mod scope;

pub(super) use case::{Case, Gate, guarding_gates};
pub(super) use choices::{Choice, Lane};
pub(super) use market::{Contract, Rental};
pub(super) use need::Need;
pub(super) use pool::Pool;
pub(super) use scope::{Distinctions, Scope, Selection};

use super::Options;
use super::clock::Clock;
use crate::catalog::Precision;
use crate::plan::Pricing;
use crate::scenario::{Domain, JobId, OfferId, Scenario, When, WorkloadId};
use crate::serving::{Deployment, JobOption, Menu, Role};
use crate::units::Usd;

/// A period's place in the scenario's list.
pub(super) type PeriodId = usize;
/// A place in [`Problem::choices`].
pub(super) type ChoiceId = usize;

/// What every model of one search is built from.
pub(super) struct Problem<'a> {
    pub scenario: &'a Scenario,
    pub menu: &'a Menu,
    pub pricing: Pricing<'a>,
    pub clock: &'a Clock,
    pub scope: Scope<'a>,
    pub distinctions: Distinctions,
    /// For each offer, whether it can have nodes.
    has_nodes: Vec<bool>,
    plain: Vec<bool>,
    pub periods: Vec<When>,
    /// What each workload's replicas must cover in each period, in requests a second.
    pub required: Vec<Vec<f64>>,
    /// The most of that in each month.
    pub peaks: Vec<Vec<f64>>,
    pub pools: Vec<Pool>,
    /// Ordered by lane.
    pub choices: Vec<Choice>,
    /// Ordered by workload.
    pub lanes: Vec<Lane>,
    pub contracts: Vec<Contract>,
    /// For each month of each outlook, cheapest first.
    pub rentals: Vec<Vec<Rental>>,
    /// For each offer, more new nodes than any best plan holds.
    pub enough_nodes: Vec<f64>,
    /// For each offer, more nodes than any best plan holds, old and new.
    most_held: Vec<f64>,
    /// For each month, the first with the same rentals and live workloads.
    like_month: Vec<usize>,
    /// For each pool, its lowest listed price a GPU-hour.
    gpu_prices: Vec<f64>,
}

impl<'a> Problem<'a> {
    pub fn new(
        scenario: &'a Scenario,
        menu: &'a Menu,
        options: &Options,
        clock: &'a Clock,
        scope: Scope<'a>,
    ) -> Self {
        let periods: Vec<_> = scenario.periods().collect();
        let required = periods.iter().map(|&when| {
            let workloads = 0..scenario.workloads.len();
            workloads.map(|workload| menu.required(scenario, workload, when).0).collect()
        });
        let required: Vec<Vec<_>> = required.collect();
        let peaks = required.chunks(scenario.steps()).map(|month| {
            let peak = |id: usize| month.iter().map(|period| period[id]).fold(0.0, f64::max);
            (0..scenario.workloads.len()).map(peak).collect()
        });
        let held = Self::held_offers(scenario, options);
        let has_nodes = (0..scenario.offers.len())
            .map(|id| held.contains(&id) || scope.has_offer(scenario, id));
        let workloads = scenario.workloads.iter().enumerate();
        let plain = workloads.map(|(id, each)| each.classes.len() == 1 && !is_split(menu, id));
        let mut problem = Self {
            plain: plain.collect(),
            has_nodes: has_nodes.collect(),
            scenario,
            menu,
            pricing: Pricing::new(scenario),
            clock,
            distinctions: Distinctions::new(scenario, menu, &scope),
            scope,
            peaks: peaks.collect(),
            required,
            periods,
            pools: Vec::new(),
            choices: Vec::new(),
            lanes: Vec::new(),
            contracts: Vec::new(),
            rentals: Vec::new(),
            enough_nodes: Vec::new(),
            most_held: Vec::new(),
            like_month: Vec::new(),
            gpu_prices: Vec::new(),
        };
        problem.pools = pool::list(&problem);
        choices::fill(&mut problem);
        market::fill(&mut problem, options.commitments.as_deref());
        problem
    }

    /// The periods of each month of each outlook.
    pub fn months(&self) -> Vec<std::ops::Range<PeriodId>> {
        let steps = self.scenario.steps();
        (0..self.periods.len()).step_by(steps).map(|first| first..first + steps).collect()
    }

    /// The place in [`Self::months`] of a period's month.
    pub fn month_of(&self, period: PeriodId) -> usize {
        period / self.scenario.steps()
    }

    /// The same for two periods only if they have the same demand.
    pub fn demand_key(&self, period: PeriodId) -> Vec<u64> {
        let demand = |workload| self.scenario.demand(workload, self.periods[period]).0;
        let required = self.required[period].iter().enumerate();
        required
            .flat_map(|(workload, &required)| [required, demand(workload)])
            .map(f64::to_bits)
            .collect()
    }

    pub fn deployment(&self, choice: ChoiceId) -> &'a Deployment {
        let Choice { workload, deployment, .. } = self.choices[choice];
        &self.menu.workloads[workload].deployments[deployment]
    }

    pub fn domain(&self, domain: Domain, offer: OfferId) -> &'a str {
        domain.of(&self.scenario.offers[offer])
    }

    /// What a prefill lane and a decode lane must share to serve a request together.
    pub fn site(&self, lane: usize) -> ([&'a str; 3], Option<Precision>) {
        let lane = &self.lanes[lane];
        let place = self.place(lane.offer, |domain| self.distinctions.paired.contains(&domain));
        (place, self.deployment(lane.choices.start).precision)
    }

    /// An offer's vendor, provider and region, each left blank unless it matters.
    pub fn place(&self, offer: OfferId, matters: impl Fn(Domain) -> bool) -> [&'a str; 3] {
        [Domain::Vendor, Domain::Provider, Domain::Region]
            .map(|domain| if matters(domain) { self.domain(domain, offer) } else { "" })
    }

    /// The same scenario in another scope.
    pub fn within(&self, options: &Options, scope: Scope<'a>) -> Self {
        Self::new(self.scenario, self.menu, options, self.clock, scope)
    }

    /// What the scope's case pays for porting.
    pub fn porting_cost(&self) -> Usd {
        self.scope.case.as_ref().map_or(Usd(0.0), |case| case.porting_cost(self.scenario))
    }

    /// Every vendor, provider or region that can have nodes, in order.
    pub fn names(&self, domain: Domain) -> std::collections::BTreeSet<&'a str> {
        self.pools.iter().flat_map(|pool| &pool.offers).map(|&id| self.domain(domain, id)).collect()
    }

    /// The offers whose nodes are held whatever the scope: under old contracts, or fixed new ones.
    pub fn held_offers(
        scenario: &Scenario,
        options: &Options,
    ) -> std::collections::BTreeSet<OfferId> {
        let existing =
            scenario.existing.iter().filter(|each| each.nodes > 0 && each.months_left > 0);
        let fixed = options.commitments.iter().flatten().filter(|each| each.nodes > 0);
        existing.map(|each| each.offer).chain(fixed.map(|each| each.offer)).collect()
    }

    /// The options that a job's `allowed` leaves, on offers that can have nodes.
    pub fn job_options(&self, job: JobId) -> impl Iterator<Item = &'a JobOption> {
        let Scenario { jobs, offers, .. } = self.scenario;
        self.menu.jobs[job].iter().filter(move |option| {
            self.has_nodes[option.offer] && jobs[job].allowed.includes(&offers[option.offer])
        })
    }

    /// The workloads that do not autoscale.
    pub fn steady_workloads(&self) -> impl Iterator<Item = WorkloadId> + Clone + use<'a> {
        self.scenario
            .workloads
            .iter()
            .enumerate()
            .filter(|(_, each)| !each.autoscale)
            .map(|(id, _)| id)
    }

    pub fn has_steady_workloads(&self) -> bool {
        self.steady_workloads().next().is_some()
    }

    /// Whether a workload's capacities simply add: it has one class, served whole.
    pub fn is_plain(&self, workload: WorkloadId) -> bool {
        self.plain[workload]
    }
}

/// Whether a workload has disaggregated deployments.
fn is_split(menu: &Menu, workload: WorkloadId) -> bool {
    menu.workloads[workload].deployments.iter().any(|each| each.role != Role::Whole)
}
