//! Cohorts whose truth is known.

use super::*;
use pareido_core::NO_PROGRESS;
use pareido_core::manifest::Truth;
use pareido_core::scoring::Response;
use pareido_core::seed::Seed;
use pareido_core::table::{Trial, TrialTable};
use pareido_core::visit::column;
use proptest::prelude::*;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::{Distribution, StandardNormal};

const CHOICE: Choice = Choice { positive: "DLB", form: None };
const ITEMS: usize = 60;

fn truth(item: usize) -> Truth {
    if item.is_multiple_of(3) { Truth::Signal } else { Truth::Noise }
}

fn response(item: usize, wrong: bool) -> Response {
    if wrong == (truth(item) == Truth::Noise) { Response::Yes } else { Response::No }
}

/// A third of the people are positive. `log_odds` gives an error's from `(positive, the person's trait, item)`.
fn table(people: usize, seed: u64, log_odds: impl Fn(f64, f64, usize) -> f64) -> TrialTable {
    let (mut table, mut rng) = (TrialTable::default(), Seed(seed).rng());
    for person in 0..people {
        let (id, positive, own) = (format!("P{seed}-{person:04}"), person % 3 == 0, StandardNormal.sample(&mut rng));
        for item in 0..ITEMS {
            let wrong = rng.random_bool(1.0 / (1.0 + (-log_odds(positive.into(), own, item)).exp()));
            let group = if positive { "DLB" } else { "control" };
            let (response, truth, item) = (response(item, wrong), Some(truth(item)), &format!("i{item:02}"));
            table.push(Trial { participant: &id, group, item, truth, response, ..Trial::default() }, []);
        }
    }
    table
}

/// The groups differ in how much they err, and items in difficulty and in how well they measure it.
fn by_amount(shift: f64) -> impl Fn(f64, f64, usize) -> f64 {
    move |positive, own, item| {
        -2.0 + (item % 7) as f64 / 4.0 + (0.3 + (item % 5) as f64 / 4.0) * (own + shift * positive)
    }
}

/// Each group fails ten items of its own, so both make as many errors.
fn by_pattern(positive: f64, own: f64, item: usize) -> f64 {
    -1.5 + 0.5 * own + if item < 24 && (item / 12) as f64 == positive { 1.7 } else { 0.0 }
}

fn keeping(items: usize) -> Settings {
    Settings { max_items: Some(items), ..Settings::default() }
}

fn fitted(table: &TrialTable, settings: Settings) -> Model {
    fit(&Cohort::new(table, &CHOICE).unwrap(), &settings, Seed(1)).unwrap()
}

fn evaluated(table: &TrialTable, settings: Settings, quick: bool) -> Evaluation {
    let plan = Plan { repeats: Some(2), quick };
    evaluate(&Cohort::new(table, &CHOICE).unwrap(), &settings, plan, Seed(1), NO_PROGRESS).unwrap()
}

fn edited(table: &TrialTable, edit: impl for<'a> Fn(usize, Trial<'a>) -> Option<Trial<'a>>) -> TrialTable {
    let mut edited = TrialTable::default();
    for trial in table.iter().enumerate().filter_map(|(row, trial)| edit(row, trial)) {
        edited.push(trial, []);
    }
    edited
}

#[test]
fn a_quarter_of_the_items_keeps_up_with_the_count_whichever_group_errs_more() {
    for shift in [1.2, -1.2] {
        let results: Vec<_> =
            (0..6).map(|seed| evaluated(&table(120, seed, by_amount(shift)), keeping(15), true)).collect();
        let mean = |of: fn(&Evaluation) -> f64| results.iter().map(of).sum::<f64>() / 6.0;
        let [short, count, random] =
            [mean(|e| e.accuracy.auc.auc), mean(|e| e.count.auc.auc), mean(|e| e.random.auc.auc)];
        assert!(count > 0.72 && short > count - 0.03 && short > random, "{shift}: {short} {count} {random}");
        assert!(mean(|e| e.adaptive.as_ref().unwrap().mean_items) <= 12.0);
    }
}

#[test]
fn unless_a_length_is_given_the_test_stays_long_where_errors_are_rare() {
    let length =
        |log_odds: fn(f64, f64, usize) -> f64| fitted(&table(150, 1, log_odds), Settings::default()).items.len();
    assert!(length(|positive, own, _| -5.5 + 1.5 * (own + positive)) > 30);
    assert!(length(|positive, own, _| -2.0 + own + 3.0 * positive) < 25);
}

#[test]
fn it_falls_back_on_the_count_where_items_are_far_from_independent() {
    let wrong = |person: usize, item: usize| {
        let errors = if person.is_multiple_of(3) { 3 + person % 7 } else { person % 4 };
        truth(item) == Truth::Noise && (7 * person + 3 * item) % 11 < errors
    };
    let table = edited(&table(30, 1, by_pattern), |row, trial| {
        Some(Trial { response: response(row % ITEMS, wrong(row / ITEMS, row % ITEMS)), ..trial })
    });
    let result = evaluated(&table, Settings::default(), true);
    assert!(
        result.count.auc.auc > 0.9 && result.accuracy.auc.auc > result.count.auc.auc - 0.05,
        "{:?}",
        result.methods
    );
}

#[test]
fn groups_that_differ_only_in_which_items_they_fail_are_told_apart() {
    let result = evaluated(&table(120, 1, by_pattern), keeping(15), false);
    let auc = |rival| result.methods.iter().find(|scored| scored.method == rival).unwrap().auc.auc;
    assert!(auc(Rival::Shrunk) > 0.9 && auc(Rival::ErrorCount) < 0.6, "{:?}", result.methods);
    assert!(auc(Rival::OneWaySelected) > 0.85 && auc(Rival::Hamming) > 0.85, "{:?}", result.methods);
}

#[test]
fn fifty_shuffles_of_the_labels_average_chance() {
    let table = table(90, 1, by_pattern);
    let shuffled = |seed| {
        let mut groups: Vec<&str> = (0..90).map(|person| if person < 30 { "DLB" } else { "control" }).collect();
        groups.shuffle(&mut Seed(seed).rng());
        evaluated(&edited(&table, |row, trial| Some(Trial { group: groups[row / ITEMS], ..trial })), keeping(15), true)
    };
    let mean = (0..50).map(|seed| shuffled(seed).accuracy.auc.auc).sum::<f64>() / 50.0;
    assert!((0.47..0.53).contains(&mean), "{mean}");
}

#[test]
fn probabilities_match_the_frequencies_among_new_people() {
    let (model, new) = (fitted(&table(300, 1, by_amount(1.2)), keeping(15)), table(3000, 2, by_amount(1.2)));
    for adaptive in [false, true] {
        let people = model.identify(&new, adaptive).unwrap();
        for band in [0.0..0.2, 0.2..0.5, 0.5..1.0] {
            let inside: Vec<_> = people.iter().enumerate().filter(|(_, one)| band.contains(&one.probability)).collect();
            let gap: f64 = inside.iter().map(|(person, one)| one.probability - f64::from(person % 3 == 0)).sum();
            assert!((gap / inside.len() as f64).abs() < 0.07, "{band:?}: {gap} over {}", inside.len());
        }
        let unusual = people.iter().filter(|one| one.resembles == Resembles::Nobody).count();
        assert!(unusual < 100, "{unusual} of 3000 ordinary people");
    }
}

#[test]
fn missing_answers_are_not_noes_and_strange_answers_resemble_nobody() {
    let cohort = table(120, 1, by_amount(1.2));
    let model = fitted(&cohort, keeping(20));
    let answering = |answer: &dyn Fn(usize) -> Response| {
        let number = |id: &String| id[1..].parse().unwrap();
        let answers = model.items.iter().map(|id| Answer::new(answer(number(id)), None, None, None));
        model.identify_one("new", &answers.collect::<Vec<_>>())
    };
    let silent = answering(&|_| Response::Timeout);
    assert_eq!((silent.probability, silent.resembles, silent.items_answered), (model.prior, Resembles::NoAnswers, 0));
    let right_on_faces =
        |otherwise| answering(&|item| if truth(item) == Truth::Signal { Response::Yes } else { otherwise });
    assert!(right_on_faces(Response::Skipped).probability > right_on_faces(Response::No).probability + 0.02);
    let careful = fitted(&table(120, 1, |positive, own, _| -3.0 + 0.5 * own + positive), keeping(20));
    let contrary = careful.identify(&table(1, 2, |_, _, _| 9.0), false).unwrap();
    assert_eq!(contrary[0].resembles, Resembles::Nobody);
}

#[test]
fn ratings_are_used_when_they_help_and_not_when_they_are_noise() {
    let plain = table(240, 1, by_amount(0.5));
    let coin = |row: usize| f64::from(Seed(1).at(row).0.is_multiple_of(2));
    let noisy = edited(&plain, |row, trial| Some(Trial { rating: Some(coin(row)), ..trial }));
    let telling = edited(&noisy, |_, trial| {
        Some(Trial { rating: trial.rating.map(|r| r + f64::from(trial.group != "DLB")), ..trial })
    });
    assert_eq!([&noisy, &telling].map(|table| fitted(table, keeping(15)).uses_ratings()), [false, true]);
}

/// Ten replicates of each person, who fire on the pictures of their own patterns and, by chance, on others.
fn emulated(people: usize) -> TrialTable {
    let (mut table, mut rng) = (TrialTable { emulated: true, ..TrialTable::default() }, Seed(1).rng());
    for (person, replicate) in (0..people).flat_map(|person| (0..10).map(move |replicate| (person, replicate))) {
        for item in 0..3 * people {
            let trial = Trial {
                participant: &format!("P{person}"),
                group: if person % 2 == 0 { "DLB" } else { "control" },
                replicate: &replicate.to_string(),
                item: &format!("i{item}"),
                // Every picture holds the pattern of a positive person.
                pattern_of: &format!("P{}", item / 6 * 2),
                truth: Some(Truth::Noise),
                response: if rng.random_bool(if item / 6 * 2 == person { 0.9 } else { 0.05 }) {
                    Response::Yes
                } else {
                    Response::No
                },
                ..Trial::default()
            };
            table.push(trial, []);
        }
    }
    table
}

#[test]
fn only_the_papers_protocol_is_helped_by_a_persons_own_patterns() {
    let table = emulated(40);
    let honest = evaluated(&table, Settings::default(), false);
    assert_eq!(honest.people.total, 40);
    assert!(honest.methods.iter().all(|scored| scored.auc.auc < 0.7), "{:?}", honest.methods);
    let paper =
        paper_protocol(&Cohort::new(&table, &CHOICE).unwrap(), &Settings::default(), Seed(1), NO_PROGRESS).unwrap();
    assert!(paper.methods[0].map > paper.chance + 0.2 && paper.held_out.len() == 20, "{paper:?}");
    let model = fitted(&table, Settings::default());
    let nearest = &model.identify(&table, false).unwrap()[0].nearest;
    assert_eq!(nearest.iter().map(|other| &other.participant).collect::<std::collections::HashSet<_>>().len(), 5);
}

#[test]
fn fit_takes_the_first_complete_session_and_identify_the_latest() {
    let (once, mut visits) = (table(30, 1, by_amount(1.2)), TrialTable::default());
    let yes = |trial| Trial { response: Response::Yes, ..trial };
    let plan = [
        ("cut short", 10, ""),
        ("stopped", ITEMS, "stopped"),
        ("first", ITEMS, ""),
        ("latest", ITEMS, ""),
        ("cut again", 10, ""),
    ];
    for (session, items, status) in plan {
        for (_, trial) in once.iter().enumerate().filter(|(row, _)| row % ITEMS < items) {
            visits.push(
                Trial { session, ..if session == "first" { trial } else { yes(trial) } },
                [(column::ENDING, status)],
            );
        }
    }
    let model = fitted(&visits, keeping(20));
    assert_eq!(model.clone().without_people(), fitted(&once, keeping(20)).without_people());
    assert!(model.identify(&visits, false).unwrap().iter().all(|one| one.session == "latest"));
}

#[test]
fn the_order_of_the_rows_changes_nothing() {
    let table = table(30, 1, by_pattern);
    for method in [Method::Shrunk, Method::Paper { loss: Loss::TwoWay, lambda: None }] {
        let settings = Settings { method, ..keeping(12) };
        assert_eq!(fitted(&table, settings), fitted(&table.select((0..table.len()).rev()), settings));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// From cohorts of six where nobody errs, to those with most answers missing or only one kind of truth.
    #[test]
    fn any_cohort_gives_a_sound_model_whose_live_test_matches_its_replay(
        people in 6..40usize, items in 1..ITEMS, length in 1..30usize, base in -9.0..2.0, missing in 0..7u64, noise_only: bool, seed: u64,
    ) {
        let whole = table(people, seed % 1000, |positive, own, _| base + own + positive);
        let table = edited(&whole, |row, trial| {
            let lost = row % ITEMS != 1 && Seed(seed).at(row).0 % 10 < missing;
            let kept = row % ITEMS <= items && !(noise_only && trial.truth == Some(Truth::Signal));
            kept.then_some(Trial { response: if lost { Response::Timeout } else { trial.response }, ..trial })
        });
        let model = fitted(&table, keeping(length));
        prop_assert_eq!(model.fault(), None);
        prop_assert_eq!(&serde_json::from_str::<Model>(&serde_json::to_string(&model).unwrap()).unwrap(), &model);
        let faces = |truths: &[Truth]| truths.iter().filter(|&&truth| truth == Truth::Signal).count();
        let available = if noise_only { 0 } else { items / 3 + 1 };
        prop_assert!((3..=model.items.len()).all(|first| faces(&model.truths[..first]) >= first.div_ceil(5).min(available)));
        for replayed in model.identify(&table, true).unwrap() {
            let mut answers = Vec::new();
            while let Some(item) = model.next_item(&answers) {
                let trial = table.iter().find(|trial| trial.participant == replayed.participant && trial.item == item).unwrap();
                answers.push(Answer::new(trial.response, None, None, None));
            }
            prop_assert!(replayed.probability > 0.0 && replayed.probability < 1.0);
            prop_assert_eq!(&model.identify_one(&replayed.participant, &answers), &replayed);
        }
        let evaluation = evaluated(&table, keeping(length), people > 12);
        prop_assert!(evaluation.methods.iter().all(|scored| (0.0..=1.0).contains(&scored.auc.auc)) && evaluation.accuracy.brier < 0.6);
    }
}
