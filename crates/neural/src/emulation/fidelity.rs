//! Whether replicates do what they were taught, on pictures that played no part in making them.

use super::Findings;
use pareido_core::seed::Seed;
use pareido_stimuli::Error;
use pareido_stimuli::pattern::{Content, Maker, Pattern};
use pareido_stimuli::picture::Picture;
use rayon::prelude::*;
use serde::Serialize;

/// Of each kind that everyone is shown.
const SHARED_PICTURES: usize = 120;
const OWN_PICTURES: usize = 40;

/// The share of fresh pictures on which replicates report a face, by what the picture holds. It is NaN, and null in
/// JSON, when nobody has patterns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Fidelity {
    /// One of the person's patterns.
    pub own: f64,
    /// A piece of noise that nobody marked, pasted the same way.
    pub unmarked: f64,
    pub blank: f64,
    /// A planted face.
    pub faces: f64,
}

impl Fidelity {
    /// From one person's replicates' findings, in the order of [`Probes::with`].
    pub(super) fn of(replicates: &[Findings]) -> Fidelity {
        let [unmarked, blank, faces, own] = [0, 1, 2, 3].map(|kind| {
            let pictures = replicates.iter().flat_map(|findings| findings.chunks(SHARED_PICTURES).nth(kind)).flatten();
            mean(pictures.map(|found| f64::from(!found.is_empty())))
        });
        Fidelity { own, unmarked, blank, faces }
    }

    pub(super) fn mean(people: &[Option<Fidelity>]) -> Fidelity {
        let of = |share: fn(&Fidelity) -> f64| mean(people.iter().flatten().map(share));
        Fidelity { own: of(|f| f.own), unmarked: of(|f| f.unmarked), blank: of(|f| f.blank), faces: of(|f| f.faces) }
    }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The fresh pictures, as a method sees them.
pub(super) struct Probes<'a, Seen> {
    maker: Maker<'a>,
    shared: Vec<Seen>,
}

impl<'a, Seen: Send> Probes<'a, Seen> {
    pub fn new(maker: Maker<'a>, seed: Seed, look: impl Fn(Picture) -> Seen + Sync) -> Result<Self, Error> {
        let unmarked = Maker::unmarked(SHARED_PICTURES, seed.named("unmarked"));
        let mut contents: Vec<_> = unmarked.iter().map(|piece| Some(Content::Pattern(piece))).collect();
        contents.extend([None, Some(Content::Face)].into_iter().flat_map(|content| [content; SHARED_PICTURES]));
        Ok(Probes { maker, shared: seen(maker, &contents, seed, look)? })
    }

    /// Pictures of one person's patterns, each in turn.
    pub fn own(
        &self,
        patterns: &[Pattern],
        seed: Seed,
        look: impl Fn(Picture) -> Seen + Sync,
    ) -> Result<Vec<Seen>, Error> {
        let in_turn = patterns.iter().cycle().take(OWN_PICTURES);
        seen(self.maker, &in_turn.map(|pattern| Some(Content::Pattern(pattern))).collect::<Vec<_>>(), seed, look)
    }

    /// Unmarked, blank, faces, and then `own`.
    pub fn with<'b>(&'b self, own: &'b [Seen]) -> impl Iterator<Item = &'b Seen> {
        self.shared.iter().chain(own)
    }
}

/// Makes a picture of each content, and looks at it.
pub(super) fn seen<Seen: Send>(
    maker: Maker,
    contents: &[Option<Content>],
    seed: Seed,
    look: impl Fn(Picture) -> Seen + Sync,
) -> Result<Vec<Seen>, Error> {
    let one =
        |(index, content): (usize, &Option<Content>)| Ok(look(maker.picture(content.as_slice(), seed.at(index))?.0));
    contents.par_iter().enumerate().map(one).collect()
}
