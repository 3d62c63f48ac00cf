//! The jobs that both a command and a page do.

pub mod analysis;
mod backup;
pub mod booklet;
pub mod catalogue;
mod chores;
pub mod data;
mod declined;
pub mod derived;
mod details;
pub mod edit;
mod error;
pub mod export;
mod folder;
pub mod guard;
mod import;
pub mod locks;
pub mod method_report;
pub mod models;
pub mod opening;
mod participant_report;
mod pattern_forms;
pub mod people;
pub mod sessions;
mod shelf;
pub mod simulate;
pub mod study;
mod thumbnail;
pub mod upload;
pub mod visit;

pub use declined::Declined;
pub use error::{Error, Result};
pub use folder::MAX_NAME_CHARS;
pub use sessions::new_secret;
pub use study::Study;
