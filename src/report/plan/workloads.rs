//! How each workload and job runs, and what it costs.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::pools::Pool;
use super::{Report, first};
use crate::analysis::decision::cost_by_chip;
use crate::report::explain::job_sizing;
use crate::report::labels::{counted, month_name};
use crate::report::{Axis, Bar, Cell, Chart, Section, Table, Unit, row};
use crate::roofline::Trust;
use crate::scenario::WorkloadId;
use crate::serving::Role;
use crate::simulate::requests::routing_rule;
use crate::units::{Month, Share};

impl Report<'_> {
    pub(super) fn workloads(&self) -> Section {
        let section = Section::new("Workloads");
        if self.pools.is_empty() {
            return section;
        }
        const ROWS: usize = 12;
        let (table, trust) = self.main_deployments(ROWS);
        let classed =
            self.scenario.workloads.iter().enumerate().filter(|(_, each)| each.classes.len() > 1);
        let routing = classed.flat_map(|(id, workload)| {
            self.routing(id).into_iter().map(|rule| format!("{}: {rule}", workload.name))
        });
        let several = self.scenario.workloads.len() > 1;
        section
            .table(table)
            .sentence(self.legend())
            .bullets(first(4, trust))
            .bullets(first(4, routing))
            .table(self.workload_costs().limit(if several { 8 } else { 0 }))
    }

    pub(super) fn workloads_in_full(&self) -> Section {
        let mut section = Section::new("Workloads");
        if self.pools.is_empty() {
            return section;
        }
        let (table, trust) = self.main_deployments(60);
        section = section.table(table).sentence(self.legend()).bullets(trust);
        let by_workload = self.pools.chunk_by(|a, b| a.id == b.id).collect_vec();
        let charts: Vec<_> = by_workload.par_iter().map(|pools| self.curves(pools)).collect();
        for (pools, charts) in by_workload.into_iter().zip(charts) {
            let Pool { id, workload, .. } = pools[0];
            let routing = self.routing(id);
            if !charts.is_empty() || !routing.is_empty() {
                section = (section.subheading(&workload.name))
                    .sentence(self.promise(id))
                    .bullets(first(8, routing))
                    .small_charts(charts);
            }
        }
        section
    }

    /// The table of deployments, and how far to trust the predictions of those that it shows: the
    /// busiest few of each workload, so that a varied one does not crowd out the rest.
    fn main_deployments(&self, rows: usize) -> (Table, Vec<String>) {
        let each = (rows / self.scenario.workloads.len()).max(1);
        let ranked =
            self.pools.chunk_by(|a, b| a.id == b.id).flat_map(|pools| pools.iter().enumerate());
        let (main, minor): (Vec<_>, Vec<_>) = ranked.partition(|&(rank, pool)| {
            rank == 0 || (rank < each && (pool.share >= Share(0.01) || self.pools.len() <= 4))
        });
        let shown = main.len().min(rows);
        let trust =
            main[..shown].iter().filter_map(|(_, pool)| Some(self.trust(pool)?.to_string()));
        let table = self.deployments(main.iter().chain(&minor).map(|&(_, pool)| pool));
        (table.limit(shown), trust.unique().collect())
    }

    pub(super) fn deployments<'p>(&self, pools: impl IntoIterator<Item = &'p Pool<'p>>) -> Table {
        let row = |pool: &Pool| {
            let predicted = pool.deployment.prediction.as_ref().map(|each| &each.capacity);
            let point = predicted.map(|capacity| capacity.point());
            let is_split = self.pools.len() > self.scenario.workloads.len();
            row![
                &pool.workload.name,
                pool.describe(),
                is_split.then_some(pool.share),
                pool.replicas,
                pool.capacity(),
                point.and_then(|point| point.ttft),
                point.and_then(|point| point.tpot),
                predicted.map_or("measured".into(), |capacity| capacity.gate.to_string()),
            ]
        };
        let columns = ["Workload", "Replica", "Load", "Up to", "Capacity", "TTFT", "TPOT", "Gate"];
        let rows: Vec<_> = Vec::from_iter(pools).into_par_iter().map(row).collect();
        Table::new("deployments", columns).rows(rows)
    }

    /// How to read the table of deployments, and what is kept beyond demand.
    fn legend(&self) -> String {
        let buffers = self.menu.workloads.iter().enumerate().map(|(id, menu)| {
            let outlook = self.scenario.likeliest_outlook();
            let demand = self.scenario.peak_demand(id, outlook, self.decision.peak.month);
            if demand.0 > 0.0 { menu.buffer(demand) - 1.0 } else { 0.0 }
        });
        let headroom = self.scenario.workloads.iter().map(|workload| workload.headroom.0);
        let mut text =
            "\"Up to\" is the most replicas at once, and capacity is one replica's".to_owned();
        if self.pools.iter().any(|pool| pool.deployment.prediction.is_some()) {
            text += ". Latency is at that load and the target's percentile";
        }
        let margins = [(range(headroom), "headroom"), (range(buffers), "for bursts at the peak")];
        let mut margins =
            margins.into_iter().filter_map(|(size, what)| Some(format!("{} {what}", size?)));
        match margins.join(" and ") {
            none if none.is_empty() => text + ".",
            some => format!("{text}. Replicas cover demand with {some}."),
        }
    }

    pub(super) fn trust(&self, pool: &Pool) -> Option<Trust> {
        let candidate = &pool.deployment.prediction.as_ref()?.candidate;
        let calibration = &self.scenario.catalog.calibration;
        Some(candidate.setup(pool.workload.serving.as_ref()?, calibration).trust())
    }

    /// Where a workload's requests go when the fleet is largest.
    pub(super) fn routing(&self, id: WorkloadId) -> Vec<String> {
        let peak = &self.plan().periods[self.decision.peak.period];
        routing_rule(self.scenario, self.menu, peak, id)
    }

    /// What a workload was sized for.
    fn promise(&self, id: WorkloadId) -> String {
        let workload = &self.scenario.workloads[id];
        let peak =
            workload.traffic.peaks.iter().copied().reduce(|a, b| a.max(b)).unwrap_or_default();
        let Some(serving) = &workload.serving else { return format!("Up to {peak}, as measured.") };
        let latency = serving.latency;
        let targets = [
            (latency.ttft, "to the first token (TTFT)"),
            (latency.tpot, "a token after that (TPOT)"),
        ];
        let targets = targets
            .iter()
            .filter_map(|(time, what)| Some(format!("{} {what}", (*time)?)))
            .join(" and ");
        let promise = match targets.as_str() {
            "" => "with no latency target".into(),
            _ => format!("with {} of requests within {targets}", latency.percentile),
        };
        format!("{} on {}, at up to {peak}, {promise}.", serving.model.name, serving.engine)
    }

    pub(super) fn workload_costs(&self) -> Table {
        let costs = self.decision.accounts.workloads.iter();
        let rows = costs.sorted_by(|a, b| b.cost.0.total_cmp(&a.cost.0)).map(|each| {
            let prices = [
                each.usd_per_million_input_tokens,
                each.usd_per_million_output_tokens,
                each.usd_per_million_tokens,
                each.usd_per_million_requests,
            ];
            row![&each.name, each.cost]
                .into_iter()
                .chain(prices.map(|price| price.map(Cell::price).into()))
                .collect()
        });
        let columns =
            ["Workload", "Cost", "1M tokens in", "1M tokens out", "1M in and out", "1M requests"];
        Table::new("workloads", columns).rows(rows)
    }

    /// What the plan pays for tokens, and the least that each chip could do them for.
    pub(super) fn token_costs(&self) -> Section {
        const CHARTS: usize = 12;
        let costs = self.decision.accounts.workloads.iter().enumerate();
        let dearest = costs.sorted_by(|a, b| b.1.cost.0.total_cmp(&a.1.cost.0)).take(CHARTS);
        let charts = dearest.map(|(id, cost)| {
            let tokens = cost.input_tokens.zip(cost.output_tokens).filter(|_| cost.requests > 0.0);
            let each = tokens.map(|(input, output)| (input + output).0 / cost.requests);
            let bars = cost_by_chip(self.scenario, self.menu, id).into_iter().take(10).map(
                |(chip, price)| {
                    let uses =
                        |pool: &Pool| pool.id == id && pool.deployment.accelerator.name == chip;
                    let shares = self
                        .pools
                        .iter()
                        .filter(|pool| uses(pool) && pool.deployment.role != Role::Prefill);
                    let mark = match shares.map(|pool| pool.share).sum() {
                        Share(0.0) if self.pools.iter().any(uses) => " (in the plan)".into(),
                        Share(0.0) => String::new(),
                        share => format!(" ({share} of the load)"),
                    };
                    Bar::new(format!("{chip}{mark}"), price.0 / each.unwrap_or(1.0)).chip(&chip)
                },
            );
            let unit =
                if each.is_some() { "A million tokens, in and out" } else { "A million requests" };
            let name = format!("cost-by-chip-{}", cost.name);
            Chart::bars(
                name,
                format!("{} by chip", cost.name),
                Axis::linear(unit, Unit::Price),
                bars,
            )
        });
        let section = Section::new("Cost per million tokens");
        if self.pools.is_empty() {
            return section;
        }
        section
            .sentence("What the plan pays, with idle time included:")
            .table(self.workload_costs().limit(40))
            .sentence(
                "Below is the least that each chip could cost: its best deployment, kept full, at \
                 its lowest price off spot. Whole nodes, supply and the rules can favour another.",
            )
            .small_charts(charts)
    }

    pub(super) fn jobs(&self) -> Section {
        let scenario = self.scenario;
        let mut placed =
            vec![(BTreeMap::<&str, u64>::new(), Vec::<Month>::new(), 0); scenario.jobs.len()];
        for period in self.likeliest_periods() {
            for (job, runs) in period.jobs.iter().into_group_map_by(|run| run.job) {
                let (offers, months, most) = &mut placed[job];
                for run in &runs {
                    *offers.entry(&scenario.offers[run.offer].name).or_default() +=
                        u64::from(run.nodes);
                }
                months.push(period.when.month);
                *most = runs.iter().map(|run| run.nodes).sum::<u32>().max(*most);
            }
        }
        let rows =
            self.decision.accounts.jobs.iter().zip(placed).map(|(job, (offers, months, most))| {
                let ends = months.first().into_iter().chain(months.last()).dedup();
                let main = offers.iter().max_by_key(|(_, nodes)| **nodes).map(|(name, _)| {
                    match offers.len() {
                        1 => name.to_string(),
                        all => format!("{name} and {}", counted(all as u64 - 1, "other")),
                    }
                });
                let when = ends.map(|&month| month_name(scenario, month)).join(" to ");
                row![
                    &job.name,
                    when,
                    main,
                    most,
                    Cell::Number(job.gpu_hours.0, Unit::Count),
                    job.cost
                ]
            });
        let columns = ["Job", "Runs", "On", "Most nodes", "GPU-hours", "Cost"];
        Section::new("Jobs")
            .table(Table::new("jobs", columns).rows(rows).limit(15))
            .bullets(job_sizing(scenario, &self.decision.solved.plan))
    }
}

/// `15%`, or `10% to 20%`; `None` if all are zero.
fn range(shares: impl Iterator<Item = f64>) -> Option<String> {
    let (low, high) = shares.minmax().into_option().filter(|&(_, high)| high > 0.0)?;
    Some([low, high].into_iter().map(|share| Share(share).to_string()).dedup().join(" to "))
}
