//! Pareidolia stimuli from CycleGAN (Endo, chapters 4 and 5; Zhu, Park, Isola and Efros 2017).
//!
//! Domain A, "face", holds eyes and mouths with the head taken away. Domain B, "scene", holds natural scenes.
//!
//! A [`Run`] is a folder of generators that share [`TrainingSettings`], one for each [`SweepPoint`]. [`Training`] trains one of
//! them by its [`Recipe`], whose step is in `thesis/trainer.rs` or `compact/trainer.rs`. A [`GanForm`] makes a form with
//! the trained [`Generator`]s.

mod checkpoint;
mod compact;
mod error;
mod estimate;
mod generate;
mod generator;
mod history;
mod lineup;
mod loss;
mod networks;
mod preview;
mod recipe;
mod run;
mod settings;
mod sweep;
mod tensors;
mod thesis;
mod train;
mod trainer;

pub use error::Error;
pub use generate::GanForm;
pub use generator::Generator;
pub use history::History;
pub use preview::Preview;
pub use recipe::Recipe;
pub use run::{Run, TrainingStatus};
pub use settings::TrainingSettings;
pub use sweep::SweepPoint;
pub use train::{Checkpoint, Training};
