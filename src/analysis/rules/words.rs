//! Rules and changes to them, in the scenario's own keys.

use itertools::Itertools;
use serde::Serialize;

use super::{Rule, Scale};
use crate::scenario::{Allowed, OfferId, Payment, Scenario};

/// A rule as its scenario states it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Stated {
    /// Which rule.
    #[serde(skip)]
    pub rule: Rule,
    /// Its dotted path: `offers.north-h100.max_nodes`.
    pub key: String,
    /// Its name in a sentence: `max_nodes of north-h100`.
    pub name: String,
    /// Its value.
    pub value: String,
}

/// A rule with a looser value.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Change {
    /// What to do: `raise max_nodes of north-h100 from 9 to 10`.
    pub advice: String,
    /// The argument of `--set` that does it.
    pub setting: String,
}

impl Rule {
    /// The rule as a scenario states it.
    pub fn stated(self, scenario: &Scenario) -> Stated {
        let (parent, field, owner) = self.path(scenario);
        let name = match self {
            Self::Survive(at) => {
                format!("survive the loss of a {}", scenario.constraints.survive[at].loss_of)
            }
            Self::Exclude(_) => field.clone(),
            _ => owner.map_or(field.clone(), |owner| format!("{field} of {owner}")),
        };
        let value = match self {
            Self::Exclude(id) => scenario.offers[id].name.clone(),
            Self::Allowed(id) => listed(&scenario.workloads[id].allowed),
            Self::JobAllowed(id) => listed(&scenario.jobs[id].allowed),
            _ => self.written(scenario).unwrap_or_default(),
        };
        Stated { rule: self, key: format!("{parent}.{field}"), name, value }
    }

    /// What several rules with this one's key are called together: `max_nodes of 12 offers`.
    pub(crate) fn family_name(self, scenario: &Scenario, count: usize) -> String {
        let (parent, field, _) = self.path(scenario);
        match self {
            Self::Survive(_) => format!("survive, for {count} kinds of loss"),
            Self::Pin(_) | Self::Exclude(_) => format!("{field} of {count} offers"),
            Self::PortingCost(_) => format!("porting_cost of {count} vendors"),
            Self::QuotaNodes(_) | Self::QuotaGpus(_) => format!("{field} of {count} quotas"),
            Self::LeadMonths(..)
            | Self::ValidUntil(..)
            | Self::MinNodes(..)
            | Self::StepNodes(..) => {
                format!("{field} of {count} terms")
            }
            _ => format!("{field} of {count} {}", parent.split('.').next().unwrap_or_default()),
        }
    }

    /// How the rule differs in `changed`.
    pub fn change(self, scenario: &Scenario, changed: &Scenario) -> Change {
        let Stated { key, name, value, .. } = self.stated(scenario);
        let (from, to) = (self.level(scenario), self.level(changed));
        let advice = match (self, self.written(changed)) {
            (Self::Exclude(_), _) => format!("take {value} out of exclude"),
            (_, None) => format!("remove {name}"),
            (Self::Survive(at), Some(new)) => {
                let domain = scenario.constraints.survive[at].loss_of;
                format!("lower serving after the loss of a {domain} from {value} to {new}")
            }
            (_, Some(new)) if self.scale(scenario) == Scale::Flag => format!("set {name} to {new}"),
            (_, Some(new)) => {
                let verb = if to > from { "raise" } else { "lower" };
                format!("{verb} {name} from {value} to {new}")
            }
        };
        Change { advice, setting: self.setting(key, changed) }
    }

    fn setting(self, key: String, changed: &Scenario) -> String {
        let rules = &changed.constraints;
        let offer = |id: OfferId| serde_json::Value::from(&*changed.offers[id].name);
        let written = self.written(changed);
        match self {
            // Lists are written whole, since removing an item would move the others.
            Self::Exclude(_) => {
                format!("{key}=[{}]", rules.exclude.iter().map(|&id| offer(id)).join(", "))
            }
            Self::Pin(_) => {
                let pins = rules.pin.iter().filter(|pin| pin.nodes > 0);
                let mut pins = pins
                    .map(|pin| format!("{{offer: {}, nodes: {}}}", offer(pin.offer), pin.nodes));
                format!("{key}=[{}]", pins.join(", "))
            }
            Self::MinVendorCount | Self::MinVendorShare if written.is_none() => {
                "constraints.min_vendors=".into()
            }
            Self::Tpot(id) | Self::Ttft(id)
                if Self::Tpot(id).level(changed).or(Self::Ttft(id).level(changed)).is_none() =>
            {
                format!("{}=", self.path(changed).0)
            }
            _ => format!("{key}={}", written.unwrap_or_default()),
        }
    }

    fn written(self, scenario: &Scenario) -> Option<String> {
        self.level(scenario).map(|level| self.scale(scenario).write(level))
    }

    /// The path to the map that holds the rule, its key there, and whose rule it is.
    fn path(self, scenario: &Scenario) -> (String, String, Option<String>) {
        let Scenario { constraints: rules, offers, workloads, jobs, .. } = scenario;
        let top = |field: &str| ("constraints".to_owned(), field.to_owned(), None);
        let item = |list: &str, name: &str, field: &str| {
            (format!("{list}.{name}"), field.to_owned(), Some(name.to_owned()))
        };
        let offer = |id: OfferId, field| item("offers", &offers[id].name, field);
        let workload = |id: usize, field| item("workloads", &workloads[id].name, field);
        let job = |id: usize, field| item("jobs", &jobs[id].name, field);
        let quota = |at: usize, field| item("constraints.quotas", &rules.quotas[at].name, field);
        let latency = |id: usize, field| {
            let (parent, field, owner) = workload(id, field);
            (parent + ".latency", field, owner)
        };
        let term = |id: OfferId, at: usize, field: &str| {
            let (name, terms) = (&offers[id].name, &offers[id].terms);
            let list = |at: usize| match terms[at].payment {
                Payment::Reserved { .. } => "reserved",
                Payment::Owned { .. } => "own",
            };
            let place = (0..at).filter(|&earlier| list(earlier) == list(at)).count();
            let owner = format!("the {}-month term of {name}", terms[at].months);
            (format!("offers.{name}.{}.{place}", list(at)), field.to_owned(), Some(owner))
        };
        match self {
            Self::MaxVendorShare => top("max_vendor_share"),
            Self::MaxProviderShare => top("max_provider_share"),
            Self::MinVendorCount => top("min_vendors.count"),
            Self::MinVendorShare => top("min_vendors.share"),
            Self::MaxProviders => top("max_providers"),
            Self::Survive(at) => top(&format!("survive.{at}.serving")),
            Self::MaxPower => top("max_power"),
            Self::MaxRackPower => top("max_rack_power"),
            Self::MaxLiquidCooledPower => top("max_liquid_cooled_power"),
            Self::MonthlyBudget => top("monthly_budget"),
            Self::UpfrontBudget => top("upfront_budget"),
            Self::QuotaNodes(at) => quota(at, "max_nodes"),
            Self::QuotaGpus(at) => quota(at, "max_gpus"),
            Self::Pin(at) => {
                ("constraints".into(), "pin".into(), Some(offers[rules.pin[at].offer].name.clone()))
            }
            Self::Exclude(_) => top("exclude"),
            Self::PortingCost(at) => top(&format!(
                "porting_cost.{}",
                rules.porting_cost.keys().skip(at).take(1).join("")
            )),
            Self::MaxSpotShare => top("max_spot_share"),
            Self::MaxNodes(id) => offer(id, "max_nodes"),
            Self::MaxOnDemandNodes(id) => offer(id, "max_on_demand_nodes"),
            Self::AvailableFrom(id) => offer(id, "available_from"),
            Self::LeadMonths(id, at) => term(id, at, "lead_months"),
            Self::ValidUntil(id, at) => term(id, at, "valid_until"),
            Self::MinNodes(id, at) => term(id, at, "min_nodes"),
            Self::StepNodes(id, at) => term(id, at, "step_nodes"),
            Self::JobUntil(id) => job(id, "until"),
            Self::JobFrom(id) => job(id, "from"),
            Self::JobAllowed(id) => job(id, "allowed"),
            Self::Interruptible(id) => job(id, "interruptible"),
            Self::Allowed(id) => workload(id, "allowed"),
            Self::SpareReplicas(id) => workload(id, "spare_replicas"),
            Self::MinReplicas(id) => workload(id, "min_replicas"),
            Self::Autoscale(id) => workload(id, "autoscale"),
            Self::Tpot(id) => latency(id, "tpot"),
            Self::Ttft(id) => latency(id, "ttft"),
            Self::Headroom(id) => workload(id, "headroom"),
        }
    }
}

fn listed(allowed: &Allowed) -> String {
    let lists = [&allowed.vendors, &allowed.gpus, &allowed.regions];
    lists.into_iter().flatten().map(|names| names.join(", ")).join("; ")
}

/// `--set` and a setting, quoted for a shell if it has to be.
pub(crate) fn set_argument(setting: &str) -> String {
    let is_plain = setting.chars().all(|c| c.is_ascii_alphanumeric() || "._-=%/".contains(c));
    let quoted = shlex::try_quote(setting).ok().filter(|_| !is_plain);
    format!("--set {}", quoted.as_deref().unwrap_or(setting))
}
