//! Convolution as matrix products over bands of rows, for any kernel and stride.
//!
//! Each output pixel is one row of the product. Its *patch*, the inputs under the kernel, is the row of the left
//! operand, and the weights are the right operand.
//!
//! A convolution *gathers*, and its adjoint *scatters*. A transposed convolution is a scatter, and so is the gradient
//! of an ordinary one's input. Seen from the output's side, a scatter is `stride²` interleaved gathers, or *phases*,
//! each with a part of the kernel. So one loop does both, and multiplies no inserted zeros.
//!
//! | File | Job |
//! |---|---|
//! | `backward` | Both gradients, in terms of `convolution` and `correlation` |
//! | `convolution` | The loop over bands and phases |
//! | `correlation` | The sums over pixels that make a weight gradient |
//! | `patches` | A band's padded input, and where each patch lies in it |
//! | `weights` | The weights of each phase, as panels |
//! | `spread` | A variant for few output channels |
//! | `layout`, `geometry` | Which inputs each output reads, in the plane and along one axis |

mod backward;
mod convolution;
mod correlation;
mod geometry;
mod layout;
mod patches;
mod spread;
mod weights;

pub use backward::{input_gradient, weight_gradient};
pub use convolution::Direct;
pub use layout::DirectLayout;
