//! How a form is given: what is asked, for how long and in which order.
//!
//! The clinical protocol follows Mamiya et al. (2016) and the rating protocol Endo, section 5.2.1. The thesis does not
//! say how it ordered its pictures; keeping one source face from following itself is our choice.

use crate::manifest::Item;
use crate::seed::{Rng, Seed};
use indexmap::IndexMap;
use rand::RngExt;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

/// What follows a yes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Marking {
    None,
    /// A tap on each face seen.
    #[default]
    Points,
    /// One ellipse around the face.
    Ellipse,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// As in the form, so that the screen and the booklet agree.
    #[default]
    Fixed,
    Shuffled,
}

/// The whole numbers that a yes may be rated with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scale {
    pub min: u16,
    pub max: u16,
}

/// A setting that is left out is off.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Protocol {
    /// Whether the form's practice pictures come first, with feedback.
    pub practice: bool,
    pub marking: Marking,
    pub scale: Option<Scale>,
    pub order: Order,
    /// The time allowed for the yes or no. Marking and rating are never hurried.
    pub time_limit_s: Option<f64>,
    /// Pictures between breaks.
    pub break_every: Option<u32>,
    /// The empty screen before each picture.
    pub blank_ms: u32,
    pub fixation_ms: u32,
    /// The picture is taken away after this long.
    pub exposure_ms: Option<u32>,
    /// The picture's width in degrees of visual angle, at `viewing_distance_cm`.
    pub size_deg: Option<f64>,
    pub viewing_distance_cm: Option<f64>,
    /// Replaces the built-in instructions.
    pub instructions: Option<String>,
}

impl Protocol {
    /// Names the first setting that is out of range, with its range.
    pub fn check(&self) -> Result<(), &'static str> {
        let within = |value: Option<f64>, low: f64, high: f64| value.is_none_or(|value| (low..=high).contains(&value));
        let rules = [
            (within(self.time_limit_s, 0.5, 3600.0), "time_limit_s must be from 0.5 to 3600"),
            (self.break_every != Some(0), "break_every must be at least 1"),
            (self.blank_ms.max(self.fixation_ms) <= 60_000, "blank_ms and fixation_ms must be at most 60000"),
            (within(self.exposure_ms.map(f64::from), 10.0, 3_600_000.0), "exposure_ms must be from 10 to 3600000"),
            (within(self.size_deg, 0.5, 120.0), "size_deg must be from 0.5 to 120"),
            (within(self.viewing_distance_cm, 10.0, 1000.0), "viewing_distance_cm must be from 10 to 1000"),
            (self.size_deg.is_none() || self.viewing_distance_cm.is_some(), "size_deg needs viewing_distance_cm"),
            (self.scale.is_none_or(|scale| scale.min < scale.max), "the scale's min must be below its max"),
        ];
        for (is_kept, rule) in rules {
            if !is_kept {
                return Err(rule);
            }
        }
        Ok(())
    }

    /// The width on the screen that `size_deg` asks for: 2 × distance × tan(angle / 2).
    pub fn picture_width_mm(&self) -> Option<f64> {
        const MM_PER_CM: f64 = 10.0;
        let half_angle = self.size_deg?.to_radians() / 2.0;
        Some(2.0 * MM_PER_CM * self.viewing_distance_cm? * half_angle.tan())
    }

    /// The settings that change what can be seen, in words: `30 s limit`. Visits are alike only if these are.
    pub fn viewing(&self) -> String {
        let settings = [
            self.exposure_ms.map(|exposure| format!("{exposure} ms exposure")),
            self.time_limit_s.map(|limit| format!("{limit} s limit")),
            self.size_deg.map(|size| format!("{size} degrees")),
        ];
        let set: Vec<String> = settings.into_iter().flatten().collect();
        if set.is_empty() { "unlimited".into() } else { set.join(" / ") }
    }

    /// How a booklet is given: in one order, with the practice first, 30 seconds for each picture and no ratings.
    pub fn on_paper() -> Protocol {
        Protocol { practice: true, time_limit_s: Some(30.0), ..Protocol::default() }
    }

    /// The items in the order that they are shown: practice first.
    pub fn arrange<'a>(&self, items: &'a [Item], seed: Seed) -> Vec<&'a Item> {
        let (practice, scored): (Vec<_>, Vec<_>) = items.iter().partition(|item| item.practice);
        let mut shown = if self.practice { practice } else { Vec::new() };
        match self.order {
            Order::Fixed => shown.extend(scored),
            Order::Shuffled => shown.extend(shuffle_apart(scored, seed)),
        }
        shown
    }
}

/// A random order in which no `source` follows itself, if there is such an order.
///
/// The items of each source form a pile, and each next item comes from another pile than the last.
fn shuffle_apart(mut items: Vec<&Item>, seed: Seed) -> Vec<&Item> {
    let mut rng = seed.rng();
    items.shuffle(&mut rng);
    let total = items.len();
    let mut piles = piles_by_source(items);

    let mut order = Vec::with_capacity(total);
    let mut last_pile = None;
    for items_left in (1..=total).rev() {
        let pile = choose_pile(&piles, last_pile, items_left, &mut rng);
        order.push(piles[pile].pop().expect("the chosen pile has an item"));
        last_pile = Some(pile);
    }
    order
}

/// An item with no source has a pile to itself.
fn piles_by_source(items: Vec<&Item>) -> Vec<Vec<&Item>> {
    let mut piles: IndexMap<&str, Vec<&Item>> = IndexMap::new();
    for item in items {
        let source = item.conditions.get("source").filter(|source| !source.is_empty());
        piles.entry(source.unwrap_or(&item.id)).or_default().push(item);
    }
    piles.into_values().collect()
}

/// Draws a pile other than the last, with a chance in proportion to its size.
fn choose_pile(piles: &[Vec<&Item>], last_pile: Option<usize>, items_left: usize, rng: &mut Rng) -> usize {
    let others = || (0..piles.len()).filter(|&pile| Some(pile) != last_pile);
    let items_in_others: usize = others().map(|pile| piles[pile].len()).sum();
    // A number is drawn even where it is not used, so that a seed keeps the order that it has always given.
    let drawn_item = rng.random_range(0..items_in_others.max(1) as u32) as usize;

    // A pile that holds over half of what is left has to take every other place from here on.
    if let Some(crowded) = others().find(|&pile| 2 * piles[pile].len() > items_left) {
        return crowded;
    }
    let mut items_passed = 0;
    for pile in others() {
        items_passed += piles[pile].len();
        if items_passed > drawn_item {
            return pile;
        }
    }
    last_pile.expect("only the last pile has items left")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest::Truth;
    use proptest::prelude::*;

    fn item((index, source): (usize, usize)) -> Item {
        Item {
            id: format!("item{index}"),
            file: String::new(),
            sha256: String::new(),
            truth: Truth::Noise,
            practice: false,
            regions: Default::default(),
            mask: None,
            pattern_of: None,
            conditions: [("source".to_owned(), source.to_string())].into(),
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn a_source_follows_itself_only_as_often_as_it_must(sources in prop::collection::vec(0..4usize, 1..30), seed: u64) {
            let items: Vec<_> = sources.iter().copied().enumerate().map(item).collect();
            let protocol = Protocol { order: Order::Shuffled, ..Protocol::default() };
            let order = protocol.arrange(&items, Seed(seed));
            let largest = (0..4).map(|source| sources.iter().filter(|&&s| s == source).count()).max().unwrap();
            let repeats = order.windows(2).filter(|pair| pair[0].conditions == pair[1].conditions).count();
            prop_assert_eq!(repeats, (2 * largest).saturating_sub(items.len() + 1));
            prop_assert!(order.len() == items.len() && items.iter().all(|item| order.contains(&item)));
            prop_assert_eq!(order, protocol.arrange(&items, Seed(seed)));
        }
    }

    #[test]
    fn one_degree_is_a_centimetre_at_57_cm() {
        let protocol = Protocol { size_deg: Some(1.0), viewing_distance_cm: Some(57.3), ..Protocol::default() };
        assert!((protocol.picture_width_mm().unwrap() - 10.0).abs() < 0.01);
    }
}
