//! Makes detectors that answer as each participant did, and tests them on a form.

use crate::error::{Error, Result};
use crate::fields::{path_as_text, usual_seed};
use crate::job::{Job, Stage, Watcher};
use pareido_analysis::comparable::some_of;
use pareido_core::fidelity::Fidelity;
use pareido_core::seed::Seed;
use pareido_core::table::TrialTable;
use pareido_neural::compute::Compute;
use pareido_neural::detector::Detector;
use pareido_neural::emulation::{Backbone, Emulator, Method, Setup};
use pareido_neural::finder::FaceFinder;
use pareido_neural::schedule::Schedule;
use pareido_stimuli::faces::Faces;
use pareido_stimuli::form::Form;
use pareido_stimuli::pattern::{self, Augmentation, ParticipantPatterns, PictureMaker, TEST_ITEMS};
use pareido_workflow::Study;
use pareido_workflow::guard::sparing_answers;
use pareido_workflow::locks::Moment;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const FINE_TUNING_BATCH: usize = 8;
const FINE_TUNING_RATE: f32 = 3e-3;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Emulate {
    pub study: PathBuf,
    #[serde(default)]
    pub settings: EmulationSettings,
    #[serde(default = "usual_seed")]
    pub seed: Seed,
    /// The trial table to write.
    pub output: PathBuf,
    #[serde(default)]
    pub force: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EmulationSettings {
    /// The study's form to test on. It is made if it is absent, and never changed afterwards.
    pub form: String,
    /// Pictures in the form, if it has to be made.
    pub items: usize,
    /// The ids of the people to emulate. With none, everyone.
    pub participants: Vec<String>,
    pub method: MethodName,
    /// Detectors for each person.
    pub replicates: usize,
    /// The healthy detector. With none, the built-in one.
    pub weights: Option<PathBuf>,
    /// For `prototype`: the network that matches patterns. With none, the built-in one.
    pub backbone: Option<PathBuf>,
    /// For `fine-tune`: training steps for each replicate.
    pub steps: usize,
    pub augmentation: Augmentation,
    /// A folder of portraits, or a face model. With none, the built-in model.
    pub faces: Option<PathBuf>,
}

impl Default for EmulationSettings {
    fn default() -> EmulationSettings {
        EmulationSettings {
            form: "emulation".into(),
            items: TEST_ITEMS,
            participants: Vec::new(),
            method: MethodName::Prototype,
            replicates: 50,
            weights: None,
            backbone: None,
            steps: 300,
            augmentation: Augmentation::default(),
            faces: None,
        }
    }
}

/// [`Method`] describes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MethodName {
    Prototype,
    FineTune,
}

#[derive(Serialize)]
pub struct Emulated {
    #[serde(serialize_with = "path_as_text")]
    pub table: PathBuf,
    #[serde(flatten)]
    pub outcome: EmulationOutcome,
}

#[derive(Serialize)]
pub struct EmulationOutcome {
    /// Each replicate's answer to each picture.
    #[serde(skip)]
    pub answers: TrialTable,
    pub form: String,
    pub items: usize,
    pub method: MethodName,
    pub replicates: usize,
    /// People × replicates.
    pub models: usize,
    pub simulated: bool,
    pub augmentation: Augmentation,
    /// The mean over the people with patterns.
    pub fidelity: Fidelity,
    pub participants: Vec<EmulatedPerson>,
    /// The ids of those who saw false faces and marked none in noise.
    pub left_out: Vec<String>,
}

impl EmulationOutcome {
    /// How many people the fidelity rests on.
    pub fn with_patterns(&self) -> usize {
        self.participants.iter().filter(|person| person.patterns > 0).count()
    }
}

#[derive(Serialize)]
pub struct EmulatedPerson {
    pub participant: String,
    pub patterns: usize,
    /// `None` for someone with no patterns.
    pub fidelity: Option<Fidelity>,
}

impl Job for Emulate {
    type Output = Emulated;

    fn run(&self, watcher: &dyn Watcher) -> Result<Emulated> {
        let existing = sparing_answers(self.force);
        existing.check(&self.output)?;
        let study = Study::open(&self.study)?;
        let read_at = study.moment()?;
        let outcome = self.settings.emulate(&study, read_at, self.seed, watcher)?;
        let write = || Ok(pareido_study::tables::write_csv(&outcome.answers, &self.output, existing)?);
        study.write_as_of(read_at, write)?;
        Ok(Emulated { table: self.output.clone(), outcome })
    }
}

/// Those who were asked for.
struct Chosen {
    people: Vec<ParticipantPatterns>,
    left_out: Vec<String>,
}

impl EmulationSettings {
    /// From a study's marks, as they are after `read_at`, to its people's emulations.
    pub(crate) fn emulate(
        &self,
        study: &Study,
        read_at: Moment,
        seed: Seed,
        watcher: &dyn Watcher,
    ) -> Result<EmulationOutcome> {
        let emulator = self.emulator(seed)?;
        let everyone = participants_of(study)?;
        let Chosen { people, left_out } = self.choose(&everyone, watcher)?;
        emulator.check(people.len(), self.items)?;
        let form = self.test_form(study, read_at, &emulator.setup, &everyone, watcher)?;
        let emulation = emulator.emulate(&people, &everyone, &form, &watcher.progress(Stage::Emulating))?;

        let mut participants = Vec::new();
        for (person, fidelity) in people.into_iter().zip(emulation.fidelity_by_person) {
            participants.push(EmulatedPerson {
                participant: person.participant,
                patterns: person.patterns.len(),
                fidelity,
            });
        }
        Ok(EmulationOutcome {
            form: self.form.clone(),
            items: form.manifest.scored_items().count(),
            method: self.method,
            replicates: self.replicates,
            models: participants.len() * self.replicates,
            simulated: emulation.table.simulated,
            augmentation: self.augmentation,
            fidelity: emulation.fidelity,
            participants,
            left_out,
            answers: emulation.table,
        })
    }

    fn emulator(&self, seed: Seed) -> Result<Emulator> {
        let maker = PictureMaker::new(Faces::open(self.faces.as_deref())?, self.augmentation);
        let weights = self.weights.as_deref();
        let compute = Compute::default();
        let method = match self.method {
            MethodName::Prototype => Method::Prototype {
                healthy: FaceFinder::open(weights, &compute)?,
                backbone: Backbone::open(self.backbone.as_deref())?,
            },
            MethodName::FineTune => Method::FineTune {
                healthy: Detector::open(weights, &compute)?,
                schedule: Schedule { steps: self.steps, batch: FINE_TUNING_BATCH, rate: FINE_TUNING_RATE }.checked()?,
            },
        };
        Ok(Emulator { method, setup: Setup { maker, replicates: self.replicates, seed } })
    }

    /// Someone who cannot be emulated is left out with a note, unless they were named or nobody else remains.
    fn choose(&self, everyone: &[ParticipantPatterns], watcher: &dyn Watcher) -> Result<Chosen> {
        for id in &self.participants {
            if !everyone.iter().any(|person| person.participant == *id) {
                return Err(Error::Refused(format!("the study has no answers from {id:?}")));
            }
        }
        let is_everyone = self.participants.is_empty();
        let mut chosen = Chosen { people: Vec::new(), left_out: Vec::new() };
        for person in everyone.iter().filter(|person| is_everyone || self.participants.contains(&person.participant)) {
            if person.can_be_emulated() {
                chosen.people.push(person.clone());
            } else {
                chosen.left_out.push(person.participant.clone());
            }
        }

        if !chosen.left_out.is_empty() {
            let reason = format!(
                "{} saw false faces but marked none in noise, so there is nothing to emulate them from; if the marks are \
                 in a table, import it again with its _marks.csv beside it",
                some_of(chosen.left_out.iter().map(String::as_str))
            );
            if !is_everyone || chosen.people.is_empty() {
                return Err(Error::Refused(reason));
            }
            watcher.note(&format!("note: left out {}: {reason}", chosen.left_out.len()));
        }
        Ok(chosen)
    }

    /// The study's form of that name, which is first made from everyone's patterns if there is none.
    fn test_form(
        &self,
        study: &Study,
        read_at: Moment,
        setup: &Setup,
        everyone: &[ParticipantPatterns],
        watcher: &dyn Watcher,
    ) -> Result<Form> {
        if !study.form_names()?.contains(&self.form) {
            let seed = setup.seed.named("test form").named(&self.form);
            let plan = pattern::test_form(&setup.maker, everyone, self.items, seed)?;
            study.add_pattern_form(&self.form, read_at, &plan, &watcher.progress(Stage::MakingTestForm))?;
        }
        Ok(study.form(&self.form)?)
    }
}

fn participants_of(study: &Study) -> Result<Vec<ParticipantPatterns>> {
    let answers = study.trial_table()?;
    if answers.is_empty() {
        let message = "the study has no answers yet; test someone, or add people with [[job: simulate]]";
        return Err(Error::Refused(message.into()));
    }
    Ok(pattern::extract(&answers, &study.readable_forms()?)?)
}
