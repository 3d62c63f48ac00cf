//! The default method: a count of errors that leaves equal weights only as far as the data allow.
//!
//! None of it is in the paper, whose free weights overfit a cohort of real people. Its steps, in order:
//!
//! | File | Step |
//! |---|---|
//! | [`items`] | Each item's mean error and variance |
//! | [`traits`] | Each person's counts of errors, and three uncorrelated traits |
//! | [`departures`] | How far each item departs from the plain count along each trait, shrunk by [`shrinkage`] |
//! | [`estimate`] | From those, each item's term in a linear discriminant |
//! | [`evidence`] | A person's log likelihood ratio, one answer at a time |
//! | [`order`], [`ranking`] | Which items to ask first, and whether to use ratings |
//! | [`tuning`] | On inner folds: how much of the departures to keep, and how many items |
//! | [`discriminant`], [`stopping`] | The stored short test, and when its adaptive version stops |

mod departures;
mod discriminant;
mod estimate;
mod evidence;
mod items;
mod order;
mod ranking;
mod shrinkage;
mod stopping;
mod traits;
mod tuning;

pub use discriminant::Discriminant;
pub use ranking::{EvidencePath, Ranking};
pub use stopping::set_stopping_rule;
pub use tuning::tune;
