//! Plots as SVG that needs no style sheet, so that the same text goes in a page or in a file of its own.
//!
//! ```
//! use pareido_report::plot::{Axis, Plot, Series};
//!
//! let plot = Plot::new("Hits by power", Axis::linear("Power"), Axis::percent("Hits"))
//!     .with(Series::line("Blur", [(0.0, 0.2), (1.0, 0.9)]).intervals([(0.1, 0.3), (0.8, 1.0)]))
//!     .with(Series::line("Noise", [(0.0, 0.3), (1.0, 0.5)]).style(1));
//! assert!(plot.svg().into_string().starts_with("<svg"));
//! ```
//!
//! Pixels run right and down from the top left corner, as in SVG.

mod axis;
mod draw;
mod frame;
mod label;
mod legend;
mod palette;
mod series;
mod ticks;

pub use axis::Axis;
pub use series::Series;

use draw::draw_series;
use frame::Frame;
use legend::PlacedLegend;
use maud::{Markup, html};
use palette::INK;

/// Above the data area, for the title.
const TOP_MARGIN_PX: f64 = 32.0;
/// Left of the y axis's tick labels, for its own label.
const LEFT_MARGIN_PX: f64 = 32.0;
const RIGHT_MARGIN_PX: f64 = 18.0;
const X_LABEL_HEIGHT_PX: f64 = 20.0;

#[derive(Clone, Debug)]
pub struct Plot {
    title: String,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
    width: f64,
    data_height: f64,
}

impl Plot {
    /// The title is drawn above the plot, and read out in its place.
    pub fn new(title: &str, x: Axis, y: Axis) -> Plot {
        Plot { title: title.to_owned(), x, y, series: Vec::new(), width: 460.0, data_height: 260.0 }
    }

    /// The whole width and the height of the data area, in pixels. The default of 460 × 260 fits two across a page.
    pub fn size(self, width: f64, data_height: f64) -> Plot {
        Plot { width, data_height, ..self }
    }

    /// Later series are drawn over earlier ones.
    pub fn with(self, series: Series) -> Plot {
        self.with_all([series])
    }

    pub fn with_all(mut self, series: impl IntoIterator<Item = Series>) -> Plot {
        self.series.extend(series);
        self
    }

    pub fn svg(&self) -> Markup {
        let frame = self.frame();
        let x_label_baseline = frame.x_label_baseline();
        let legend_top = x_label_baseline + if self.x.label.is_empty() { 0.0 } else { X_LABEL_HEIGHT_PX };
        let legend = PlacedLegend::new(&self.series, [frame.x.start_px, legend_top], self.width);
        let height = legend.bottom;
        html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(self.width) height=(height)
                viewBox={ "0 0 " (self.width) " " (height) } role="img" aria-label=(self.title)
                font-family="system-ui, 'Segoe UI', Roboto, 'Noto Sans', sans-serif" font-size="12" fill=(INK) {
                rect width="100%" height="100%" fill="#fff" {}
                text x="4" y="17" font-size="13.5" font-weight="600" { (self.title) }
                (frame.svg())
                text x=(frame.x.middle_px()) y=(x_label_baseline) text-anchor="middle" { (self.x.label) }
                text transform={ "translate(14 " (frame.y.middle_px()) ")rotate(-90)" } text-anchor="middle" {
                    (self.y.label)
                }
                (draw_series(&self.series, &frame))
                (legend.svg())
            }
        }
    }

    /// The y axis is laid out first, since the width of its labels decides where the x axis starts.
    fn frame(&self) -> Frame {
        let y_values = self.series.iter().flat_map(Series::y_values);
        let y = self.y.ruler(y_values, TOP_MARGIN_PX + self.data_height, TOP_MARGIN_PX);
        let x_values = self.series.iter().flat_map(Series::x_values);
        let x = self.x.ruler(x_values, LEFT_MARGIN_PX + y.widest_label_px(), self.width - RIGHT_MARGIN_PX);
        Frame { x, y }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_values_are_left_out_and_names_stay_text() {
        let series = Series::line("<b>", [(1.0, 2.0), (2.0, f64::NAN), (3.0, 4.0)]).intervals([(f64::NAN, 1.0)]);
        let svg = Plot::new("<b>", Axis::categories("<b>", ["<b>"]), Axis::log("")).with(series).svg().into_string();
        assert!(!svg.contains("NaN"));
        assert!(!svg.contains("<b>"));
        assert_eq!(svg.matches("scale(").count(), 3, "two points and the legend's sample");
    }
}
