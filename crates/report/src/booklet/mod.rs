//! A test on paper: a cover with the instructions, a page for each picture, a score sheet and a key.

mod pen;

use crate::i18n::Words;
use krilla::Document;
use krilla::image::Image;
use krilla::metadata::Metadata;
use krilla::page::PageSettings;
use pareido_core::language::Language;
use pareido_core::manifest::{Item, Manifest, Truth, form_kind};
use pareido_core::seed::Seed;
use pen::{BLACK, PT_PER_MM, Pen, width_em};
use std::str::FromStr;

/// The most that fits both papers, so that a picture is the same size on either.
pub const MAX_WIDTH_MM: f32 = 240.0;
const MARGIN_MM: f32 = 15.0;
/// Of the score sheet and the key.
const COLUMNS: usize = 4;
const ROWS: usize = 5;
const THUMBNAIL_MM: [f32; 2] = [42.0, 31.5];
const CELL_MM: [f32; 2] = [46.0, 43.5];
const GRID_TOP_MM: f32 = 49.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Paper {
    #[default]
    A4,
    Letter,
}

impl FromStr for Paper {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Paper, &'static str> {
        match name.to_lowercase().as_str() {
            "a4" => Ok(Paper::A4),
            "letter" => Ok(Paper::Letter),
            _ => Err("choose a4 or letter"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub paper: Paper,
    pub language: Language,
    /// Each picture is fitted to this width and three quarters of it in height.
    pub width_mm: f32,
}

impl Default for Layout {
    fn default() -> Layout {
        Layout { paper: Paper::A4, language: Language::English, width_mm: MAX_WIDTH_MM }
    }
}

/// One picture. `size` is in the pixels of its regions; the PNG may be smaller.
pub struct Plate {
    pub png: Vec<u8>,
    pub size: [u32; 2],
    pub item: Item,
}

pub struct Booklet<'a> {
    pub name: String,
    pub manifest: &'a Manifest,
    /// Practice first.
    pub plates: Vec<Plate>,
    pub layout: Layout,
}

struct Shown<'a> {
    plate: &'a Plate,
    image: Image,
    label: String,
}

impl Shown<'_> {
    /// Draws it as large as fits, in the middle of a space. Returns its corner and its scale.
    fn draw(&self, pen: &mut Pen, corner: [f32; 2], space: [f32; 2]) -> ([f32; 2], f32) {
        let (size, mm_per_px) = self.plate.fitted(space);
        let corner = [0, 1].map(|axis| corner[axis] + (space[axis] - size[axis]) / 2.0);
        pen.picture(&self.image, corner, size);
        pen.frame(corner, size);
        (corner, mm_per_px)
    }
}

impl Plate {
    fn fitted(&self, space: [f32; 2]) -> ([f32; 2], f32) {
        let mm_per_px = (space[0] / self.size[0] as f32).min(space[1] / self.size[1] as f32);
        (self.size.map(|pixels| pixels as f32 * mm_per_px), mm_per_px)
    }
}

impl Booklet<'_> {
    pub fn pdf(&self) -> Result<Vec<u8>, String> {
        let practice = self.plates.iter().filter(|plate| plate.item.practice).count();
        let show = |index: usize| {
            let plate @ Plate { png, item, .. } = &self.plates[index];
            let label = match item.practice {
                true => self.words().with("booklet-practice", &[("n", (index + 1).into())]),
                false => (index + 1 - practice).to_string(),
            };
            Ok(Shown { plate, image: Image::from_png(png.clone().into(), false)?, label })
        };
        let shown: Vec<Shown> = (0..self.plates.len()).map(show).collect::<Result<_, String>>()?;
        let [short, long] = if self.layout.paper == Paper::A4 { [210.0, 297.0] } else { [215.9, 279.4] };
        let mut document = Document::new();
        document.set_metadata(Metadata::new().title(self.name.clone()).language(self.layout.language.code().into()));
        add_page(&mut document, [long, short], |pen| self.cover(pen, [long, short]));
        for one in &shown {
            add_page(&mut document, [long, short], |pen| {
                let (space, corner) = (self.space(), |page: f32, space: f32| (page - space) / 2.0);
                one.draw(pen, [corner(long, space[0]), corner(short, space[1]) - 2.0], space);
                pen.text(
                    [corner(long, MAX_WIDTH_MM), corner(short, 0.75 * MAX_WIDTH_MM) + 0.75 * MAX_WIDTH_MM + 3.5],
                    9.0,
                    &one.label,
                );
            });
        }
        for is_key in [false, true] {
            for (page, some) in shown.chunks(COLUMNS * ROWS).enumerate() {
                let of = format!("{} / {}", page + 1, shown.len().div_ceil(COLUMNS * ROWS));
                add_page(&mut document, [short, long], |pen| self.sheet(pen, some, is_key, &of));
            }
        }
        document.finish().map_err(|error| format!("{error:?}"))
    }

    fn words(&self) -> Words {
        Words(self.layout.language)
    }

    fn space(&self) -> [f32; 2] {
        [self.layout.width_mm, 0.75 * self.layout.width_mm]
    }

    /// Tells apart forms of one name, so that a score sheet is not used with another form's key.
    fn title(&self) -> String {
        let ids = self.manifest.items.iter().fold(Seed(0), |hash, item| hash.named(&item.id));
        format!("{} ({:06x})", self.name.chars().take(40).collect::<String>(), ids.0 >> 40)
    }

    fn cover(&self, pen: &mut Pen, [page_width, page_height]: [f32; 2]) {
        const LEFT: f32 = 28.0;
        let (words, width) = (self.words(), page_width - 2.0 * LEFT);
        pen.text([LEFT, 32.0], 26.0, &words.get("booklet-title"));
        pen.text([LEFT, 43.0], 13.0, &self.title());
        pen.text([LEFT, 59.0], 10.5, &words.get("booklet-say"));
        let mut y = pen.paragraph([LEFT + 6.0, 68.0], width - 12.0, 15.0, &words.get("booklet-script")) + 3.0;
        let has_practice = self.plates.iter().any(|plate| plate.item.practice);
        let steps = ["booklet-apart", "booklet-feedback", "booklet-time", "booklet-record"];
        for step in steps.into_iter().filter(|&step| has_practice || step != "booklet-feedback") {
            pen.text([LEFT, y], 10.5, "•");
            y = pen.paragraph([LEFT + 6.0, y], width - 6.0, 10.5, &words.get(step)) + 1.5;
        }
        let [across, down] = self.plates[0].fitted(self.space()).0.map(|mm| f64::from(mm.round()));
        y = pen.paragraph(
            [LEFT, y + 5.0],
            width,
            10.5,
            &words.with("booklet-size", &[("width", across.into()), ("height", down.into())]),
        );
        pen.line([[LEFT, y + 1.0], [LEFT + 100.0, y + 1.0]], 0.3, BLACK);
        (0..=10u8)
            .map(|cm| LEFT + 10.0 * f32::from(cm))
            .for_each(|x| pen.line([[x, y - 1.5], [x, y + 1.0]], 0.2, BLACK));
        let notice = if self.manifest.kind == form_kind::IMPORT { "booklet-research" } else { "booklet-no-cut-off" };
        y = pen.paragraph([LEFT, page_height - 34.0], width, 9.0, &words.get(notice));
        for credit in self.manifest.credits.iter().take(4) {
            y = pen.paragraph([LEFT, y], width, 7.0, &credit.chars().take(170).collect::<String>());
        }
    }

    /// A page of the score sheet, which gives no answer away, or of the key.
    fn sheet(&self, pen: &mut Pen, shown: &[Shown], is_key: bool, page: &str) {
        let (words, width) = (self.words(), COLUMNS as f32 * CELL_MM[0] - 4.0);
        pen.text([MARGIN_MM, 18.0], 14.0, &words.get(if is_key { "booklet-key" } else { "booklet-score-sheet" }));
        pen.text([MARGIN_MM + 55.0, 18.0], 9.0, &format!("{}    {page}", self.title()));
        let count = |truth| self.manifest.scored_items().filter(|item| item.truth == truth).count();
        let counts = [("signal", count(Truth::Signal).into()), ("noise", count(Truth::Noise).into())];
        let blanks = match is_key {
            true => ["booklet-illusions", "booklet-hits", "booklet-misses", "booklet-time-outs"],
            false => ["booklet-participant", "booklet-date", "booklet-examiner", "booklet-visit"],
        };
        for (column, blank) in (0u8..).zip(blanks) {
            let x = MARGIN_MM + f32::from(column) * CELL_MM[0];
            pen.text([x, 25.0], 8.0, &words.with(blank, &counts));
            pen.line([[x, 33.0], [x + THUMBNAIL_MM[0], 33.0]], 0.2, BLACK);
        }
        pen.paragraph(
            [MARGIN_MM, 38.5],
            width,
            8.0,
            &words.get(if is_key { "booklet-scoring" } else { "booklet-marking" }),
        );
        for (cell, one) in shown.iter().enumerate() {
            let (x, y) =
                (MARGIN_MM + (cell % COLUMNS) as f32 * CELL_MM[0], GRID_TOP_MM + (cell / COLUMNS) as f32 * CELL_MM[1]);
            pen.text([x, y + 2.0], 9.0, &one.label);
            let (corner, mm_per_px) = one.draw(pen, [x, y + 3.2], THUMBNAIL_MM);
            let below = y + THUMBNAIL_MM[1] + 7.4;
            if !is_key {
                tick_boxes(pen, [x, below], ["common-yes", "common-no", "booklet-time-out"].map(|id| words.get(id)));
            } else if one.plate.item.truth == Truth::Signal {
                one.plate.item.regions.iter().for_each(|region| pen.outline(corner, mm_per_px, region));
                pen.text([x, below], 8.0, &words.get("booklet-face"));
            } else {
                pen.text([x, below], 8.0, &words.get("booklet-no-face"));
            }
        }
    }
}

fn tick_boxes(pen: &mut Pen, [mut x, y]: [f32; 2], labels: [String; 3]) {
    const SIZE_PT: f32 = 7.5;
    for label in labels {
        pen.frame([x, y - 2.6], [3.0, 3.0]);
        pen.text([x + 3.7, y], SIZE_PT, &label);
        x += 5.6 + width_em(&label) * SIZE_PT / PT_PER_MM;
    }
}

fn add_page(document: &mut Document, [width_mm, height_mm]: [f32; 2], draw: impl FnOnce(&mut Pen)) {
    let settings = PageSettings::from_wh(width_mm * PT_PER_MM, height_mm * PT_PER_MM).expect("a paper's size");
    draw(&mut Pen(document.start_page_with(settings).surface()));
}
