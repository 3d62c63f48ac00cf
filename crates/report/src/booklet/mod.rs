//! A test on paper: a cover with the instructions, a page for each picture, a score sheet and a key.
//!
//! Places and lengths are in millimetres from a page's top left corner, and the sizes of text are in points.

mod contents;
mod cover;
mod layout;
mod pen;
mod plate;
mod sheets;
mod wrap;

pub use contents::Booklet;
pub use layout::{BookletLayout, MAX_WIDTH_MM, Paper};
pub use plate::Plate;

use krilla::Document;
use krilla::metadata::Metadata;
use layout::SizeMm;
use pen::Pen;
use plate::LabelledPlate;
use sheets::{PLATES_PER_SHEET, SheetKind, SheetPage};

impl Booklet<'_> {
    /// The error says why the PDF library refused a picture or the document.
    pub fn pdf(&self) -> Result<Vec<u8>, String> {
        let plates = LabelledPlate::all(&self.plates, self.words())?;
        let mut document = Document::new();
        document.set_metadata(Metadata::new().title(self.name.clone()).language(self.layout.language.code().into()));

        let landscape = self.layout.paper.landscape();
        pen::add_page(&mut document, landscape, |pen| cover::draw(pen, self, landscape));
        for plate in &plates {
            pen::add_page(&mut document, landscape, |pen| draw_picture_page(pen, plate, self.layout));
        }

        let count = plates.len().div_ceil(PLATES_PER_SHEET);
        for kind in [SheetKind::ScoreSheet, SheetKind::Key] {
            for (number, plates) in (1..).zip(plates.chunks(PLATES_PER_SHEET)) {
                let page = SheetPage { kind, number, count, plates };
                pen::add_page(&mut document, self.layout.paper.portrait(), |pen| page.draw(pen, self));
            }
        }
        document.finish().map_err(|error| format!("{error:?}"))
    }
}

/// The picture is a little above the middle of the page. Its label is in one place whatever the picture's size: below
/// the bottom left corner of the largest picture.
fn draw_picture_page(pen: &mut Pen, plate: &LabelledPlate, layout: BookletLayout) {
    const RAISE_MM: f32 = 2.0;
    const LABEL_DROP_MM: f32 = 3.5;
    const LABEL_PT: f32 = 9.0;
    let page = layout.paper.landscape();

    let space = SizeMm::of_picture_space(layout.width_mm);
    let [left, top] = page.margins_around(space);
    plate.draw(pen, [left, top - RAISE_MM], space);

    let largest = SizeMm::of_picture_space(MAX_WIDTH_MM);
    let [left, top] = page.margins_around(largest);
    pen.text([left, top + largest.height + LABEL_DROP_MM], LABEL_PT, &plate.label);
}
