//! Tuned CPU convolution on slices: a fused [`Chain`] of layers, its gradients, and Adam's update.
//!
//! Work is divided by shape alone and sums are taken in a fixed order, so results do not depend on the number of
//! threads.
//!
//! # Words
//!
//! | Word | Meaning |
//! |---|---|
//! | maps | A batch of feature maps, stored as `[picture, row, column, channel]` with channels fastest |
//! | line | A row of pixels, numbered through all the pictures of the batch |
//! | band | The lines that one task works on |
//! | `x`, `z`, `y` | A layer's input, its convolution's result, and its output |
//! | gradient | Of the loss. Unless named otherwise, with respect to the output of the step in hand |
//! | tap | One row and column of a kernel, or along one axis just a row or a column |
//! | vector, lane | One SIMD register, and one of its values |
//! | word | 32 bits of a matrix product's operand: one f32, or two 16-bit numbers |
//! | panel | As many columns of a matrix as a product keeps in registers |
//!
//! # Modules
//!
//! Each uses only modules that come after it in this table.
//!
//! | Module | Job |
//! |---|---|
//! | `adam`, `nearest` | The optimiser's update; the search behind the `prototype` method |
//! | `chain`, `layer`, `stage` | Layers in a row; one layer; what it hands to the next, and gets back |
//! | `norm`, `upsample` | What follows a convolution |
//! | `filter` | Chooses an algorithm for a convolution and keeps its rearranged weights |
//! | `direct`, `winograd`, `pointwise`, `depthwise` | The algorithms |
//! | `product`, `matrix` | The matrix product under the first three; views of matrices |
//! | `conv`, `border` | A convolution's settings; padding |
//! | `output`, `maps`, `shape` | Maps to write; maps to read, which may be computed as they are read |
//! | `formula`, `activation` | A norm and an activation on one vector, for use inside other loops |
//! | `sums`, `bands`, `tasks` | Partial sums; how work is cut up; threads |
//! | `blank`, `buffers`, `prefetch` | Memory for results, and for scratch; the cache |
//! | `simd` | Chooses the instruction set; every loop is written once for all of them |

// Loops over small arrays of vectors count by index: with iterators, the arrays do not stay in registers.
#![allow(clippy::needless_range_loop)]
#![deny(clippy::undocumented_unsafe_blocks)]

mod activation;
mod adam;
mod bands;
mod blank;
mod border;
mod buffers;
mod chain;
mod conv;
mod depthwise;
mod direct;
mod filter;
mod formula;
mod layer;
mod maps;
mod matrix;
mod nearest;
mod norm;
mod output;
mod pointwise;
mod prefetch;
mod product;
mod shape;
mod simd;
mod stage;
mod sums;
mod tasks;
#[cfg(test)]
mod tests;
mod upsample;
mod winograd;

pub use activation::Activation;
pub use adam::{AdamState, AdamStep};
pub use chain::{Chain, ChainGradients, LayerGradients, Wanted};
pub use conv::{Conv, ConvKind, PaddingMode};
pub use filter::Filter;
pub use layer::{FusedLayer, NormKind};
pub use maps::Maps;
pub use nearest::{Best, Queries};
pub use norm::{NORM_EPSILON, NormStatistics};
pub use simd::Isa;
pub use stage::Stage;
pub use tasks::on_pool;
