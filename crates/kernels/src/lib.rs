//! Tuned CPU convolution on slices: one fused [`Layer`], its gradients, and Adam's update.
//!
//! Maps are `[pictures, rows, columns, channels]`. Work is divided by shape alone and sums are taken in a fixed order,
//! so results do not depend on the number of threads.
//!
//! | Module | Job |
//! |---|---|
//! | `layer`, `norm`, `elementwise` | The fused layer; its norm and activation, value by value |
//! | `filter` | Chooses an algorithm for a convolution and keeps its rearranged weights |
//! | `direct`, `winograd`, `depthwise` | The algorithms |
//! | `product`, `panel` | The matrix product under the first two, and its packed operands |
//! | `simd` | Chooses the instruction set; every loop is written once for all of them |

// Loops over small arrays of vectors count by index: with iterators, the arrays do not stay in registers.
#![allow(clippy::needless_range_loop)]

mod activation;
mod adam;
mod ahead;
mod buffers;
mod chain;
mod conv;
mod depthwise;
mod direct;
mod doubling;
mod elementwise;
mod filter;
mod formula;
mod layer;
mod maps;
mod matrix;
mod nearest;
mod norm;
mod panel;
mod pointwise;
mod product;
mod simd;
mod stage;
mod tasks;
#[cfg(test)]
mod tests;
mod winograd;

pub use adam::AdamStep;
pub use chain::{Chain, Gradients, Wanted};
pub use conv::{Activation, Conv, Kind, NORM_EPSILON, Padding};
pub use filter::Filter;
pub use layer::{Layer, Norm};
pub use maps::Maps;
pub use nearest::{Best, Queries};
pub use simd::Isa;
pub use stage::Stage;
pub use tasks::on_pool;
