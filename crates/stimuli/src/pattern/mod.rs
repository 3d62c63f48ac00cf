//! Patterns: pieces of noise that someone marked as a face, and their pasting into fresh noise (Zhu, Kastner and Satoh,
//! section 3.1).
//!
//! The paper does not say how a pattern is pasted. Ours is mixed in before thresholding, as a face is, so that no seam
//! gives it away; its signed distance to the nearest edge stands in for the field that it was thresholded from.

mod cut;
mod extract;
mod pictures;
mod test_form;
mod view;

pub use cut::{Pattern, RADII, RADIUS, Source};
pub use extract::{ParticipantPatterns, extract};
pub use pictures::{Insert, PictureMaker, unmarked_patterns};
pub use test_form::{TEST_ITEMS, test_form};
pub use view::{Augmentation, MAX_SCALE, PatternView};
