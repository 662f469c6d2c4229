//! One replica's gates and prediction, or every chip ranked.

mod gates;
mod json;
mod one_chip;
mod ranking;

use itertools::Itertools;

use super::labels::percentile_name;
use super::{Cell, Document, Section, Table, row};
use crate::analysis::estimate::{Demand, Estimate, Prices, Question};
use crate::catalog::Lengths;
use crate::roofline::{Fabric, Gate, UNBALANCED_RANKS};
use crate::serving::{Miss, OperatingPoint};
use crate::units::{Tokens, compact, grouped};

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
            Some(best) if accelerators.len() == 1 => self.one_chip(best),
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
            Demand::Target(latency) => percentile_name(latency.percentile),
        }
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
                Cell::whole(estimate.throughput(tokens).0),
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
