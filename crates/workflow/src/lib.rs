//! The jobs that both a command and a page do.

pub mod analysis;
mod backup;
pub mod booklet;
pub mod catalogue;
pub mod data;
mod error;
pub mod export;
pub mod method_report;
pub mod models;
mod participant_report;
pub mod people;
pub mod sessions;
pub mod simulate;
pub mod study;
mod thumbnail;
pub mod upload;
pub mod visit;

pub use error::{Error, Result};
pub use sessions::new_secret;
pub use study::Study;
