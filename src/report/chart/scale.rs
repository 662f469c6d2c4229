//! An axis fitted to its data, with as many labelled ticks as there is room for.

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;

use super::draw::shorten;
use super::{Axis, AxisKind};
use crate::report::Unit;

/// One coordinate type for every kind of axis, so that one routine draws them all.
#[derive(Debug, Clone)]
pub(super) struct Scale {
    range: Range<f64>,
    log: bool,
    pub(super) ticks: Vec<(f64, String)>,
}

impl Scale {
    /// `room` gives the pixels that a label takes along an axis that is `length` long.
    pub(super) fn new(
        axis: &Axis,
        values: impl Iterator<Item = f64>,
        length: i32,
        room: impl Fn(&str) -> i32,
    ) -> Self {
        let (low, high) = values.minmax().into_option().unwrap_or((1.0, 1.0));
        let mut scale = Self {
            range: span(axis, low, high),
            log: axis.kind == AxisKind::Log,
            ticks: Vec::new(),
        };
        for most in (1..=24).rev() {
            scale.ticks = scale.candidates(axis, most, length);
            let clear = |(a, b): (&(f64, String), &(f64, String))| {
                let apart = scale.map(&b.0, (0, length)) - scale.map(&a.0, (0, length));
                a.1 != b.1 && 2 * apart >= room(&a.1) + room(&b.1)
            };
            if scale.ticks.iter().tuple_windows().all(clear) {
                break;
            }
        }
        scale
    }

    fn candidates(&self, axis: &Axis, most: usize, length: i32) -> Vec<(f64, String)> {
        let values = match &axis.kind {
            AxisKind::Names(names) => {
                // Strides that keep to the clock and the calendar.
                let fits = |stride: &usize| names.len().div_ceil(*stride) <= most;
                let stride = [1, 2, 3, 6, 12, 24, 48].into_iter().find(fits);
                let stride = stride.unwrap_or(names.len().div_ceil(most));
                let named = names.iter().enumerate().step_by(stride);
                return named.map(|(at, name)| (at as f64, shorten(name, length / 3))).collect();
            }
            AxisKind::Log => self.decades(most.min(10)),
            _ => RangedCoordf64::from(self.range.clone()).key_points(most.min(10)),
        };
        let whole = |value: &f64| axis.unit != Unit::Count || (value - value.round()).abs() < 1e-9;
        values.into_iter().filter(whole).map(|value| (value, axis.unit.tick(value))).collect()
    }

    /// Powers of ten, with steps between them if there is room.
    fn decades(&self, most: usize) -> Vec<f64> {
        let powers = self.range.start.log10().floor() as i32..=self.range.end.log10().ceil() as i32;
        let within = |multiples: &[f64]| -> Vec<f64> {
            itertools::iproduct!(powers.clone(), multiples)
                .map(|(power, multiple)| multiple * 10f64.powi(power))
                .filter(|value| self.range.contains(value))
                .collect()
        };
        let finer = [within(&[1.0, 2.0, 5.0]), within(&[1.0, 3.0])];
        finer.into_iter().find(|ticks| ticks.len() <= most).unwrap_or_else(|| {
            let coarse = within(&[1.0]);
            coarse.iter().copied().step_by(coarse.len().div_ceil(most).max(1)).collect()
        })
    }

    pub(super) fn label(&self, value: f64) -> String {
        let tick = self.ticks.iter().find(|tick| tick.0 == value);
        tick.map(|tick| tick.1.clone()).unwrap_or_default()
    }
}

/// The range of an axis: the data, with a margin.
fn span(axis: &Axis, low: f64, high: f64) -> Range<f64> {
    match &axis.kind {
        AxisKind::Names(names) => -0.5..names.len().max(1) as f64 - 0.5,
        AxisKind::Log => {
            let margin = (high / low).powf(0.04).max((6.0 * low / high).sqrt()).max(1.1);
            low / margin..high * margin
        }
        AxisKind::FromZero if low == 0.0 && high == 0.0 => 0.0..1.0,
        AxisKind::FromZero => low.min(0.0) * 1.06..high.max(0.0) * 1.06,
        AxisKind::Fitted => {
            let margin = ((high - low) * 0.06).max(high.abs() * 0.01).max(1e-9);
            low - margin..high + margin
        }
    }
}

impl Ranged for Scale {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, pixels: (i32, i32)) -> i32 {
        let warp = |value: f64| if self.log { value.max(self.range.start).ln() } else { value };
        let (start, end) = (warp(self.range.start), warp(self.range.end));
        let along = (warp(*value) - start) / (end - start);
        pixels.0 + (along * f64::from(pixels.1 - pixels.0)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let ticks = self.ticks.iter().map(|tick| tick.0);
        if hint.weight().allow_light_points() { Vec::new() } else { ticks.collect() }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Scale {
    fn format_ext(&self, value: &f64) -> String {
        self.label(*value)
    }
}
