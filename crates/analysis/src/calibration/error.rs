//! Why a calibration gives no level. In each message, "it" is the calibration.

use super::dial::DialKind;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(
        "it has no `{}` curve of {}; it has {}. Calibrate on a form of that kind, or choose one with [[curve]]",
        wanted.name, wanted.dial.name(), list(found)
    )]
    NoCurve { wanted: CurveName, found: Vec<CurveName> },
    #[error("it has several curves that fit: {}; choose one with [[curve]]", list(.0))]
    Several(Vec<CurveName>),
    #[error(
        "over the levels that were tested, the face was seen by {:.0}% to {:.0}%; \
         ask for a [[seen]] between those, or test a wider range",
        100.0 * seen_at_lowest, 100.0 * seen_at_highest
    )]
    OutOfReach { seen_at_lowest: f64, seen_at_highest: f64 },
}

/// What tells the curves of a calibration apart.
#[derive(Clone, Debug, PartialEq)]
pub struct CurveName {
    pub name: String,
    pub dial: DialKind,
}

fn list(curves: &[CurveName]) -> String {
    let names: Vec<String> = curves.iter().map(|curve| format!("`{}` ({})", curve.name, curve.dial.name())).collect();
    names.join(", ")
}
