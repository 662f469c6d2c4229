//! Charts as data, drawn with plotters at whatever width is asked for.

mod draw;
mod palette;
mod scale;

pub(super) use draw::Frame;
pub(super) use palette::Palette;

use super::Unit;
use palette::Paint;

/// Series on two axes, or a list of bars.
#[derive(Debug, Clone)]
pub(super) struct Chart {
    name: String,
    title: String,
    x: Axis,
    plot: Plot,
}

#[derive(Debug, Clone)]
enum Plot {
    Series { y: Axis, series: Vec<Series> },
    Bars(Vec<Bar>),
}

impl Chart {
    /// A chart of series. Its name is its file's, and need not be unique or safe.
    pub fn new(
        name: impl Into<String>,
        title: impl Into<String>,
        x: Axis,
        y: Axis,
        series: impl IntoIterator<Item = Series>,
    ) -> Self {
        let drawable = |mut series: Series| {
            series.points.retain(|point| x.holds(point.0) && y.holds(point.1));
            (!series.points.is_empty()).then_some(series)
        };
        let series = series.into_iter().filter_map(drawable).collect();
        Self { name: name.into(), title: title.into(), x, plot: Plot::Series { y, series } }
    }

    /// Level bars from the top down, each with its name and figure: a ranking or a tornado.
    pub fn bars(
        name: impl Into<String>,
        title: impl Into<String>,
        axis: Axis,
        bars: impl IntoIterator<Item = Bar>,
    ) -> Self {
        let drawable = |bar: &Bar| axis.holds(bar.to) && bar.from.is_none_or(|at| axis.holds(at));
        let bars = bars.into_iter().filter(drawable).collect();
        Self { name: name.into(), title: title.into(), x: axis, plot: Plot::Bars(bars) }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn title(&self) -> &str {
        &self.title
    }

    pub(super) fn is_empty(&self) -> bool {
        self.paints().is_empty()
    }

    fn paints(&self) -> Vec<&Paint> {
        match &self.plot {
            Plot::Series { series, .. } => series.iter().map(|each| &each.paint).collect(),
            Plot::Bars(bars) => bars.iter().map(|each| &each.paint).collect(),
        }
    }
}

/// One side of a chart. Its range comes from the data.
#[derive(Debug, Clone)]
pub(super) struct Axis {
    title: String,
    unit: Unit,
    kind: AxisKind,
}

#[derive(Debug, Clone, PartialEq)]
enum AxisKind {
    FromZero,
    Fitted,
    Log,
    Names(Vec<String>),
}

impl Axis {
    /// An even scale that includes zero.
    pub fn linear(title: impl Into<String>, unit: Unit) -> Self {
        Self { title: title.into(), unit, kind: AxisKind::FromZero }
    }

    /// An even scale over the data alone.
    pub fn fitted(title: impl Into<String>, unit: Unit) -> Self {
        Self { title: title.into(), unit, kind: AxisKind::Fitted }
    }

    /// A logarithmic scale. Points at or below zero are left out.
    pub fn log(title: impl Into<String>, unit: Unit) -> Self {
        Self { title: title.into(), unit, kind: AxisKind::Log }
    }

    /// Named places, at 0, 1, 2 and so on. Names are skipped evenly where they would collide.
    pub fn names(title: impl Into<String>, names: impl IntoIterator<Item = String>) -> Self {
        let kind = AxisKind::Names(names.into_iter().collect());
        Self { title: title.into(), unit: Unit::Count, kind }
    }

    /// Plotters hangs on a range that is not finite.
    fn holds(&self, value: f64) -> bool {
        value.abs() < 1e100 && (self.kind != AxisKind::Log || value > 1e-100)
    }
}

/// Points drawn in one way and one colour. An empty label stays out of the legend.
#[derive(Debug, Clone)]
pub(super) struct Series {
    label: String,
    mark: Mark,
    paint: Paint,
    points: Vec<(f64, f64)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Mark {
    Columns,
    Line,
    Dashed,
    Dots,
    Ring,
}

macro_rules! marks {
    ($($(#[$doc:meta])* $name:ident => $mark:ident, $paint:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(
            label: impl Into<String>,
            points: impl IntoIterator<Item = (f64, f64)>,
        ) -> Self {
            let points = points.into_iter().collect();
            Self { label: label.into(), mark: Mark::$mark, paint: Paint::$paint, points }
        }
    )*};
}

impl Series {
    marks! {
        /// Upright bars, stacked on the columns before them.
        columns => Columns, Shade;
        /// A line through the points.
        line => Line, Next;
        /// A dashed line, for a target, a ceiling or an ideal.
        dashed => Dashed, Ink;
        /// A scatter.
        dots => Dots, Next;
        /// Points that stand out, such as the one chosen.
        ring => Ring, Ink;
    }

    /// Draws it in the colour that this chip has throughout the document.
    pub fn chip(self, chip: &str) -> Self {
        Self { paint: Paint::Chip(chip.into()), ..self }
    }

    /// Draws it in the colour of the series before it.
    pub fn matching(self) -> Self {
        Self { paint: Paint::Same, ..self }
    }

    /// Draws it in grey.
    pub fn muted(self) -> Self {
        Self { paint: Paint::Muted, ..self }
    }

    /// Draws it in near-black.
    pub fn ink(self) -> Self {
        Self { paint: Paint::Ink, ..self }
    }
}

/// One level bar.
#[derive(Debug, Clone)]
pub(super) struct Bar {
    label: String,
    from: Option<f64>,
    to: f64,
    paint: Paint,
}

impl Bar {
    /// A bar from zero.
    pub fn new(label: impl Into<String>, value: f64) -> Self {
        Self { label: label.into(), from: None, to: value, paint: Paint::Muted }
    }

    /// A bar between two figures.
    pub fn range(label: impl Into<String>, from: f64, to: f64) -> Self {
        Self { from: Some(from), ..Self::new(label, to) }
    }

    /// Draws it in the colour that this chip has throughout the document.
    pub fn chip(self, chip: &str) -> Self {
        Self { paint: Paint::Chip(chip.into()), ..self }
    }

    /// Draws it darker than the rest if it is the one chosen.
    pub fn chosen(self, chosen: bool) -> Self {
        if chosen { Self { paint: Paint::Ink, ..self } } else { self }
    }
}
