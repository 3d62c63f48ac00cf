//! Simulated people, who look at a picture with templates and a criterion of their own and mark what they see.
//!
//! They know nothing of a picture but its pixels, and share no code or weights with the detector. They are a way to
//! exercise the method, not a model of disease: each group is defined only by how often its members err.

mod group;
mod panel;
mod person;
mod search;

pub use group::Group;
pub use panel::SimulatedPanel;
pub use person::SimulatedPerson;
