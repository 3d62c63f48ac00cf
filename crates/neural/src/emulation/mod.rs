//! Detectors that answer as each participant did (Zhu, Kastner and Satoh, section 3.1).
//!
//! Each person gets several replicates, which find planted faces and that person's patterns. The paper fine-tunes a
//! detector for each ([`Method::FineTune`]); [`Method::Prototype`] is ours. The paper does not check that its models
//! do what they were taught; here every run measures that on fresh pictures.

mod alignment;
mod backbone;
mod backbone_training;
mod fine_tune;
mod panel;
mod probes;
mod prototype;
mod replicates;

use crate::detector::Detector;
use crate::finder::FaceFinder;
use crate::schedule::Schedule;
pub use backbone::Backbone;
pub use backbone_training::BackboneTrainer;
use fine_tune::FineTuning;
use panel::EmulatedPanel;
use pareido_core::Progress;
use pareido_core::fidelity::Fidelity;
use pareido_core::table::TrialTable;
use pareido_stimuli::Error;
use pareido_stimuli::form::Form;
use pareido_stimuli::observer::give_form;
use pareido_stimuli::pattern::ParticipantPatterns;
use prototype::Prototypes;
use replicates::Replicates;
pub use replicates::Setup;

/// People × replicates × pictures. The table takes about 80 bytes a row.
pub const MAX_ROWS: usize = 50_000_000;

pub enum Method {
    /// The healthy detector as it is, and beside it a search for the person's patterns.
    Prototype { healthy: FaceFinder, backbone: Backbone },
    /// A healthy SSD, trained further for each replicate.
    FineTune { healthy: Detector, schedule: Schedule },
}

pub struct Emulator {
    pub method: Method,
    pub setup: Setup,
}

pub struct Emulation {
    /// Each replicate's answer to each picture. The first replicate's detections are kept as marks.
    pub table: TrialTable,
    /// The mean over the people with patterns.
    pub fidelity: Fidelity,
    /// For each person, in order; `None` for those with no patterns.
    pub fidelity_by_person: Vec<Option<Fidelity>>,
}

impl Emulator {
    /// Refuses work that is too large, before any is done.
    pub fn check(&self, people: usize, pictures: usize) -> Result<(), Error> {
        Error::check_derived("the number of replicates", self.setup.replicates, 1..=1000)?;
        let rows = (people * self.setup.replicates).saturating_mul(pictures);
        Error::check_derived("people × replicates × pictures", rows, 1..=MAX_ROWS)
    }

    /// Tests the replicates of `people` on a form. Fine-tuning takes its negatives from the patterns of `everyone`.
    pub fn emulate(
        &self,
        people: &[ParticipantPatterns],
        everyone: &[ParticipantPatterns],
        form: &Form,
        progress: Progress,
    ) -> Result<Emulation, Error> {
        self.check(people.len(), form.manifest.scored_items().count())?;
        match &self.method {
            Method::Prototype { healthy, backbone } => {
                self.test(Prototypes::new(&self.setup, healthy, backbone)?, people, form, progress)
            }
            Method::FineTune { healthy, schedule } => {
                self.test(FineTuning::new(&self.setup, healthy, *schedule, everyone), people, form, progress)
            }
        }
    }

    fn test(
        &self,
        method: impl Replicates,
        people: &[ParticipantPatterns],
        form: &Form,
        progress: Progress,
    ) -> Result<Emulation, Error> {
        let mut panel = EmulatedPanel { method, setup: &self.setup, people, progress, fidelity_by_person: Vec::new() };
        let table = give_form(form, None, &mut panel, progress)?;
        let measured: Vec<Fidelity> = panel.fidelity_by_person.iter().flatten().copied().collect();
        Ok(Emulation { table, fidelity: Fidelity::mean(&measured), fidelity_by_person: panel.fidelity_by_person })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::Compute;
    use pareido_core::NO_PROGRESS;
    use pareido_core::seed::Seed;
    use pareido_core::table::Trial;
    use pareido_stimuli::faces::Faces;
    use pareido_stimuli::form::{Design, Inputs};
    use pareido_stimuli::noise_form::NoiseForm;
    use pareido_stimuli::pattern::{Augmentation, PictureMaker, extract};

    #[test]
    fn the_emulations_of_simulated_people_are_flagged_as_simulated() {
        let design = NoiseForm { items: 2, ..NoiseForm::default() };
        let form = design.plan(&Inputs::default(), Seed(1)).unwrap().make(NO_PROGRESS).unwrap().form;
        let setup = Setup {
            maker: PictureMaker::new(Faces::open(None).unwrap(), Augmentation::default()),
            replicates: 1,
            seed: Seed(1),
        };
        let healthy = FaceFinder::open(None, &Compute::default()).unwrap();
        let emulator =
            Emulator { method: Method::Prototype { healthy, backbone: Backbone::open(None).unwrap() }, setup };
        for simulated in [true, false] {
            let mut answers = TrialTable::default().with_simulated(simulated);
            answers.push(Trial { participant: "P1", ..Trial::default() }, []).unwrap();
            let people = extract(&answers, &[]).unwrap();
            assert_eq!(emulator.emulate(&people, &people, &form, NO_PROGRESS).unwrap().table.simulated, simulated);
        }
    }
}
