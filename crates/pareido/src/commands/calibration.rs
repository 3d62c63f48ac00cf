//! The options that set a dial from people's answers, for every command that takes a power or a λ.

use pareido_jobs::calibration::Calibrate;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct CalibrationOption {
    /// Set the strength from people's answers, with a file from `analyze --calibration`
    #[arg(long, value_name = "FILE", requires = "seen")]
    calibration: Option<PathBuf>,
    /// The share of people who should see the face, such as 0.5, or a list of shares
    #[arg(long, value_name = "SHARE", value_delimiter = ',', value_parser = share, requires = "calibration")]
    seen: Vec<f64>,
    /// The curve to use, where the calibration has several
    #[arg(long, value_name = "NAME", requires = "calibration")]
    curve: Option<String>,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| *share > 0.0 && *share < 1.0).ok_or("give a share between 0 and 1, such as 0.5")
}

impl CalibrationOption {
    pub fn into_request(self) -> Option<Calibrate> {
        Some(Calibrate { file: self.calibration?, seen: self.seen, curve: self.curve })
    }
}
