//! Whether cross-validated accuracy and its intervals are honest, on cohorts whose truth is known.

use crate::average::mean;
use crate::cohort::{Accuracy, Choice, Cohort, EvaluationPlan, FitSettings, Model, evaluate, fit};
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

impl Difference {
    /// `proneness` is the person's own leaning to err, in standard deviations.
    fn log_odds_of_error(self, is_positive: bool, proneness: f64, item: usize) -> f64 {
        if self == Difference::Pattern {
            let is_groups_own_item = item / 8 == usize::from(is_positive);
            return -1.5 + 0.5 * proneness + f64::from(is_groups_own_item);
        }
        let shift = if is_positive && self == Difference::Amount { 1.2 } else { 0.0 };
        let difficulty = -2.0 + (item % 7) as f64 / 4.0;
        let discrimination = 0.3 + (item % 5) as f64 / 4.0;
        difficulty + discrimination * (proneness + shift)
    }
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
        let proneness: f64 = StandardNormal.sample(&mut rng);
        for (index, item) in ids.iter().enumerate() {
            let log_odds = difference.log_odds_of_error(is_positive, proneness, index);
            let is_wrong = rng.random_bool(1.0 / (1.0 + (-log_odds).exp()));
            let truth = if index.is_multiple_of(3) { Truth::Signal } else { Truth::Noise };
            let response = if is_wrong == (truth == Truth::Noise) { Response::Yes } else { Response::No };
            table
                .push(Trial { participant, group, item, truth: Some(truth), response, ..Trial::default() }, [])
                .unwrap();
        }
    }
    table
}

fn cohort(positive: usize, others: usize, difference: Difference, seed: Seed) -> Cohort {
    Cohort::new(&table(positive, others, difference, seed), &Choice { positive: "DLB", form: None }).unwrap()
}

fn evaluated(cohort: &Cohort, repeats: Option<usize>, seed: Seed) -> Accuracy {
    let plan = EvaluationPlan { repeats, quick: true };
    evaluate(cohort, &FitSettings::default(), plan, seed, NO_PROGRESS).unwrap().accuracy
}

#[test]
fn groups_that_do_not_differ_are_seldom_said_to() {
    for size in [3, 10] {
        let mut claims = Vec::new();
        for index in 0..300 {
            let seed = Seed(1).at(size).at(index);
            let model = fit(&cohort(size, size, Difference::None, seed), &FitSettings::default(), seed.named("fit"));
            let [low, _] = model.unwrap().accuracy.auc.auc_interval;
            claims.push(f64::from(low > 0.5));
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
        let model = fit(&cohort, &FitSettings::default(), seed).unwrap();
        assert_eq!(model.accuracy.auc, evaluated(&cohort, Some(1), seed).auc);
    }
}

#[test]
fn a_real_difference_is_still_shown() {
    let cohort = cohort(60, 60, Difference::Amount, Seed(3));
    let [low, high] = evaluated(&cohort, Some(2), Seed(3)).auc.auc_interval;
    assert!(low > 0.5 && high - low < 0.3, "{low} to {high}");
}

const NEW_PER_GROUP: usize = 300;

/// The AUC that cross-validation found in one cohort, beside its model's AUC on new people.
struct AucCheck {
    found: f64,
    low: f64,
    high: f64,
    true_auc: f64,
}

impl AucCheck {
    fn new(accuracy: &Accuracy, true_auc: f64) -> AucCheck {
        let [low, high] = accuracy.auc.auc_interval;
        AucCheck { found: accuracy.auc.auc, low, high, true_auc }
    }
}

fn auc_on_new_people(model: &Model, new_people: &TrialTable) -> f64 {
    let identified = model.identify(new_people, false).unwrap();
    let probabilities: Vec<f64> = identified.iter().map(|person| person.probability).collect();
    let (of_positive, of_others) = probabilities.split_at(NEW_PER_GROUP);
    crate::ranks::auc(of_positive, of_others).unwrap()
}

fn print_misses(command: &str, checks: &[AucCheck]) {
    let percent = |holds: fn(&AucCheck) -> bool| 100.0 * mean(checks.iter().map(|check| f64::from(holds(check))));
    println!(
        "  {command}: true AUC {:.3}, found {:.3}; interval too high in {:.1}%, too low in {:.1}%, above 0.5 in {:.1}%",
        mean(checks.iter().map(|check| check.true_auc)),
        mean(checks.iter().map(|check| check.found)),
        percent(|check| check.low > check.true_auc),
        percent(|check| check.high < check.true_auc),
        percent(|check| check.low > 0.5),
    );
}

#[test]
#[ignore = "a measurement for the docs, which takes minutes"]
fn measure_how_often_intervals_of_auc_miss() {
    const FITS: usize = 1000;
    const EVALUATIONS: usize = 200;
    for difference in [Difference::None, Difference::Amount, Difference::Pattern] {
        let seed = Seed(2027).at(difference as usize);
        let new_people = table(NEW_PER_GROUP, NEW_PER_GROUP, difference, seed.named("new"));
        for (positive, others) in [(3, 3), (5, 5), (10, 10), (20, 40)] {
            let mut of_fit = Vec::new();
            let mut of_evaluate = Vec::new();
            for index in 0..FITS {
                let seed = seed.at(positive).at(index);
                let cohort = cohort(positive, others, difference, seed);
                let model = fit(&cohort, &FitSettings::default(), seed.named("fit")).unwrap();
                let true_auc =
                    if difference == Difference::None { 0.5 } else { auc_on_new_people(&model, &new_people) };
                of_fit.push(AucCheck::new(&model.accuracy, true_auc));
                if index < EVALUATIONS {
                    of_evaluate.push(AucCheck::new(&evaluated(&cohort, None, seed.named("evaluate")), true_auc));
                }
            }
            println!("{difference:?}, {positive} + {others}");
            print_misses("fit", &of_fit);
            print_misses("evaluate", &of_evaluate);
        }
    }
}
