//! Tuned CPU convolution on slices: a fused [`Chain`] of layers, its gradients, and Adam's update.
//!
//! Maps are `[pictures, rows, columns, channels]`. Work is divided by shape alone and sums are taken in a fixed order,
//! so results do not depend on the number of threads.
//!
//! | Module | Job |
//! |---|---|
//! | `chain`, `layer`, `stage` | Layers in a row; one layer; what it hands to the next, and gets back |
//! | `norm`, `moments`, `groups`, `activation`, `doubling` | What follows a convolution |
//! | `elementwise`, `formula` | Those steps as a pass of their own, or inside another loop |
//! | `filter` | Chooses an algorithm for a convolution and keeps its rearranged weights |
//! | `direct`, `winograd`, `pointwise`, `depthwise` | The algorithms |
//! | `product`, `panel`, `matrix` | The matrix product under the first three, and its operands |
//! | `maps`, `border` | Maps, stored or computed as they are read; their padding |
//! | `tasks`, `blank`, `buffers`, `ahead` | Threads; memory for results, and for scratch; the cache |
//! | `adam`, `nearest` | The optimiser's update; the search behind the `prototype` method |
//! | `simd` | Chooses the instruction set; every loop is written once for all of them |

// Loops over small arrays of vectors count by index: with iterators, the arrays do not stay in registers.
#![allow(clippy::needless_range_loop)]
#![deny(clippy::undocumented_unsafe_blocks)]

mod activation;
mod adam;
mod ahead;
mod blank;
mod border;
mod buffers;
mod chain;
mod conv;
mod depthwise;
mod direct;
mod doubling;
mod elementwise;
mod filter;
mod formula;
mod groups;
mod layer;
mod maps;
mod matrix;
mod moments;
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
