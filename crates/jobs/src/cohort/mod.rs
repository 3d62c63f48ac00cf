//! Telling one group from the others: measuring how well it can be done, fitting a model, and using one.

mod evaluate;
mod fit;
mod identify;
mod source;

pub use evaluate::{Evaluate, Evaluated, HeldOut, HeldOutResults};
pub use fit::{Fit, Fitted};
pub use identify::{Identified, Identify};
pub use source::CohortSource;
