//! One set of data on a plot, and its appearance.

use super::palette::{BLACK, COLOURS, COOL, GREY, SHAPES, WARM};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SeriesKind {
    Line,
    Curve,
    Scatter,
    Bars,
}

impl SeriesKind {
    pub fn has_line(self) -> bool {
        matches!(self, SeriesKind::Line | SeriesKind::Curve)
    }

    pub fn has_markers(self) -> bool {
        matches!(self, SeriesKind::Line | SeriesKind::Scatter)
    }

    pub fn has_bars(self) -> bool {
        self == SeriesKind::Bars
    }
}

/// Points are `(x, y)`; those that are not finite are left out. A series with an empty name stays out of the legend.
#[derive(Clone, Debug)]
pub struct Series {
    pub(super) name: String,
    pub(super) kind: SeriesKind,
    pub(super) points: Vec<(f64, f64)>,
    pub(super) intervals: Vec<(f64, f64)>,
    pub(super) colour: &'static str,
    /// Of the markers, as is `radius`, which is in pixels.
    pub(super) shape: &'static str,
    pub(super) radius: f64,
    pub(super) opacity: f64,
    pub(super) dashed: bool,
    pub(super) hollow: bool,
}

impl Series {
    fn new(kind: SeriesKind, name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        Series {
            name: name.to_owned(),
            kind,
            points: points.into_iter().collect(),
            intervals: Vec::new(),
            colour: COLOURS[0],
            shape: SHAPES[0],
            radius: 3.4,
            opacity: 1.0,
            dashed: false,
            hollow: false,
        }
    }

    /// Markers joined by a line.
    pub fn line(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        Series::new(SeriesKind::Line, name, points)
    }

    /// A line without markers.
    pub fn curve(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        Series::new(SeriesKind::Curve, name, points)
    }

    /// A dashed grey line, such as chance.
    pub fn reference(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        Series::curve(name, points).grey().dashed()
    }

    /// Markers without a line.
    pub fn scatter(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        Series { opacity: 0.8, ..Series::new(SeriesKind::Scatter, name, points) }
    }

    /// One bar per category of the x axis. Several series of bars stand side by side.
    pub fn bars(name: &str, heights: impl IntoIterator<Item = f64>) -> Series {
        let points = heights.into_iter().enumerate().map(|(position, height)| (position as f64, height));
        Series::new(SeriesKind::Bars, name, points)
    }

    /// `(low, high)` for each point: a band around a line, and whiskers otherwise.
    pub fn intervals(self, intervals: impl IntoIterator<Item = (f64, f64)>) -> Series {
        Series { intervals: intervals.into_iter().collect(), ..self }
    }

    /// The `index`th colour and shape; the first is blue and the second vermilion.
    pub fn style(self, index: usize) -> Series {
        self.colour(index).shape(index)
    }

    /// The `index`th colour. After the last they repeat.
    pub fn colour(self, index: usize) -> Series {
        Series { colour: COLOURS[index % COLOURS.len()], ..self }
    }

    /// The `index`th of the warm or the cool colours.
    pub fn shade(self, warm: bool, index: usize) -> Series {
        let shades = if warm { WARM } else { COOL };
        Series { colour: shades[index % shades.len()], ..self }
    }

    /// The `index`th shape of marker. After the last they repeat.
    pub fn shape(self, index: usize) -> Series {
        Series { shape: SHAPES[index % SHAPES.len()], ..self }
    }

    pub fn grey(self) -> Series {
        Series { colour: GREY, ..self }
    }

    pub fn dashed(self) -> Series {
        Series { dashed: true, ..self }
    }

    /// Markers as outlines.
    pub fn hollow(self) -> Series {
        Series { hollow: true, ..self }
    }

    /// Small and pale, for the many individuals behind a mean.
    pub fn faint(self) -> Series {
        Series { radius: 2.2, opacity: 0.35, ..self }
    }

    /// A large black ring, for the one point that matters.
    pub fn highlighted(self) -> Series {
        Series { radius: 7.0, opacity: 1.0, colour: BLACK, ..self.hollow() }
    }

    /// Every value that the x axis must cover.
    pub(super) fn x_values(&self) -> impl Iterator<Item = f64> {
        self.points.iter().map(|&(x, _)| x)
    }

    /// Every value that the y axis must cover. Bars stand on 0.
    pub(super) fn y_values(&self) -> impl Iterator<Item = f64> {
        let heights = self.points.iter().map(|&(_, y)| y);
        let interval_ends = self.intervals.iter().flat_map(|&(low, high)| [low, high]);
        heights.chain(interval_ends).chain(self.kind.has_bars().then_some(0.0))
    }
}
