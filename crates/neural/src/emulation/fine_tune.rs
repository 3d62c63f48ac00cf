//! The paper's method: a detector is trained further, so that planted faces and one person's patterns are positives
//! and other people's patterns are not.
//!
//! The training set has 300 pictures for each person, for faces and for nothing, as the paper's has. Each is made from
//! its seed when it is needed. Ours hold three patterns or faces each, which teaches more in a step.

use super::replicates::{Findings, ReplicateDone, Replicates, Setup};
use crate::detector::{Detector, DetectorTrainer, Example, INPUT_HEIGHT, INPUT_WIDTH};
use crate::schedule::Schedule;
use pareido_core::seed::{Rng, Seed};
use pareido_stimuli::Error;
use pareido_stimuli::pattern::{Insert, ParticipantPatterns, PictureMaker};
use pareido_stimuli::picture::{self, Picture};
use rand::RngExt;
use rand::seq::{IndexedRandom, index};
use rayon::prelude::*;

const PICTURES_PER_SUBSET: usize = 300;
/// Each replicate learns from this many of a subset's pictures.
const PICTURES_PER_REPLICATE: usize = 270;
const INSERTS_PER_PICTURE: usize = 3;
const THRESHOLD: f32 = 0.5;

pub(super) struct FineTuning<'a> {
    setup: &'a Setup,
    healthy: &'a Detector,
    /// Makes pictures at the size of the detector's input.
    maker: PictureMaker,
    schedule: Schedule,
    with_patterns: Vec<&'a ParticipantPatterns>,
}

/// A part of the training set.
enum Subset<'a> {
    PatternsOf(&'a ParticipantPatterns),
    Faces,
    Blank,
}

impl<'a> FineTuning<'a> {
    pub fn new(
        setup: &'a Setup,
        healthy: &'a Detector,
        schedule: Schedule,
        people: &'a [ParticipantPatterns],
    ) -> FineTuning<'a> {
        let maker = PictureMaker { height_px: INPUT_HEIGHT, ..setup.maker.clone() };
        let with_patterns = people.iter().filter(|person| !person.patterns.is_empty()).collect();
        FineTuning { setup, healthy, maker, schedule, with_patterns }
    }

    /// Of every 8 pictures, 4 hold the person's own patterns, 1 anyone's, 2 faces, and 1 nothing. The healthy detector
    /// has no patterns of its own and gets anyone's instead; if nobody has any, it gets faces.
    fn subset(&self, eighth: u32, person: Option<&'a ParticipantPatterns>, rng: &mut Rng) -> Subset<'a> {
        let owner = match eighth {
            0..4 => person.or(self.with_patterns.choose(rng).copied()),
            4 => self.with_patterns.choose(rng).copied(),
            5..7 => return Subset::Faces,
            _ => return Subset::Blank,
        };
        owner.map_or(Subset::Faces, Subset::PatternsOf)
    }

    /// One of the `allowed` pictures of a random subset. Only faces and the person's own patterns are to be found in it.
    fn example(
        &self,
        person: Option<&'a ParticipantPatterns>,
        allowed: &[usize],
        seed: Seed,
    ) -> Result<Example, Error> {
        let mut rng = seed.rng();
        let eighth = rng.random_range(0..8);
        let index = *allowed.choose(&mut rng).expect("some pictures");
        let set = self.setup.seed.named("training set");
        match self.subset(eighth, person, &mut rng) {
            Subset::PatternsOf(owner) => {
                let first = index * INSERTS_PER_PICTURE % owner.patterns.len();
                let in_turn = owner.patterns.iter().cycle().skip(first);
                let inserts: Vec<_> = in_turn.take(INSERTS_PER_PICTURE).map(Insert::Pattern).collect();
                let (picture, regions) =
                    self.maker.picture(&inserts, set.named("people").named(&owner.participant).at(index))?;
                let is_own = person.is_some_and(|person| person.participant == owner.participant);
                Ok(Example::new(picture, if is_own { &regions } else { &[] }))
            }
            Subset::Faces => {
                let inserts = [Insert::Face; INSERTS_PER_PICTURE];
                let (picture, regions) = self.maker.picture(&inserts, set.named("faces").at(index))?;
                Ok(Example::new(picture, &regions))
            }
            Subset::Blank => {
                let (picture, _) = self.maker.picture(&[], set.named("blank").at(index))?;
                Ok(Example::new(picture, &[]))
            }
        }
    }
}

impl Replicates for FineTuning<'_> {
    type Seen = Picture;

    fn look(&self, picture: Picture) -> Picture {
        picture::resized(&picture, INPUT_WIDTH as u32, INPUT_HEIGHT as u32)
    }

    fn run(
        &self,
        person: Option<&ParticipantPatterns>,
        seeds: &[Seed],
        pictures: &[&Picture],
        tick: ReplicateDone,
    ) -> Result<Vec<Findings>, Error> {
        let mut replicates = Vec::new();
        for &seed in seeds {
            let allowed = index::sample(&mut seed.rng(), PICTURES_PER_SUBSET, PICTURES_PER_REPLICATE).into_vec();
            let mut trainer = DetectorTrainer::new(self.healthy, self.schedule, seed);
            for _ in 0..self.schedule.steps {
                trainer.step(|seed| self.example(person, &allowed, seed))?;
            }
            let detector = trainer.detector();
            replicates.push(pictures.par_iter().map(|picture| detector.faces(picture, THRESHOLD)).collect());
            tick()?;
        }
        Ok(replicates)
    }
}
