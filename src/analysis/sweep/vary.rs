//! `--vary KEY=A,B,C` and `--vary KEY=FROM..TO:STEP`.

use std::str::FromStr;

use itertools::Itertools;
use serde::Serialize;

use super::POINTS;
use crate::input::Problem;

/// One key of a scenario, and the values that it takes in turn.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Vary {
    /// A dotted path, as `--set` takes.
    pub key: String,
    /// Each as YAML. An empty one removes the key.
    pub values: Vec<String>,
}

const FORMS: &str = "horizon.months=12,24,36, or workloads.chat.traffic.peak=\"100..300 req/s:50\"";

impl FromStr for Vary {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let refuse = |cause: String| Problem::new(cause).help(FORMS);
        let (key, list) = (text.split_once('=').filter(|(_, list)| !list.trim().is_empty()))
            .ok_or_else(|| refuse(format!("{text:?} is not KEY=VALUES")))?;
        let items = items(list);
        for (before, after) in items.iter().tuple_windows() {
            let digits = after.bytes().take_while(u8::is_ascii_digit).count();
            let ends_in_digit = before.ends_with(|c: char| c.is_ascii_digit());
            if digits == 3 && ends_in_digit && (after.starts_with('0') || before.starts_with('$')) {
                let cause = format!("\"{before},{after}\" would be read as two values");
                return Err(Problem::new(cause).help("numbers with no commas in them"));
            }
        }
        let expanded = items.into_iter().map(|item| match Range::of(item) {
            Some(range) => range.values().map_err(|cause| refuse(format!("{item:?} {cause}"))),
            None => Ok(vec![item.to_owned()]),
        });
        Ok(Self { key: key.trim().into(), values: expanded.flatten_ok().try_collect()? })
    }
}

/// Splits at the commas that are outside brackets and quotes.
fn items(list: &str) -> Vec<&str> {
    let (mut depth, mut quote) = (0, None);
    let parts = list.split(|c| {
        match (c, quote) {
            ('"' | '\'', None) => quote = Some(c),
            (_, Some(open)) if c == open => quote = None,
            ('[' | '{', None) => depth += 1,
            (']' | '}', None) => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0 && quote.is_none()
    });
    parts.map(str::trim).collect()
}

/// A number with what is written before and after it: `$`, 2.5 and `/gpu-hour`.
struct Figure<'a> {
    sign: &'a str,
    number: f64,
    unit: &'a str,
}

impl<'a> Figure<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let text = text.trim();
        let (sign, rest) = text.split_at(usize::from(text.starts_with('$')));
        let end = rest.find(|c: char| !c.is_ascii_digit() && !"-+.".contains(c));
        let (number, unit) = rest.split_at(end.unwrap_or(rest.len()));
        Some(Self { sign, number: number.parse().ok().filter(|n: &f64| n.is_finite())?, unit })
    }
}

struct Range<'a> {
    from: Figure<'a>,
    to: Figure<'a>,
    step: Option<Option<Figure<'a>>>,
}

impl<'a> Range<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let (from, rest) = text.split_once("..")?;
        let (to, step) = rest.split_once(':').map_or((rest, None), |(to, step)| (to, Some(step)));
        Some(Self { from: Figure::of(from)?, to: Figure::of(to)?, step: step.map(Figure::of) })
    }

    fn values(self) -> Result<Vec<String>, String> {
        let Self { from, to, step } = self;
        let step = step.map(|step| step.ok_or("has a step that is not a number")).transpose()?;
        let figures = || [&from, &to].into_iter().chain(&step);
        let sign = figures().map(|figure| figure.sign).max().unwrap_or_default();
        let unit = figures().map(|figure| figure.unit).max_by_key(|unit| unit.len());
        let unit = unit.unwrap_or_default();
        // A unit may be written once, or cut short at its slash: `0%..8%/month`.
        let agrees = |own: &str| {
            let rest = unit.trim().strip_prefix(own.trim());
            own.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        if !figures().all(|figure| agrees(figure.unit)) {
            return Err("needs the same unit at both ends and in its step".into());
        }
        let span = (to.number - from.number).abs();
        let is_count =
            unit.is_empty() && span > 1.0 && (from.number.fract(), span.fract()) == (0.0, 0.0);
        let stride = step.map_or_else(|| round_stride(span, is_count), |step| step.number.abs());
        if span == 0.0 || stride == 0.0 {
            return Err("needs two different ends, and a step above zero".into());
        }
        let strides = (span / stride - 1e-9).ceil();
        if strides >= POINTS as f64 {
            return Err(format!("has more than the limit of {POINTS} values"));
        }
        let towards = (to.number - from.number).signum();
        let numbers = (0..strides as u32).map(|n| from.number + towards * stride * f64::from(n));
        let written = |number: f64| format!("{sign}{}{unit}", (number * 1e9).round() / 1e9 + 0.0);
        Ok(numbers.chain([to.number]).map(written).collect())
    }
}

/// The least of 1, 2 or 5 times a power of ten that crosses a span in ten strides.
fn round_stride(span: f64, is_count: bool) -> f64 {
    let power = 10_f64.powf((span / 10.0).log10().floor());
    let crosses = |stride: &f64| stride * 10.0 >= span * (1.0 - 1e-9);
    let stride =
        [power, 2.0 * power, 5.0 * power].into_iter().find(crosses).unwrap_or(10.0 * power);
    if is_count { stride.max(1.0) } else { stride }
}
