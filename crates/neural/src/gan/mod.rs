//! Pareidolia stimuli from CycleGAN (Endo, chapters 4 and 5; Zhu, Park, Isola and Efros 2017).
//!
//! Domain A, "face", holds eyes and mouths with the head taken away. Domain B, "scene", holds natural scenes.

mod compact;
mod error;
mod generate;
mod generator;
mod history;
mod lineup;
mod planes;
mod players;
mod preview;
mod run;
mod settings;
mod thesis;
mod train;
mod trainer;

pub use error::Error;
pub use generate::{Design, Generated};
pub use generator::Generator;
pub use history::History;
pub use preview::Preview;
pub use run::{Run, Status};
pub use settings::{Job, Recipe, Settings};
pub use train::{Checkpoint, Training};
