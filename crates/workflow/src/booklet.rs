//! A form as a PDF, for testing on paper.

use crate::study::SETTINGS;
use crate::{Error, Result};
use pareido_core::language::Language;
use pareido_core::manifest::Item;
use pareido_report::booklet::{Booklet, MAX_WIDTH_MM, Plate};
pub use pareido_report::booklet::{Layout, Paper};
use pareido_stimuli::form::Form;
use pareido_stimuli::picture;
use pareido_study::settings::Settings;
use rayon::prelude::*;

const MAX_PICTURES: usize = 1000;
/// About 220 dots an inch at the largest size.
const MAX_SIDE_PX: u32 = 2048;

/// Practice comes first, and then the manifest's order, as when a paper test is keyed in.
pub fn pdf(form: &Form, title: &str, layout: Layout) -> Result<Vec<u8>> {
    pareido_stimuli::Error::unless_within("--width", layout.width_mm, 20.0..=MAX_WIDTH_MM)?;
    pareido_stimuli::Error::unless_within(
        "the number of pictures in a booklet",
        form.manifest.items.len(),
        1..=MAX_PICTURES,
    )?;
    let plate = |item: &Item| {
        let whole = form.picture(item)?;
        let size = [whole.width(), whole.height()];
        Ok(Plate { png: picture::png(&picture::at_most(whole, MAX_SIDE_PX)), size, item: item.clone() })
    };
    let mut plates = form.manifest.items.par_iter().map(plate).collect::<Result<Vec<_>>>()?;
    plates.sort_by_key(|plate| !plate.item.practice);
    let booklet = Booklet { name: title.into(), manifest: &form.manifest, plates, layout };
    booklet.pdf().map_err(|cause| Error::Refused(format!("cannot lay out {}: {cause}", form.folder.display())))
}

/// That of the study in whose `forms/` it lies, or else English.
pub fn language_of(form: &Form) -> Language {
    Settings::read(&form.folder.join("../..").join(SETTINGS)).map(|settings| settings.language).unwrap_or_default()
}
