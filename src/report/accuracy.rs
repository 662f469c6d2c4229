//! Predictions against measurements.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::json::milliseconds;
use super::{Axis, Cell, Chart, Document, Section, Series, Table, Unit, row};
use crate::analysis::accuracy::{Accuracy, Errors, Scored, Spread, TrialKind};
use crate::catalog::{Figures, Measurement};
use crate::units::{Share, grouped};

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    summary: Summary,
    rows: Vec<RowJson<'a>>,
}

/// The errors of all rows, and of their groups.
#[derive(Serialize)]
pub(super) struct Summary {
    overall: Errors,
    by_kind: BTreeMap<TrialKind, Errors>,
    /// Whether the groups below hold only the plain rows, as they do when there are any.
    groups_are_plain: bool,
    by_gpu: BTreeMap<String, Errors>,
    by_model: BTreeMap<String, Errors>,
    by_engine: BTreeMap<String, Errors>,
}

#[derive(Serialize)]
struct RowJson<'a> {
    line: usize,
    gpu: &'a str,
    model: &'a str,
    engine: &'a str,
    kind: Option<TrialKind>,
    measured: FiguresJson,
    predicted: Option<FiguresJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
}

#[derive(Serialize)]
struct FiguresJson {
    output_tok_s: Option<f64>,
    ttft_ms: Option<f64>,
    tpot_ms: Option<f64>,
}

impl From<&Figures> for FiguresJson {
    fn from(figures: &Figures) -> Self {
        Self {
            output_tok_s: figures.throughput.map(|rate| rate.0),
            ttft_ms: figures.ttft.map(milliseconds),
            tpot_ms: figures.tpot.map(milliseconds),
        }
    }
}

fn kind(row: &Scored) -> Option<TrialKind> {
    row.measurement.trial.as_ref().ok().map(TrialKind::of)
}

impl Summary {
    /// Scores the rows.
    pub fn new(accuracy: &Accuracy) -> Self {
        let by_kind = accuracy.by(|_, trial| Some(TrialKind::of(trial)));
        let groups_are_plain = by_kind.contains_key(&TrialKind::Plain);
        let by = |name: fn(&Measurement) -> &String| {
            accuracy.by(|measurement, trial| {
                let counts = !groups_are_plain || TrialKind::of(trial) == TrialKind::Plain;
                counts.then(|| name(measurement).clone())
            })
        };
        Self {
            overall: accuracy.overall(),
            by_gpu: by(|each| &each.gpu),
            by_model: by(|each| &each.model),
            by_engine: by(|each| &each.engine),
            by_kind,
            groups_are_plain,
        }
    }
}

/// The errors, and each row's prediction.
pub fn json(accuracy: &Accuracy) -> impl Serialize {
    let rows = accuracy.rows.iter().map(|row| RowJson {
        line: row.measurement.line,
        gpu: &row.measurement.gpu,
        model: &row.measurement.model,
        engine: &row.measurement.engine,
        kind: kind(row),
        measured: (&row.measurement.measured).into(),
        predicted: row.predicted.as_ref().ok().map(Into::into),
        reason: row.predicted.as_ref().err().map(String::as_str),
    });
    Json { summary: Summary::new(accuracy), rows: rows.collect() }
}

/// The answer for people.
pub fn document(accuracy: &Accuracy) -> Document {
    let [all, predicted] =
        [accuracy.rows.len(), accuracy.overall().rows].map(|rows| grouped(rows as f64, 0));
    Document::new("Predictions against measurements")
        .subtitle(format!("{predicted} of {all} rows predicted"))
        .sections(sections("accuracy", accuracy))
}

/// The error tables and charts, whose files' names start with `name`.
pub(super) fn sections(name: &str, accuracy: &Accuracy) -> Vec<Section> {
    let summary = Summary::new(accuracy);
    let several = summary.by_kind.len() > 1;
    let kinds = summary.by_kind.iter().map(|(kind, errors)| (kind.to_string(), *errors));
    let kinds = kinds.chain(several.then(|| ("all".to_owned(), summary.overall)));
    let overall = Section::new("Error by kind of benchmark")
        .table(errors_table(format!("{name}-by-kind"), "Kind", kinds))
        .sentence(
            "Each figure is a median absolute error, p90 is the error that nine rows in ten are within, \
             and bias is the median signed error, above 0 where the prediction is higher. A plain row \
             is one replica with no pipeline or speculation, in a closed loop or at full load.",
        );
    let overall =
        charts(name, accuracy).fold(overall, Section::chart).table(rows_table(name, accuracy));

    let scope = if several && summary.groups_are_plain { ", plain rows" } else { "" };
    let groups =
        [("Chip", summary.by_gpu), ("Model", summary.by_model), ("Engine", summary.by_engine)];
    let groups = groups.map(|(heading, errors)| {
        let group = heading.to_lowercase();
        Section::new(format!("By {group}{scope}")).table(errors_table(
            format!("{name}-by-{group}"),
            heading,
            errors,
        ))
    });
    [overall].into_iter().chain(groups).chain([not_predicted(accuracy)]).collect()
}

pub(super) fn errors_table(
    name: String,
    heading: &str,
    groups: impl IntoIterator<Item = (String, Errors)>,
) -> Table {
    let columns =
        [heading, "Rows", "Tokens/s", "p90", "bias", "TPOT", "p90", "bias", "TTFT", "bias"];
    Table::new(name, columns).rows(groups.into_iter().map(|(group, errors)| {
        let cells = |spread: Option<Spread>| {
            let parts: [fn(Spread) -> f64; 3] =
                [|each| each.median, |each| each.p90, |each| each.bias];
            parts.map(|part| Cell::from(spread.map(part).map(Share)))
        };
        let [ttft, _, ttft_bias] = cells(errors.ttft);
        let mut row = row![group, errors.rows];
        row.extend(
            cells(errors.throughput).into_iter().chain(cells(errors.tpot)).chain([ttft, ttft_bias]),
        );
        row
    }))
}

fn rows_table(name: &str, accuracy: &Accuracy) -> Table {
    let columns = [
        "Line",
        "Chip",
        "Model",
        "Engine",
        "Kind",
        "Measured throughput",
        "Predicted throughput",
        "Measured TPOT",
        "Predicted TPOT",
        "Measured TTFT",
        "Predicted TTFT",
        "Not predicted because",
    ];
    let rows = accuracy.rows.iter().map(|row| {
        let Measurement { line, gpu, model, engine, measured, .. } = row.measurement;
        let predicted = row.predicted.clone().unwrap_or_default();
        row![
            *line,
            gpu,
            model,
            engine,
            kind(row).map(|kind| kind.to_string()),
            measured.throughput,
            predicted.throughput,
            measured.tpot,
            predicted.tpot,
            measured.ttft,
            predicted.ttft,
            row.predicted.as_ref().err(),
        ]
    });
    Table::new(format!("{name}-rows"), columns).rows(rows).csv_only()
}

fn charts(name: &str, accuracy: &Accuracy) -> impl Iterator<Item = Chart> {
    let figures = [
        ("throughput", "Output tokens a second", Unit::TokensPerSecond),
        ("tpot", "Time per output token", Unit::Seconds),
        ("ttft", "Time to first token", Unit::Seconds),
    ];
    // Families, and not chips, so that the colours stay few enough to tell apart.
    let families = accuracy.groups(|_, trial| Some(trial.accelerator.family));
    figures.into_iter().enumerate().filter_map(move |(figure, (file, title, unit))| {
        let point = |row: &&Scored| {
            row.measurement.measured.all()[figure].zip(row.predicted.as_ref().ok()?.all()[figure])
        };
        let points = families
            .iter()
            .map(|(family, rows)| (family, rows.iter().filter_map(point).collect_vec()));
        let points = points.filter(|(_, points)| !points.is_empty()).collect_vec();
        let measured = points.iter().flat_map(|(_, points)| points).map(|point| point.0);
        let (least, most) = measured.minmax().into_option()?;
        let dots =
            points.into_iter().map(|(family, points)| Series::dots(family.to_string(), points));
        let exact = Series::dashed("exact", [(least, least), (most, most)]).ink();
        let (x, y) = (Axis::log("Measured", unit), Axis::log("Predicted", unit));
        Some(Chart::new(format!("{name}-{file}"), title, x, y, dots.chain([exact])))
    })
}

pub(super) fn not_predicted(accuracy: &Accuracy) -> Section {
    let mut reasons = BTreeMap::<&str, (usize, usize)>::new();
    for row in &accuracy.rows {
        if let Err(reason) = &row.predicted {
            reasons.entry(reason).or_insert((row.measurement.line, 0)).1 += 1;
        }
    }
    let rows = reasons.into_iter().sorted_by_key(|&(_, (line, _))| line);
    let rows = rows.map(|(reason, (line, count))| row![reason, count, line]);
    Section::new("Not predicted")
        .table(Table::new("not-predicted", ["Reason", "Rows", "First line"]).rows(rows).limit(20))
}
