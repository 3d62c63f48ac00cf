//! Simulated cohorts, and short ways to fit and evaluate them.

use crate::cohort::{Choice, Cohort, Evaluation, EvaluationPlan, FitSettings, Model, evaluate, fit};
use pareido_core::NO_PROGRESS;
use pareido_core::manifest::Truth;
use pareido_core::scoring::Response;
use pareido_core::seed::Seed;
use pareido_core::table::{Trial, TrialTable};
use rand::RngExt;
use rand_distr::{Distribution, StandardNormal};

pub const ITEMS: usize = 60;

pub fn is_positive(person: usize) -> bool {
    person.is_multiple_of(3)
}

pub fn truth(item: usize) -> Truth {
    if item.is_multiple_of(3) { Truth::Signal } else { Truth::Noise }
}

pub fn response(item: usize, is_wrong: bool) -> Response {
    if is_wrong == (truth(item) == Truth::Noise) { Response::Yes } else { Response::No }
}

/// One person before one item.
#[derive(Clone, Copy)]
pub struct Encounter {
    /// 1 in the positive group, and otherwise 0.
    pub positive: f64,
    /// The person's own leaning to err, in standard deviations.
    pub proneness: f64,
    pub item: usize,
}

/// Each person has [`ITEMS`] rows in turn. `log_odds` are those of an error.
pub fn table(people: usize, seed: u64, log_odds: impl Fn(Encounter) -> f64) -> TrialTable {
    let mut table = TrialTable::default();
    let mut rng = Seed(seed).rng();
    for person in 0..people {
        let participant = &format!("P{seed}-{person:04}");
        let group = if is_positive(person) { "DLB" } else { "control" };
        let proneness = StandardNormal.sample(&mut rng);
        for item in 0..ITEMS {
            let log_odds = log_odds(Encounter { positive: is_positive(person).into(), proneness, item });
            let is_wrong = rng.random_bool(1.0 / (1.0 + (-log_odds).exp()));
            let trial = Trial {
                participant,
                group,
                item: &format!("i{item:02}"),
                truth: Some(truth(item)),
                response: response(item, is_wrong),
                ..Trial::default()
            };
            table.push(trial, []).unwrap();
        }
    }
    table
}

/// The groups differ in how much they err, and items in difficulty and in how well they measure it.
pub fn by_amount(shift: f64) -> impl Fn(Encounter) -> f64 {
    move |Encounter { positive, proneness, item }| {
        let difficulty = -2.0 + (item % 7) as f64 / 4.0;
        let discrimination = 0.3 + (item % 5) as f64 / 4.0;
        difficulty + discrimination * (proneness + shift * positive)
    }
}

/// Each group fails twelve items of its own, so both make as many errors.
pub fn by_pattern(Encounter { positive, proneness, item }: Encounter) -> f64 {
    let is_groups_own_item = (item / 12) as f64 == positive;
    -1.5 + 0.5 * proneness + if is_groups_own_item { 1.7 } else { 0.0 }
}

/// Ten replicates of each person, who fire on the pictures of their own patterns and, by chance, on others.
pub fn emulated(people: usize) -> TrialTable {
    let mut table = TrialTable::default().with_emulated(true);
    let mut rng = Seed(1).rng();
    for person in 0..people {
        for replicate in 0..10 {
            for item in 0..3 * people {
                // The even people are positive, and six pictures hold the patterns of each.
                let owner = item / 6 * 2;
                let says_yes = rng.random_bool(if owner == person { 0.9 } else { 0.05 });
                let trial = Trial {
                    participant: &format!("P{person}"),
                    group: if person % 2 == 0 { "DLB" } else { "control" },
                    replicate: &replicate.to_string(),
                    item: &format!("i{item}"),
                    pattern_of: &format!("P{owner}"),
                    truth: Some(Truth::Noise),
                    response: if says_yes { Response::Yes } else { Response::No },
                    ..Trial::default()
                };
                table.push(trial, []).unwrap();
            }
        }
    }
    table
}

/// `edit` is given each row's number and trial, and may drop it.
pub fn edited(table: &TrialTable, edit: impl for<'a> Fn(usize, Trial<'a>) -> Option<Trial<'a>>) -> TrialTable {
    let mut edited = TrialTable::default();
    for (row, trial) in table.iter().enumerate() {
        if let Some(trial) = edit(row, trial) {
            edited.push(trial, []).unwrap();
        }
    }
    edited
}

pub fn cohort(table: &TrialTable) -> Cohort {
    Cohort::new(table, &Choice { positive: "DLB", form: None }).unwrap()
}

pub fn keeping(items: usize) -> FitSettings {
    FitSettings { max_items: Some(items), ..FitSettings::default() }
}

pub fn fitted(table: &TrialTable, settings: FitSettings) -> Model {
    fit(&cohort(table), &settings, Seed(1)).unwrap()
}

pub const QUICK: EvaluationPlan = EvaluationPlan { repeats: Some(2), quick: true };
pub const EVERY_METHOD: EvaluationPlan = EvaluationPlan { quick: false, ..QUICK };

pub fn evaluated(table: &TrialTable, settings: FitSettings, plan: EvaluationPlan) -> Evaluation {
    evaluate(&cohort(table), &settings, plan, Seed(1), NO_PROGRESS).unwrap()
}
