//! The powers at which faces are planted, and whether people's answers vouch for them.

use crate::Error;
use pareido_core::fields::check_range;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Dial {
    /// From 0, no face, to 1.
    pub powers: Vec<f32>,
    #[serde(rename = "dial")]
    pub standing: Standing,
    /// The fit that the powers came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibration: Option<serde_json::Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    /// More power is more face, but how many people see it is unknown.
    Nominal,
    /// Chosen from a fit to real people's answers.
    Calibrated,
}

impl Default for Dial {
    /// The whole face.
    fn default() -> Dial {
        Dial::nominal(vec![1.0])
    }
}

impl Dial {
    pub fn nominal(powers: Vec<f32>) -> Dial {
        Dial { powers, standing: Standing::Nominal, calibration: None }
    }

    pub fn check(&self) -> Result<(), Error> {
        Error::check_derived("the number of powers", self.powers.len(), 1..=101)?;
        for &power in &self.powers {
            check_range("powers", power, 0.0..=1.0)?;
        }
        Ok(())
    }
}
