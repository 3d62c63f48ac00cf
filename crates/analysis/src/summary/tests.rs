use super::*;
use crate::detection::Scoring;
use pareido_core::manifest::Truth::{self, Noise, Signal};
use pareido_core::scoring::Response::{self, No, Timeout, Yes};
use pareido_core::table::{Trial, TrialTable};
use std::cmp::Ordering;

fn trial(truth: Truth, response: Response, rating: Option<f64>) -> Trial<'static> {
    Trial { participant: "P1", truth: Some(truth), response, rating, ..Trial::default() }
}

fn table_of(trials: impl IntoIterator<Item = Trial<'static>>) -> TrialTable {
    let mut table = TrialTable::default();
    for trial in trials {
        table.push(trial, []).unwrap();
    }
    table
}

fn scores(table: &TrialTable, scoring: Scoring) -> Scores {
    Summary::of(table, &SummarySettings { scoring, ..SummarySettings::default() })
        .unwrap()
        .participants
        .remove(0)
        .scores
}

#[test]
fn the_roc_runs_from_a_firm_yes_to_a_firm_no_and_is_never_flipped() {
    let order = [(Yes, Some(3.0)), (Yes, Some(1.0)), (Yes, None), (No, Some(1.0)), (No, Some(3.0)), (No, None)];
    for (signal_place, (response, rating)) in order.into_iter().enumerate() {
        let signal = trial(Signal, response, rating);
        for (noise_place, (response, rating)) in order.into_iter().enumerate() {
            let noise = trial(Noise, response, rating);
            let expected = match signal_place.cmp(&noise_place) {
                Ordering::Less => 1.0,
                Ordering::Equal => 0.5,
                Ordering::Greater => 0.0,
            };
            let auc = scores(&table_of([signal, noise]), Scoring::Standard).get(Measure::Auc);
            assert_eq!(auc, Ok(expected), "{signal_place} {noise_place}");
        }
    }
}

#[test]
fn replicates_are_averaged_and_narrow_no_interval() {
    let answers = [trial(Signal, Yes, None), trial(Noise, No, None), trial(Noise, Timeout, None)];
    let replicated = ["1", "2", "3"].into_iter().flat_map(|replicate| answers.map(|one| Trial { replicate, ..one }));
    assert_eq!(scores(&table_of(replicated), Scoring::Standard), scores(&table_of(answers), Scoring::Standard));
}

#[test]
fn what_is_undefined_is_null_with_its_reason() {
    let table = table_of([trial(Signal, Yes, Some(5.0)), trial(Signal, Yes, Some(5.0))]);
    let json = serde_json::to_value(scores(&table, Scoring::Standard)).unwrap();
    assert_eq!(json["hits"], 2);
    assert_eq!(json["rating"], 5.0);
    assert!(json["d_prime"].is_null());
    assert!(json["intensity"].is_null());
    assert_eq!(json["undefined"]["d_prime"], "no noise trial was answered");
    assert_eq!(json["undefined"]["intensity"], "all of this person's ratings are equal");
}

#[test]
fn anchors_set_the_intensity_scale_and_stay_out_of_the_comparison() {
    let mut table = TrialTable::default();
    for (lambda, rating) in [("10.0", 30.0), ("2", 10.0), ("", 50.0), ("10", 30.0)] {
        table.push(trial(Signal, Yes, Some(rating)), [("lambda", lambda)]).unwrap();
    }
    let compare = CompareSettings { column: "Lambda".into(), measures: vec![Measure::Intensity], ..Default::default() };
    let summary =
        Summary::of(&table, &SummarySettings { compare: Some(compare), ..SummarySettings::default() }).unwrap();
    assert_eq!(summary.trends[0].profiles, [[Some(1.0), Some(50.0)]]);
    assert_eq!(summary.trends[0].rising, Some(1));
    assert_eq!(summary.comparisons[0].a, "2");
}

#[test]
fn a_curve_takes_faceless_pictures_at_power_0_and_leaves_out_the_controls() {
    let mut table = TrialTable::default();
    for (truth, power) in [(Noise, "0"), (Signal, "0.5"), (Noise, "0.5"), (Signal, "1"), (Noise, "1")] {
        table.push(trial(truth, if truth == Signal { Yes } else { No }, None), [("power", power)]).unwrap();
    }
    let summary = Summary::of(&table, &SummarySettings::default()).unwrap();
    let rates: Vec<_> = summary.psychometric[0].levels.iter().map(|counts| counts.seen / counts.trials).collect();
    assert_eq!(rates, [0.0, 1.0, 1.0]);
}

#[test]
fn norms_take_each_person_s_first_complete_visit() {
    let mut table = TrialTable::default();
    for (session, items, response) in [("1", &["a"][..], Yes), ("2", &["a", "b"], No), ("3", &["a", "b"], Yes)] {
        for item in items {
            table.push(Trial { session, item, ..trial(Noise, response, None) }, []).unwrap();
        }
    }
    let summary = Summary::of(&table, &SummarySettings::default()).unwrap();
    assert_eq!(summary.forms[0].norms[0].percentiles[&50], 0.0);
    assert_eq!(summary.participants[0].sessions, 2);
    assert_eq!(summary.items[0].n, 1);
}

#[test]
fn settings_are_read_back_as_written_and_may_leave_fields_out() {
    let read = serde_json::from_str::<SummarySettings>;
    assert_eq!(read("{}").unwrap(), SummarySettings::default());
    assert!(read(r#"{"compare": {"measures": ["hats"]}}"#).unwrap_err().to_string().contains("no measure `hats`"));

    let compare = CompareSettings { column: "power".into(), measures: Measure::ALL.into(), ..Default::default() };
    let settings = SummarySettings { scoring: Scoring::YesNo, compare: Some(compare), ..Default::default() };
    assert_eq!(read(&serde_json::to_string(&settings).unwrap()).unwrap(), settings);
}
