//! A form as a PDF, for testing on paper.

use crate::study::SETTINGS;
use crate::{Error, Result};
use pareido_core::fields::check_range;
use pareido_core::language::Language;
use pareido_core::manifest::Item;
use pareido_report::booklet::{Booklet, MAX_WIDTH_MM, Plate};
pub use pareido_report::booklet::{BookletLayout, Paper};
use pareido_stimuli::form::Form;
use pareido_stimuli::picture;
use pareido_study::settings::StudySettings;
use rayon::prelude::*;

const MAX_PICTURES: usize = 1000;
/// About 220 dots an inch at the largest size.
const MAX_SIDE_PX: u32 = 2048;

/// Practice comes first, and then the manifest's order, as when a paper test is keyed in.
pub fn pdf(form: &Form, title: &str, layout: BookletLayout) -> Result<Vec<u8>> {
    check_range("width_mm", layout.width_mm, 20.0..=MAX_WIDTH_MM)?;
    let items = &form.manifest.items;
    pareido_stimuli::Error::check_derived("the number of pictures in a booklet", items.len(), 1..=MAX_PICTURES)?;

    let mut plates = items.par_iter().map(|item| plate(form, item)).collect::<Result<Vec<_>>>()?;
    plates.sort_by_key(|plate| !plate.item.practice);
    let booklet = Booklet { name: title.into(), manifest: &form.manifest, plates, layout };
    booklet.pdf().map_err(|cause| Error::Refused(format!("cannot lay out form {}: {cause}", form.name())))
}

fn plate(form: &Form, item: &Item) -> Result<Plate> {
    let whole = form.picture(item)?;
    let size = [whole.width(), whole.height()];
    Ok(Plate { png: picture::png(&picture::at_most(whole, MAX_SIDE_PX)), size, item: item.clone() })
}

/// That of the study in whose `forms/` it lies, or else English.
pub fn language_of(form: &Form) -> Language {
    let settings = form.folder().and_then(|folder| StudySettings::read(&folder.join("../..").join(SETTINGS)).ok());
    settings.map(|settings| settings.language).unwrap_or_default()
}
