//! Whom a person's answers resemble, from as few items as possible.
//!
//! A trial table becomes a [`Cohort`]; [`fit`] turns that into a [`Model`], which places new people and gives the short
//! and adaptive tests. [`evaluate`] measures all of it on people held out, and [`paper_protocol`] as the paper does.

mod calibration;
mod data;
mod embedding;
mod error;
mod fit;
mod identify;
mod model;
mod norms;
mod shrunk;
mod validation;

#[cfg(test)]
mod tests;

pub use data::{Answer, Choice, Cohort, People};
pub use embedding::Loss;
pub use error::Error;
pub use fit::{Method, Settings, fit};
pub use identify::{Identification, Neighbour, Resembles};
pub use model::{FORMAT, Model, Reference};
pub use validation::{
    Accuracy, Adaptive, AtLength, Auc, Evaluation, HeldOut, PaperEvaluation, PaperRow, Placed, Plan, Rival, Scored,
    evaluate, maps, paper_protocol,
};
