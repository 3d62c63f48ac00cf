//! A picture inside a page, with regions, marks and detections drawn over it.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};
use pareido_core::geometry::{Ellipse, Mark};

/// A PNG and what to draw on it. Overlays are in the pixels of `width` × `height`, so the PNG may be a thumbnail.
#[derive(Clone, Debug, Default)]
pub struct Picture {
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
    /// An outline on a white halo, which shows on both tones of a picture. `unit` is the width of the line.
    fn outline(self, shape: Ellipse, unit: f64) -> Markup {
        let (colour, dash, gap) = match self {
            Overlay::Region => ("#009e73", 3.0, 1.5),
            Overlay::Mark => ("#d55e00", 1.0, 0.0),
            Overlay::Detection => ("#0072b2", 1.0, 0.8),
        };
        let turn = format!("translate({:.1} {:.1}) rotate({:.1})", shape.cx, shape.cy, shape.theta.to_degrees());
        let [rx, ry, line, halo] = [shape.rx, shape.ry, unit, 1.8 * unit].map(|length| format!("{length:.1}"));
        let dashes = (gap > 0.0).then(|| format!("{:.1} {:.1}", dash * unit, gap * unit));
        html! {
            g transform=(turn) fill="none" {
                ellipse rx=(rx) ry=(ry) stroke="#fff" stroke-width=(halo) {}
                ellipse rx=(rx) ry=(ry) stroke=(colour) stroke-width=(line) stroke-dasharray=[dashes] {}
            }
        }
    }
}

impl Picture {
    /// `description` is read out in place of the picture.
    pub fn svg(&self, description: &str) -> Markup {
        let unit = f64::from(self.width.max(self.height)) / 80.0;
        let ring = |mark: &Mark| match *mark {
            Mark::Point(point) => Ellipse::upright(point.x, point.y, 3.0 * unit, 3.0 * unit),
            Mark::Ellipse(ellipse) => ellipse,
        };
        // Outlines are lost among full black and white.
        let veil = (self.regions.len() + self.marks.len() + self.detections.len() > 0).then_some(0.6);
        html! {
            svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (self.width) " " (self.height) }
                role="img" aria-label=(description) {
                image width=(self.width) height=(self.height) preserveAspectRatio="none" opacity=[veil]
                    href={ "data:image/png;base64," (BASE64_STANDARD.encode(&self.png)) } {}
                @for &region in &self.regions { (Overlay::Region.outline(region, unit)) }
                @for &detection in &self.detections { (Overlay::Detection.outline(detection, unit)) }
                @for mark in &self.marks { (Overlay::Mark.outline(ring(mark), unit)) }
            }
        }
    }
}

/// Says what each kind of outline means.
pub fn key(entries: &[(Overlay, &str)]) -> Markup {
    html! {
        p.key {
            @for (overlay, meaning) in entries {
                span {
                    svg width="18" height="18" aria-hidden="true" {
                        (overlay.outline(Ellipse::upright(9.0, 9.0, 7.0, 7.0), 2.2))
                    }
                    (meaning)
                }
            }
        }
    }
}
