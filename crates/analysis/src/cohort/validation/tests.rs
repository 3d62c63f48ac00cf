//! Whether cross-validated accuracy and its intervals are honest, on cohorts whose truth is known.

use super::accuracy::mean;
use super::{Accuracy, Plan, evaluate};
use crate::cohort::{Choice, Cohort, Settings, fit};
use pareido_core::NO_PROGRESS;
use pareido_core::manifest::Truth;
use pareido_core::scoring::Response;
use pareido_core::seed::Seed;
use pareido_core::table::{Trial, TrialTable};
use rand::RngExt;
use rand_distr::{Distribution, StandardNormal};

const ITEMS: usize = 40;

/// How the groups differ.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Difference {
    None,
    /// The positive group errs more.
    Amount,
    /// Each group is prone to fail eight items of its own.
    Pattern,
}

/// The positive people come first.
fn table(positive: usize, others: usize, difference: Difference, seed: Seed) -> TrialTable {
    let mut table = TrialTable::default();
    let mut rng = seed.rng();
    let ids: Vec<String> = (0..ITEMS).map(|item| format!("i{item:02}")).collect();
    for person in 0..positive + others {
        let participant = &format!("P{person:03}");
        let is_positive = person < positive;
        let group = if is_positive { "DLB" } else { "control" };
        let own: f64 = StandardNormal.sample(&mut rng);
        let shift = if is_positive && difference == Difference::Amount { 1.2 } else { 0.0 };
        for (index, item) in ids.iter().enumerate() {
            let log_odds = if difference == Difference::Pattern {
                -1.5 + 0.5 * own + f64::from(index / 8 == usize::from(is_positive))
            } else {
                -2.0 + (index % 7) as f64 / 4.0 + (0.3 + (index % 5) as f64 / 4.0) * (own + shift)
            };
            let is_wrong = rng.random_bool(1.0 / (1.0 + (-log_odds).exp()));
            let truth = if index.is_multiple_of(3) { Truth::Signal } else { Truth::Noise };
            let response = if is_wrong == (truth == Truth::Noise) { Response::Yes } else { Response::No };
            table.push(Trial { participant, group, item, truth: Some(truth), response, ..Trial::default() }, []);
        }
    }
    table
}

fn cohort(positive: usize, others: usize, difference: Difference, seed: Seed) -> Cohort {
    Cohort::new(&table(positive, others, difference, seed), &Choice { positive: "DLB", form: None }).unwrap()
}

fn evaluated(cohort: &Cohort, repeats: Option<usize>, seed: Seed) -> Accuracy {
    evaluate(cohort, &Settings::default(), Plan { repeats, quick: true }, seed, NO_PROGRESS).unwrap().accuracy
}

#[test]
fn groups_that_do_not_differ_are_seldom_said_to() {
    for size in [3, 10] {
        let mut claims = Vec::new();
        for index in 0..300 {
            let seed = Seed(1).at(size).at(index);
            let model = fit(&cohort(size, size, Difference::None, seed), &Settings::default(), seed.named("fit"));
            claims.push(f64::from(model.unwrap().accuracy.auc.auc_interval[0] > 0.5));
        }
        let share = mean(claims);
        assert!(share <= 0.025, "{size} + {size}: {share}");
    }
}

#[test]
fn fit_makes_every_choice_inside_the_fold_as_evaluate_does() {
    for index in 0..5 {
        let seed = Seed(2).at(index);
        let cohort = cohort(10, 12, Difference::None, seed);
        let model = fit(&cohort, &Settings::default(), seed).unwrap();
        assert_eq!(model.accuracy.auc, evaluated(&cohort, Some(1), seed).auc);
    }
}

#[test]
fn a_real_difference_is_still_shown() {
    let cohort = cohort(60, 60, Difference::Amount, Seed(3));
    let [low, high] = evaluated(&cohort, Some(2), Seed(3)).auc.auc_interval;
    assert!(low > 0.5 && high - low < 0.3, "{low} to {high}");
}

/// Prints how often the intervals of AUC miss, from each cohort's accuracy and its model's AUC on new people.
fn print_misses(command: &str, results: &[(Accuracy, f64)]) {
    let percent = |is: fn([f64; 2], f64) -> bool| {
        100.0 * mean(results.iter().map(|(accuracy, truth)| f64::from(is(accuracy.auc.auc_interval, *truth))))
    };
    println!(
        "  {command}: true AUC {:.3}, found {:.3}; interval too high in {:.1}%, too low in {:.1}%, above 0.5 in {:.1}%",
        mean(results.iter().map(|(_, truth)| *truth)),
        mean(results.iter().map(|(accuracy, _)| accuracy.auc.auc)),
        percent(|[low, _], truth| low > truth),
        percent(|[_, high], truth| high < truth),
        percent(|[low, _], _| low > 0.5),
    );
}

#[test]
#[ignore = "a measurement for the docs, which takes minutes"]
fn measure_how_often_intervals_of_auc_miss() {
    const FITS: usize = 1000;
    const EVALUATIONS: usize = 200;
    const NEW_PER_GROUP: usize = 300;
    for difference in [Difference::None, Difference::Amount, Difference::Pattern] {
        let seed = Seed(2027).at(difference as usize);
        let new_people = table(NEW_PER_GROUP, NEW_PER_GROUP, difference, seed.named("new"));
        for (positive, others) in [(3, 3), (5, 5), (10, 10), (20, 40)] {
            let mut of_fit = Vec::new();
            let mut of_evaluate = Vec::new();
            for index in 0..FITS {
                let seed = seed.at(positive).at(index);
                let cohort = cohort(positive, others, difference, seed);
                let model = fit(&cohort, &Settings::default(), seed.named("fit")).unwrap();
                let mut truth = 0.5;
                if difference != Difference::None {
                    let placed = model.identify(&new_people, false).unwrap();
                    let scores: Vec<f64> = placed.iter().map(|one| one.probability).collect();
                    truth = crate::ranks::auc(&scores[..NEW_PER_GROUP], &scores[NEW_PER_GROUP..]).unwrap();
                }
                of_fit.push((model.accuracy, truth));
                if index < EVALUATIONS {
                    of_evaluate.push((evaluated(&cohort, None, seed.named("evaluate")), truth));
                }
            }
            println!("{difference:?}, {positive} + {others}");
            print_misses("fit", &of_fit);
            print_misses("evaluate", &of_evaluate);
        }
    }
}
