//! Forms: pictures with a manifest, in memory or in a folder. A form's pictures never change.
//!
//! Each kind of stimulus is a [`Design`], which gives a [`FormPlan`]. The plan draws the items one by one, into memory
//! or into a folder, and the result is a [`Form`].

mod design;
mod draft;
mod pictures;
mod plan;
mod rules;
#[cfg(test)]
mod tests;

pub use design::{Design, Inputs};
pub use draft::{Depicts, Draft};
pub use pictures::{CONTACT_SHEET, Form, MANIFEST};
pub use plan::{FormPlan, NewForm};
pub use rules::MAX_ITEMS;
pub(crate) use rules::has_size;
