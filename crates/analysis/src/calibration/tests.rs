use super::*;
use crate::psychometric::{Curve, LevelCounts, LevelScale, Rates};
use pareido_core::seed::{Rng, Seed};
use rand::RngExt;

/// Thresholds lie evenly about 0.5, so half of all people see the face there.
fn draw_participant(rng: &mut Rng) -> Vec<LevelCounts> {
    const TRIALS: u32 = 10;
    let threshold = rng.random_range(0.25..0.75);
    let truth = Curve::new(LevelScale::Linear, threshold, 0.15, Rates { guess: 0.04, lapse: 0.04 });
    let mut counts = Vec::new();
    for level in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let seen = (0..TRIALS).filter(|_| rng.random_bool(truth.seen_at(level))).count();
        counts.push(LevelCounts { level, trials: f64::from(TRIALS), seen: seen as f64 });
    }
    counts
}

fn draw_pooled_curve(participants: usize, rng: &mut Rng) -> PooledCurve {
    let counts: Vec<_> = (0..participants).map(|_| draw_participant(rng)).collect();
    let counts: Vec<&[LevelCounts]> = counts.iter().map(Vec::as_slice).collect();
    PooledCurve::fit("blend", "blend", DialKind::Power, &counts).unwrap()
}

#[test]
fn intervals_of_the_level_seen_by_half_allow_for_how_people_differ() {
    const STUDIES: u32 = 1000;
    let mut rng = Seed(3).rng();
    let mut covered = 0;
    for _ in 0..STUDIES {
        let [low, high] = draw_pooled_curve(11, &mut rng).interval_for(0.5).unwrap();
        covered += u32::from((low..=high).contains(&0.5));
    }
    let coverage = f64::from(covered) / f64::from(STUDIES);
    println!("11 people: the level seen by half was held in {coverage:.3}");
    assert!((0.92..0.98).contains(&coverage), "{coverage}");
}

#[test]
fn a_file_of_version_1_gives_the_levels_that_it_gave() {
    let file = r#"{"format": 1, "simulated": false, "curves": [{
        "name": "all", "kind": "", "dial": "power", "people": 1, "tested": [0, 1], "refits": [],
        "curve": {"scale": "linear", "threshold": 0.4, "spread": 0.2, "guess": 0.1, "lapse": 0.3}}]}"#;
    let calibration: Calibration = serde_json::from_str(file).unwrap();
    // 0.4 + 0.2 z((0.5 − 0.1) / 0.6)
    assert_eq!(calibration.levels(DialKind::Power, "noise", None, &[0.5]).unwrap().levels, [0.486]);
}

#[test]
fn a_curve_serves_only_its_own_kind_dial_and_range() {
    let curves = vec![draw_pooled_curve(200, &mut Seed(1).rng())];
    let calibration = Calibration { format: FORMAT, simulated: true, curves };
    let levels = |dial, kind, seen| calibration.levels(dial, kind, None, &[seen]);
    assert!((levels(DialKind::Power, "blend", 0.5).unwrap().levels[0] - 0.5).abs() < 0.03);
    assert!(matches!(levels(DialKind::Power, "noise", 0.5), Err(Error::NoCurve { .. })));
    assert!(matches!(levels(DialKind::Lambda, "blend", 0.5), Err(Error::NoCurve { .. })));
    assert!(matches!(levels(DialKind::Power, "blend", 0.999), Err(Error::OutOfReach { .. })));
}
