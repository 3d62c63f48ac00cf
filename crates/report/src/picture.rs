//! A picture inside a page, with regions, marks and detections drawn over it.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};
use pareido_core::geometry::{Ellipse, Mark};

/// A picture's longer side is this many line widths.
const LINE_WIDTHS_ACROSS: f64 = 80.0;
/// In line widths: the white halo under an outline, and the radius of the ring around a point.
const HALO_WIDTH: f64 = 1.8;
const RING_RADIUS: f64 = 3.0;
/// Outlines are lost among full black and white, so a picture that has any is paled to this.
const OPACITY_UNDER_OUTLINES: f64 = 0.6;

/// A PNG and what to draw on it. Overlays are in the pixels of `width` × `height`, so the PNG may be a thumbnail.
#[derive(Clone, Debug, Default)]
pub struct AnnotatedPicture {
    pub png: Vec<u8>,
    pub width: u32,
    pub height: u32,
    /// The planted faces.
    pub regions: Vec<Ellipse>,
    /// Where a person saw a face.
    pub marks: Vec<Mark>,
    /// Where a detector saw one.
    pub detections: Vec<Ellipse>,
}

/// The kinds of overlay differ in their dashes as well as their colour, for black-and-white printers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlay {
    Region,
    Mark,
    Detection,
}

impl Overlay {
    fn colour(self) -> &'static str {
        match self {
            Overlay::Region => "#009e73",
            Overlay::Mark => "#d55e00",
            Overlay::Detection => "#0072b2",
        }
    }

    /// The lengths of a dash and of a gap, in line widths; `None` for a solid line.
    fn dash_and_gap(self) -> Option<[f64; 2]> {
        match self {
            Overlay::Region => Some([3.0, 1.5]),
            Overlay::Mark => None,
            Overlay::Detection => Some([1.0, 0.8]),
        }
    }

    /// An outline on a white halo, which shows on both tones of a picture.
    fn outline(self, shape: Ellipse, line_width: f64) -> Markup {
        let rounded = |length: f64| format!("{length:.1}");
        let transform = format!("translate({:.1} {:.1}) rotate({:.1})", shape.cx, shape.cy, shape.theta.to_degrees());
        let [rx, ry] = [shape.rx, shape.ry].map(rounded);
        let halo = rounded(HALO_WIDTH * line_width);
        let line = rounded(line_width);
        let dashes = self.dash_and_gap().map(|lengths| lengths.map(|length| rounded(length * line_width)).join(" "));
        html! {
            g transform=(transform) fill="none" {
                ellipse rx=(rx) ry=(ry) stroke="#fff" stroke-width=(halo) {}
                ellipse rx=(rx) ry=(ry) stroke=(self.colour()) stroke-width=(line) stroke-dasharray=[dashes] {}
            }
        }
    }
}

impl AnnotatedPicture {
    /// `description` is read out in place of the picture.
    pub fn svg(&self, description: &str) -> Markup {
        let line_width = f64::from(self.width.max(self.height)) / LINE_WIDTHS_ACROSS;
        let has_outlines = !(self.regions.is_empty() && self.marks.is_empty() && self.detections.is_empty());
        let opacity = has_outlines.then_some(OPACITY_UNDER_OUTLINES);
        html! {
            svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (self.width) " " (self.height) }
                role="img" aria-label=(description) {
                image width=(self.width) height=(self.height) preserveAspectRatio="none" opacity=[opacity]
                    href={ "data:image/png;base64," (BASE64_STANDARD.encode(&self.png)) } {}
                @for &region in &self.regions { (Overlay::Region.outline(region, line_width)) }
                @for &detection in &self.detections { (Overlay::Detection.outline(detection, line_width)) }
                @for mark in &self.marks { (Overlay::Mark.outline(shape_of(mark, line_width), line_width)) }
            }
        }
    }
}

/// A point is shown as a ring around it.
fn shape_of(mark: &Mark, line_width: f64) -> Ellipse {
    let radius = RING_RADIUS * line_width;
    match *mark {
        Mark::Point(point) => Ellipse::upright(point.x, point.y, radius, radius),
        Mark::Ellipse(ellipse) => ellipse,
    }
}

/// Says what each kind of outline means.
pub fn key(entries: &[(Overlay, &str)]) -> Markup {
    const SWATCH_LINE_WIDTH: f64 = 2.2;
    let swatch = Ellipse::upright(9.0, 9.0, 7.0, 7.0);
    html! {
        p.key {
            @for (overlay, meaning) in entries {
                span {
                    svg width="18" height="18" aria-hidden="true" {
                        (overlay.outline(swatch, SWATCH_LINE_WIDTH))
                    }
                    (meaning)
                }
            }
        }
    }
}
