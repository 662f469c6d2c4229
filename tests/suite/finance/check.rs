//! Each rule accepts a plan at its limit, and rejects one doctored to pass it.

use std::collections::BTreeSet;

use fleetmix::plan::{self, JobRun, Nodes, Period, Placement, Plan, Requirement, Reroute};
use fleetmix::scenario::{Commitment, Domain, Survive};
use fleetmix::serving::{Deployment, Footprint, Role};
use fleetmix::units::{Month, Rate, Share};

use super::Case;

const NORTH: usize = 0;
const SOUTH: usize = 1;
const EAST: usize = 2;

/// A scenario and a plan written out by hand, so that no solver has a part in these tests.
#[derive(Clone)]
struct Exhibit {
    case: Case,
    plan: Plan,
}

/// Two months of two steps, at 40 and 20 req/s. Half is served by a reserved node of north, and half
/// by an on-demand node of south. East is idle.
fn exhibit(workload: &str, rest: &str) -> Exhibit {
    let case = Case::new(&format!(
        "horizon: {{ months: 2 }}
workloads:
  - name: chat
    headroom: 0%
    traffic: {{ peak: 40 req/s, shape: [1, 0.5] }}
    measured:
      - {{ gpu: h100-sxm, gpus: 4, capacity: 10 req/s }}
      - {{ gpu: mi300x, gpus: 2, capacity: 5 req/s }}
    {workload}
offers:
  - name: north
    region: us
    gpu: h100-sxm
    node_power: 10kW
    on_demand: $30/node-hour
    spot: $10/node-hour
    reserved: [{{ months: 2, price: $20/node-hour, upfront: 50% }}]
  - {{ name: south, region: eu, gpu: mi300x, node_power: 10kW, on_demand: $10/node-hour }}
  - {{ name: east, region: us, gpu: h100-sxm, node_power: 20kW, liquid_cooled: true, on_demand: $30/node-hour }}
{rest}"
    ));
    let on = |offer| {
        let deployments = &case.menu.workloads[0].deployments;
        deployments.iter().position(|each| each.offers.contains(&offer)).unwrap()
    };
    let periods = case.scenario.periods().map(|when| {
        let placement = |offer, replicas| Placement {
            workload: 0,
            deployment: on(offer),
            offer,
            spot: false,
            replicas,
            load: vec![case.scenario.demand(0, when) / 2.0],
        };
        Period {
            when,
            nodes: vec![nodes(NORTH, 1, 0), nodes(SOUTH, 0, 1)],
            placements: vec![placement(NORTH, 2), placement(SOUTH, 4)],
            jobs: Vec::new(),
            reroutes: Vec::new(),
        }
    });
    let commitments = vec![Commitment { start: Month(1), offer: NORTH, term: 0, nodes: 1 }];
    Exhibit { plan: Plan { commitments, periods: periods.collect() }, case }
}

fn plain() -> Exhibit {
    exhibit("", "")
}

fn under(constraints: &str) -> Exhibit {
    exhibit("", &format!("constraints: {{ {constraints} }}"))
}

fn nodes(offer: usize, reserved: u32, on_demand: u32) -> Nodes {
    Nodes { offer, reserved, on_demand, spot: 0 }
}

impl Exhibit {
    fn broken(&self) -> BTreeSet<Requirement> {
        let violations = plan::check(&self.case.scenario, &self.case.menu, &self.plan).err();
        violations.into_iter().flatten().map(|violation| violation.rule).collect()
    }

    fn with(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut changed = self.clone();
        change(&mut changed);
        changed
    }

    fn in_every_period(&self, change: impl Fn(&mut Period)) -> Self {
        self.with(|it| it.plan.periods.iter_mut().for_each(change))
    }

    /// The plan passes as it stands, and breaks this rule alone once doctored.
    #[track_caller]
    fn rejects(&self, rule: Requirement, doctor: impl FnOnce(&mut Self)) {
        assert_eq!(self.broken(), BTreeSet::new());
        assert_eq!(self.with(doctor).broken(), BTreeSet::from([rule]));
    }

    fn peak(&mut self) -> &mut Period {
        &mut self.plan.periods[2]
    }

    fn trough(&mut self) -> &mut Period {
        &mut self.plan.periods[3]
    }

    fn shift_load_north(&mut self, rate: f64) {
        self.trough().placements[0].load[0] += Rate(rate);
        self.trough().placements[1].load[0] -= Rate(rate);
    }

    fn rent_east(&mut self) {
        self.trough().nodes.push(nodes(EAST, 0, 1));
    }

    fn deployment(&mut self, placement: usize) -> &mut Deployment {
        let index = self.peak().placements[placement].deployment;
        &mut self.case.menu.workloads[0].deployments[index]
    }
}

#[test]
fn a_malformed_plan_is_rejected_without_a_panic() {
    let faults: [fn(&mut Exhibit); 8] = [
        |it| drop(it.plan.periods.pop()),
        |it| it.plan.commitments[0].term = 9,
        |it| it.plan.commitments[0].start = Month(0),
        |it| it.peak().nodes.push(nodes(NORTH, 0, 1)),
        |it| it.peak().placements[0].deployment = 9,
        |it| it.peak().placements[0].load[0] = Rate(f64::NAN),
        |it| it.shift_load_north(-11.0),
        |it| it.peak().jobs.push(JobRun { job: 0, offer: NORTH, spot: false, nodes: 1 }),
    ];
    faults.into_iter().for_each(|fault| plain().rejects(Requirement::Form, fault));
}

#[test]
fn a_violation_names_its_period_and_rule() {
    let Exhibit { case, plan } = under("max_power: 20kW").with(Exhibit::rent_east);
    assert_eq!(
        plan::check(&case.scenario, &case.menu, &plan).unwrap_err()[0].to_string(),
        "outlook 1, month 2, step 1: max_power: the nodes draw 40000 W"
    );
}

#[test]
fn orders_keep_to_their_terms() {
    let terms: [fn(&mut fleetmix::scenario::Term); 4] = [
        |term| term.lead_months = 1,
        |term| term.valid_until = Some(Month(0)),
        |term| term.min_nodes = 2,
        |term| term.step_nodes = 9,
    ];
    for change in terms {
        plain().rejects(Requirement::Orders, |it| {
            change(&mut it.case.scenario.offers[NORTH].terms[0])
        });
    }
}

#[test]
fn reserved_nodes_are_those_under_contract() {
    plain().rejects(Requirement::Reserved, |it| it.peak().nodes[0].reserved = 2);
    plain().rejects(Requirement::Reserved, |it| it.plan.commitments[0].start = Month(2));
    let existing = "existing: [{ offer: east, nodes: 1, price: $9/node-hour, months_left: 1 }]";
    let held = exhibit("", existing).with(|it| {
        it.plan.periods[..2].iter_mut().for_each(|period| period.nodes.push(nodes(EAST, 1, 0)));
    });
    held.rejects(Requirement::Reserved, |it| it.plan.periods[0].nodes.truncate(2));
}

#[test]
fn only_what_is_on_sale_is_rented() {
    plain().rejects(Requirement::OnSale, |it| it.peak().nodes[1].spot = 1);
    plain().rejects(Requirement::OnSale, |it| it.case.scenario.offers[SOUTH].on_demand = None);
    plain().rejects(Requirement::OnSale, |it| {
        it.case.scenario.offers[SOUTH].available_from = Month(2)
    });
    under("exclude: east").rejects(Requirement::Exclude, Exhibit::rent_east);
    plain().rejects(Requirement::Exclude, |it| it.case.scenario.constraints.exclude = vec![NORTH]);
    under("max_rack_power: 10kW").rejects(Requirement::MaxRackPower, Exhibit::rent_east);
}

#[test]
fn supply_is_limited() {
    let limited = plain().with(|it| {
        it.case.scenario.offers[NORTH].max_nodes = Some(1);
        it.case.scenario.offers[SOUTH].max_on_demand_nodes = Some(1);
    });
    limited.rejects(Requirement::MaxNodes, |it| it.peak().nodes[0].spot = 1);
    limited.rejects(Requirement::MaxOnDemandNodes, |it| it.peak().nodes[1].on_demand = 2);
    for limit in ["max_nodes: 1", "max_gpus: 15"] {
        under(&format!("quotas: [{{ name: us, offers: [north, east], {limit} }}]"))
            .rejects(Requirement::Quotas, Exhibit::rent_east);
    }
}

#[test]
fn a_pinned_offer_is_held() {
    under("pin: { offer: east, nodes: 1 }")
        .in_every_period(|period| period.nodes.push(nodes(EAST, 0, 1)))
        .rejects(Requirement::Pin, |it| it.trough().nodes.truncate(2));
}

#[test]
fn replicas_run_where_they_can_and_may() {
    let move_east = |it: &mut Exhibit, placement: usize| {
        it.rent_east();
        it.trough().placements[placement].offer = EAST;
    };
    plain().rejects(Requirement::Hosting, |it| move_east(it, 1));
    plain().rejects(Requirement::Allowed, |it| {
        it.case.scenario.workloads[0].allowed.regions = Some(vec!["us".into()]);
    });
}

#[test]
fn demand_is_served_with_headroom() {
    plain().rejects(Requirement::Demand, |it| it.peak().placements[0].load[0] = Rate(19.999));
    plain().rejects(Requirement::Demand, |it| it.trough().placements[0].load[0] = Rate(10.001));
    plain().rejects(Requirement::Capacity, |it| it.peak().placements[1].replicas = 3);
    plain()
        .rejects(Requirement::Capacity, |it| it.case.scenario.workloads[0].headroom = Share(0.001));
    plain().rejects(Requirement::Capacity, |it| it.deployment(0).capacity[0] = None);
}

#[test]
fn least_and_spare_replicas_are_kept() {
    exhibit("min_replicas: 6", "")
        .rejects(Requirement::MinReplicas, |it| it.trough().placements[1].replicas = 3);
    let spare = exhibit("spare_replicas: 1", "").in_every_period(|period| {
        period.nodes.iter_mut().for_each(|held| held.on_demand += 1);
        period.placements.iter_mut().for_each(|placement| placement.replicas += 1);
    });
    spare.rejects(Requirement::SpareReplicas, |it| it.peak().placements[0].replicas = 2);
}

#[test]
fn a_workload_that_does_not_autoscale_keeps_its_replicas() {
    let steady = exhibit("autoscale: false", "");
    steady.rejects(Requirement::Capacity, |it| it.shift_load_north(1.0));
    steady.rejects(Requirement::Autoscale, |it| {
        it.trough().nodes[1].on_demand += 1;
        it.trough().placements[1].replicas += 1;
    });
}

#[test]
fn replicas_fit_on_whole_nodes() {
    plain().rejects(Requirement::Packing, |it| it.peak().placements[1].replicas = 5);
    // Two nodes of six have the twelve GPUs, but room for only two replicas of four.
    let sixes = plain()
        .with(|it| it.case.scenario.offers[NORTH].gpus_per_node = 6)
        .in_every_period(|period| period.nodes[0].on_demand = 1);
    sixes.rejects(Requirement::Packing, |it| it.peak().placements[0].replicas = 3);
    let slices = plain().with(|it| it.deployment(1).footprint = Footprint::Slice(7));
    slices
        .with(|it| it.peak().placements[1].replicas = 56)
        .rejects(Requirement::Packing, |it| it.peak().placements[1].replicas = 57);
    let spanning = plain()
        .with(|it| it.deployment(1).footprint = Footprint::Gpus(16))
        .in_every_period(|period| period.nodes[1].on_demand = 8);
    spanning.rejects(Requirement::Packing, |it| it.peak().nodes[1].on_demand = 7);
}

#[test]
fn spot_is_apart_and_limited() {
    let on_spot = |period: &mut Period| {
        period.nodes[0].spot = 1;
        period.placements[0].spot = true;
    };
    let half = under("max_spot_share: 50%").in_every_period(on_spot);
    half.rejects(Requirement::MaxSpotShare, |it| it.shift_load_north(0.01));
    half.rejects(Requirement::Packing, |it| it.peak().nodes[0].spot = 0);
    plain().rejects(Requirement::MaxSpotShare, |it| {
        it.shift_load_north(-10.0);
        on_spot(it.trough());
    });
}

#[test]
fn shares_are_of_work_unless_asked_otherwise() {
    under("max_vendor_share: 50%")
        .rejects(Requirement::MaxVendorShare, |it| it.shift_load_north(0.01));
    under("max_provider_share: 50%")
        .rejects(Requirement::MaxProviderShare, |it| it.shift_load_north(-0.01));
    assert!(under("max_vendor_share: 50%").with(Exhibit::rent_east).broken().is_empty());
    under("max_vendor_share: 50%, shares_of: gpus")
        .rejects(Requirement::MaxVendorShare, Exhibit::rent_east);
    // North is $20 of every $30, although half of that is paid up front.
    under("max_vendor_share: 66.7%, shares_of: spend").rejects(Requirement::MaxVendorShare, |it| {
        it.case.scenario.constraints.max_vendor_share = Some(Share(0.666));
    });
    under("min_vendors: { count: 2, share: 40% }")
        .with(|it| it.shift_load_north(2.0))
        .rejects(Requirement::MinVendors, |it| it.shift_load_north(0.01));
    under("max_providers: 2").rejects(Requirement::MaxProviders, Exhibit::rent_east);
}

#[test]
fn power_is_limited() {
    under("max_power: 20kW").rejects(Requirement::MaxPower, |it| it.peak().nodes[0].spot = 1);
    under("max_liquid_cooled_power: 0kW")
        .rejects(Requirement::MaxLiquidCooledPower, Exhibit::rent_east);
}

#[test]
fn budgets_keep_upfront_and_monthly_cash_apart() {
    // Half of north's $20 an hour recurs, and south is $10.
    under("monthly_budget: $14600").rejects(Requirement::MonthlyBudget, Exhibit::rent_east);
    under("upfront_budget: $14600").rejects(Requirement::UpfrontBudget, |it| {
        it.plan.commitments[0].nodes = 2;
        it.plan.periods.iter_mut().for_each(|period| period.nodes[0].reserved = 2);
    });
}

#[test]
fn any_one_loss_is_survived_off_spot() {
    for domain in ["vendor", "provider", "region"] {
        let rule = format!("max_spot_share: 50%, survive: [{{ loss_of: {domain}, serving: 50% }}]");
        under(&rule).rejects(Requirement::Survive, |it| {
            it.case.scenario.constraints.survive[0].serving = Share(0.501);
        });
        under(&rule).rejects(Requirement::Survive, |it| {
            it.peak().nodes[0].spot = 1;
            it.peak().placements[0].spot = true;
        });
    }
}

/// Two classes in equal shares, and the routing that survives each vendor's loss.
fn with_classes() -> Exhibit {
    let rerouted = plain().in_every_period(|period| {
        let half = period.placements[0].load[0] / 2.0;
        period.placements.iter_mut().for_each(|placement| placement.load = vec![half; 2]);
        period.reroutes = [("amd", 0), ("nvidia", 1)]
            .map(|(lost, left)| Reroute {
                rule: 0,
                lost: lost.into(),
                loads: vec![(left, vec![half; 2])],
            })
            .into();
    });
    rerouted.with(|Exhibit { case, .. }| {
        let classes = &mut case.scenario.workloads[0].classes;
        classes[0].share = Share(0.5);
        classes.push(classes[0].clone());
        let menu = &mut case.menu.workloads[0];
        menu.weights.push(menu.weights[0]);
        menu.deployments.iter_mut().for_each(|each| each.capacity.push(each.capacity[0]));
        case.scenario.constraints.survive =
            vec![Survive { loss_of: Domain::Vendor, serving: Share(0.5) }];
    })
}

#[test]
fn classes_share_a_replicas_time() {
    with_classes().rejects(Requirement::Capacity, |it| {
        it.peak().placements[0].load[1] += Rate(0.1);
        it.peak().placements[1].load[1] -= Rate(0.1);
    });
}

#[test]
fn a_reroute_must_prove_survival() {
    let faults: [fn(&mut Reroute); 4] = [
        |reroute| reroute.loads.clear(),
        |reroute| reroute.loads[0].0 = 1,
        |reroute| reroute.loads[0].1 = vec![Rate(20.0), Rate(0.0)],
        |reroute| reroute.loads[0].1 = vec![Rate(11.0), Rate(10.0)],
    ];
    for fault in faults {
        with_classes().rejects(Requirement::Survive, |it| fault(&mut it.peak().reroutes[0]));
    }
}

#[test]
fn prefill_mirrors_decode_at_one_site_off_spot() {
    let pools = under("max_spot_share: 100%, max_vendor_share: 50%")
        .with(|it| {
            it.deployment(0).role = Role::Decode;
            let prefill = Deployment { role: Role::Prefill, ..it.deployment(0).clone() };
            it.case.menu.workloads[0].deployments.push(prefill);
        })
        .in_every_period(|period| {
            period.nodes[0].on_demand = 1;
            period.placements.push(Placement { deployment: 2, ..period.placements[0].clone() });
        });
    pools.rejects(Requirement::Disaggregation, |it| it.peak().placements[2].load[0] = Rate(19.0));
    pools.rejects(Requirement::Disaggregation, |it| {
        it.rent_east();
        it.trough().placements[2].offer = EAST;
    });
    pools.rejects(Requirement::Disaggregation, |it| {
        it.peak().nodes[0].spot = 1;
        it.peak().placements[2].spot = true;
    });
}

/// A job of 730 node-hours, on a node of east all through month 2.
fn with_job(interruptible: bool) -> Exhibit {
    let job = format!(
        "jobs: [{{ name: tune, gpu_hours: {{ h100-sxm: 5840 }}, from: 2, interruptible: {interruptible} }}]"
    );
    exhibit("", &job).with(|it| {
        for period in &mut it.plan.periods[2..] {
            period.nodes.push(nodes(EAST, 0, 1));
            period.jobs.push(JobRun { job: 0, offer: EAST, spot: false, nodes: 1 });
        }
    })
}

#[test]
fn a_job_is_finished_in_its_window_on_nodes_of_its_own() {
    let job = with_job(true);
    job.rejects(Requirement::Jobs, |it| it.peak().jobs.clear());
    job.rejects(Requirement::Jobs, |it| {
        it.plan.periods[0] = Period { when: it.plan.periods[0].when, ..it.peak().clone() }
    });
    job.rejects(Requirement::Packing, |it| it.peak().jobs[0].offer = NORTH);
    job.rejects(Requirement::Allowed, |it| {
        it.case.scenario.jobs[0].allowed.regions = Some(vec!["eu".into()])
    });
    let uneven = job.with(|it| {
        it.peak().nodes[2].on_demand = 3;
        it.peak().jobs[0].nodes = 3;
        it.trough().nodes[2].on_demand = 2;
        it.trough().jobs[0].nodes = 2;
    });
    uneven.rejects(Requirement::Hosting, |it| {
        it.case.menu.jobs[0].iter_mut().for_each(|each| each.min_nodes = 2)
    });
}

#[test]
fn a_job_that_cannot_be_interrupted_keeps_its_nodes() {
    let move_north = |it: &mut Exhibit| {
        it.peak().nodes[0].on_demand = 1;
        it.peak().jobs[0].offer = NORTH;
    };
    assert!(with_job(true).with(move_north).broken().is_empty());
    with_job(false).rejects(Requirement::Jobs, move_north);
}
