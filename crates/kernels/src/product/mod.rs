//! The matrix product that does nearly all the arithmetic.
//!
//! The left operand is read where it lies, through tables of offsets, so the patches of a convolution are never copied
//! out. The right operand is cut into panels, which are as wide as the registers allow.

mod accumulate;
mod blocks;
mod format;
mod multiply;
mod operands;
#[cfg(target_arch = "x86_64")]
mod pairs;
mod panel;

pub use accumulate::accumulate_product;
pub use blocks::MAX_BLOCK_ROWS;
pub use format::{I16_ROW_LENGTH, NumberFormat, SQUARES_MARGIN, WORD_BYTES, pair_word, to_bf16, to_i16_lanes};
pub use multiply::{multiply, push_product};
pub use operands::{GridAxis, Left, Right, Target, UNITS_STEP, grid_offsets, word_offsets};
pub use panel::{Panel, PanelSize};
