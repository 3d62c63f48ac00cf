//! The legend below a plot: a sample and a name for each series that has one.

use super::draw::{SWATCH_WIDTH_PX, swatch};
use super::label::{shortened, width_px};
use super::series::Series;
use maud::{Markup, html};

const ROW_HEIGHT_PX: f64 = 18.0;
/// From the left of an entry to its name.
const NAME_OFFSET_PX: f64 = 25.0;
/// From the middle of a row to the baseline of its names.
const BASELINE_OFFSET_PX: f64 = 4.0;
const ENTRY_GAP_PX: f64 = 14.0;
/// From the middle of the last row to the bottom of the plot.
const BOTTOM_MARGIN_PX: f64 = 12.0;
/// With no legend, the plot ends this far above where the middle of its first row would be.
const UNUSED_HEIGHT_PX: f64 = 10.0;

pub struct PlacedLegend<'a> {
    entries: Vec<LegendEntry<'a>>,
    /// Where the whole plot ends.
    pub bottom: f64,
}

struct LegendEntry<'a> {
    series: &'a Series,
    left: f64,
    middle: f64,
}

impl<'a> PlacedLegend<'a> {
    /// Fills rows between `left` and `right`, from the row whose middle is at `first_row` down.
    pub fn new(all_series: &'a [Series], [left, first_row]: [f64; 2], right: f64) -> PlacedLegend<'a> {
        let mut entries = Vec::new();
        let mut x = left;
        let mut y = first_row;
        for series in all_series.iter().filter(|series| !series.name.is_empty()) {
            let width = NAME_OFFSET_PX + width_px(&series.name);
            if x > left && x + width > right {
                x = left;
                y += ROW_HEIGHT_PX;
            }
            entries.push(LegendEntry { series, left: x, middle: y });
            x += width + ENTRY_GAP_PX;
        }
        let bottom = if entries.is_empty() { first_row - UNUSED_HEIGHT_PX } else { y + BOTTOM_MARGIN_PX };
        PlacedLegend { entries, bottom }
    }

    pub fn svg(&self) -> Markup {
        html! {
            @for LegendEntry { series, left, middle } in &self.entries {
                (swatch(series, left + SWATCH_WIDTH_PX / 2.0, *middle))
                text x=(left + NAME_OFFSET_PX) y=(middle + BASELINE_OFFSET_PX) { (shortened(&series.name)) }
            }
        }
    }
}
