//! The settings that make a face more or less plain.

use crate::psychometric::LevelScale;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DialKind {
    /// How strongly a face is planted, from 0 to 1.
    Power,
    /// The weight of the cycle-consistency loss with which a generator was trained.
    Lambda,
}

impl DialKind {
    pub const ALL: [DialKind; 2] = [DialKind::Power, DialKind::Lambda];

    /// Its column in a trial table.
    pub const fn name(self) -> &'static str {
        match self {
            DialKind::Power => "power",
            DialKind::Lambda => "lambda",
        }
    }

    /// The scale on which its curves are fitted.
    pub fn scale(self) -> LevelScale {
        match self {
            DialKind::Power => LevelScale::Linear,
            DialKind::Lambda => LevelScale::Log,
        }
    }

    /// Where the dial ends, given the lowest and highest levels tested. Another tool's `power` may pass 0 or 1, and
    /// then has no known end on that side.
    pub(crate) fn limits(self, [lowest, highest]: [f64; 2]) -> [f64; 2] {
        let least = if lowest >= 0.0 { 0.0 } else { f64::NEG_INFINITY };
        let most = if self == DialKind::Power && highest <= 1.0 { 1.0 } else { f64::INFINITY };
        [least, most]
    }
}
