//! Detectors that answer as each participant did (Zhu, Kastner and Satoh, section 3.1).
//!
//! Each person gets several replicates, which find planted faces and that person's patterns. The paper fine-tunes a
//! detector for each ([`Method::FineTune`]); [`Method::Prototype`] is ours. The paper does not check that its models
//! do what they were taught; here every run measures that on fresh pictures.

mod alignment;
mod backbone;
mod backbone_training;
mod fidelity;
mod fine_tune;
mod prototype;

use crate::detector::{Detection, Detector};
use crate::schedule::Schedule;
pub use backbone::Backbone;
pub use backbone_training::BackboneTrainer;
pub use fidelity::Fidelity;
use fidelity::Probes;
use pareido_core::geometry::Mark;
use pareido_core::manifest::Item;
use pareido_core::scoring::{Response, Score};
use pareido_core::seed::Seed;
use pareido_core::table::{Trial, TrialTable};
use pareido_core::{Progress, ticker};
use pareido_stimuli::Error;
use pareido_stimuli::form::Form;
use pareido_stimuli::pattern::{Maker, Marker};
use pareido_stimuli::picture::Picture;
use rayon::prelude::*;

/// People × replicates × pictures. The table takes about 80 bytes a row.
pub const MAX_ROWS: usize = 50_000_000;

pub enum Method {
    /// The healthy detector as it is, and beside it a search for the person's patterns.
    Prototype(Backbone),
    /// The healthy detector, trained further for each replicate.
    FineTune(Schedule),
}

pub struct Emulator<'a> {
    pub method: Method,
    pub healthy: Detector,
    /// Makes the pictures that replicates learn from and are checked on.
    pub maker: Maker<'a>,
    pub replicates: usize,
    pub seed: Seed,
}

pub struct Emulation {
    /// Each replicate's answer to each picture. The first replicate's detections are kept as marks.
    pub table: TrialTable,
    pub fidelity: Fidelity,
    /// For each person, in order; `None` for those with no patterns.
    pub fidelity_by_person: Vec<Option<Fidelity>>,
}

/// What one replicate found in each picture.
type Findings = Vec<Vec<Detection>>;

/// A way to make and run replicates.
trait Replicates: Sync {
    /// The work on a picture that is the same for every replicate.
    type Seen: Send + Sync;

    fn look(&self, picture: Picture) -> Self::Seen;

    /// Makes a replicate of the person, or of nobody, from each seed and shows it the pictures. Ticks as each is done.
    fn run(
        &self,
        person: Option<&Marker>,
        seeds: &[Seed],
        pictures: &[&Self::Seen],
        tick: &(dyn Fn() -> Result<(), pareido_core::Cancelled> + Sync),
    ) -> Result<Vec<Findings>, Error>;
}

impl Emulator<'_> {
    /// Refuses a job that is too large, before any work.
    pub fn check(&self, people: usize, pictures: usize) -> Result<(), Error> {
        Error::unless_within("the number of replicates", self.replicates, 1..=1000)?;
        let rows = (people * self.replicates).saturating_mul(pictures);
        Error::unless_within("people × replicates × pictures", rows, 1..=MAX_ROWS)
    }

    /// Tests the replicates of `people` on a form. Fine-tuning takes its negatives from the patterns of `everyone`.
    pub fn emulate(
        &self,
        people: &[Marker],
        everyone: &[Marker],
        form: &Form,
        progress: Progress,
    ) -> Result<Emulation, Error> {
        self.check(people.len(), form.manifest.scored_items().count())?;
        match &self.method {
            Method::Prototype(backbone) => {
                self.by(&prototype::Prototypes::new(self, backbone)?, people, form, progress)
            }
            Method::FineTune(schedule) => {
                self.by(&fine_tune::FineTuning::new(self, *schedule, everyone), people, form, progress)
            }
        }
    }

    fn by<R: Replicates>(
        &self,
        way: &R,
        people: &[Marker],
        form: &Form,
        progress: Progress,
    ) -> Result<Emulation, Error> {
        let items: Vec<&Item> = form.manifest.scored_items().collect();
        let look =
            |item: &&Item| form.picture(item).map(|picture| ((picture.width(), picture.height()), way.look(picture)));
        let (sizes, test): (Vec<_>, Vec<_>) = items.par_iter().map(look).collect::<Result<_, Error>>()?;
        let probes = Probes::new(self.maker, self.seed.named("fidelity"), |picture| way.look(picture))?;

        let with_patterns = people.iter().filter(|person| !person.patterns.is_empty()).count();
        let needs_healthy = with_patterns < people.len();
        let total = (with_patterns + usize::from(needs_healthy)) * self.replicates;
        let tick = ticker(progress, total);
        progress(0, total)?;
        let run = |person: Option<&Marker>, seed: Seed| -> Result<(Vec<Findings>, Option<Fidelity>), Error> {
            let patterns = person.map_or(&[][..], |person| &person.patterns);
            let own = probes.own(patterns, seed.named("fidelity"), |picture| way.look(picture))?;
            let pictures: Vec<&R::Seen> = test.iter().chain(probes.with(&own)).collect();
            let seeds: Vec<Seed> = (0..self.replicates).map(|index| seed.at(index)).collect();
            let mut findings = way.run(person, &seeds, &pictures, &tick)?;
            let on_probes: Vec<Findings> = findings.iter_mut().map(|found| found.split_off(test.len())).collect();
            Ok((findings, (!own.is_empty()).then(|| Fidelity::of(&on_probes))))
        };
        // Everyone who marked nothing is the same healthy detector.
        let healthy = if needs_healthy { run(None, self.seed.named("healthy"))?.0 } else { Vec::new() };

        let mut sheet = AnswerSheet { table: TrialTable::default(), form: form.name(), items, sizes };
        let mut fidelity_by_person = Vec::new();
        // A few people at a time, so that every core has work and only their findings are held.
        for group in people.chunks(4 * rayon::current_num_threads()) {
            let run_one = |person: &Marker| {
                let seed = self.seed.named("people").named(&person.participant);
                (!person.patterns.is_empty()).then(|| run(Some(person), seed)).transpose()
            };
            for (person, result) in group.iter().zip(group.par_iter().map(run_one).collect::<Result<Vec<_>, _>>()?) {
                sheet.add(person, result.as_ref().map_or(&healthy, |(findings, _)| findings));
                fidelity_by_person.push(result.and_then(|(_, fidelity)| fidelity));
            }
        }
        let simulated = people.iter().any(|person| person.simulated);
        let table = TrialTable { simulated, emulated: true, ..sheet.table };
        Ok(Emulation { table, fidelity: Fidelity::mean(&fidelity_by_person), fidelity_by_person })
    }
}

/// Writes findings down as answers.
struct AnswerSheet<'a> {
    table: TrialTable,
    form: String,
    items: Vec<&'a Item>,
    sizes: Vec<(u32, u32)>,
}

impl AnswerSheet<'_> {
    fn add(&mut self, person: &Marker, replicates: &[Findings]) {
        for (index, findings) in replicates.iter().enumerate() {
            let replicate = (index + 1).to_string();
            let session = Trial {
                participant: &person.participant,
                group: &person.group,
                form: &self.form,
                replicate: &replicate,
                ..Trial::default()
            };
            for ((item, &(width, height)), found) in self.items.iter().zip(&self.sizes).zip(findings) {
                let outlines = found.iter().map(|face| face.bounds.ellipse(width as usize, height as usize));
                let taps: Vec<Mark> = outlines.clone().map(|outline| Mark::Point(outline.centre())).collect();
                let response = if found.is_empty() { Response::No } else { Response::Yes };
                let trial = session.answering(item, response, Score::of_marks(item, &[], response, &taps));
                let row = self.table.push(trial, item.conditions.iter().map(|(name, value)| (&**name, &**value)));
                if index == 0 {
                    self.table.marks.extend(outlines.map(|outline| (row, Mark::Ellipse(outline))));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::Compute;
    use pareido_core::NO_PROGRESS;
    use pareido_files::Existing;
    use pareido_stimuli::faces::Faces;
    use pareido_stimuli::noise_form::NoiseForm;
    use pareido_stimuli::pattern::{Augmentation, extract};

    #[test]
    fn the_emulations_of_simulated_people_are_flagged_as_simulated() {
        let faces = Faces::open(None).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let settings = NoiseForm { items: 2, signal: 1, ..NoiseForm::default() };
        let form = settings.write(&faces, Seed(1), folder.path(), Existing::Refuse, NO_PROGRESS).unwrap();
        let emulator = Emulator {
            method: Method::Prototype(Backbone::open(None).unwrap()),
            healthy: Detector::open(None, &Compute::default()).unwrap(),
            maker: Maker::new(&faces, Augmentation::default()),
            replicates: 1,
            seed: Seed(1),
        };
        for simulated in [true, false] {
            let mut answers = TrialTable { simulated, ..TrialTable::default() };
            answers.push(Trial { participant: "P1", ..Trial::default() }, []);
            let people = extract(&answers, &[]).unwrap();
            assert_eq!(emulator.emulate(&people, &people, &form, NO_PROGRESS).unwrap().table.simulated, simulated);
        }
    }
}
