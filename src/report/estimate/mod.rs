//! One replica's gates and prediction, or every chip ranked.

mod gates;
mod json;

use itertools::Itertools;

pub use self::json::Json;
use super::{Axis, Bar, Cell, Chart, Document, Section, Series, Table, Unit, row};
use crate::analysis::estimate::{Demand, Estimate, Prices, Question};
use crate::catalog::Lengths;
use crate::roofline::{Fabric, Gate, UNBALANCED_RANKS};
use crate::serving::{Miss, OperatingPoint};
use crate::units::{Tokens, TokensPerSecond, compact, grouped};

/// The layouts of one chip that text shows.
const SHOWN: usize = 10;

/// The estimates worth reporting, best first.
pub struct Answer<'a> {
    question: &'a Question,
    /// With one chip, all of its layouts; with several, the best of each chip.
    rows: Vec<Row<'a>>,
    /// The latency curve of the first, for one chip.
    curve: Vec<OperatingPoint>,
}

struct Row<'a> {
    estimate: &'a Estimate,
    point: Option<OperatingPoint>,
}

impl<'a> Answer<'a> {
    /// Takes the estimates in the order that [`Question::estimates`] gives.
    pub fn new(question: &'a Question, estimates: &'a [Estimate]) -> Self {
        let one_chip = question.accelerators.len() == 1;
        let kept = match one_chip {
            true => estimates.iter().collect_vec(),
            false => estimates.iter().unique_by(|each| &each.accelerator.name).collect(),
        };
        let rows = kept.into_iter().map(|estimate| Row {
            estimate,
            point: estimate.served.as_ref().ok().map(|served| served.point()),
        });
        let best = estimates.first().filter(|_| one_chip);
        Self {
            question,
            rows: rows.collect(),
            curve: best.map(|best| question.curve(best)).unwrap_or_default(),
        }
    }

    /// The answer for people.
    pub fn document(&self) -> Document {
        let Question { model, accelerators, input, output, .. } = self.question;
        let hardware = match accelerators.as_slice() {
            [chip] => chip.name.clone(),
            several => format!("{} chips", several.len()),
        };
        let document = Document::new(format!("{} on {hardware}", model.name)).subtitle(format!(
            "{} tokens in and {} out, {}",
            grouped(input.0, 0),
            grouped(output.0, 0),
            self.demand(),
        ));
        let sections = match self.rows.first() {
            Some(best) if accelerators.len() == 1 => {
                let gates = gates::section(self.question, best.estimate);
                vec![self.best(best), gates, self.latency_curve(best), self.other_layouts()]
            }
            _ => vec![self.ranking(), self.unable()],
        };
        document.sections(sections).section(Section::new("Assumed").bullets(self.assumptions()))
    }

    fn demand(&self) -> String {
        let latency = match self.question.demand {
            Demand::Concurrency(clients, _) => return format!("{clients} at a time"),
            Demand::Target(latency) => latency,
        };
        let targets = [("TTFT", latency.ttft), ("TPOT", latency.tpot)];
        let targets =
            targets.iter().filter_map(|(name, time)| Some(format!("{name} {}", (*time)?)));
        match targets.format(" and ").to_string() {
            none if none.is_empty() => "with no latency target".into(),
            targets => format!("within {targets} for {} of requests", latency.percentile),
        }
    }

    /// The tokens that costs are counted in: those of the reply, if there is one.
    fn counted(&self) -> (Tokens, &'static str) {
        let Question { input, output, .. } = *self.question;
        if output.0 > 0.0 { (output, "output") } else { (input, "input") }
    }

    fn statistic(&self) -> String {
        match self.question.demand {
            Demand::Concurrency(..) => "mean".into(),
            Demand::Target(latency) => format!("p{}", (latency.percentile.0 * 1e4).round() / 100.0),
        }
    }

    fn best(&self, &Row { estimate, point }: &Row) -> Section {
        let Estimate { accelerator, layout, precision, .. } = estimate;
        let name = format!("{} × {} ({layout}, {precision})", layout.gpus(), accelerator.name);
        let (served, point) = match (&estimate.served, point) {
            (Ok(served), Some(point)) => (served, point),
            (outcome, _) => {
                let reason =
                    outcome.as_ref().err().map(|miss| format!("The nearest is {name}: {miss}."));
                return Section::new("It cannot serve").warnings(reason);
            }
        };
        let ((tokens, kind), statistic) = (self.counted(), self.statistic());
        let all = self.question.input + self.question.output;
        let price = estimate.price.map(|price| match &estimate.offer {
            Some(offer) => format!("{} (on demand, {offer})", Cell::price(price)),
            None => Cell::price(price).to_string(),
        });
        Section::new(if self.rows.len() > 1 { format!("Best: {name}") } else { name })
            .fact("Requests", served.rate)
            .fact(format!("Throughput, {kind} tokens"), estimate.throughput(tokens))
            .fact(format!("Time to first token, {statistic}"), point.ttft)
            .fact(format!("Time per output token, {statistic}"), point.tpot)
            .fact("Sequences decoding", point.running)
            .fact("Limited by", served.gate.to_string())
            .fact(
                "Price of a GPU-hour",
                price.unwrap_or_else(|| "none listed; give --price".into()),
            )
            .fact(
                format!("Cost of 1M {kind} tokens"),
                estimate.cost_per_million(tokens).map(Cell::price),
            )
            .fact("Cost of 1M tokens in and out", estimate.cost_per_million(all).map(Cell::price))
            .fact(format!("kWh for 1M {kind} tokens"), estimate.kwh_per_million(tokens))
            .sentence(self.question.setup(estimate).trust().to_string())
    }

    fn latency_curve(&self, best: &Row) -> Section {
        let ((tokens, kind), statistic) = (self.counted(), self.statistic());
        let throughput = |point: &OperatingPoint| TokensPerSecond(point.rate.0 * tokens.0);
        let cost = |point: &OperatingPoint| {
            let at_best = best.estimate.cost_per_million(tokens)?;
            Some(Cell::price(at_best * (best.point?.rate / point.rate)))
        };
        let columns = [
            "Decoding",
            "Requests",
            "Throughput",
            &format!("TTFT {statistic}"),
            &format!("TPOT {statistic}"),
            &format!("1M {kind} tokens"),
        ]
        .map(String::from);
        let rows = self.curve.iter().map(|point| {
            row![point.running, point.rate, throughput(point), point.ttft, point.tpot, cost(point)]
        });
        let place =
            |point: &OperatingPoint| Some((throughput(point).0, point.tpot.or(point.ttft)?.0));
        let chip = &best.estimate.accelerator.name;
        let latency = if self.question.output.0 > 0.0 { "TPOT" } else { "TTFT" };
        let chart = Chart::new(
            "estimate-curve",
            "Latency against throughput",
            Axis::linear("Throughput", Unit::TokensPerSecond),
            Axis::linear(format!("{latency}, {statistic}"), Unit::Seconds),
            [
                Series::line(chip, self.curve.iter().filter_map(place)).chip(chip),
                Series::ring("this estimate", best.point.as_ref().and_then(place)),
            ],
        );
        Section::new("Latency against throughput")
            .table(Table::new("estimate-curve", columns).rows(rows))
            .chart(chart)
    }

    fn serving_table(&self, name: &str) -> Table {
        let (tokens, _) = self.counted();
        let one_chip = self.question.accelerators.len() == 1;
        let several_formats = self.question.precisions.len() > 1;

        let columns = [
            "Chip", "GPUs", "Layout", "Tok/s", "TTFT", "TPOT", "Gate", "$/GPU-h", "$/1M", "kWh",
            "Error",
        ];
        let rows = self.rows.iter().filter_map(|&Row { estimate, point }| {
            let (served, point) = (estimate.served.as_ref().ok()?, point?);
            let Estimate { layout, precision, .. } = estimate;
            let error = self.question.setup(estimate).trust().error;
            let split = layout.to_string().replace(' ', "+");
            Some(row![
                (!one_chip).then_some(&estimate.accelerator.name),
                layout.gpus(),
                if several_formats { format!("{split} {precision}") } else { split },
                Cell::Number(estimate.throughput(tokens).0, Unit::Count),
                point.ttft,
                point.tpot,
                if served.gate == Gate::Interconnect {
                    "link".into()
                } else {
                    served.gate.to_string()
                },
                estimate.price.map(Cell::price),
                estimate.cost_per_million(tokens).map(Cell::price),
                estimate.kwh_per_million(tokens),
                (!one_chip).then(|| error.map_or("?".into(), Cell::from)),
            ])
        });
        Table::new(name, columns).rows(rows)
    }

    fn misses(&self) -> impl Iterator<Item = (&Estimate, &Miss)> {
        self.rows.iter().filter_map(|row| Some((row.estimate, row.estimate.served.as_ref().err()?)))
    }

    fn other_layouts(&self) -> Section {
        if self.rows.len() == 1 {
            return Section::new("");
        }
        let nearest = self.misses().unique_by(|(estimate, _)| estimate.layout.gpus());
        let nearest = nearest.sorted_by_key(|(estimate, _)| estimate.layout.gpus());
        let reasons = nearest.map(|(estimate, miss)| {
            format!("{} in {} cannot serve: {miss}", estimate.layout, estimate.precision)
        });
        Section::new("Every layout")
            .table(self.serving_table("estimate-layouts").limit(SHOWN))
            .bullets(reasons)
    }

    fn ranking(&self) -> Section {
        let (tokens, kind) = self.counted();
        let priced = self
            .rows
            .iter()
            .filter_map(|row| Some((row.estimate, row.estimate.cost_per_million(tokens)?)));
        let close_call = priced.clone().next_tuple().and_then(|((first, least), (second, next))| {
            let errors = [first, second].map(|each| self.question.setup(each).trust().error);
            let (lead, error) = (next / least - 1.0, errors.into_iter().flatten().reduce(|a, b| a.max(b))?);
            let (first, second) = (&first.accelerator.name, &second.accelerator.name);
            (lead < error.0).then(|| format!("The lead of {first} over {second} is inside the predictions' error of {error}."))
        });
        let bars = priced.map(|(each, cost)| {
            Bar::new(&each.accelerator.name, cost.0).chip(&each.accelerator.name)
        });
        let title = format!("Cost of a million {kind} tokens");
        let chart = Chart::bars("estimate-ranking", &title, Axis::linear("", Unit::Price), bars);
        if self.rows.iter().all(|row| row.point.is_none()) {
            return Section::new("").warnings(["No chip can serve this.".to_owned()]);
        }
        Section::new(format!("{title}, with each chip's best layout"))
            .table(self.serving_table("estimate-ranking"))
            .warnings(close_call)
            .sentence(format!(
                "Latencies are {}. kWh is for the same million tokens. Error is the median measured for \
                 the chip's family and this kind of model and layout. Chips with no price come last, by GPU time.",
                self.statistic(),
            ))
            .chart(chart)
    }

    fn unable(&self) -> Section {
        let reasons = self.misses().map(|(estimate, miss)| {
            let chip = &estimate.accelerator.name;
            match miss.gate() {
                Some(_) => format!("{chip}, at best ({}): {miss}", estimate.layout),
                None => format!("{chip}: {miss}"),
            }
        });
        Section::new("Chips that cannot serve").bullets(reasons)
    }

    fn assumptions(&self) -> Vec<String> {
        let Question { model, precisions, kv_precision, engine, input, output, .. } = self.question;
        let formats = precisions.iter().join(" or ");
        let size = match model.experts {
            Some(_) => format!(
                "{} parameters, {} of them active",
                compact(model.parameters()),
                compact(model.active_parameters())
            ),
            None => format!("{} parameters", compact(model.parameters())),
        };
        let load = match self.question.demand {
            Demand::Concurrency(_, lengths) => format!(
                "A closed-loop benchmark with requests of {} length (--lengths), its opening burst \
                 included. To size for real traffic, give --ttft and --tpot.",
                if lengths == Lengths::Equal { "equal" } else { "varied" },
            ),
            Demand::Target(_) => "Random arrivals and request sizes, on one of many replicas behind a router, as in a plan.".into(),
        };
        let shown = || {
            self.rows
                .iter()
                .take(SHOWN.max(self.question.accelerators.len()))
                .map(|row| row.estimate)
        };
        let spans_nodes = shown().any(|each| {
            each.layout.gpus() > each.accelerator.gpus_per_rack(each.accelerator.gpus_per_node)
        });
        let too_long = model.max_positions.filter(|&most| (*input + *output).0 > most.into());
        let notes = [
            Some(format!("{size}. Weights in {formats} and the KV cache in {kv_precision}, on {engine} as it was in early 2026.")),
            model.assumed_shape.clone(),
            too_long.map(|most| format!("The model's context is extended past the {} tokens that it declares.", grouped(most.into(), 0))),
            Some(load),
            spans_nodes.then(|| format!("Replicas that span nodes have a network of {} for each GPU.", Fabric::USUAL_NETWORK)),
            shown().any(|each| each.layout.ep > UNBALANCED_RANKS).then(|| format!("The engine balances the experts' load above ep{UNBALANCED_RANKS}.")),
            Some(match self.question.prices {
                Prices::Offers(_) => "Each chip's cheapest on-demand price in the built-in list (`fleetmix catalog offers` has the dates), with no idle time. Energy is at the node's rated draw.",
                Prices::Given(_) => "No idle time. Energy is at the node's rated draw.",
            }.into()),
        ];
        notes.into_iter().flatten().collect()
    }
}
