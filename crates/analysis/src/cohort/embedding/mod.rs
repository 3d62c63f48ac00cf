//! The paper's method (Zhu, Kastner and Satoh, section 3.2): `z = W n`, where `n` counts the faces reported in each
//! picture and `W` is trained with a contrastive loss. An `L₂,₁` penalty zeroes columns, and their pictures drop out.
//!
//! The paper gives no margin, λ or optimiser. Here the margin is 1, and λ is whatever leaves the wanted number of items
//! unless it is given. A missing answer stands at the item's mean. Large sets use a sample of their pairs.
//!
//! [`contrastive`] is the loss, [`fista`] minimises it, and [`training`] applies both to a cohort.

mod contrastive;
mod fista;
mod training;

pub use contrastive::Loss;
pub use fista::Sparsity;
pub use training::{Embedding, EmbeddingTrainer, PersonSheet, TRAINING_SHEETS, TrainedEmbedding};
