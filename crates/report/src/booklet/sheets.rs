//! The score sheet and the key. Both are a grid of thumbnails under a heading.

use super::contents::Booklet;
use super::layout::SizeMm;
use super::pen::{BLACK, PT_PER_MM, Pen, THIN_LINE_MM};
use super::plate::LabelledPlate;
use super::wrap::width_em;
use crate::i18n::Words;
use pareido_core::manifest::Truth;

const COLUMNS: usize = 4;
const ROWS: usize = 5;
pub const PLATES_PER_SHEET: usize = COLUMNS * ROWS;

const MARGIN_MM: f32 = 15.0;
const GRID_TOP_MM: f32 = 49.0;
const CELL: SizeMm = SizeMm { width: 46.0, height: 43.5 };
const THUMBNAIL: SizeMm = SizeMm::of_picture_space(42.0);
const LABEL_PT: f32 = 9.0;
const BODY_PT: f32 = 8.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SheetKind {
    /// For the participant's answers. It gives no right answer away.
    ScoreSheet,
    /// Shows where the faces are.
    Key,
}

/// The ids of a sheet's messages.
struct SheetMessages {
    title: &'static str,
    /// The names of the blanks to fill in.
    blanks: [&'static str; COLUMNS],
    instructions: &'static str,
}

impl SheetKind {
    fn messages(self) -> SheetMessages {
        match self {
            SheetKind::ScoreSheet => SheetMessages {
                title: "booklet-score-sheet",
                blanks: ["booklet-participant", "booklet-date", "booklet-examiner", "booklet-visit"],
                instructions: "booklet-marking",
            },
            SheetKind::Key => SheetMessages {
                title: "booklet-key",
                blanks: ["booklet-illusions", "booklet-hits", "booklet-misses", "booklet-time-outs"],
                instructions: "booklet-scoring",
            },
        }
    }
}

/// Page `number` of a sheet's `count`.
pub struct SheetPage<'a> {
    pub kind: SheetKind,
    pub number: usize,
    pub count: usize,
    pub plates: &'a [LabelledPlate<'a>],
}

impl SheetPage<'_> {
    pub fn draw(&self, pen: &mut Pen, booklet: &Booklet) {
        self.draw_heading(pen, booklet);
        for (index, plate) in self.plates.iter().enumerate() {
            let left = column_left(index % COLUMNS);
            let top = GRID_TOP_MM + (index / COLUMNS) as f32 * CELL.height;
            self.draw_cell(pen, plate, [left, top], booklet.words());
        }
    }

    fn draw_heading(&self, pen: &mut Pen, booklet: &Booklet) {
        const TITLE_PT: f32 = 14.0;
        const TITLE_WIDTH_MM: f32 = 55.0;
        const TITLE_BASELINE_MM: f32 = 18.0;
        const BLANK_NAME_BASELINE_MM: f32 = 25.0;
        const BLANK_LINE_MM: f32 = 33.0;
        const INSTRUCTIONS_BASELINE_MM: f32 = 38.5;
        let words = booklet.words();
        let messages = self.kind.messages();

        let form_and_page = format!("{}    {} / {}", booklet.title(), self.number, self.count);
        pen.text([MARGIN_MM, TITLE_BASELINE_MM], TITLE_PT, &words.get(messages.title));
        pen.text([MARGIN_MM + TITLE_WIDTH_MM, TITLE_BASELINE_MM], LABEL_PT, &form_and_page);

        let count = |truth| booklet.manifest.scored_items().filter(|item| item.truth == truth).count();
        let counts = [("signal", count(Truth::Signal).into()), ("noise", count(Truth::Noise).into())];
        for (column, blank) in messages.blanks.into_iter().enumerate() {
            let left = column_left(column);
            pen.text([left, BLANK_NAME_BASELINE_MM], BODY_PT, &words.with(blank, &counts));
            pen.line([[left, BLANK_LINE_MM], [left + THUMBNAIL.width, BLANK_LINE_MM]], THIN_LINE_MM, BLACK);
        }

        let grid_width = column_left(COLUMNS - 1) + THUMBNAIL.width - MARGIN_MM;
        pen.paragraph([MARGIN_MM, INSTRUCTIONS_BASELINE_MM], grid_width, BODY_PT, &words.get(messages.instructions));
    }

    /// A label, a thumbnail, and under it either boxes to tick or the right answer.
    fn draw_cell(&self, pen: &mut Pen, labelled: &LabelledPlate, [left, top]: [f32; 2], words: Words) {
        const LABEL_DROP_MM: f32 = 2.0;
        const THUMBNAIL_DROP_MM: f32 = 3.2;
        /// Besides the thumbnail's height.
        const CAPTION_DROP_MM: f32 = 7.4;
        pen.text([left, top + LABEL_DROP_MM], LABEL_PT, &labelled.label);
        let placement = labelled.draw(pen, [left, top + THUMBNAIL_DROP_MM], THUMBNAIL);

        let item = &labelled.plate.item;
        let caption_start = [left, top + THUMBNAIL.height + CAPTION_DROP_MM];
        match (self.kind, item.truth) {
            (SheetKind::ScoreSheet, _) => draw_tick_boxes(pen, caption_start, words),
            (SheetKind::Key, Truth::Noise) => pen.text(caption_start, BODY_PT, &words.get("booklet-no-face")),
            (SheetKind::Key, Truth::Signal) => {
                for region in item.faces() {
                    pen.outline(placement, region);
                }
                pen.text(caption_start, BODY_PT, &words.get("booklet-face"));
            }
        }
    }
}

fn column_left(column: usize) -> f32 {
    MARGIN_MM + column as f32 * CELL.width
}

/// A box and a name for each answer, along one baseline.
fn draw_tick_boxes(pen: &mut Pen, [mut x, baseline]: [f32; 2], words: Words) {
    const NAME_PT: f32 = 7.5;
    const BOX: SizeMm = SizeMm { width: 3.0, height: 3.0 };
    const BOX_RISE_MM: f32 = 2.6;
    const NAME_OFFSET_MM: f32 = 3.7;
    /// From one box to the next, besides the width of its name.
    const ADVANCE_MM: f32 = 5.6;
    for id in ["common-yes", "common-no", "booklet-time-out"] {
        let name = words.get(id);
        pen.frame([x, baseline - BOX_RISE_MM], BOX);
        pen.text([x + NAME_OFFSET_MM, baseline], NAME_PT, &name);
        x += ADVANCE_MM + width_em(&name) * NAME_PT / PT_PER_MM;
    }
}
