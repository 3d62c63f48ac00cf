//! The powers at which faces are planted, and whether people's answers vouch for them.

use crate::Error;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Dial {
    /// From 0, no face, to 1.
    pub powers: Vec<f32>,
    #[serde(rename = "dial")]
    pub standing: Standing,
    /// The fit that the powers came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibration: Option<serde_json::Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// More power is more face, but how many people see it is unknown.
    Nominal,
    /// Chosen from a fit to real people's answers.
    Calibrated,
}

impl Dial {
    pub fn nominal(powers: Vec<f32>) -> Dial {
        Dial { powers, standing: Standing::Nominal, calibration: None }
    }

    pub fn check(&self) -> Result<(), Error> {
        Error::unless_within("the number of powers", self.powers.len(), 1..=101)?;
        self.powers.iter().try_for_each(|&power| Error::unless_within("--power", power, 0.0..=1.0))
    }
}
