//! One picture of the gallery, beside its heat map.

use super::tables::score;
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};

/// A picture's longer side is this many line widths.
const LINE_WIDTHS_ACROSS: f32 = 130.0;
const OUTLINE_COLOUR: &str = "#ffe100";

pub struct Card {
    /// From 1.
    pub rank: usize,
    pub name: String,
    pub faceness: f64,
    /// What its form and its raters say of it.
    pub details: Vec<String>,
    pub is_accidental: bool,
    /// The width and height of the picture itself, in whose pixels the faces are given.
    pub size_px: [u32; 2],
    pub picture_jpeg: Vec<u8>,
    pub heat_map_jpeg: Vec<u8>,
    pub faces: Vec<FaceOutline>,
}

pub struct FaceOutline {
    /// Left, top, right and bottom.
    pub corners: [f32; 4],
    /// The eyes and the mouth.
    pub features: [[f32; 2]; 3],
}

impl Card {
    pub(super) fn render(&self, threshold: f64) -> Markup {
        let [width, height] = self.size_px;
        let line_width = width.max(height) as f32 / LINE_WIDTHS_ACROSS;
        html! {
            figure {
                div.pair {
                    svg viewBox={ "0 0 " (width) " " (height) } role="img" aria-label=(self.name) {
                        image width=(width) height=(height) preserveAspectRatio="none" href=(url(&self.picture_jpeg)) {}
                        @for face in &self.faces { (face.render(line_width, self.faceness > threshold)) }
                    }
                    img src=(url(&self.heat_map_jpeg)) alt={ "Heat map of " (self.name) };
                }
                figcaption {
                    b { (self.rank) ". Predicted " (score(self.faceness)) } " " (self.name)
                    @if !self.details.is_empty() { br; (self.details.join(" · ")) }
                    @if self.is_accidental { span.flag { "A face is predicted where none should be seen." } }
                }
            }
        }
    }
}

impl FaceOutline {
    /// Every line lies on a black one, so that it shows on any picture.
    fn render(&self, line_width: f32, is_a_face: bool) -> Markup {
        let [left, top, right, bottom] = self.corners;
        let path = format!("M{left:.1} {top:.1}H{right:.1}V{bottom:.1}H{left:.1}Z");
        let dashes = (!is_a_face).then_some(2.0 * line_width);
        html! {
            g fill="none" stroke-dasharray=[dashes] {
                path d=(path) stroke="#000" stroke-width=(2.0 * line_width) {}
                path d=(path) stroke=(OUTLINE_COLOUR) stroke-width=(line_width) {}
            }
            @if is_a_face {
                g fill=(OUTLINE_COLOUR) stroke="#000" stroke-width=(line_width / 2.0) {
                    @for [x, y] in self.features { circle cx=(x) cy=(y) r=(1.5 * line_width) {} }
                }
            }
        }
    }
}

fn url(jpeg: &[u8]) -> String {
    format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg))
}
