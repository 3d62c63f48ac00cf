//! What follows a convolution: `y = activation((z - mean) / deviation * scale + bias)`, and its gradients.
//!
//! All of it works on *pieces* of maps, which are whole pixels, so that it can run while a piece is in the cache.

mod affine;
mod groups;
mod moments;
mod norm_backward;
mod per_channel;

pub use affine::{Addend, Affine, NORM_EPSILON, Standardisation};
pub use groups::{NormGroups, PieceResults};
pub use moments::{Moments, NormStatistics};
pub use norm_backward::NormBackward;
pub use per_channel::Operand;
