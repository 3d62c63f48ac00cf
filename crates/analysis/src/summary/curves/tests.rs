use crate::estimate::{mean, median};
use crate::psychometric::{Curve, LevelScale, Rates};
use crate::summary::{Summary, SummarySettings};
use pareido_core::manifest::Truth;
use pareido_core::scoring::Response;
use pareido_core::seed::{Rng, Seed};
use pareido_core::table::{Trial, TrialTable};
use rand::RngExt;

const POWERS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
const CAREFUL: Rates = Rates { guess: 0.04, lapse: 0.04 };

/// Each person answers `trials` pictures with a face at each level, by their own curve.
fn answers(people: &[Curve], dial: &str, levels: &[f64], trials: usize, rng: &mut Rng) -> TrialTable {
    let mut table = TrialTable::default();
    for (person, curve) in people.iter().enumerate() {
        let participant = &format!("P{person}");
        for &level in levels {
            let label = level.to_string();
            for _ in 0..trials {
                let response = if rng.random_bool(curve.seen_at(level)) { Response::Yes } else { Response::No };
                let trial = Trial { participant, truth: Some(Truth::Signal), response, ..Trial::default() };
                table.push(trial, [(dial, label.as_str())]).unwrap();
            }
        }
    }
    table
}

fn summary(table: &TrialTable) -> Summary<'_> {
    Summary::of(table, &SummarySettings::default()).unwrap()
}

fn observer(threshold: f64, rates: Rates) -> Curve {
    Curve::new(LevelScale::Linear, threshold, 0.15, rates)
}

fn pooled_curve(people: &[Curve], trials: usize) -> Curve {
    let table = answers(people, "power", &POWERS, trials, &mut Seed(1).rng());
    summary(&table).psychometric[0].pooled.as_ref().unwrap().curve
}

#[test]
fn a_lambda_of_0_is_left_out_and_the_scale_stays_logarithmic() {
    let people = [Curve::new(LevelScale::Log, 8.0, 0.6, CAREFUL); 4];
    let table = answers(&people, "lambda", &[0.0, 2.0, 5.0, 10.0, 20.0, 40.0], 20, &mut Seed(1).rng());
    let lambdas = table.labels("lambda").unwrap();
    let without = table.select((0..table.len()).filter(|&row| lambdas.get(row) != "0"));
    let found = summary(&table);
    let curves = &found.psychometric[0];
    assert_eq!(curves.scale, LevelScale::Log);
    assert_eq!(curves.seen_by_half, summary(&without).psychometric[0].seen_by_half);
    assert!((curves.seen_by_half.unwrap() - 8.0).abs() < 1.0);
    assert_eq!(found.notes, ["Trials at a lambda of 0 or less, left out of its logarithmic curves: 80."]);
}

#[test]
fn thresholds_outside_the_levels_tested_are_not_lapses_or_guesses() {
    let mut people = vec![observer(0.4, CAREFUL); 7];
    people.extend([observer(2.0, CAREFUL); 13]);
    let curve = pooled_curve(&people, 20);
    assert!((curve.lapse - 0.04).abs() < 0.03 && (curve.never_seen - 0.6).abs() < 0.06, "{curve:?}");
    assert!((curve.seen_at(1.0) - 0.36).abs() < 0.04, "{curve:?}");

    people[7..].fill(observer(-1.0, CAREFUL));
    let curve = pooled_curve(&people, 20);
    assert!((curve.guess - 0.04).abs() < 0.03 && (curve.seen_at(0.0) - 0.64).abs() < 0.06, "{curve:?}");
}

#[test]
fn rates_that_people_really_have_are_still_reported() {
    let curve = pooled_curve(&[observer(0.5, Rates { guess: 0.25, lapse: 0.15 }); 40], 20);
    assert!((curve.guess - 0.25).abs() < 0.05 && (curve.lapse - 0.15).abs() < 0.05, "{curve:?}");
}

#[test]
fn intervals_of_a_power_stay_on_the_dial() {
    let people = [0.1, 0.15, 0.85, 0.9].map(|threshold| observer(threshold, CAREFUL));
    let table = answers(&people, "power", &POWERS, 10, &mut Seed(1).rng());
    let curves = &summary(&table).psychometric[0];
    assert_eq!(curves.seen_by_half_interval, Some([0.0, 1.0]));
    for fit in curves.participants.iter().filter_map(|person| person.fit.ok()) {
        for end in [fit.threshold.low, fit.threshold.high] {
            assert!(end.is_infinite() || (0.0..=1.0).contains(&end), "{fit:?}");
        }
    }
}

/// People who differ in their thresholds and share their rates.
struct UnlikePeople {
    /// The share who never see the face.
    never_see: f64,
    /// The range of the others' thresholds.
    thresholds: [f64; 2],
    rates: Rates,
}

impl UnlikePeople {
    fn draw(&self, rng: &mut Rng) -> Curve {
        const FAR_ABOVE_THE_DIAL: f64 = 2.0;
        let [lowest, highest] = self.thresholds;
        let never_sees = rng.random_bool(self.never_see);
        let threshold = if never_sees { FAR_ABOVE_THE_DIAL } else { rng.random_range(lowest..highest) };
        observer(threshold, self.rates)
    }
}

/// The lowest power, in thousandths, at which half of the people see the face.
fn true_level_seen_by_half(people: &[Curve]) -> Option<f64> {
    let seen_at = |level| people.iter().map(|curve| curve.seen_at(level)).sum::<f64>() / people.len() as f64;
    (0..=1000).map(|step| f64::from(step) / 1000.0).find(|&level| seen_at(level) >= 0.5)
}

/// Prints what many studies of such people find.
fn measure_studies(kind: &UnlikePeople, rng: &mut Rng) {
    const STUDIES: usize = 1000;
    const PEOPLE: usize = 20;
    let population: Vec<Curve> = (0..PEOPLE * STUDIES).map(|_| kind.draw(rng)).collect();
    let truth = true_level_seen_by_half(&population);

    let mut levels = Vec::new();
    let mut held = Vec::new();
    let mut curves = Vec::new();
    for people in population.chunks(PEOPLE) {
        let table = answers(people, "power", &POWERS, 10, rng);
        let found = summary(&table).psychometric.remove(0);
        if let Some(level) = found.seen_by_half {
            levels.push(level);
        }
        if let (Some([low, high]), Some(truth)) = (found.seen_by_half_interval, truth) {
            held.push(f64::from((low..=high).contains(&truth)));
        }
        if let Ok(pooled) = found.pooled {
            curves.push(pooled.curve);
        }
    }

    let mean_of = |read: fn(&Curve) -> f64| curves.iter().map(read).sum::<f64>() / curves.len() as f64;
    let [lowest, highest] = kind.thresholds;
    let found = levels.len();
    println!("{} never see, others {lowest} to {highest}, {:?}", kind.never_see, kind.rates);
    println!("  guess {:.3} + {:.3}", mean_of(|curve| curve.guess), mean_of(|curve| curve.always_seen));
    println!("  lapse {:.3} + {:.3}", mean_of(|curve| curve.lapse), mean_of(|curve| curve.never_seen));
    println!("  seen by half at {truth:.3?}; found in {found} studies, with median {:.3?}", median(&mut levels));
    println!("  held in {:.3?} of {} intervals", mean(&held), held.len());
}

#[test]
#[ignore = "a measurement for the docs"]
fn measure_the_pooled_curve_of_unlike_people() {
    let careless = Rates { guess: 0.25, lapse: 0.15 };
    let mut rng = Seed(2028).rng();
    for kind in [
        UnlikePeople { never_see: 0.0, thresholds: [0.25, 0.75], rates: CAREFUL },
        UnlikePeople { never_see: 0.0, thresholds: [-0.5, 1.5], rates: CAREFUL },
        UnlikePeople { never_see: 0.2, thresholds: [0.2, 0.5], rates: CAREFUL },
        UnlikePeople { never_see: 0.65, thresholds: [0.2, 0.5], rates: CAREFUL },
        UnlikePeople { never_see: 0.0, thresholds: [0.4, 0.6], rates: careless },
    ] {
        measure_studies(&kind, &mut rng);
    }
}
