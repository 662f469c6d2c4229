//! The first screen: what to commit to, what to rent, and what it costs.

use itertools::Itertools;

use super::Report;
use crate::analysis::decision::{GoingConcern, OnDemandOnly, Snapshot};
use crate::plan::{LedgerMonth, Nodes, Order, SupplierShare, WorkloadCost};
use crate::report::catalog::per_gpu;
use crate::report::document::Figure;
use crate::report::labels::{counted, month_label, month_name, step_name};
use crate::report::{Cell, Section, Table, row};
use crate::units::{Month, Share, Tokens, Usd};

fn figure(label: &'static str, value: impl Into<Cell>, note: impl Into<String>) -> Figure {
    Figure { label, value: value.into().to_string(), note: note.into() }
}

impl Report<'_> {
    /// The decision in a sentence, with its figures.
    pub(super) fn decision(&self) -> Section {
        let figures = [
            Some(self.total()),
            Some(self.monthly()),
            self.saving(),
            self.unit_cost(),
            Some(self.peak()),
            self.ways_of_paying(),
            self.vendors(),
            Some(self.gap()),
        ];
        Section::new("Decision").sentence(self.headline()).figures(figures.into_iter().flatten())
    }

    fn headline(&self) -> String {
        let commitments = &self.plan().commitments;
        let orders = commitments.iter().zip(&self.decision.accounts.orders);
        let (today, later): (Vec<_>, Vec<_>) =
            orders.partition(|(_, order)| order.order_month == Month(1));
        let nodes = |orders: &[(_, &Order)]| -> u64 {
            orders.iter().map(|(_, order)| u64::from(order.nodes)).sum()
        };
        let verb =
            if orders_are_purchases(&self.decision.accounts.orders) { "Buy" } else { "Commit to" };
        let mut parts = Vec::new();
        if commitments.is_empty() {
            parts.push("Sign no new contract".into());
        } else if today.is_empty() {
            parts.push(format!("{verb} nothing now and {} later", counted(nodes(&later), "node")));
        } else {
            let offers = today.iter().map(|(each, _)| &self.scenario.offers[each.offer]);
            let gpus = offers
                .clone()
                .zip(&today)
                .map(|(offer, (each, _))| u64::from(offer.gpus_per_node) * u64::from(each.nodes));
            let chip = offers.map(|offer| &offer.accelerator.name).all_equal_value();
            let noun = chip.map_or("GPU".into(), |chip| format!("{chip} GPU"));
            let (now, gpus) = (counted(nodes(&today), "node"), counted(gpus.sum::<u64>(), &noun));
            let more =
                (!later.is_empty()).then(|| format!(" and {} later", Cell::from(nodes(&later))));
            parts.push(format!("{verb} {now} ({gpus}) now{}", more.unwrap_or_default()));
        }
        parts.push(match self.most_rented() {
            0 => "rent nothing".into(),
            gpus => format!("rent up to {} by the hour", counted(gpus, "GPU")),
        });
        format!("{}, and {}.", parts[0], parts[1])
    }

    fn most_rented(&self) -> u64 {
        let rented = |held: &Nodes| {
            u64::from(held.on_demand + held.spot)
                * u64::from(self.scenario.offers[held.offer].gpus_per_node)
        };
        let periods = self.likeliest_periods().iter();
        periods.map(|period| period.nodes.iter().map(rented).sum()).max().unwrap_or(0)
    }

    fn total(&self) -> Figure {
        let (scenario, decision) = (self.scenario, self.decision);
        let horizon = &scenario.horizon;
        let after = decision.accounts.after_horizon;
        let several = scenario.outlooks.len() > 1;
        let averse = several && scenario.risk.aversion.0 > 0.0;
        let notes = [
            Some(format!("for {}", counted(horizon.months, "month"))),
            (horizon.discount_rate.0 != 0.0)
                .then(|| format!("discounted at {}", horizon.discount_rate)),
            (several && !averse).then(|| "expected over the outlooks".into()),
            averse
                .then(|| format!("weighted for risk ({} expected)", Cell::from(decision.expected))),
            (!scenario.existing.is_empty()).then(|| "existing contracts included".into()),
            (after.0 >= 0.5).then(|| match horizon.tail_value {
                Share(0.0) => format!("counting {} owed after them", Cell::from(after)),
                kept => format!(
                    "with {} owed after them, less a tail value of {kept}",
                    Cell::from(after)
                ),
            }),
        ];
        figure("Total cost", decision.solved.total, notes.into_iter().flatten().join(", "))
    }

    fn monthly(&self) -> Figure {
        let accounts = &self.decision.accounts;
        let note = match accounts.upfront {
            Usd(..0.5) => "on average".into(),
            upfront => format!("on average, spreading {} paid up front", Cell::from(upfront)),
        };
        figure("A month", accounts.monthly, note)
    }

    fn saving(&self) -> Option<Figure> {
        let (value, note): (String, String) = match self.alternatives?.on_demand_only {
            OnDemandOnly::Priced { saving, .. } if saving.is_zero() => {
                ("none".into(), "over on-demand only".into())
            }
            OnDemandOnly::Priced { total, saving, share }
                if saving.proven && saving.amount.0 > 0.0 =>
            {
                let value = format!("{} ({share})", Cell::from(saving.amount));
                (value, format!("over on-demand only, which costs {}", Cell::from(total)))
            }
            OnDemandOnly::Priced { total, .. } => (
                "none proven".into(),
                format!("over on-demand only, whose {} is within the gaps", Cell::from(total)),
            ),
            OnDemandOnly::Infeasible => match self.decision.accounts.effective_savings_rate {
                Some(rate) => (
                    rate.to_string(),
                    "over on-demand prices; on-demand supply alone falls short".into(),
                ),
                None => {
                    ("no baseline".into(), "on-demand nodes alone cannot meet the scenario".into())
                }
            },
            OnDemandOnly::Unknown => {
                ("unknown".into(), "time ran out before on-demand only was priced".into())
            }
        };
        Some(figure("Saving", value, note))
    }

    fn unit_cost(&self) -> Option<Figure> {
        let workloads = &self.decision.accounts.workloads;
        let all = if workloads.len() > 1 { "over all workloads, " } else { "" };
        let note = format!("{all}idle time included");
        // A mean only where every workload that serves any has a price, or it would flatter.
        let mean = |part: fn(&WorkloadCost) -> (Option<Usd>, Option<Tokens>)| {
            let mut sum = (Usd(0.0), 0.0);
            for (price, tokens) in workloads.iter().filter(|each| each.requests > 0.0).map(part) {
                let Tokens(tokens) = tokens?;
                if tokens > 0.0 {
                    sum = (sum.0 + price? * tokens, sum.1 + tokens);
                }
            }
            (sum.1 > 0.0).then(|| sum.0 / sum.1)
        };
        let input = mean(|each| (each.usd_per_million_input_tokens, each.input_tokens));
        let output = mean(|each| (each.usd_per_million_output_tokens, each.output_tokens));
        if let Some(input) = input {
            let output = output.map(|output| format!(", {output} out")).unwrap_or_default();
            return Some(figure("Million tokens", format!("{input} in{output}"), note));
        }
        let both = mean(|each| {
            let tokens = each.input_tokens.zip(each.output_tokens);
            (each.usd_per_million_tokens, tokens.map(|(input, output)| input + output))
        });
        let tokens = both
            .map(|both| figure("Million tokens", Cell::price(both), format!("in and out, {note}")));
        let requests = mean(|each| (each.usd_per_million_requests, Some(Tokens(each.requests))));
        tokens.or(requests.map(|price| figure("Million requests", Cell::price(price), note)))
    }

    fn peak(&self) -> Figure {
        let accounts = &self.decision.accounts;
        let outlook =
            if self.scenario.outlooks.len() > 1 { ", in the largest outlook" } else { "" };
        let note = format!("drawing up to {}{outlook}", accounts.peak_power);
        figure("Peak fleet", counted(accounts.peak_gpus, "GPU"), note)
    }

    fn ways_of_paying(&self) -> Option<Figure> {
        let months =
            self.decision.accounts.ledger.iter().take(self.scenario.horizon.months as usize);
        let sum = |part: fn(&LedgerMonth) -> Usd| months.clone().map(part).sum::<Usd>();
        let (on_demand, spot) = (sum(|each| each.on_demand), sum(|each| each.spot));
        let nodes = sum(|each| each.amortised - each.porting);
        let parts =
            [(nodes - on_demand - spot, "committed"), (on_demand, "on demand"), (spot, "spot")];
        let parts = parts
            .into_iter()
            .filter(|part| part.0.0 >= 0.5)
            .sorted_by(|a, b| b.0.0.total_cmp(&a.0.0));
        let mut parts = parts.map(|(cost, way)| format!("{} {way}", Share(cost / nodes)));
        let largest = parts.next()?;
        let rest = parts.join(", ");
        Some(figure("Spend", largest, rest))
    }

    fn vendors(&self) -> Option<Figure> {
        let vendors = &self.decision.accounts.vendors;
        let vendors = vendors.iter().sorted_by(|a, b| b.work.0.total_cmp(&a.work.0)).collect_vec();
        let [largest, others @ ..] = vendors.as_slice() else { return None };
        if others.is_empty() {
            return Some(figure(
                "Vendors",
                format!("100% {}", largest.name),
                "of the work, GPUs and spend",
            ));
        }
        let rest = others.iter().map(|each| format!("{} {}", each.work, each.name)).join(", ");
        let each =
            |share: fn(&SupplierShare) -> Share| vendors.iter().map(|each| share(each)).join("/");
        let note =
            format!("of the work, {rest}; GPUs {}; spend {}", each(|v| v.gpus), each(|v| v.spend));
        Some(figure("Vendors", format!("{} {}", largest.work, largest.name), note))
    }

    fn gap(&self) -> Figure {
        let solved = &self.decision.solved;
        let bound = Cell::from(solved.lower_bound);
        let asked =
            self.run.filter(|_| !solved.optimal).map(|run| format!("; {} was asked for", run.gap));
        figure(
            "Proven gap",
            solved.gap,
            format!("no plan can cost less than {bound}{}", asked.unwrap_or_default()),
        )
    }

    /// What the reader must know before signing.
    pub(super) fn warnings(&self) -> Vec<String> {
        let solved = &self.decision.solved;
        let stopped = solved.cut_short.then(|| {
            "The search was stopped early. The plan is checked and keeps every rule; a longer \
             --time-limit may find a cheaper one."
                .into()
        });
        let going_concern = self.alternatives.and_then(|each| each.going_concern.as_ref());
        stopped.into_iter().chain(going_concern.map(|other| self.going_concern(other))).collect()
    }

    fn going_concern(&self, other: &GoingConcern) -> String {
        let order = |order: &Order| {
            format!(
                "{} of {} for {} months",
                counted(order.nodes, "node"),
                order.offer,
                order.months
            )
        };
        let today = match other.orders.as_slice() {
            [] => "nothing".into(),
            few @ ([_] | [_, _]) => few.iter().map(order).join(" and "),
            many => {
                let nodes: u64 = many.iter().map(|each| u64::from(each.nodes)).sum();
                format!(
                    "{} under {}",
                    counted(nodes, "node"),
                    counted(many.len() as u64, "contract")
                )
            }
        };
        format!(
            "If the business goes on past {}, order {today} today instead. That saves {} if it \
             does, and costs {} more if not. See that plan with --set horizon.tail_value=100%.",
            month_name(self.scenario, Month(self.scenario.horizon.months)),
            Cell::from(other.saving),
            Cell::from(other.cost_if_not),
        )
    }

    /// The order calendar, earliest first.
    pub(super) fn orders(&self) -> Table {
        let scenario = self.scenario;
        let orders = self.plan().commitments.iter().zip(&self.decision.accounts.orders);
        let orders = orders.sorted_by(|(_, a), (_, b)| {
            a.order_month.cmp(&b.order_month).then(b.whole_cost.0.total_cmp(&a.whole_cost.0))
        });
        let waits = orders.as_slice().iter().any(|(_, each)| each.order_month != each.start_month);
        let rows = orders.map(|(commitment, order)| {
            let offer = &scenario.offers[commitment.offer];
            row![
                month_name(scenario, order.order_month),
                waits.then(|| month_label(scenario, order.start_month)),
                &offer.name,
                &offer.accelerator.name,
                order.nodes,
                format!("{}{}mo", if order.owned { "own\u{a0}" } else { "" }, order.months),
                per_gpu(order.usd_per_node_hour, offer),
                Some(order.upfront_cash).filter(|cash| cash.0 > 0.0),
                order.whole_cost,
            ]
        });
        let columns = [
            "Order in",
            "Starts",
            "Offer",
            "Chip",
            "Nodes",
            "Term",
            "A GPU-hour",
            "Up front",
            "Whole cost",
        ];
        Table::new("orders", columns).rows(rows)
    }

    /// The contracts that were signed before this plan.
    pub(super) fn existing(&self) -> Table {
        let rows = self.scenario.existing.iter().map(|each| {
            let offer = &self.scenario.offers[each.offer];
            let last = month_name(self.scenario, Month(each.months_left.max(1)));
            row![&offer.name, &offer.accelerator.name, each.nodes, per_gpu(each.price, offer), last]
        });
        Table::new("existing", ["Already held", "Chip", "Nodes", "A GPU-hour", "Last month"])
            .rows(rows)
    }

    /// The nodes rented when the fleet is largest, and in the quietest hour of that month.
    pub(super) fn rentals(&self) -> Table {
        let scenario = self.scenario;
        let (peak, trough) = (&self.decision.peak, &self.decision.trough);
        let nodes = |at: &Snapshot| &self.plan().periods[at.period].nodes;
        let rented = |at: &Snapshot, offer, spot: bool| {
            let held = nodes(at).iter().find(|held| held.offer == offer);
            held.map_or(0, |held| if spot { held.spot } else { held.on_demand })
        };
        let offers = nodes(peak).iter().chain(nodes(trough)).map(|held| held.offer).unique();
        let ways = offers.cartesian_product([false, true]).map(|(offer, spot)| {
            (&scenario.offers[offer], spot, rented(peak, offer, spot), rented(trough, offer, spot))
        });
        let rows = ways
            .filter(|&(.., peak, trough)| peak + trough > 0)
            .sorted_by_key(|&(offer, _, peak, _)| std::cmp::Reverse(peak * offer.gpus_per_node))
            .map(|(offer, spot, peak, trough)| {
                let way = if spot { "spot" } else { "on demand" };
                row![
                    way,
                    &offer.name,
                    &offer.accelerator.name,
                    peak,
                    (scenario.steps() > 1).then_some(trough)
                ]
            });
        let at = |what: &str, at: &Snapshot| match scenario.steps() {
            1 => "All month".into(),
            _ => format!("{what}, {}", step_name(scenario, at.step)),
        };
        let month = format!("Nodes rented, {}", month_name(scenario, peak.month));
        let columns =
            [month, "Offer".into(), "Chip".into(), at("Peak", peak), at("Trough", trough)];
        Table::new("rent-at-peak", columns).rows(rows)
    }
}

fn orders_are_purchases(orders: &[Order]) -> bool {
    orders.iter().all(|order| order.owned)
}
