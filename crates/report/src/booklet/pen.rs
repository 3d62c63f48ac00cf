//! Draws on a PDF page, in millimetres from its top left corner. A place is `[x, y]`.

use super::layout::SizeMm;
use super::wrap::wrap;
use krilla::Document;
use krilla::color::rgb;
use krilla::geom::{PathBuilder, Point, Size, Transform};
use krilla::image::Image;
use krilla::page::PageSettings;
use krilla::paint::{Fill, Stroke};
use krilla::surface::Surface;
use krilla::text::{Font, TextDirection};
use pareido_core::geometry::Ellipse;
use std::f64::consts::TAU;
use std::sync::LazyLock;

/// A point is 1/72 of an inch.
pub const PT_PER_MM: f32 = 72.0 / 25.4;
pub const THIN_LINE_MM: f32 = 0.2;
pub const BLACK: [u8; 3] = [0, 0, 0];
const WHITE: [u8; 3] = [255, 255, 255];
const KEY_RED: [u8; 3] = [213, 60, 0];
/// From one baseline to the next, in ems.
const LINE_SPACING: f32 = 1.5;

/// Latin, kana and the common kanji. Only the letters used go into a PDF.
static FONT: LazyLock<Font> = LazyLock::new(|| {
    let bytes: &'static [u8] = include_bytes!("../../assets/NotoSansCJKjp-subset.otf");
    Font::new(bytes.into(), 0).expect("a whole font")
});

/// Where a picture's pixels are on the page.
#[derive(Clone, Copy)]
pub struct PicturePlacement {
    /// At the top left.
    pub corner: [f32; 2],
    pub mm_per_px: f32,
}

pub fn add_page(document: &mut Document, size: SizeMm, draw: impl FnOnce(&mut Pen)) {
    let settings = PageSettings::from_wh(size.width * PT_PER_MM, size.height * PT_PER_MM).expect("a paper's size");
    let mut page = document.start_page_with(settings);
    draw(&mut Pen { surface: page.surface() });
}

pub struct Pen<'a> {
    surface: Surface<'a>,
}

impl Pen<'_> {
    /// One line, from the left end of its baseline.
    pub fn text(&mut self, [x, y]: [f32; 2], size_pt: f32, text: &str) {
        const AS_OUTLINES: bool = false;
        let start = Point::from_xy(x * PT_PER_MM, y * PT_PER_MM);
        self.surface.set_stroke(None);
        self.surface.set_fill(Some(Fill::default()));
        self.surface.draw_text(start, FONT.clone(), size_pt, text, AS_OUTLINES, TextDirection::Auto);
    }

    /// Returns the baseline that comes next.
    pub fn paragraph(&mut self, [x, mut y]: [f32; 2], width_mm: f32, size_pt: f32, text: &str) -> f32 {
        let width_em = width_mm * PT_PER_MM / size_pt;
        for line in wrap(text, width_em) {
            self.text([x, y], size_pt, line.trim_end());
            y += LINE_SPACING * size_pt / PT_PER_MM;
        }
        y
    }

    /// Straight from each place to the next.
    pub fn line(&mut self, places: impl IntoIterator<Item = [f32; 2]>, width_mm: f32, [red, green, blue]: [u8; 3]) {
        let mut path = PathBuilder::new();
        for (index, place) in places.into_iter().enumerate() {
            let [x, y] = place.map(|mm| mm * PT_PER_MM);
            if index == 0 {
                path.move_to(x, y);
            } else {
                path.line_to(x, y);
            }
        }
        let paint = rgb::Color::new(red, green, blue).into();
        self.surface.set_fill(None);
        self.surface.set_stroke(Some(Stroke { paint, width: width_mm * PT_PER_MM, ..Stroke::default() }));
        if let Some(path) = path.finish() {
            self.surface.draw_path(&path);
        }
    }

    /// A thin black rectangle.
    pub fn frame(&mut self, [left, top]: [f32; 2], size: SizeMm) {
        let right = left + size.width;
        let bottom = top + size.height;
        // The top side is drawn twice, so that the first corner is joined like the others.
        let corners = [[left, top], [right, top], [right, bottom], [left, bottom], [left, top], [right, top]];
        self.line(corners, THIN_LINE_MM, BLACK);
    }

    /// A region of a picture. It has a white halo, so that it shows on both tones, and from a black-and-white printer.
    pub fn outline(&mut self, placement: PicturePlacement, region: &Ellipse) {
        const SIDES: u8 = 48;
        const HALO_MM: f32 = 1.3;
        const LINE_MM: f32 = 0.6;
        let PicturePlacement { corner: [left, top], mm_per_px } = placement;
        // One side past a whole turn, so that the ends are joined.
        let mut places = Vec::new();
        for step in 0..=SIDES + 1 {
            let pixel = region.on_outline(f64::from(step) / f64::from(SIDES) * TAU);
            places.push([left + mm_per_px * pixel.x as f32, top + mm_per_px * pixel.y as f32]);
        }
        self.line(places.iter().copied(), HALO_MM, WHITE);
        self.line(places, LINE_MM, KEY_RED);
    }

    pub fn picture(&mut self, image: &Image, [left, top]: [f32; 2], size: SizeMm) {
        let size_pt = Size::from_wh(size.width * PT_PER_MM, size.height * PT_PER_MM).expect("a size above 0");
        self.surface.push_transform(&Transform::from_translate(left * PT_PER_MM, top * PT_PER_MM));
        self.surface.draw_image(image.clone(), size_pt);
        self.surface.pop();
    }
}
