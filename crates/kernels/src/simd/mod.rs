//! Vectors, and the instruction set that is chosen for them at run time.

// `dispatch!` names this module's functions wherever it is used.
pub(crate) mod isa;
mod vector;

pub use isa::Isa;
pub(crate) use isa::dispatch;
pub use vector::{MAX_LANES, Vector, Vectors, as_vectors, as_vectors_mut};
