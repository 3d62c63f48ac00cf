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

mod axis;
mod series;

pub use axis::Axis;
pub use series::Series;

use axis::Ruler;
use maud::{Markup, html};
use series::Kind;

const INK: &str = "#1c2733";
const LINE_PX: f64 = 18.0;
const MAX_LABEL_CHARS: usize = 48;

#[derive(Clone, Debug)]
pub struct Plot {
    title: String,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
    width: f64,
    height: f64,
}

impl Plot {
    /// The title is drawn above the plot, and read out in its place.
    pub fn new(title: &str, x: Axis, y: Axis) -> Plot {
        Plot { title: title.to_owned(), x, y, series: Vec::new(), width: 460.0, height: 260.0 }
    }

    /// The whole width and the height of the data area, in pixels. The default of 460 × 260 fits two across a page.
    pub fn size(self, width: f64, height: f64) -> Plot {
        Plot { width, height, ..self }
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
        let top = 32.0;
        let y = self.y.ruler(self.series.iter().flat_map(heights), top + self.height, top);
        let left = 32.0 + widest(&y);
        let places = self.series.iter().flat_map(|series| series.points.iter().map(|point| point.0));
        let x = self.x.ruler(places, left, self.width - 18.0);
        let slanted = (widest(&x) + 6.0) * x.ticks.len() as f64 > x.to - x.from;
        let below = y.from + if slanted { (0.71 * widest(&x)).round() + 36.0 } else { 38.0 };
        let (legend, bottom) = self.legend(left, below + if self.x.label.is_empty() { 0.0 } else { LINE_PX + 2.0 });
        html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(self.width) height=(bottom)
                viewBox={ "0 0 " (self.width) " " (bottom) } role="img" aria-label=(self.title)
                font-family="system-ui, 'Segoe UI', Roboto, 'Noto Sans', sans-serif" font-size="12" fill=(INK) {
                rect width="100%" height="100%" fill="#fff" {}
                text x="4" y="17" font-size="13.5" font-weight="600" { (self.title) }
                (frame(&x, &y, slanted))
                text x=((x.from + x.to) / 2.0) y=(below) text-anchor="middle" { (self.x.label) }
                text transform={ "translate(14 " ((y.from + y.to) / 2.0) ")rotate(-90)" } text-anchor="middle" {
                    (self.y.label)
                }
                (self.data(&x, &y))
                (legend)
            }
        }
    }

    fn data(&self, x: &Ruler, y: &Ruler) -> Markup {
        let bars = |series: &[Series]| series.iter().filter(|series| series.kind == Kind::Bars).count() as f64;
        let width = 0.76 / bars(&self.series).max(1.0);
        html! {
            @for (index, series) in self.series.iter().enumerate() {
                @let start = if series.kind == Kind::Bars { bars(&self.series[..index]) * width - 0.38 } else { 0.0 };
                (series.draw(x, y, (start + 0.04 * width, start + 0.96 * width)))
            }
        }
    }

    /// The legend, wrapped into rows from `top` down, and where it ends.
    fn legend(&self, left: f64, top: f64) -> (Markup, f64) {
        let (mut x, mut y) = (left, top);
        let named = self.series.iter().filter(|series| !series.name.is_empty());
        let entries = named.map(|series| {
            let width = 25.0 + text_px(&series.name);
            if x > left && x + width > self.width {
                (x, y) = (left, y + LINE_PX);
            }
            let entry = html! { (series.swatch(x + 10.0, y)) text x=(x + 25.0) y=(y + 4.0) { (short(&series.name)) } };
            x += width + 14.0;
            entry
        });
        let legend = html! { @for entry in entries { (entry) } };
        (legend, if x > left { y + 12.0 } else { top - 10.0 })
    }
}

/// Every value that the y axis must cover.
fn heights(series: &Series) -> impl Iterator<Item = f64> {
    let ends = series.intervals.iter().flat_map(|&(low, high)| [low, high]);
    series.points.iter().map(|point| point.1).chain(ends).chain((series.kind == Kind::Bars).then_some(0.0))
}

fn frame(x: &Ruler, y: &Ruler, slanted: bool) -> Markup {
    html! {
        g stroke="#e4e8ed" {
            @for (value, _) in &y.ticks { path d={ "M" (x.from) " " (y.at(*value)) "H" (x.to) } {} }
            @if x.gridded { @for (value, _) in &x.ticks { path d={ "M" (x.at(*value)) " " (y.from) "V" (y.to) } {} } }
        }
        path d={ "M" (x.from) " " (y.to) "V" (y.from) "H" (x.to) } fill="none" stroke="#8793a1" {}
        g fill="#526070" text-anchor="end" {
            @for (value, label) in &y.ticks { text x=(x.from - 7.0) y=(y.at(*value)) dy="4" { (short(label)) } }
            @for (value, label) in &x.ticks {
                @if slanted {
                    text transform={ "translate(" (x.at(*value)) " " (y.from + 10.0) ")rotate(-45)" } dy="4" { (short(label)) }
                } @else {
                    text x=(x.at(*value)) y=(y.from + 18.0) text-anchor="middle" { (short(label)) }
                }
            }
        }
    }
}

fn short(label: &str) -> String {
    let cut = label.char_indices().nth(MAX_LABEL_CHARS);
    cut.map_or_else(|| label.to_owned(), |(end, _)| format!("{}…", &label[..end]))
}

/// A generous guess at a label's width, since the reader's font is unknown. East Asian characters are square.
fn text_px(label: &str) -> f64 {
    short(label).chars().map(|letter| if letter < '\u{2e80}' { 6.8f64 } else { 12.0 }).sum::<f64>().round()
}

fn widest(ruler: &Ruler) -> f64 {
    ruler.ticks.iter().map(|(_, label)| text_px(label)).fold(0.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_values_are_left_out_and_names_stay_text() {
        let series = Series::line("<b>", [(1.0, 2.0), (2.0, f64::NAN), (3.0, 4.0)]).intervals([(f64::NAN, 1.0)]);
        let svg = Plot::new("<b>", Axis::categories("<b>", ["<b>"]), Axis::log("")).with(series).svg().into_string();
        assert!(!svg.contains("NaN") && !svg.contains("<b>"));
        assert_eq!(svg.matches("scale(").count(), 3, "two points and the legend's sample");
    }
}
