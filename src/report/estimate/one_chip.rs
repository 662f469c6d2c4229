//! The best replica on one chip, its latency curve, and the other layouts.

use itertools::Itertools;

use super::{Answer, Row, SHOWN, gates};
use crate::analysis::estimate::Estimate;
use crate::report::{Axis, Cell, Chart, Section, Series, Table, Unit, row};
use crate::serving::OperatingPoint;
use crate::units::TokensPerSecond;

impl Answer<'_> {
    pub(super) fn one_chip(&self, best: &Row) -> Vec<Section> {
        let gates = gates::section(self.question, best.estimate);
        vec![self.best(best), gates, self.latency_curve(best), self.other_layouts()]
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
}
