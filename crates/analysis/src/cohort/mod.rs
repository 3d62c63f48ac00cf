//! Whom a person's answers resemble, from as few items as possible.
//!
//! A trial table becomes a [`Cohort`]; [`fit`] turns that into a [`Model`], which places new people and gives the short
//! and adaptive tests. [`evaluate`] measures all of it on people held out, and [`paper_protocol`] as the paper does.
//! "The paper" is that of Zhu, Kastner and Satoh.
//!
//! | Word | Meaning |
//! |---|---|
//! | positive | In the group that is to be told from all the others. |
//! | sheet | One set of answers to the items. A person has one, or one for each replicate. |
//! | error | How wrong an answer is, from 0 to 1; NaN where there is no answer. |
//! | evidence | A method's score for a person, higher for the positive group. Calibration makes a probability of it. |
//! | reference | A person whom a model was fitted on. |
//! | place | Where a person lies on a model's two-dimensional map. |

mod accuracy;
mod calibration;
mod data;
mod embedding;
mod error;
mod fit;
mod groups;
mod identify;
mod model;
mod norms;
mod places;
mod settings;
mod shrunk;
mod train;
mod validation;

#[cfg(test)]
mod tests;

pub use accuracy::{Accuracy, Auc};
pub use data::{Choice, Cohort, Headcount, ItemAnswer};
pub use embedding::Loss;
pub use error::Error;
pub use fit::fit;
pub use identify::{Identification, Neighbour, Resembles};
pub use model::{FORMAT, Model, Reference};
pub use settings::{FitMethod, FitSettings};
pub use validation::{
    AdaptiveAccuracy, AtLength, ComparedMethod, EmbeddingMaps, Evaluation, EvaluationPlan, HeldOutPerson, MappedPerson,
    MethodScore, PaperEvaluation, PaperRow, evaluate, maps, paper_protocol,
};
