//! Works a motif into one piece of a photograph.
//!
//! A *change* is a field of luminance to add to the piece. `shading.rs` finds the change that draws the face. It is
//! then made softer and fainter, as far as is needed to leave the piece with no more fine detail than it had.

mod piece;
mod shading;

use crate::field::Field;
use piece::Piece;
use shading::face_shading;

/// The blurs that are tried in turn on a face that leaves too much detail, and the one that is used if none will do.
const SOFTENINGS_PX: [f32; 5] = [0.0, 0.8, 1.5, 2.3, 3.4];
const MOST_SOFTENING_PX: f32 = 5.0;
/// The gains that are tried in turn where even the most softening is not enough, and the one that is used if none will
/// do.
const GAINS: [f32; 5] = [1.0, 0.85, 0.7, 0.58, 0.48];
const LEAST_GAIN: f32 = 0.4;
/// Detail is what a blur removes. It is measured with each of these.
const FINE_DETAIL_PX: f32 = 1.0;
const COARSE_DETAIL_PX: f32 = 2.0;

/// `colour` and `motif` fill a region's bounding box. Nothing changes outside the region.
pub fn work(colour: &[Field; 3], motif: &Field, power: f32) -> [Field; 3] {
    let piece = Piece::new(colour);
    let gain = highest_gain(&piece, motif);
    let wanted = face_shading(&piece.tone, motif, &piece.window, power).map(|change| gain * change);
    piece.changed(&least_softened(&piece, &wanted))
}

/// It is found at full power and used at every power, so that the face still grows all the way along the dial.
fn highest_gain(piece: &Piece, motif: &Field) -> f32 {
    let at_full_power = face_shading(&piece.tone, motif, &piece.window, 1.0);
    let softest = piece.softened(&at_full_power, MOST_SOFTENING_PX);
    for gain in GAINS {
        if piece.keeps_detail(&softest.map(|change| gain * change), &[COARSE_DETAIL_PX]) {
            return gain;
        }
    }
    LEAST_GAIN
}

/// The wanted change, blurred as little as it can be, and with the piece's own detail put back.
fn least_softened(piece: &Piece, wanted: &Field) -> Field {
    for sigma_px in SOFTENINGS_PX {
        let change = piece.restored(piece.softened(wanted, sigma_px));
        if piece.keeps_detail(&change, &[FINE_DETAIL_PX, COARSE_DETAIL_PX]) {
            return change;
        }
    }
    piece.restored(piece.softened(wanted, MOST_SOFTENING_PX))
}
