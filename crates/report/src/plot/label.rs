//! The text of ticks and legends, which may be a user's own.

use crate::text_width::is_full_width;

const MAX_CHARACTERS: usize = 48;
/// At the plots' font size of 12 pixels.
const FULL_WIDTH_PX: f64 = 12.0;
const HALF_WIDTH_PX: f64 = 6.8;

/// A long label is cut, and ends in an ellipsis.
pub fn shortened(label: &str) -> String {
    match label.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}…", &label[..end]),
        None => label.to_owned(),
    }
}

/// A generous guess at the width of the shortened label, since the reader's font is unknown.
pub fn width_px(label: &str) -> f64 {
    let width_of = |character| if is_full_width(character) { FULL_WIDTH_PX } else { HALF_WIDTH_PX };
    shortened(label).chars().map(width_of).sum::<f64>().round()
}
