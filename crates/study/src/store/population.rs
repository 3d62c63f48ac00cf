//! Whether a study's people are real, simulated or emulated.

use std::fmt;

/// The one kind of people that a study holds. The default is [`Population::REAL`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Population {
    pub simulated: bool,
    pub emulated: bool,
}

impl Population {
    /// Real people who answered for themselves.
    pub const REAL: Population = Population { simulated: false, emulated: false };
}

impl fmt::Display for Population {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match (self.simulated, self.emulated) {
            (false, false) => "real",
            (true, false) => "simulated",
            (false, true) => "emulated",
            (true, true) => "emulated simulated",
        })
    }
}
