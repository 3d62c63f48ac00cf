//! The form that emulations are tested on (Zhu, Kastner and Satoh, section 4.1).
//!
//! It is made from participants' marks, which no manifest holds, so it is the one kind that cannot be made again.

use super::extract::ParticipantPatterns;
use super::pictures::{Insert, PictureMaker};
use crate::error::Error;
use crate::form::{Depicts, Draft, FormPlan};
use pareido_core::manifest::FormKind;
use pareido_core::seed::Seed;
use rand::seq::SliceRandom;
use serde_json::json;

/// The paper's size.
pub const TEST_ITEMS: usize = 420;

/// A seventh of the pictures hold a face, and a seventh nothing. The rest hold a pattern, and are shared equally among
/// the people who have patterns.
pub fn test_form(
    maker: &PictureMaker,
    people: &[ParticipantPatterns],
    items: usize,
    seed: Seed,
) -> Result<FormPlan, Error> {
    Error::check_derived("the number of test pictures", items, 7..=10_000)?;
    let mut owners: Vec<ParticipantPatterns> =
        people.iter().filter(|person| !person.patterns.is_empty()).cloned().collect();
    if owners.is_empty() {
        let problem = "nobody has marked a face in noise yet, so there are no patterns for a test form";
        return Err(Error::Setting(format!("{problem}; test more people, or name an existing form with [[form]]")));
    }
    let mut rng = seed.named("order").rng();
    owners.shuffle(&mut rng);
    let mut slots: Vec<usize> = (0..items).collect();
    slots.shuffle(&mut rng);

    let settings = json!({ "items": items, "height_px": maker.height_px, "augmentation": maker.augmentation });
    let drafter = Drafter { maker: maker.clone(), owners, slots, seed };
    let mut plan = FormPlan::new(FormKind::Emulation, &settings, Some(seed), items, move |index| drafter.draft(index))?;
    plan.credits = maker.faces.credits();
    Ok(plan)
}

struct Drafter {
    maker: PictureMaker,
    owners: Vec<ParticipantPatterns>,
    /// Each item's place in a list that has the faces first, then the blanks, and then the patterns.
    slots: Vec<usize>,
    seed: Seed,
}

impl Drafter {
    fn draft(&self, index: usize) -> Result<Draft, Error> {
        let slot = self.slots[index];
        let seventh = self.slots.len() / 7;
        let seed = self.seed.at(index);
        if slot < seventh {
            let (picture, regions) = self.maker.picture(&[Insert::Face], seed)?;
            return Ok(Draft::new(picture, Depicts::outlined(regions)).with("content", "face"));
        }
        if slot < 2 * seventh {
            let (picture, _) = self.maker.picture(&[], seed)?;
            return Ok(Draft::new(picture, Depicts::NoFace).with("content", "blank"));
        }

        // The owners take turns, and each goes through their own patterns.
        let owner = &self.owners[slot % self.owners.len()];
        let turn = slot / self.owners.len();
        let pattern = &owner.patterns[turn % owner.patterns.len()];
        let (picture, _) = self.maker.picture(&[Insert::Pattern(pattern)], seed)?;
        let mut draft = Draft::new(picture, Depicts::NoFace).with("content", "pattern");
        draft.pattern_of = Some(owner.participant.clone());
        Ok(draft)
    }
}
