//! The thesis's recipe (Endo, sections 4.2 and 5.1), with the defaults of the implementation that it names.
//!
//! That implementation departs from the thesis's printed objective (Eq. 3.6) in two ways, and so do we: the adversarial
//! loss is least squares, not the log loss, and there is an identity loss at weight λ/2.

mod discriminator;
pub mod generator;
mod pool;
mod trainer;

pub use trainer::ThesisTrainer;
