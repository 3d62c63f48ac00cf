//! Which answers a model is fitted on, and what it says of new people.

use super::cohorts::*;
use crate::average::RunningMean;
use crate::cohort::{FitMethod, FitSettings, Identification, ItemAnswer, Loss, Model, Resembles};
use pareido_core::manifest::Truth;
use pareido_core::scoring::Response;
use pareido_core::table::{Trial, TrialTable};
use pareido_core::visit::column;

#[test]
fn probabilities_match_the_frequencies_among_new_people() {
    let model = fitted(&table(300, 1, by_amount(1.2)), keeping(15));
    let new_people = table(3000, 2, by_amount(1.2));
    for adaptive in [false, true] {
        let results = model.identify(&new_people, adaptive).unwrap();
        for band in [0.0..0.2, 0.2..0.5, 0.5..1.0] {
            let mut gaps = RunningMean::<f64>::default();
            for (person, result) in results.iter().enumerate() {
                if band.contains(&result.probability) {
                    gaps.add(result.probability - f64::from(is_positive(person)));
                }
            }
            assert!(gaps.mean().abs() < 0.07, "{band:?}: {gaps:?}");
        }
        let unusual = results.iter().filter(|result| result.resembles == Resembles::Nobody).count();
        assert!(unusual < 100, "{unusual} of 3000 ordinary people");
    }
}

/// A new person who gives one response to every picture with a face, and another to every picture without.
fn identify_answering(model: &Model, to_signal: Response, to_noise: Response) -> Identification {
    let responses = model.truths.iter().map(|&truth| if truth == Truth::Signal { to_signal } else { to_noise });
    let answers: Vec<_> = responses.map(|response| ItemAnswer::new(response, None, None, None)).collect();
    model.identify_one("new", &answers)
}

#[test]
fn missing_answers_are_not_noes() {
    let model = fitted(&table(120, 1, by_amount(1.2)), keeping(20));
    let silent = identify_answering(&model, Response::Timeout, Response::Timeout);
    assert_eq!(silent.probability, model.prior);
    assert_eq!(silent.resembles, Resembles::NoAnswers);
    assert_eq!(silent.items_answered, 0);

    let skips_noise = identify_answering(&model, Response::Yes, Response::Skipped);
    let always_right = identify_answering(&model, Response::Yes, Response::No);
    assert!(skips_noise.probability > always_right.probability + 0.02);
}

#[test]
fn strange_answers_resemble_nobody() {
    let careful_people = table(120, 1, |at| -3.0 + 0.5 * at.proneness + at.positive);
    let always_wrong = table(1, 2, |_| 9.0);
    let results = fitted(&careful_people, keeping(20)).identify(&always_wrong, false).unwrap();
    assert_eq!(results[0].resembles, Resembles::Nobody);
}

#[test]
fn fit_takes_the_first_complete_session_and_identify_the_latest() {
    let once = table(30, 1, by_amount(1.2));
    let sessions = [
        ("cut short", 10, ""),
        ("stopped", ITEMS, "stopped"),
        ("first", ITEMS, ""),
        ("latest", ITEMS, ""),
        ("cut again", 10, ""),
    ];
    let mut visits = TrialTable::default();
    for (session, length, ending) in sessions {
        for (row, trial) in once.iter().enumerate() {
            if row % ITEMS < length {
                let response = if session == "first" { trial.response } else { Response::Yes };
                visits.push(Trial { session, response, ..trial }, [(column::ENDING, ending)]).unwrap();
            }
        }
    }
    let model = fitted(&visits, keeping(20));
    assert_eq!(model.clone().without_people(), fitted(&once, keeping(20)).without_people());
    assert!(model.identify(&visits, false).unwrap().iter().all(|result| result.session == "latest"));
}

#[test]
fn the_order_of_the_rows_changes_nothing() {
    let table = table(30, 1, by_pattern);
    let reversed = table.select((0..table.len()).rev());
    for method in [FitMethod::Shrunk, FitMethod::Paper { loss: Loss::TwoWay, lambda: None }] {
        let settings = FitSettings { method, ..keeping(12) };
        assert_eq!(fitted(&table, settings), fitted(&reversed, settings));
    }
}
