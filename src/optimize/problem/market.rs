//! The rentals and contracts worth considering: those that no offer without limits undercuts.

use itertools::Itertools;

use super::{Need, Problem};
use crate::plan::ContractCost;
use crate::scenario::{Commitment, OfferId, Scenario, ShareBasis, Term, When};
use crate::serving::Footprint;
use crate::units::{HOURS_PER_MONTH, Month};

/// Nodes that can be rented in one month.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::optimize) struct Rental {
    pub offer: OfferId,
    pub spot: bool,
    /// Whether these are reserved nodes, imagined as let by the hour.
    pub hired: bool,
    /// Dollars a node-hour, undiscounted.
    pub price: f64,
}

impl Rental {
    pub fn hired(offer: OfferId, price: f64) -> Self {
        Self { offer, spot: false, hired: true, price }
    }
}

/// A commitment that can be made.
#[derive(Debug, Clone)]
pub(in crate::optimize) struct Contract {
    pub offer: OfferId,
    pub term: usize,
    pub start: Month,
    /// What a node costs in each outlook.
    pub costs: Vec<ContractCost>,
    /// The nodes, where the caller has fixed them.
    pub fixed: Option<u32>,
}

impl Contract {
    pub fn term<'s>(&self, scenario: &'s Scenario) -> &'s Term {
        &scenario.offers[self.offer].terms[self.term]
    }

    pub fn covers(&self, scenario: &Scenario, month: Month) -> bool {
        self.term(scenario).covers(self.start, month)
    }
}

pub(super) fn fill(problem: &mut Problem, fixed: Option<&[Commitment]>) {
    problem.enough_nodes = enough_nodes(problem);
    let kinds = kinds(problem);
    let months = problem.months().into_iter();
    problem.rentals =
        months.map(|month| rentals(problem, &kinds, problem.periods[month.start])).collect();
    problem.contracts = match fixed {
        Some(fixed) => (fixed.iter())
            .map(|each| contract(problem, each.offer, each.term, each.start, Some(each.nodes)))
            .collect(),
        None => contracts(problem, &kinds),
    };
    problem.most_held = most_held(problem);
    problem.like_month = like_months(problem);
    problem.gpu_prices = gpu_prices(problem);
}

fn like_months(problem: &Problem) -> Vec<usize> {
    let Scenario { workloads, offers, .. } = problem.scenario;
    let mut firsts = std::collections::BTreeMap::new();
    let months = problem.months().into_iter().zip(&problem.rentals).enumerate();
    let first_alike = months.map(|(place, (periods, rentals))| {
        let month = problem.periods[periods.start].month;
        let live = workloads.iter().map(|workload| workload.traffic.live[month.index()]);
        let open = offers.iter().map(|offer| month >= offer.available_from);
        let prices = rentals.iter().map(|each| (each.offer, each.spot, each.price.to_bits()));
        *firsts.entry((live.chain(open).collect_vec(), prices.collect_vec())).or_insert(place)
    });
    first_alike.collect()
}

fn gpu_prices(problem: &Problem) -> Vec<f64> {
    let mut by_offer = vec![f64::INFINITY; problem.scenario.offers.len()];
    let rented = problem
        .rentals
        .iter()
        .flatten()
        .filter(|each| !each.spot)
        .map(|each| (each.offer, each.price));
    let reserved = problem.contracts.iter().map(|each| (each.offer, each.costs[0].amortised.0));
    for (offer, price) in rented.chain(reserved).filter(|&(_, price)| price > 0.0) {
        by_offer[offer] = by_offer[offer].min(price);
    }
    let prices = problem.pools.iter().map(|pool| {
        let lowest = pool.offers.iter().map(|&offer| by_offer[offer]).fold(f64::INFINITY, f64::min);
        if lowest.is_finite() { lowest / f64::from(pool.gpus_per_node) } else { 1.0 }
    });
    prices.collect()
}

impl Problem<'_> {
    /// The first month with the same rentals and live workloads.
    pub fn like_month(&self, month: usize) -> usize {
        self.like_month[month]
    }

    /// A pool's lowest listed price a GPU-hour.
    pub fn gpu_price(&self, pool: usize) -> f64 {
        self.gpu_prices[pool]
    }

    /// Roughly what one replica's GPUs cost an hour.
    pub fn worth(&self, choice: super::ChoiceId) -> f64 {
        self.gpu_prices[self.choices[choice].pool] * self.deployment(choice).footprint.gpus()
    }

    /// More nodes of an offer than any best plan holds, old and new.
    pub fn most_held(&self, offer: OfferId) -> f64 {
        self.most_held[offer]
    }

    /// The largest order worth placing.
    pub fn most_ordered(&self, contract: &Contract) -> f64 {
        let term = contract.term(self.scenario);
        let step = f64::from(term.step_nodes);
        let enough = self.enough_nodes[contract.offer].max(f64::from(term.min_nodes));
        contract.fixed.map_or((enough / step).ceil() * step, f64::from)
    }

    /// The most that a node costs an hour, however it is paid for.
    pub fn dearest_hour(&self) -> f64 {
        let rented = self.rentals.iter().flatten().map(|rental| rental.price);
        let new = self.contracts.iter().flat_map(|contract| &contract.costs).copied();
        let old = self.scenario.existing.iter().map(|each| self.pricing.existing(each));
        rented.chain(new.chain(old).map(|cost| cost.amortised.0)).fold(0.0, f64::max)
    }
}

/// Contracts overlap, and each may be the one needed in some month, so all of them are counted.
fn most_held(problem: &Problem) -> Vec<f64> {
    let mut most = problem.enough_nodes.clone();
    for contract in &problem.contracts {
        most[contract.offer] += problem.most_ordered(contract);
    }
    for existing in &problem.scenario.existing {
        most[existing.offer] += f64::from(existing.nodes);
    }
    let limits = problem
        .scenario
        .offers
        .iter()
        .map(|offer| offer.max_nodes.map_or(f64::INFINITY, f64::from));
    most.into_iter().zip(limits).map(|(most, limit)| most.min(limit)).collect()
}

/// What an offer's nodes are good for. Those of one kind can stand in for one another.
struct Kind {
    id: usize,
    /// Whether any number can be had.
    unlimited: bool,
}

fn kinds(problem: &Problem) -> Vec<Kind> {
    let Problem { scenario, .. } = *problem;
    let rules = &scenario.constraints;
    let mut pool_of = vec![0; scenario.offers.len()];
    for (index, pool) in problem.pools.iter().enumerate().filter(|(_, pool)| !pool.spot) {
        pool.offers.iter().for_each(|&offer| pool_of[offer] = index);
    }
    // Jobs and replicas that span nodes need several nodes of one offer, however they are paid for.
    let spanned = problem.choices.iter().filter_map(|choice| Some(choice.spans?.0));
    let for_jobs = problem.menu.jobs.iter().flatten().map(|option| option.offer);
    let pinned = rules.pin.iter().map(|pin| pin.offer);
    let named: std::collections::BTreeSet<_> = spanned.chain(for_jobs).chain(pinned).collect();
    let powered = rules.max_power.is_some() || rules.max_liquid_cooled_power.is_some();
    let mut kinds = indexmap::IndexSet::new();
    let kind = |(id, offer): (OfferId, &crate::scenario::Offer)| {
        let alone = named.contains(&id) || rules.shares_of == ShareBasis::Spend;
        let power = powered.then_some((offer.node_power.0.to_bits(), offer.liquid_cooled));
        let in_quota = rules.quotas.iter().any(|quota| quota.offers.contains(&id));
        Kind {
            id: kinds.insert_full((pool_of[id], power, alone.then_some(id))).0,
            unlimited: offer.max_nodes.is_none() && !in_quota,
        }
    };
    scenario.offers.iter().enumerate().map(kind).collect()
}

fn open_offers<'a>(problem: &'a Problem) -> impl Iterator<Item = OfferId> + 'a {
    let offers = 0..problem.scenario.offers.len();
    offers.filter(|&id| {
        problem.scope.has_offer(problem.scenario, id) && problem.enough_nodes[id] > 0.0
    })
}

fn rentals(problem: &Problem, kinds: &[Kind], When { outlook, month, .. }: When) -> Vec<Rental> {
    let Problem { scenario, pricing, .. } = *problem;
    let rules = &scenario.constraints;
    let spot_has_use = rules.max_spot_share.0 > 0.0
        || rules.shares_of != ShareBasis::Work
        || scenario.jobs.iter().any(|job| job.interruptible);
    let all = open_offers(problem).flat_map(|offer| {
        let on_demand = pricing.on_demand(offer, outlook, month).map(|price| (false, price));
        let spot = pricing.spot(offer, outlook, month).filter(|_| spot_has_use);
        let prices = on_demand.into_iter().chain(spot.map(|price| (true, price)));
        prices.map(move |(spot, price)| Rental { offer, spot, hired: false, price: price.0 })
    });
    let mut met = std::collections::BTreeSet::new();
    let worth_a_look = |rental: &Rental| {
        let kind = &kinds[rental.offer];
        let undercut = met.contains(&(kind.id, rental.spot));
        if kind.unlimited && (rental.spot || has_any_on_demand(scenario, rental.offer)) {
            met.insert((kind.id, rental.spot));
        }
        !undercut
    };
    all.sorted_by(|a, b| a.price.total_cmp(&b.price)).filter(worth_a_look).collect()
}

fn has_any_on_demand(scenario: &Scenario, offer: OfferId) -> bool {
    scenario.offers[offer].max_on_demand_nodes.is_none()
}

fn contract(
    problem: &Problem,
    offer: OfferId,
    term: usize,
    start: Month,
    fixed: Option<u32>,
) -> Contract {
    let outlooks = 0..problem.scenario.outlooks.len();
    let costs = outlooks.map(|outlook| problem.pricing.contract(offer, term, start, outlook));
    Contract { offer, term, start, costs: costs.collect(), fixed }
}

fn contracts(problem: &Problem, kinds: &[Kind]) -> Vec<Contract> {
    let Problem { scenario, .. } = *problem;
    let mut all = Vec::new();
    for (id, start) in open_offers(problem).cartesian_product(scenario.horizon.months()) {
        let offer = &scenario.offers[id];
        let terms = offer.terms.iter().positions(|term| offer.can_start(term, start));
        all.extend(terms.map(|term| contract(problem, id, term, start, None)));
    }
    // A dearer contract may be what keeps a budget or a share of spend.
    let rules = &scenario.constraints;
    if rules.monthly_budget.or(rules.upfront_budget).is_some()
        || rules.shares_of == ShareBasis::Spend
    {
        return all;
    }
    all.retain(|contract| !renting_is_cheaper(problem, kinds, contract));

    let term = |contract: &Contract| contract.term(scenario);
    let key = |contract: &Contract| {
        let end = (contract.start.0 + term(contract).months).min(scenario.horizon.months + 1);
        (kinds[contract.offer].id, contract.start, end)
    };
    all.sort_by(|a, b| {
        key(a).cmp(&key(b)).then(a.costs[0].charged.0.total_cmp(&b.costs[0].charged.0))
    });
    let mut kept = Vec::new();
    for rivals in all.chunk_by(|a, b| key(a) == key(b)) {
        let free = rivals.iter().position(|each| {
            kinds[each.offer].unlimited && term(each).min_nodes.max(term(each).step_nodes) == 1
        });
        let undercut = |place: usize| {
            free.is_some_and(|free| {
                let mut costs = rivals[free].costs.iter().zip(&rivals[place].costs);
                free < place && costs.all(|(free, own)| free.charged <= own.charged)
            })
        };
        kept.extend(
            (0..rivals.len()).filter(|&place| !undercut(place)).map(|place| rivals[place].clone()),
        );
    }
    kept
}

/// Whether renting a like node in every hour of the term costs no more, in every outlook.
fn renting_is_cheaper(problem: &Problem, kinds: &[Kind], contract: &Contract) -> bool {
    let Problem { scenario, pricing, .. } = *problem;
    let stands_in = |rental: &&Rental| {
        let (own, other) = (&kinds[contract.offer], &kinds[rental.offer]);
        !rental.spot
            && has_any_on_demand(scenario, rental.offer)
            && (rental.offer == contract.offer || (own.id == other.id && other.unlimited))
    };
    let by_outlook = problem.rentals.chunks(scenario.horizon.months as usize);
    by_outlook.zip(&contract.costs).all(|(rentals, cost)| {
        let months = scenario.horizon.months().filter(|&month| contract.covers(scenario, month));
        let rent = months.map(|month| {
            let rental = rentals[month.index()].iter().find(stands_in)?;
            Some(rental.price * HOURS_PER_MONTH.0 * pricing.discount(month))
        });
        rent.sum::<Option<f64>>().is_some_and(|rent| rent <= cost.charged.0)
    })
}

fn enough_nodes(problem: &Problem) -> Vec<f64> {
    let Problem { scenario, menu, .. } = *problem;
    let ever = Need::of(problem, &(0..problem.periods.len()).collect_vec());
    // A workload may be spread over a pool's deployments, each rounded up.
    let mut for_pool = vec![0.0; problem.pools.len()];
    for (id, choice) in problem.choices.iter().enumerate() {
        let gpus_per_node = problem.pools[choice.pool].gpus_per_node;
        let nodes_a_replica = match (choice.spans, problem.deployment(id).footprint) {
            (Some((_, nodes)), _) => f64::from(nodes),
            (None, Footprint::Gpus(gpus)) => f64::from(gpus_per_node / gpus).recip(),
            (None, Footprint::Slice(_)) => f64::from(gpus_per_node).recip(),
        };
        for_pool[choice.pool] += (ever.enough_replicas(problem, id) * nodes_a_replica).ceil();
    }
    let mut enough = vec![0.0; scenario.offers.len()];
    for (pool, nodes) in problem.pools.iter().zip(for_pool) {
        pool.offers.iter().for_each(|&offer| enough[offer] += nodes);
    }
    for option in menu.jobs.iter().flatten() {
        let hours = option.node_hours.max(option.spot_node_hours.unwrap_or_default());
        enough[option.offer] +=
            (hours / scenario.period_hours()).ceil() + f64::from(option.min_nodes);
    }
    for pin in &scenario.constraints.pin {
        enough[pin.offer] += f64::from(pin.nodes);
    }
    if scenario.constraints.shares_of != ShareBasis::Work {
        // Idle nodes can meet these shares, and small cheap ones must balance large dear ones.
        let existing: f64 = scenario.existing.iter().map(|each| f64::from(each.nodes)).sum();
        let most = enough.iter().copied().fold(1.0, f64::max) + existing;
        enough.fill(most * 1000.0);
    }
    for (enough, offer) in enough.iter_mut().zip(&scenario.offers) {
        *enough = enough.min(offer.max_nodes.map_or(f64::INFINITY, f64::from));
    }
    enough
}
