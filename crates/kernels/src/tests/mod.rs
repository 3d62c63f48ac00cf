//! Every instruction set that this CPU has, against the definition of a convolution, on random odd shapes.
//!
//! The norms' gradients are checked in `pareido-neural`, against Burn's automatic differentiation. The tests for memory
//! checkers are in the crate's `tests/memory.rs`.

mod case;
mod chains;
mod convolutions;
pub mod cpu;
mod definition;
mod stale_memory;
