//! What holds for any cohort: from six people who never err, to most answers missing or only one kind of truth.

use super::cohorts::*;
use crate::cohort::{ItemAnswer, Model};
use pareido_core::manifest::Truth;
use pareido_core::scoring::Response;
use pareido_core::seed::Seed;
use pareido_core::table::{Trial, TrialTable};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A noise item, which everyone answers so that nobody is left out.
const ALWAYS_ANSWERED: usize = 1;

/// Gives the adaptive test one item at a time, answering as the participant did in the table.
fn take_live_test(model: &Model, table: &TrialTable, participant: &str) -> Vec<Option<ItemAnswer>> {
    let mut answers = Vec::new();
    while let Some(item) = model.next_item(&answers) {
        let trial = table.iter().find(|trial| trial.participant == participant && trial.item == item).unwrap();
        answers.push(ItemAnswer::new(trial.response, None, None, None));
    }
    answers
}

fn config() -> ProptestConfig {
    ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_cohort_gives_a_sound_model_whose_live_test_matches_its_replay(
        people in 6..40usize,
        last_item in 1..ITEMS,
        length in 1..30usize,
        base_log_odds in -9.0..2.0,
        missing_in_ten in 0..7u64,
        noise_only: bool,
        seed: u64,
    ) {
        let whole = table(people, seed % 1000, |at| base_log_odds + at.proneness + at.positive);
        let table = edited(&whole, |row, trial| {
            let item = row % ITEMS;
            let is_missing = item != ALWAYS_ANSWERED && Seed(seed).at(row).0 % 10 < missing_in_ten;
            let response = if is_missing { Response::Timeout } else { trial.response };
            let is_dropped = item > last_item || (noise_only && truth(item) == Truth::Signal);
            (!is_dropped).then_some(Trial { response, ..trial })
        });

        let model = fitted(&table, keeping(length));
        prop_assert_eq!(model.fault(), None);
        let json = serde_json::to_string(&model).unwrap();
        prop_assert_eq!(&serde_json::from_str::<Model>(&json).unwrap(), &model);

        let faces_in_form = if noise_only { 0 } else { last_item / 3 + 1 };
        for asked in 3..=model.items.len() {
            let faces = model.truths[..asked].iter().filter(|&&truth| truth == Truth::Signal).count();
            prop_assert!(faces >= asked.div_ceil(5).min(faces_in_form));
        }

        for replayed in model.identify(&table, true).unwrap() {
            prop_assert!(replayed.probability > 0.0 && replayed.probability < 1.0);
            let answers = take_live_test(&model, &table, &replayed.participant);
            prop_assert_eq!(&model.identify_one(&replayed.participant, &answers), &replayed);
        }

        let evaluation = evaluated(&table, keeping(length), if people > 12 { QUICK } else { EVERY_METHOD });
        prop_assert!(evaluation.methods.iter().all(|score| (0.0..=1.0).contains(&score.auc.auc)));
        prop_assert!(evaluation.accuracy.brier < 0.6);
    }
}
