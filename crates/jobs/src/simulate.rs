//! Adds simulated people to a study, flagged as such.

use crate::error::Result;
use crate::fields::usual_seed;
use crate::job::{Job, Stage, Watcher};
use pareido_core::seed::Seed;
use pareido_workflow::Study;
use pareido_workflow::simulate::{Simulated, Simulation};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Simulate {
    /// One that holds real people is refused.
    pub study: PathBuf,
    #[serde(default)]
    pub simulation: Simulation,
    #[serde(default = "usual_seed")]
    pub seed: Seed,
}

impl Job for Simulate {
    type Output = Simulated;

    fn run(&self, watcher: &dyn Watcher) -> Result<Simulated> {
        let study = Study::open(&self.study)?;
        Ok(self.simulation.run(&study, self.seed, &watcher.progress(Stage::TestingSimulatedPeople))?)
    }
}
