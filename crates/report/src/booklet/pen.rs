//! Draws on a PDF page, in millimetres from its top left corner.

use krilla::color::rgb;
use krilla::geom::{PathBuilder, Point, Size, Transform};
use krilla::image::Image;
use krilla::paint::{Fill, Stroke};
use krilla::surface::Surface;
use krilla::text::{Font, TextDirection};
use pareido_core::geometry::Ellipse;
use std::sync::LazyLock;

pub const PT_PER_MM: f32 = 72.0 / 25.4;
pub const BLACK: [u8; 3] = [0, 0, 0];

/// Latin, kana and the common kanji. Only the letters used go into a PDF.
static FONT: LazyLock<Font> = LazyLock::new(|| {
    let bytes: &'static [u8] = include_bytes!("../../assets/NotoSansCJKjp-subset.otf");
    Font::new(bytes.into(), 0).expect("a whole font")
});

pub struct Pen<'a>(pub Surface<'a>);

impl Pen<'_> {
    /// One line, from the left end of its baseline.
    pub fn text(&mut self, [x, y]: [f32; 2], size_pt: f32, text: &str) {
        self.0.set_stroke(None);
        self.0.set_fill(Some(Fill::default()));
        self.0.draw_text(
            Point::from_xy(x * PT_PER_MM, y * PT_PER_MM),
            FONT.clone(),
            size_pt,
            text,
            false,
            TextDirection::Auto,
        );
    }

    /// Returns the baseline that comes next.
    pub fn paragraph(&mut self, [x, mut y]: [f32; 2], width_mm: f32, size_pt: f32, text: &str) -> f32 {
        for line in lines(text, width_mm * PT_PER_MM / size_pt) {
            self.text([x, y], size_pt, line.trim_end());
            y += 1.5 * size_pt / PT_PER_MM;
        }
        y
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = [f32; 2]>, width_mm: f32, [red, green, blue]: [u8; 3]) {
        let mut path = PathBuilder::new();
        for (index, [x, y]) in points.into_iter().map(|point| point.map(|mm| mm * PT_PER_MM)).enumerate() {
            if index == 0 { path.move_to(x, y) } else { path.line_to(x, y) }
        }
        let paint = rgb::Color::new(red, green, blue).into();
        self.0.set_fill(None);
        self.0.set_stroke(Some(Stroke { paint, width: width_mm * PT_PER_MM, ..Stroke::default() }));
        if let Some(path) = path.finish() {
            self.0.draw_path(&path);
        }
    }

    pub fn frame(&mut self, [x, y]: [f32; 2], [width, height]: [f32; 2]) {
        self.line(
            [[x, y], [x + width, y], [x + width, y + height], [x, y + height], [x, y], [x + width, y]],
            0.2,
            BLACK,
        );
    }

    /// On a white halo, so that it shows on both tones, and from a black-and-white printer.
    pub fn outline(&mut self, [left, top]: [f32; 2], mm_per_px: f32, region: &Ellipse) {
        let point = |step: u8| {
            let at = region.on_outline(f64::from(step) / 48.0 * std::f64::consts::TAU);
            [left + mm_per_px * at.x as f32, top + mm_per_px * at.y as f32]
        };
        self.line((0..50).map(point), 1.3, [255; 3]);
        self.line((0..50).map(point), 0.6, [213, 60, 0]);
    }

    pub fn picture(&mut self, image: &Image, [x, y]: [f32; 2], [width, height]: [f32; 2]) {
        self.0.push_transform(&Transform::from_translate(x * PT_PER_MM, y * PT_PER_MM));
        self.0.draw_image(image.clone(), Size::from_wh(width * PT_PER_MM, height * PT_PER_MM).expect("a size above 0"));
        self.0.pop();
    }
}

/// A little over the true width, in ems.
pub fn width_em(text: &str) -> f32 {
    text.chars().map(|letter| if letter < '\u{2e80}' { 0.52 } else { 1.0 }).sum()
}

/// Breaks after a space, or between Japanese characters, but never before a closing mark or after an opening one.
fn lines(text: &str, most_em: f32) -> Vec<String> {
    let letters: Vec<char> = text.chars().collect();
    let is_joined =
        |a: &char, b: &char| "、。」）ー".contains(*b) || "「（".contains(*a) || (*a != ' ' && *a < '\u{2e80}');
    let mut lines = vec![String::new()];
    for word in letters.chunk_by(is_joined).map(String::from_iter) {
        match lines.last_mut().filter(|line| line.is_empty() || width_em(line) + width_em(&word) <= most_em) {
            Some(line) => line.push_str(&word),
            None => lines.push(word),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_between_words_and_not_before_a_full_stop() {
        assert_eq!(lines("point to the face", 5.0), ["point to ", "the face"]);
        assert_eq!(lines("顔があります。", 6.0), ["顔がありま", "す。"]);
    }
}
