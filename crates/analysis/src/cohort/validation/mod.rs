//! How well the methods do: on whole people held out, and under the paper's own protocol.
//!
//! [`held_out`] draws the folds and sums up what [`fold`] measures on each, beside the [`baselines`].

mod baselines;
mod evaluation;
mod fold;
mod held_out;
mod maps;
mod methods;
mod paper;
#[cfg(test)]
mod tests;

pub use evaluation::{AdaptiveAccuracy, AtLength, Evaluation, HeldOutPerson, MethodScore};
pub use held_out::{EvaluationPlan, evaluate};
pub use maps::{EmbeddingMaps, MappedPerson, maps};
pub use methods::ComparedMethod;
pub use paper::{PaperEvaluation, PaperRow, paper_protocol};
