//! How well the detectors that emulate people do what they were taught.

use serde::Serialize;

/// The share of fresh pictures on which replicates report a face, by what the picture holds. It is NaN, and null in
/// JSON, when nobody has patterns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Fidelity {
    /// One of the person's patterns.
    pub own: f64,
    /// A piece of noise that nobody marked, pasted the same way.
    pub unmarked: f64,
    pub blank: f64,
    /// A planted face.
    pub faces: f64,
}

impl Fidelity {
    pub fn mean(people: &[Fidelity]) -> Fidelity {
        let mean_of = |share: fn(&Fidelity) -> f64| people.iter().map(share).sum::<f64>() / people.len() as f64;
        Fidelity {
            own: mean_of(|person| person.own),
            unmarked: mean_of(|person| person.unmarked),
            blank: mean_of(|person| person.blank),
            faces: mean_of(|person| person.faces),
        }
    }
}
