//! The paper's method: a detector is trained further, so that planted faces and one person's patterns are positives
//! and other people's patterns are not.
//!
//! The training set has 300 pictures for each person, for faces and for nothing, as the paper's has. Each is made from
//! its seed when it is needed. Ours hold three patterns or faces each, which teaches more in a step.

use super::{Emulator, Findings, Replicates};
use crate::detector::{Example, INPUT_HEIGHT, INPUT_WIDTH, Trainer};
use crate::schedule::Schedule;
use pareido_core::seed::Seed;
use pareido_stimuli::Error;
use pareido_stimuli::pattern::{Content, Maker, Marker};
use pareido_stimuli::picture::{self, Picture};
use rand::RngExt;
use rand::seq::{IndexedRandom, index};
use rayon::prelude::*;

const PICTURES_PER_SUBSET: usize = 300;
/// Each replicate learns from this many of a subset's pictures.
const PICTURES_PER_REPLICATE: usize = 270;
const CONTENTS_PER_PICTURE: usize = 3;
const THRESHOLD: f32 = 0.5;

pub(super) struct FineTuning<'a> {
    emulator: &'a Emulator<'a>,
    schedule: Schedule,
    /// Everyone who has patterns.
    markers: Vec<&'a Marker>,
}

impl<'a> FineTuning<'a> {
    pub fn new(emulator: &'a Emulator, schedule: Schedule, people: &'a [Marker]) -> FineTuning<'a> {
        FineTuning { emulator, schedule, markers: people.iter().filter(|person| !person.patterns.is_empty()).collect() }
    }

    /// One of the `allowed` pictures: 4 in 8 of the person's own, 2 of faces, and the rest of others' patterns or blank.
    fn example(&self, own: Option<&Marker>, allowed: &[usize], seed: Seed) -> Result<Example, Error> {
        let mut rng = seed.rng();
        let (eighth, index) = (rng.random_range(0..8), *allowed.choose(&mut rng).expect("some pictures"));
        let marker = match eighth {
            0..4 => own.or(self.markers.choose(&mut rng).copied()),
            4 => self.markers.choose(&mut rng).copied(),
            _ => None,
        };
        let set = self.emulator.seed.named("training set");
        let (subset, contents, are_positives) = match marker {
            Some(marker) => {
                let in_turn = marker.patterns.iter().cycle().skip(index * CONTENTS_PER_PICTURE % marker.patterns.len());
                let contents = in_turn.take(CONTENTS_PER_PICTURE).map(Content::Pattern).collect();
                let is_own = own.is_some_and(|own| own.participant == marker.participant);
                (set.named("people").named(&marker.participant), contents, is_own)
            }
            None if eighth < 7 => (set.named("faces"), vec![Content::Face; CONTENTS_PER_PICTURE], true),
            None => (set.named("blank"), Vec::new(), false),
        };
        let maker = Maker { height_px: INPUT_HEIGHT, ..self.emulator.maker };
        let (picture, regions) = maker.picture(&contents, subset.at(index))?;
        Ok(Example::new(picture, if are_positives { &regions } else { &[] }))
    }
}

impl Replicates for FineTuning<'_> {
    type Seen = Picture;

    fn look(&self, picture: Picture) -> Picture {
        picture::resized(&picture, INPUT_WIDTH as u32, INPUT_HEIGHT as u32)
    }

    fn run(
        &self,
        person: Option<&Marker>,
        seeds: &[Seed],
        pictures: &[&Picture],
        tick: &(dyn Fn() -> Result<(), pareido_core::Cancelled> + Sync),
    ) -> Result<Vec<Findings>, Error> {
        let replicate = |&seed: &Seed| {
            let allowed = index::sample(&mut seed.rng(), PICTURES_PER_SUBSET, PICTURES_PER_REPLICATE).into_vec();
            let mut trainer = Trainer::new(&self.emulator.healthy, self.schedule, seed);
            for _ in 0..self.schedule.steps {
                trainer.step(|seed| self.example(person, &allowed, seed))?;
            }
            let detector = trainer.detector();
            let findings = pictures.par_iter().map(|picture| detector.faces(picture, THRESHOLD)).collect();
            tick()?;
            Ok(findings)
        };
        seeds.iter().map(replicate).collect()
    }
}
