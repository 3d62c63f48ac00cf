//! A form's picture as a report shows it.

use crate::Result;
use pareido_core::geometry::Mark;
use pareido_core::manifest::Item;
use pareido_report::picture::AnnotatedPicture;
use pareido_stimuli::form::Form;
use pareido_stimuli::picture::{at_most, png};

/// An item with its planted faces and these marks, at most `side` pixels across.
pub fn thumbnail(form: &Form, item: &Item, marks: Vec<Mark>, side: u32) -> Result<AnnotatedPicture> {
    let picture = form.picture(item)?;
    let width = picture.width();
    let height = picture.height();
    let regions = item.faces().into();
    Ok(AnnotatedPicture { png: png(&at_most(picture, side)), width, height, regions, marks, detections: Vec::new() })
}
