//! A picture of the booklet.

use super::layout::SizeMm;
use super::pen::{Pen, PicturePlacement};
use crate::i18n::Words;
use krilla::image::Image;
use pareido_core::manifest::Item;

/// One picture. `size` is its width and height in the pixels of its regions; the PNG may be smaller.
pub struct Plate {
    pub png: Vec<u8>,
    pub size: [u32; 2],
    pub item: Item,
}

impl Plate {
    /// The largest scale at which it fits a space.
    fn mm_per_px(&self, space: SizeMm) -> f32 {
        let [width_px, height_px] = self.size;
        (space.width / width_px as f32).min(space.height / height_px as f32)
    }

    /// Its size at that scale.
    pub(super) fn size_in(&self, space: SizeMm) -> SizeMm {
        let [width_px, height_px] = self.size;
        let mm_per_px = self.mm_per_px(space);
        SizeMm { width: width_px as f32 * mm_per_px, height: height_px as f32 * mm_per_px }
    }
}

/// A plate that is ready to be drawn. The PDF holds its image once, however many pages show it.
pub(super) struct LabelledPlate<'a> {
    pub plate: &'a Plate,
    image: Image,
    /// Its number, by which the examiner finds it on the score sheet.
    pub label: String,
}

impl<'a> LabelledPlate<'a> {
    /// The practice plates come first, and the others are numbered from 1 again.
    pub fn all(plates: &'a [Plate], words: Words) -> Result<Vec<LabelledPlate<'a>>, String> {
        const INTERPOLATE: bool = false;
        let practice_count = plates.iter().filter(|plate| plate.item.practice).count();
        let mut labelled = Vec::new();
        for (number, plate) in (1usize..).zip(plates) {
            let label = if plate.item.practice {
                words.with("booklet-practice", &[("n", number.into())])
            } else {
                (number - practice_count).to_string()
            };
            let image = Image::from_png(plate.png.clone().into(), INTERPOLATE)?;
            labelled.push(LabelledPlate { plate, image, label });
        }
        Ok(labelled)
    }

    /// Draws it framed and as large as fits, in the middle of the space whose top left corner is given.
    pub fn draw(&self, pen: &mut Pen, [left, top]: [f32; 2], space: SizeMm) -> PicturePlacement {
        let size = self.plate.size_in(space);
        let [left_margin, top_margin] = space.margins_around(size);
        let corner = [left + left_margin, top + top_margin];
        pen.picture(&self.image, corner, size);
        pen.frame(corner, size);
        PicturePlacement { corner, mm_per_px: self.plate.mm_per_px(space) }
    }
}
