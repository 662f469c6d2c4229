//! Lays a chart out, leaving room for every label, and draws it as SVG.

use std::collections::HashMap;

use itertools::Itertools;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::palette::{GRID, INK, SOFT};
use super::scale::Scale;
use super::{Axis, Bar, Chart, Mark, Palette, Plot, Series};
use crate::report::document::printable;

/// Where a chart is shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::report) enum Frame {
    /// Alone, with its own title and margins.
    File,
    /// On a page, under a caption.
    Page,
    /// On a narrow page.
    Phone,
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

const LINE: i32 = 18;
const BAR_ROW: i32 = 36;

impl Chart {
    pub(in crate::report) fn to_svg(&self, frame: Frame, palette: &Palette) -> String {
        let mut svg = String::new();
        self.draw(&mut svg, frame, &palette.colours(self)).expect("a string can always be written");
        svg
    }

    fn draw(&self, svg: &mut String, frame: Frame, colours: &[RGBColor]) -> Drawn {
        let (width, plot_height, margin) = match frame {
            Frame::File => (880, 330, 16),
            Frame::Page => (880, 300, 0),
            Frame::Phone => (360, 260, 0),
        };
        let title = if frame == Frame::File { 28 } else { 0 };
        let (legend, body) = match &self.plot {
            Plot::Series { series, .. } => (Legend::new(series, width), plot_height),
            Plot::Bars(bars) => (Legend::default(), BAR_ROW * bars.len() as i32 + LINE + 6),
        };
        let size = (width + 2 * margin, title + legend.height + body + 2 * margin);
        let root = SVGBackend::with_string(svg, (size.0 as u32, size.1 as u32)).into_drawing_area();
        root.fill(&WHITE)?;
        let area = root.margin(margin, margin, margin, margin);
        if frame == Frame::File {
            let bold = ("sans-serif", 18.5, FontStyle::Bold).into_font().color(&INK);
            area.draw_text(&shorten(&self.title, width * 3 / 4), &bold, (0, 0))?;
        }
        let area = area.margin(title, 0, 0, 0);
        match &self.plot {
            Plot::Series { y, series } => {
                legend.draw(&area, series, colours)?;
                draw_series(&area.margin(legend.height, 0, 0, 0), &self.x, y, series, colours)?;
            }
            Plot::Bars(bars) => draw_bars(&area, &self.x, bars, colours)?,
        }
        root.present()
    }
}

fn font(colour: RGBColor, anchor: HPos) -> TextStyle<'static> {
    // Plotters divides sizes by 1.24, so this is 12 pixels.
    ("sans-serif", 14.88).into_font().color(&colour).pos(Pos::new(anchor, VPos::Center))
}

/// A generous guess, since the reader's fonts are unknown.
fn text_width(text: &str) -> i32 {
    let wide = text.chars().filter(|c| c.is_uppercase() || matches!(c, 'm' | 'w' | '%')).count();
    (textwrap::core::display_width(text) * 7 + wide * 3) as i32
}

/// The text, cut with an ellipsis if it is wider than this many pixels.
pub(super) fn shorten(text: &str, pixels: i32) -> String {
    let text = printable(text);
    if text_width(&text) <= pixels {
        return text;
    }
    let ends = text.char_indices().map(|(at, _)| at);
    let end = ends.take_while(|&at| text_width(&text[..at]) + 12 <= pixels).last().unwrap_or(0);
    format!("{}…", &text[..end])
}

/// The labels of the series, flowed into rows above the plot.
#[derive(Default)]
struct Legend {
    /// A series, its label and where it stands.
    entries: Vec<(usize, String, (i32, i32))>,
    height: i32,
}

impl Legend {
    const SWATCH: i32 = 22;

    fn new(series: &[Series], width: i32) -> Self {
        let mut legend = Self::default();
        let (mut x, mut y) = (0, LINE / 2 + 2);
        let labelled = series.iter().enumerate().filter(|(_, each)| !each.label.is_empty());
        for (at, each) in labelled.unique_by(|(_, each)| &each.label) {
            let label = shorten(&each.label, width - Self::SWATCH);
            let needs = Self::SWATCH + text_width(&label);
            if x + needs > width {
                (x, y) = (0, y + LINE);
            }
            legend.entries.push((at, label, (x, y)));
            legend.height = y + LINE / 2 + 2;
            x += needs + 12;
        }
        legend
    }

    fn draw(&self, area: &Area, series: &[Series], colours: &[RGBColor]) -> Drawn {
        for &(at, ref label, (x, y)) in &self.entries {
            let colour = colours[at];
            let stroke = |from, to| PathElement::new([(from, y), (to, y)], colour.stroke_width(2));
            match series[at].mark {
                Mark::Columns => {
                    area.draw(&Rectangle::new([(x + 2, y - 6), (x + 15, y + 6)], colour.filled()))?;
                }
                Mark::Line => area.draw(&stroke(x, x + 17))?,
                Mark::Dashed => {
                    area.draw(&stroke(x, x + 6))?;
                    area.draw(&stroke(x + 11, x + 17))?;
                }
                Mark::Dots => area.draw(&Circle::new((x + 9, y), 4, colour.filled()))?,
                Mark::Ring => area.draw(&Circle::new((x + 9, y), 5, colour.stroke_width(2)))?,
            }
            area.draw_text(label, &font(INK, HPos::Left), (x + Self::SWATCH, y))?;
        }
        Ok(())
    }
}

/// Each series as (x, bottom, top), with columns standing on those before them.
fn stack(series: &[Series]) -> Vec<Vec<(f64, f64, f64)>> {
    let mut heights: HashMap<(u64, bool), f64> = HashMap::new();
    let mut place = |mark: Mark, (x, y): (f64, f64)| {
        if mark != Mark::Columns {
            return (x, y, y);
        }
        let height = heights.entry((x.to_bits(), y < 0.0)).or_default();
        *height += y;
        (x, *height - y, *height)
    };
    series.iter().map(|each| each.points.iter().map(|&at| place(each.mark, at)).collect()).collect()
}

fn draw_series(area: &Area, x: &Axis, y: &Axis, series: &[Series], colours: &[RGBColor]) -> Drawn {
    const TOP: i32 = LINE + 10;
    const BOTTOM: i32 = 2 * LINE + 6;
    let (width, height) = area.dim_in_pixel();
    let (width, height) = (width as i32, height as i32);
    let stacked = stack(series);
    let columns = series.iter().filter(|each| each.mark == Mark::Columns);
    let places = columns.flat_map(|each| &each.points).map(|point| point.0);
    let places: Vec<_> = places.sorted_by(f64::total_cmp).dedup().collect();
    let pitch = places.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min).unwrap_or(1.0);
    let half = pitch * if places.len() > 60 { 0.5 } else { 0.4 };

    let heights = stacked.iter().flatten().flat_map(|point| [point.1, point.2]);
    let y_scale = Scale::new(y, heights.filter(|&at| y.holds(at)), height - TOP - BOTTOM, |_| 26);
    let widest = y_scale.ticks.iter().map(|tick| text_width(&tick.1)).max().unwrap_or(0);
    let left = widest.max(20) + 10;
    let edges = places.iter().flat_map(|at| [at - half, at + half]).filter(|&at| x.holds(at));
    let across = stacked.iter().flatten().map(|point| point.0).chain(edges);
    let x_scale = Scale::new(x, across, width - left - 30, |label| text_width(label) + 14);
    let overhang = x_scale
        .ticks
        .last()
        .map_or(0, |(at, label)| text_width(label) / 2 - x_scale.map(at, (width - left - 30, 0)));
    let right = overhang.max(4);

    area.draw_text(&shorten(&y.title, width), &font(SOFT, HPos::Left), (0, LINE / 2 + 2))?;
    let under = ((left + width - right) / 2, height - LINE / 2);
    area.draw_text(&shorten(&x.title, width - left), &font(SOFT, HPos::Center), under)?;
    let mut chart = ChartBuilder::on(area)
        .margin_top(TOP)
        .margin_right(right)
        .x_label_area_size(BOTTOM)
        .y_label_area_size(left)
        .build_cartesian_2d(x_scale, y_scale)?;
    let mut mesh = chart.configure_mesh();
    if !places.is_empty() {
        mesh.disable_x_mesh();
    }
    mesh.bold_line_style(GRID)
        .axis_style(SOFT)
        .set_all_tick_mark_size(4)
        .label_style(font(SOFT, HPos::Center))
        .draw()?;

    for ((each, points), colour) in series.iter().zip(&stacked).zip(colours) {
        let tops = points.iter().map(|&(x, _, top)| (x, top));
        let stroke = colour.stroke_width(2);
        if !places.is_empty() && matches!(each.mark, Mark::Line | Mark::Dashed) {
            // A pale edge keeps a line visible over dark columns.
            chart.draw_series(LineSeries::new(tops.clone(), WHITE.mix(0.8).stroke_width(5)))?;
        }
        match each.mark {
            Mark::Columns => {
                let tall = points.iter().filter(|point| point.1 != point.2);
                chart.draw_series(tall.map(|&(x, bottom, top)| {
                    Rectangle::new([(x - half, top), (x + half, bottom)], colour.filled())
                }))
            }
            Mark::Line if points.len() > 1 => chart.draw_series(LineSeries::new(tops, stroke)),
            Mark::Dashed => chart.draw_series(DashedLineSeries::new(tops, 6, 5, stroke)),
            Mark::Line | Mark::Dots => {
                let (radius, opacity) = if points.len() > 100 { (3, 0.6) } else { (4, 1.0) };
                chart.draw_series(
                    tops.map(|at| Circle::new(at, radius, colour.mix(opacity).filled())),
                )
            }
            Mark::Ring => chart.draw_series(tops.map(|at| Circle::new(at, 6, stroke))),
        }?;
    }
    Ok(())
}

/// Each bar lies under its name and figure, so that a long name cannot squeeze the bars.
fn draw_bars(area: &Area, axis: &Axis, bars: &[Bar], colours: &[RGBColor]) -> Drawn {
    let width = area.dim_in_pixel().0 as i32;
    let ends = bars.iter().flat_map(|bar| bar.from.into_iter().chain([bar.to]));
    let scale = Scale::new(axis, ends, width, |_| 0);
    let across = |value: f64| scale.map(&value, (0, width)).clamp(0, width);
    let signed = scale.range().start < 0.0;
    area.draw_text(&shorten(&axis.title, width), &font(SOFT, HPos::Left), (0, LINE / 2))?;
    for ((row, bar), colour) in (0..).zip(bars).zip(colours) {
        let top = LINE + 6 + row * BAR_ROW;
        let figure = bar.from.into_iter().chain([bar.to]).map(|at| axis.unit.show(at)).join(" to ");
        let label = shorten(&bar.label, width - text_width(&figure) - 8);
        area.draw_text(&label, &font(INK, HPos::Left), (0, top + 7))?;
        area.draw_text(&figure, &font(INK, HPos::Right), (width - 1, top + 7))?;
        let (from, to) = (across(bar.from.unwrap_or(0.0)), across(bar.to));
        let band = |left, right| [(left, top + 16), (right, top + 28)];
        area.draw(&Rectangle::new(band(0, width), GRID.mix(0.5).filled()))?;
        let (left, right) = (from.min(to), from.max(to));
        area.draw(&Rectangle::new(band(left, right.max(left + 1)), colour.filled()))?;
        if signed {
            area.draw(&PathElement::new(band(across(0.0), across(0.0)), INK))?;
        }
    }
    Ok(())
}
