//! The jobs that both a command and a page do.

pub mod data;
mod error;
pub mod simulate;
pub mod study;
pub mod visit;

pub use error::{Error, Result};
pub use study::Study;
