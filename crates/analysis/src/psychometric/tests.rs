use super::likelihood::{LOG_SPREAD, Likelihood, THRESHOLD};
use super::*;
use crate::estimate::median;
use pareido_core::seed::{Rng, Seed};
use rand::RngExt;

const POWERS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

fn draw_curve(rng: &mut Rng) -> Curve {
    let threshold = rng.random_range(0.25..0.75);
    let spread = rng.random_range(0.1..0.3);
    let guess = rng.random_range(0.0..0.2);
    let lapse = rng.random_range(0.0..0.08);
    Curve::new(LevelScale::Linear, threshold, spread, Rates { guess, lapse })
}

fn draw_answers(truth: &Curve, level: f64, trials: u32, rng: &mut Rng) -> LevelCounts {
    let chance = truth.seen_at(level);
    let seen = (0..trials).filter(|_| rng.random_bool(chance)).count();
    LevelCounts { level, trials: f64::from(trials), seen: seen as f64 }
}

/// Of ten trials at each power.
fn counts_of(seen: [f64; 5]) -> Vec<LevelCounts> {
    POWERS.into_iter().zip(seen).map(|(level, seen)| LevelCounts { level, trials: 10.0, seen }).collect()
}

#[test]
fn simulated_observers_thresholds_are_recovered_with_honest_intervals() {
    const OBSERVERS: usize = 2000;
    let mut rng = Seed(8).rng();
    for (trials, allowed_error) in [(6, 0.09), (15, 0.06), (60, 0.035), (1000, 0.015)] {
        let mut errors = Vec::new();
        let mut coverage = 0.0;
        for _ in 0..OBSERVERS {
            let truth = draw_curve(&mut rng);
            let counts = POWERS.map(|level| draw_answers(&truth, level, trials, &mut rng));
            // An observer who gets no threshold counts against the interval.
            let Ok(fit) = CurveFit::of(&counts, LevelScale::Linear) else { continue };
            errors.push((fit.threshold.value - truth.threshold).abs());
            coverage += f64::from(fit.threshold.contains(truth.threshold)) / OBSERVERS as f64;
        }
        let error = median(&mut errors).unwrap();
        println!("{trials} trials a level: median error {error:.3}, held in {coverage:.3}");
        assert!(error < allowed_error, "{trials}: {error}");
        assert!((0.92..0.985).contains(&coverage), "{trials}: {coverage}");
    }
}

#[test]
fn exact_rates_give_back_their_curve_on_a_log_scale() {
    const TRIALS: f64 = 1e6;
    let truth = Curve::new(LevelScale::Log, 8.0, 0.5, Rates { guess: 0.1, lapse: 0.03 });
    let levels = [1.0, 2.0, 5.0, 10.0, 20.0, 50.0];
    let counts = levels.map(|level| LevelCounts { level, trials: TRIALS, seen: TRIALS * truth.seen_at(level) });

    let found = fit_curve(&counts, LevelScale::Log).unwrap();
    assert!((found.threshold - 8.0).abs() < 0.01, "{found:?}");
    assert!((found.guess - 0.1).abs() < 1e-3, "{found:?}");
    assert!((truth.seen_at(found.level_for(0.75).unwrap()) - 0.75).abs() < 1e-3);
    assert_eq!(found.level_for(0.05), None);
}

#[test]
fn answers_that_do_not_rise_give_no_threshold() {
    for seen in [[10.0; 5], [0.0; 5], [10.0, 8.0, 5.0, 2.0, 0.0]] {
        assert!(CurveFit::of(&counts_of(seen), LevelScale::Linear).is_err(), "{seen:?}");
    }
}

#[test]
fn a_fixed_parameter_stays_where_it_is_while_the_others_move() {
    let likelihood = Likelihood::new(&counts_of([0.0, 2.0, 5.0, 8.0, 10.0]), LevelScale::Linear).unwrap();
    let mut start = likelihood.maximum().parameters;
    start[THRESHOLD] = 0.8;

    let refit = likelihood.maximum_from(start, &[THRESHOLD]).parameters;
    assert_eq!(refit[THRESHOLD], 0.8);
    assert!((refit[LOG_SPREAD] - start[LOG_SPREAD]).abs() > 0.01);
}
