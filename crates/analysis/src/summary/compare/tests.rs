use crate::summary::{CompareSettings, Measure, Summary, SummarySettings};
use pareido_core::manifest::Truth;
use pareido_core::scoring::Response;
use pareido_core::table::{Trial, TrialTable};

/// Four answers of one person, of which the first `yeses` are yes. The more yeses, the higher and slower they are.
fn push_four(table: &mut TrialTable, participant: &str, power: &str, truth: Truth, yeses: u32) {
    for trial in 0..4 {
        let response = if trial < yeses { Response::Yes } else { Response::No };
        let rating = Some(f64::from(yeses + 1));
        let rt_ms = Some(f64::from(100 + 1000 * yeses));
        let trial = Trial { participant, truth: Some(truth), response, rating, rt_ms, ..Trial::default() };
        table.push(trial, [("power", power)]).unwrap();
    }
}

fn by_power<'a>(table: &'a TrialTable, measures: &[Measure]) -> Summary<'a> {
    let compare = CompareSettings { column: "power".into(), measures: measures.to_vec(), ..Default::default() };
    Summary::of(table, &SummarySettings { compare: Some(compare), ..SummarySettings::default() }).unwrap()
}

#[test]
fn a_level_at_which_nobody_has_a_value_is_left_out_of_the_tests() {
    let mut table = TrialTable::default();
    for participant in ["A", "B", "C"] {
        push_four(&mut table, participant, "0", Truth::Noise, 1);
        for (power, yeses) in [("0.3", 1), ("0.6", 2), ("1", 4)] {
            push_four(&mut table, participant, power, Truth::Signal, yeses);
        }
    }
    // Someone who lacks a level that the others have is still left out.
    push_four(&mut table, "D", "0.3", Truth::Signal, 1);
    push_four(&mut table, "D", "1", Truth::Signal, 4);

    let summary = by_power(&table, &[Measure::Hits, Measure::DPrime]);
    let hits = &summary.trends[0];
    assert_eq!(hits.n, 3);
    assert_eq!(hits.rising, Some(3));
    assert_eq!(hits.friedman.unwrap().statistic, 6.0);
    assert!((hits.page.unwrap().p - 1.0 / 216.0).abs() < 1e-15);
    let rising: Vec<bool> = hits.profiles.iter().map(|profile| hits.counts_as_rising(profile)).collect();
    assert_eq!(rising, [true, true, true, false]);
    assert_eq!(summary.notes[1..], ["Levels of power with no value of hits, left out of its tests: 0."]);

    let nowhere_defined = &summary.trends[1];
    assert_eq!(nowhere_defined.n, 0);
    assert_eq!(nowhere_defined.rising, None);
}

#[test]
fn intervals_of_means_stop_at_what_the_measure_can_be() {
    // Two people so unlike that Student's interval passes both ends of every scale.
    let mut table = TrialTable::default();
    for (participant, power, hits, false_alarms) in
        [("A", "1", 4, 1), ("B", "1", 1, 4), ("A", "", 0, 1), ("B", "", 0, 4)]
    {
        push_four(&mut table, participant, power, Truth::Signal, hits);
        push_four(&mut table, participant, power, Truth::Noise, false_alarms);
    }
    let summary = by_power(&table, &Measure::ALL);
    for trend in &summary.trends {
        let interval @ [low, high] = trend.levels[0].interval.unwrap();
        match trend.measure {
            Measure::HitRate | Measure::DetectionRate | Measure::FalseAlarmRate | Measure::Auc => {
                assert_eq!(interval, [0.0, 1.0])
            }
            Measure::Hits | Measure::FalseAlarms => assert_eq!(interval, [0.0, 4.0]),
            Measure::FalseFaces => assert_eq!(low, 0.0),
            Measure::Rating => assert_eq!(interval, [1.0, 5.0]),
            Measure::Intensity => assert_eq!(interval, [1.0, 99.0]),
            Measure::Time => assert!(low >= 0.0),
            Measure::DPrime => assert!(low < -10.0 && high > 10.0),
            Measure::Criterion => {}
        }
    }
    let of_everyone = |measure| summary.groups.iter().find(|group| group.measure == measure).unwrap().interval.unwrap();
    for measure in [Measure::HitRate, Measure::FalseAlarmRate, Measure::Auc] {
        assert_eq!(of_everyone(measure), [0.0, 1.0]);
    }
    let [low, _] = of_everyone(Measure::Time);
    assert_eq!(low, 0.0);
}

#[test]
fn the_thesis_s_measures_are_compared_unless_others_are_named() {
    let mut table = TrialTable::default();
    push_four(&mut table, "A", "1", Truth::Signal, 2);
    let measures: Vec<Measure> = by_power(&table, &[]).trends.iter().map(|trend| trend.measure).collect();
    assert_eq!(measures, Measure::THESIS);
}
