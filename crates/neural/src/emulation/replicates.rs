//! What every method of emulation is given, and has to provide.

use crate::detector::Detection;
use pareido_core::Cancelled;
use pareido_core::seed::Seed;
use pareido_stimuli::Error;
use pareido_stimuli::pattern::{ParticipantPatterns, PictureMaker};
use pareido_stimuli::picture::Picture;

/// The settings that all methods share.
pub struct Setup {
    /// Makes the pictures that replicates learn from and are checked on.
    pub maker: PictureMaker,
    /// For each person.
    pub replicates: usize,
    pub seed: Seed,
}

/// What one replicate found in each picture.
pub type Findings = Vec<Vec<Detection>>;

/// To be called as each replicate is done.
pub type ReplicateDone<'a> = &'a (dyn Fn() -> Result<(), Cancelled> + Sync);

/// A way to make and run replicates.
pub trait Replicates: Sync {
    /// The work on a picture that is the same for every replicate.
    type Seen: Send + Sync;

    fn look(&self, picture: Picture) -> Self::Seen;

    /// Makes a replicate from each seed, and shows it the pictures. With no person, they are the healthy detector's.
    fn run(
        &self,
        person: Option<&ParticipantPatterns>,
        seeds: &[Seed],
        pictures: &[&Self::Seen],
        tick: ReplicateDone,
    ) -> Result<Vec<Findings>, Error>;
}
