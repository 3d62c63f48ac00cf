//! The list of formats. Each has a file of its own here.

mod bids;
mod csv;
mod redcap;
mod xlsx;

use super::exporter::Format;
use serde::{Deserialize, Deserializer, de};

/// A new format adds its constant here. The command line and requests then know it by its name.
pub const FORMATS: &[Format] = &[Format::CSV, Format::XLSX, Format::BIDS, Format::REDCAP];

impl<'de> Deserialize<'de> for Format {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Format, D::Error> {
        let name = String::deserialize(deserializer)?;
        let format = FORMATS.iter().find(|format| format.name == name);
        format.copied().ok_or_else(|| de::Error::custom(format!("there is no export format {name:?}")))
    }
}
