//! The first page: what to say, what to do, and how to check the size of the print.
//!
//! Each part that flows down the page takes the baseline of its first line, and returns the baseline that comes next.

use super::contents::Booklet;
use super::layout::SizeMm;
use super::pen::{BLACK, Pen, THIN_LINE_MM};
use pareido_core::manifest::FormKind;

const MARGIN_MM: f32 = 28.0;
const INDENT_MM: f32 = 6.0;
const BODY_PT: f32 = 10.5;

pub fn draw(pen: &mut Pen, booklet: &Booklet, page: SizeMm) {
    const TITLE_BASELINE_MM: f32 = 32.0;
    const NAME_BASELINE_MM: f32 = 43.0;
    const SCRIPT_BASELINE_MM: f32 = 59.0;
    const SMALL_PRINT_HEIGHT_MM: f32 = 34.0;
    let width = page.width - 2.0 * MARGIN_MM;
    pen.text([MARGIN_MM, TITLE_BASELINE_MM], 26.0, &booklet.words().get("booklet-title"));
    pen.text([MARGIN_MM, NAME_BASELINE_MM], 13.0, &booklet.title());

    let below_script = draw_script(pen, booklet, SCRIPT_BASELINE_MM, width);
    let below_steps = draw_steps(pen, booklet, below_script + 3.0, width);
    let below_size = draw_picture_size(pen, booklet, below_steps + 5.0, width);
    draw_scale_bar(pen, below_size);
    draw_small_print(pen, booklet, page.height - SMALL_PRINT_HEIGHT_MM, width);
}

/// What the examiner reads out.
fn draw_script(pen: &mut Pen, booklet: &Booklet, y: f32, width: f32) -> f32 {
    const SCRIPT_PT: f32 = 15.0;
    const SCRIPT_DROP_MM: f32 = 9.0;
    let words = booklet.words();
    pen.text([MARGIN_MM, y], BODY_PT, &words.get("booklet-say"));
    let start = [MARGIN_MM + INDENT_MM, y + SCRIPT_DROP_MM];
    pen.paragraph(start, width - 2.0 * INDENT_MM, SCRIPT_PT, &words.get("booklet-script"))
}

fn draw_steps(pen: &mut Pen, booklet: &Booklet, mut y: f32, width: f32) -> f32 {
    const GAP_MM: f32 = 1.5;
    let mut steps = vec!["booklet-apart"];
    if booklet.plates.iter().any(|plate| plate.item.practice) {
        steps.push("booklet-feedback");
    }
    steps.extend(["booklet-time", "booklet-record"]);

    for step in steps {
        pen.text([MARGIN_MM, y], BODY_PT, "•");
        y = pen.paragraph([MARGIN_MM + INDENT_MM, y], width - INDENT_MM, BODY_PT, &booklet.words().get(step));
        y += GAP_MM;
    }
    y
}

/// Says how large the first picture should come out.
fn draw_picture_size(pen: &mut Pen, booklet: &Booklet, y: f32, width: f32) -> f32 {
    let size = booklet.plates[0].size_in(SizeMm::of_picture_space(booklet.layout.width_mm));
    let whole = |mm: f32| f64::from(mm.round()).into();
    let text = booklet.words().with("booklet-size", &[("width", whole(size.width)), ("height", whole(size.height))]);
    pen.paragraph([MARGIN_MM, y], width, BODY_PT, &text)
}

/// A line with a tick at each centimetre, to measure with a ruler.
fn draw_scale_bar(pen: &mut Pen, y: f32) {
    const CENTIMETRES: u8 = 10;
    const LINE_WIDTH_MM: f32 = 0.3;
    let x_at = |centimetres: u8| MARGIN_MM + 10.0 * f32::from(centimetres);
    let tick_top = y - 1.5;
    let line = y + 1.0;
    pen.line([[x_at(0), line], [x_at(CENTIMETRES), line]], LINE_WIDTH_MM, BLACK);
    for x in (0..=CENTIMETRES).map(x_at) {
        pen.line([[x, tick_top], [x, line]], THIN_LINE_MM, BLACK);
    }
}

/// What the test is not, and as many of the pictures' credits as there is room for.
fn draw_small_print(pen: &mut Pen, booklet: &Booklet, y: f32, width: f32) {
    const NOTICE_PT: f32 = 9.0;
    const CREDIT_PT: f32 = 7.0;
    const MAX_CREDITS: usize = 4;
    const MAX_CREDIT_CHARACTERS: usize = 170;
    let notice = if booklet.manifest.kind == FormKind::Import { "booklet-research" } else { "booklet-no-cut-off" };
    let mut y = pen.paragraph([MARGIN_MM, y], width, NOTICE_PT, &booklet.words().get(notice));
    for credit in booklet.manifest.credits.iter().take(MAX_CREDITS) {
        let credit: String = credit.chars().take(MAX_CREDIT_CHARACTERS).collect();
        y = pen.paragraph([MARGIN_MM, y], width, CREDIT_PT, &credit);
    }
}
