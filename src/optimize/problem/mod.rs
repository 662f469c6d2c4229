//! A scenario shrunk to the choices that can matter, with nothing lost.

mod case;
mod choices;
mod market;
mod need;
mod pool;

pub(super) use case::{Case, Gate, guarding_gates};
pub(super) use choices::{Choice, Lane};
pub(super) use market::{Contract, Rental};
pub(super) use need::Need;
pub(super) use pool::Pool;

use super::Options;
use super::clock::Clock;
use crate::catalog::Precision;
use crate::plan::Pricing;
use crate::scenario::{Domain, JobId, OfferId, Scenario, When, WorkloadId};
use crate::serving::{Deployment, JobOption, Menu, Role};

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
    /// `None` where the gates are left to the solver.
    pub case: Option<Case<'a>>,
    pub periods: Vec<When>,
    /// What each workload's replicas must cover in each period, in requests a second.
    pub required: Vec<Vec<f64>>,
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
        case: Option<Case<'a>>,
    ) -> Self {
        let periods: Vec<_> = scenario.periods().collect();
        let required = periods.iter().map(|&when| {
            let workloads = 0..scenario.workloads.len();
            workloads.map(|workload| menu.required(scenario, workload, when).0).collect()
        });
        let mut problem = Self {
            scenario,
            menu,
            pricing: Pricing::new(scenario),
            clock,
            case,
            required: required.collect(),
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
        let domains = [Domain::Vendor, Domain::Provider, Domain::Region];
        (
            domains.map(|domain| self.domain(domain, lane.offer)),
            self.deployment(lane.choices.start).precision,
        )
    }

    /// Every vendor, provider or region, in order.
    pub fn names(&self, domain: Domain) -> std::collections::BTreeSet<&'a str> {
        self.scenario.offers.iter().map(|offer| domain.of(offer)).collect()
    }

    /// The options that a job's `allowed` leaves.
    pub fn job_options(&self, job: JobId) -> impl Iterator<Item = &'a JobOption> + Clone + use<'a> {
        let Scenario { jobs, offers, .. } = self.scenario;
        self.menu.jobs[job]
            .iter()
            .filter(move |option| jobs[job].allowed.includes(&offers[option.offer]))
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

    /// Whether a workload's capacities simply add: it has one class, served whole.
    pub fn is_plain(&self, workload: WorkloadId) -> bool {
        self.scenario.workloads[workload].classes.len() == 1 && !is_split(self.menu, workload)
    }
}

/// Whether a workload has disaggregated deployments.
fn is_split(menu: &Menu, workload: WorkloadId) -> bool {
    menu.workloads[workload].deployments.iter().any(|each| each.role != Role::Whole)
}

/// Whether a rule counts the work or the use of each vendor, or of each provider.
fn is_counted(problem: &Problem, domain: Domain) -> bool {
    let rules = &problem.scenario.constraints;
    let (shared, gated) = match domain {
        Domain::Vendor => (
            rules.max_vendor_share.is_some() || rules.min_vendors.is_some(),
            !rules.porting_cost.is_empty(),
        ),
        Domain::Provider => (rules.max_provider_share.is_some(), rules.max_providers.is_some()),
        Domain::Region => (false, false),
    };
    shared || (gated && problem.case.is_none())
}

fn must_survive(scenario: &Scenario, domain: Domain) -> bool {
    scenario.constraints.survive.iter().any(|rule| rule.loss_of == domain)
}
