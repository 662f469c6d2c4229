//! The strategies side by side.

mod frontier;
mod json;

pub(super) use frontier::frontier;
use itertools::Itertools;
pub use json::json;

use super::labels::{counted, listed, title};
use super::notes::{assumptions, gap_note, time_warning};
use super::{Axis, Bar, Cell, Chart, Document, Section, Table, Unit, row};
use crate::analysis::compare::{Comparison, Outcome, Priced, Strategy};
use crate::analysis::decision::{Decision, Difference};
use crate::optimize::Error;
use crate::scenario::Scenario;
use crate::units::{Month, Share, Usd};

/// What `compare` prints.
pub fn document(scenario: &Scenario, comparison: &Comparison) -> Document {
    let basis = match scenario.risk.aversion {
        _ if scenario.outlooks.len() < 2 => String::new(),
        Share(0.0) => ", expected over the outlooks".into(),
        aversion => {
            format!(", with a weight of {aversion} on the worst outlooks and the rest on the mean")
        }
    };
    Document::new(title(scenario, "ways to buy, compared"))
        .subtitle(format!("Present cost over {}{basis}", counted(scenario.horizon.months, "month")))
        .section(strategies(comparison))
        .section(outlooks(scenario, comparison))
        .section(frontier(comparison))
        .section(orders(comparison))
        .section(assumptions(&scenario.assumptions))
}

/// Each strategy's cost and downside.
pub(super) fn strategies(comparison: &Comparison) -> Section {
    let found = || priced(&comparison.strategies);
    let rows = found().map(|(strategy, priced)| {
        let decision = &priced.decision;
        row![
            name(strategy, priced),
            decision.solved.total,
            (*strategy != Strategy::Optimal).then_some(priced.above_optimum),
            decision.solved.gap,
            some(decision.accounts.upfront),
            some(decision.accounts.after_horizon),
            (decision.outlooks.len() > 1).then(|| worst_outlook(decision)),
            decision.spot_risk.map(|risk| Cell::whole(risk.minutes_short)),
        ]
    });
    let rows = rows.collect_vec();
    let notes = notes(comparison, &rows);
    let columns = [
        "Strategy",
        "Total",
        "vs optimal",
        "Gap",
        "Up front",
        "Owed after",
        "Worst outlook",
        "Minutes short",
    ];
    let bars = found().map(|(strategy, priced)| {
        let bar = Bar::new(name(strategy, priced), priced.decision.solved.total.0);
        match strategy {
            Strategy::Chip(chip) => bar.chip(chip),
            _ => bar.chosen(*strategy == Strategy::Optimal),
        }
    });
    let axis = Axis::linear("Total cost", Unit::Usd);
    Section::new("Strategies compared")
        .sentences(headline(comparison))
        .table(Table::new("compare-strategies", columns).rows(rows))
        .bullets(notes.into_iter().chain(past_the_horizon(comparison)))
        .warnings(comparison.cut_short.then(time_warning))
        .chart(Chart::bars("compare-strategies", "Total cost by strategy", axis, bars))
}

/// The main strategies in each outlook.
fn outlooks(scenario: &Scenario, comparison: &Comparison) -> Section {
    let section = Section::new("Cost in each outlook");
    if scenario.outlooks.len() < 2 {
        return section;
    }
    let names =
        scenario.outlooks.iter().map(|each| format!("{} ({})", each.name, each.probability));
    let rows = priced(&comparison.strategies).map(|(strategy, priced)| {
        let totals = priced.decision.outlooks.iter().map(|outlook| outlook.total.into());
        row![name(strategy, priced), priced.decision.expected].into_iter().chain(totals).collect()
    });
    let columns = ["Strategy".into(), "Expected".into()].into_iter().chain(names);
    section.table(Table::new("compare-outlooks", columns).rows(rows))
}

/// What each strategy signs in month 1.
fn orders(comparison: &Comparison) -> Section {
    let distinct = priced(&comparison.strategies)
        .unique_by(|(_, priced)| &priced.decision.solved.plan.commitments);
    let rows = distinct.flat_map(|(strategy, priced)| {
        let orders = priced.decision.accounts.orders.iter();
        orders.filter(|order| order.order_month == Month(1)).map(move |order| {
            row![
                strategy.to_string(),
                &order.offer,
                order.nodes,
                format!("{} {} months", if order.owned { "own," } else { "reserve" }, order.months),
                order.whole_cost,
                order.utilisation,
            ]
        })
    });
    let columns = ["Strategy", "Offer", "Nodes", "Terms", "Whole cost", "Utilisation"];
    Section::new("What each would order today")
        .table(Table::new("compare-orders", columns).rows(rows).limit(24))
}

fn headline(comparison: &Comparison) -> Option<String> {
    let (_, optimum) = priced(&comparison.strategies).next()?;
    let cost = format!("The optimal plan costs {}.", Cell::from(optimum.decision.solved.total));
    let savings = priced(&comparison.strategies).filter_map(|(strategy, rival)| {
        let what = match strategy {
            Strategy::OnDemand => "renting everything on demand",
            Strategy::ReservedPeak => "reserving the peak",
            Strategy::OwnFleet => "your own fleet",
            _ => return None,
        };
        let Difference { amount, proven } = rival.above_optimum;
        let share = Share(amount / rival.decision.solved.total);
        // A longer search could still bring the rival's cost down.
        let bound = if rival.decision.solved.optimal { "" } else { "up to " };
        (proven && amount.0 > 0.0)
            .then(|| format!("{bound}{} ({share}) over {what}", Cell::from(amount)))
    });
    Some(match listed(savings) {
        none if none.is_empty() => cost,
        savings => format!("{cost} It saves {savings}."),
    })
}

/// What the table's marks mean, and the strategies that have no row.
fn notes(comparison: &Comparison, rows: &[Vec<Cell>]) -> Vec<String> {
    let found = || priced(&comparison.strategies);
    let by_rules = found()
        .filter(|(_, priced)| !priced.set_aside.is_empty())
        .sorted_by_key(|(_, priced)| &priced.set_aside)
        .chunk_by(|(_, priced)| &priced.set_aside);
    let mut notes: Vec<_> = (by_rules.into_iter())
        .map(|(rules, strategies)| {
            let names = strategies.map(|(strategy, _)| strategy).join(", ");
            format!("Set aside (*) for {names}: {}.", rules.iter().join(", "))
        })
        .collect();
    for (error, what) in [
        (Error::Infeasible, "Cannot meet the scenario"),
        (Error::TimeLimit, "No plan found in time"),
    ] {
        let failed =
            comparison.strategies.iter().filter(|each| each.result.as_ref().err() == Some(&error));
        let names = failed.map(|each| &each.strategy).join(", ");
        notes.extend((!names.is_empty()).then(|| format!("{what}: {names}.")));
    }
    notes.extend(gap_note(rows));
    if found().any(|(strategy, _)| matches!(strategy, Strategy::Reserve(_) | Strategy::Own)) {
        notes.push(
            "A row named for a term, or for owning, signs nothing else, and rents the rest.".into(),
        );
    }
    if found().any(|(_, priced)| priced.decision.spot_risk.is_some()) {
        notes.push(
            "Minutes short: those in a month below demand, while lost spot nodes are replaced."
                .into(),
        );
    }
    notes
}

/// The strategy whose total is most swollen by months that the plan does not cover.
fn past_the_horizon(comparison: &Comparison) -> Option<String> {
    let shares = priced(&comparison.strategies).map(|(strategy, priced)| {
        let accounts = &priced.decision.accounts;
        let whole: Usd =
            accounts.ledger.iter().map(|month| month.amortised + month.tail_value).sum();
        let later = whole - accounts.amortised;
        (strategy, later, later / whole)
    });
    let (strategy, later, _) =
        shares.filter(|each| each.2 > 0.05).max_by(|a, b| a.2.total_cmp(&b.2))?;
    Some(format!(
        "Contracts are charged past the horizon: {} for {strategy}, undiscounted and with any \
         prepaid part. If they will still be of use then, raise horizon.tail_value.",
        Cell::from(later)
    ))
}

fn priced(outcomes: &[Outcome]) -> impl DoubleEndedIterator<Item = (&Strategy, &Priced)> {
    outcomes.iter().filter_map(|each| Some((&each.strategy, each.result.as_ref().ok()?)))
}

fn name(strategy: &Strategy, priced: &Priced) -> String {
    format!("{strategy}{}", if priced.set_aside.is_empty() { "" } else { " *" })
}

/// Nothing for zero, so that a column of zeros is left out.
fn some(amount: Usd) -> Option<Usd> {
    (amount.0 > 0.0).then_some(amount)
}

fn worst_outlook(decision: &Decision) -> Usd {
    decision.outlooks.iter().map(|outlook| outlook.total).fold(Usd(0.0), Usd::max)
}
