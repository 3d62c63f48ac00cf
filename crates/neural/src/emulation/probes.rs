//! Fresh pictures, which played no part in making the replicates, and the fidelity that is measured on them.

use super::replicates::Findings;
use pareido_core::fidelity::Fidelity;
use pareido_core::seed::Seed;
use pareido_stimuli::Error;
use pareido_stimuli::pattern::{Insert, Pattern, PictureMaker, unmarked_patterns};
use pareido_stimuli::picture::Picture;
use rayon::prelude::*;
use std::ops::Range;

/// Of each kind that everyone is shown.
const SHARED_PICTURES: usize = 120;
const OWN_PICTURES: usize = 40;

/// Where each kind lies among a person's probes: the shared ones, and then their own.
const UNMARKED: Range<usize> = 0..SHARED_PICTURES;
const BLANK: Range<usize> = UNMARKED.end..UNMARKED.end + SHARED_PICTURES;
const FACES: Range<usize> = BLANK.end..BLANK.end + SHARED_PICTURES;
const OWN: Range<usize> = FACES.end..FACES.end + OWN_PICTURES;

/// The probes that everyone is shown, as `look` sees them.
pub fn shared<Seen: Send>(
    maker: &PictureMaker,
    seed: Seed,
    look: impl Fn(Picture) -> Seen + Sync,
) -> Result<Vec<Seen>, Error> {
    let unmarked = unmarked_patterns(UNMARKED.len(), seed.named("unmarked"));
    let mut inserts: Vec<_> = unmarked.iter().map(|piece| Some(Insert::Pattern(piece))).collect();
    inserts.resize(BLANK.end, None);
    inserts.resize(FACES.end, Some(Insert::Face));
    look_at_pictures_of(&inserts, maker, seed, look)
}

/// Pictures of one person's patterns, each in turn. With no patterns there are none.
pub fn own<Seen: Send>(
    patterns: &[Pattern],
    maker: &PictureMaker,
    seed: Seed,
    look: impl Fn(Picture) -> Seen + Sync,
) -> Result<Vec<Seen>, Error> {
    let in_turn = patterns.iter().cycle().take(OWN_PICTURES);
    let inserts: Vec<_> = in_turn.map(|pattern| Some(Insert::Pattern(pattern))).collect();
    look_at_pictures_of(&inserts, maker, seed, look)
}

/// Makes a picture of each insert, or a blank one for `None`, and keeps only what `look` takes from it.
pub fn look_at_pictures_of<Seen: Send>(
    inserts: &[Option<Insert>],
    maker: &PictureMaker,
    seed: Seed,
    look: impl Fn(Picture) -> Seen + Sync,
) -> Result<Vec<Seen>, Error> {
    let seen = inserts.par_iter().enumerate().map(|(index, insert)| {
        let (picture, _) = maker.picture(insert.as_slice(), seed.at(index))?;
        Ok(look(picture))
    });
    seen.collect()
}

/// From what each of one person's replicates found in the [`shared`] probes and then their [`own`].
pub fn fidelity(replicates: &[Findings]) -> Fidelity {
    let share_with_a_face = |pictures: Range<usize>| {
        let of_kind = replicates.iter().flat_map(|findings| &findings[pictures.clone()]);
        let with_a_face = of_kind.filter(|found| !found.is_empty()).count();
        with_a_face as f64 / (replicates.len() * pictures.len()) as f64
    };
    Fidelity {
        own: share_with_a_face(OWN),
        unmarked: share_with_a_face(UNMARKED),
        blank: share_with_a_face(BLANK),
        faces: share_with_a_face(FACES),
    }
}
