//! Colours that colour-blind readers can tell apart.

use indexmap::IndexSet;
use plotters::style::RGBColor;

use super::Chart;

/// How a series asks for its colour.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Paint {
    /// The next one that is free in its chart.
    Next,
    /// The next one for a filled shape that is not a chip.
    Shade,
    /// That of the series before it.
    Same,
    Chip(String),
    Ink,
    Muted,
}

const fn rgb(hex: u32) -> RGBColor {
    RGBColor((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

pub(super) const INK: RGBColor = rgb(0x1c2430);
pub(super) const SOFT: RGBColor = rgb(0x566171);
pub(super) const GRID: RGBColor = rgb(0xe6eaef);
const MUTED: RGBColor = rgb(0x9aa7b8);

/// Okabe and Ito's colours, then Paul Tol's "muted" ones.
const CHIPS: [u32; 16] = [
    0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0xf0e442, 0x332288, 0x882255,
    0x999933, 0x44aa99, 0xddcc77, 0xaa4499, 0x117733, 0x88ccee, 0xcc6677,
];

/// Paul Tol's high- and medium-contrast colours, for what is not a chip.
const OTHERS: [u32; 8] =
    [0x004488, 0xbb5566, 0xddaa33, 0x6699cc, 0x997700, 0xee99aa, 0x994455, 0x777777];

/// Steps of lightness in hues that no chip has, so that a stack of costs is not read as chips.
const SHADES: [u32; 7] = [0x3d405b, 0x8187b5, 0xc9cde8, 0x6e5544, 0xbfa58f, 0x777777, 0xe3d9cf];

/// One colour for each chip of a document, given out in the order in which they first appear, so
/// that the few chips in the fleet get the most distinct ones.
pub(in crate::report) struct Palette {
    chips: IndexSet<String>,
}

impl Palette {
    pub(in crate::report) fn new<'a>(charts: impl Iterator<Item = &'a Chart>) -> Self {
        let chips = charts.flat_map(Chart::paints).filter_map(|paint| match paint {
            Paint::Chip(chip) => Some(chip.clone()),
            _ => None,
        });
        Self { chips: chips.collect() }
    }

    /// The colour of each series or bar of a chart.
    pub(super) fn colours(&self, chart: &Chart) -> Vec<RGBColor> {
        let (mut others, mut shades) = (OTHERS.into_iter().cycle(), SHADES.into_iter().cycle());
        let mut colours = Vec::new();
        for paint in chart.paints() {
            let colour = match paint {
                Paint::Next => others.next().map(rgb),
                Paint::Shade => shades.next().map(rgb),
                Paint::Same => colours.last().copied(),
                Paint::Chip(chip) => {
                    self.chips.get_index_of(chip).and_then(|at| CHIPS.get(at)).copied().map(rgb)
                }
                Paint::Ink => Some(INK),
                Paint::Muted => None,
            };
            colours.push(colour.unwrap_or(MUTED));
        }
        colours
    }
}
