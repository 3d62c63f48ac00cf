//! Matrices that are stored row by row.

mod transpose;
mod view;

pub use transpose::transpose_each;
pub use view::{MatrixMut, MatrixRef, span, strided};
