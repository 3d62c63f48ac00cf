//! Giving a test, on a screen or on paper.

use super::support::*;
use crate::Declined;
use crate::sessions::{Feedback, NewSession, SessionCommand, SheetLine, SubmittedAnswer, suggested_form};
use pareido_analysis::cohort;
use pareido_core::geometry::{Ellipse, Mark};
use pareido_core::language::Language;
use pareido_core::scoring::{Outcome, Response};
use pareido_core::table::{Trial, TrialTable};
use pareido_core::visit::Status;
use pareido_study::store::{Session, SessionSource, SessionState, Shortening};
use std::fs;

#[test]
fn the_server_scores_marks_and_leaves_practice_and_rehearsals_out_of_the_table() {
    let (_dir, study) = new_study();
    let new = visit_of(&study, "P1");
    let rehearsal = study.start_session(NewSession { participant: None, ..new.clone() }).unwrap().key;
    study.submit(rehearsal, noes(0..PICTURES)).unwrap();
    let session = study.start_session(new).unwrap().key;
    let late = SubmittedAnswer { response: Response::Timeout, ..answer("a", 2, &[]) };
    let given = [answer("a", 0, &[FACE]), answer("a", 1, &[FACE, ELSEWHERE]), late, answer("a", 4, &[ELSEWHERE])];
    let progress = study.submit(session, given.into()).unwrap();
    assert_eq!(progress.due[..2], [3, 5]);
    assert!(matches!(study.feedback(&progress).unwrap()[..], [Feedback { position: 0, correct: true, .. }]));
    let table = study.trial_table().unwrap();
    assert_eq!([0, 1, 2].map(|row| table.outcome(row)), [Some(Outcome::FalseAlarm), None, Some(Outcome::Mislocated)]);
    assert_eq!(table.count, [Some(2), None, Some(1)]);
    assert_eq!(table.trial, [Some(1), Some(2), Some(4)]);
}

#[test]
fn an_answer_sent_again_adds_nothing_even_after_it_was_undone() {
    let (_dir, study) = new_study();
    let session = study.start_session(visit_of(&study, "P1")).unwrap().key;
    study.submit(session, noes(0..PICTURES)).unwrap();
    assert_eq!(study.submit(session, noes(0..PICTURES)).unwrap().session.state, SessionState::Finished);

    let last = PICTURES - 1;
    for _double_click in 0..2 {
        study.command(session, SessionCommand::Undo { position: last, attempt: 0 }).unwrap();
    }
    let progress = study.submit(session, noes(0..PICTURES)).unwrap();
    assert_eq!(progress.session.state, SessionState::Open);
    assert_eq!(progress.due, [last]);

    study.submit(session, vec![answer("again", last, &[FACE])]).unwrap();
    assert_eq!(study.store.read(|db| db.attempts(session, last)).unwrap().len(), 2);
    let visit = study.visit(session).unwrap();
    assert_eq!(visit.table.len(), 24);
    assert_eq!(visit.table.outcome(23), Some(Outcome::Hit));
    assert_eq!(visit.shown_twice, 1);
}

#[test]
fn what_the_protocol_does_not_allow_is_left_out_without_holding_up_the_rest() {
    let (_dir, study) = new_study();
    let session = study.start_session(visit_of(&study, "P1")).unwrap().key;
    let unsound = [
        SubmittedAnswer { rating: Some(50), ..answer("a", 0, &[FACE]) },
        SubmittedAnswer { response: Response::No, ..answer("a", 1, &[FACE]) },
        answer("a", 2, &[FACE; 101]),
        answer("a", 3, &[Mark::Ellipse(Ellipse::upright(1.0, 1.0, 0.0, 1.0))]),
        answer("a", u32::MAX, &[]),
    ];
    let progress = study.submit(session, [&unsound[..], &noes(4..5)].concat()).unwrap();
    assert_eq!(progress.answers.iter().map(|answer| answer.position).collect::<Vec<_>>(), [4]);
}

#[test]
fn the_examiner_s_answer_replaces_a_time_out_and_has_no_response_time() {
    let (_dir, study) = new_study();
    let session = study.start_session(visit_of(&study, "P1")).unwrap().key;
    study.submit(session, vec![SubmittedAnswer { response: Response::Timeout, ..answer("a", 4, &[]) }]).unwrap();
    study.enter_answer(session, answer("b", 4, &[FACE])).unwrap();
    study.submit(session, vec![answer("late", 4, &[])]).unwrap();
    let table = study.trial_table().unwrap();
    assert_eq!(table.len(), 1);
    assert_eq!(table.outcome(0), Some(Outcome::Hit));
    assert_eq!(table.rt_ms[0], None);
}

#[test]
fn a_stopped_session_needs_a_reason_and_takes_only_answers_that_were_given_before_the_stop() {
    let (_dir, study) = new_study();
    let session = study.start_session(visit_of(&study, "P1")).unwrap().key;
    assert_eq!(reason(study.command(session, SessionCommand::Stop { reason: " ".into() })), Declined::NoStopReason);
    study.command(session, SessionCommand::Stop { reason: "withdrew".into() }).unwrap();

    let a_minute_ago = Some(jiff::Timestamp::now() - jiff::SignedDuration::from_mins(1));
    let stopped = Session { closed: a_minute_ago, ..study.session_progress(session).unwrap().session };
    study.store.write(|db| db.update_session(&stopped)).unwrap();
    let aged = |position, age_ms| SubmittedAnswer { age_ms, ..answer("a", position, &[]) };
    let given = vec![aged(1, Some(90_000)), aged(2, Some(60_000)), aged(3, Some(30_000)), aged(4, None)];
    let progress = study.submit(session, given.clone()).unwrap();
    assert_eq!(progress.session.state, SessionState::Stopped);
    assert_eq!(progress.answered(), 2);
    assert_eq!(progress.planned(), 24);

    study.command(session, SessionCommand::Resume).unwrap();
    let progress = study.submit(session, given).unwrap();
    assert_eq!(progress.answered(), 4);
    assert_eq!(progress.planned(), 24);
}

#[test]
fn a_changed_picture_is_refused_at_the_start_and_in_a_running_session() {
    let (_dir, study) = new_study();
    let new = visit_of(&study, "P1");
    let session = study.start_session(new.clone()).unwrap();
    let form = study.form("A").unwrap();
    let file = |index: usize| form.path_of(&form.manifest.items[index].file);
    fs::copy(file(0), file(1)).unwrap();

    study.picture_at(&session, 0).unwrap();
    assert!(matches!(reason(study.picture_at(&session, 1)), Declined::PictureChanged { .. }));
    assert!(matches!(reason(study.start_session(new)), Declined::PictureChanged { .. }));
}

#[test]
fn correcting_a_score_sheet_supersedes_only_the_lines_that_changed() {
    let (_dir, study) = new_study();
    let session =
        study.start_session(NewSession { source: SessionSource::Paper, ..visit_of(&study, "P1") }).unwrap().key;
    let mut sheet = [NO; PICTURES as usize];
    assert_eq!(reason(key_in(&study, session, "9999-01-01", &sheet)), Declined::BadDate { typed: "9999-01-01".into() });
    assert_eq!(key_in(&study, session, "2020-02-29", &sheet).unwrap().session.state, SessionState::Finished);

    sheet[4] = Some(SheetLine { response: Response::Yes, count: 2, located: false });
    sheet[5] = None;
    let progress = key_in(&study, session, "2020-02-29", &sheet).unwrap();
    assert_eq!(progress.session.date.unwrap().to_string(), "2020-02-29");
    assert_eq!(progress.due, [5]);
    assert_eq!(progress.answers.iter().map(|answer| answer.attempt).sum::<u32>(), 1);
    let table = study.trial_table().unwrap();
    assert_eq!(table.outcome(3), Some(Outcome::Mislocated));
    assert_eq!(table.false_faces_in(3), 2);
}

#[test]
fn a_sheet_with_every_scored_answer_is_complete_without_its_practice_and_after_a_stop() {
    let (_dir, study) = new_study();
    let session =
        study.start_session(NewSession { source: SessionSource::Paper, ..visit_of(&study, "P1") }).unwrap().key;
    let mut sheet = [NO; PICTURES as usize];
    sheet[0] = None;
    key_in(&study, session, "2020-02-29", &sheet[..10]).unwrap();
    study.command(session, SessionCommand::Stop { reason: "lunch".into() }).unwrap();
    assert_eq!(study.visit(session).unwrap().record.status, Status::Incomplete);
    assert_eq!(key_in(&study, session, "2020-02-29", &sheet).unwrap().session.state, SessionState::Finished);
    assert_eq!(study.visit(session).unwrap().record.status, Status::Complete);
    let report =
        study.participant_report(session).unwrap().render(pareido_report::i18n::Words(Language::English), None);
    assert!(!report.contains("Incomplete") && !report.contains("not completed"));
}

#[test]
fn the_parallel_form_is_suggested_in_turn_unless_the_last_test_was_not_finished() {
    let (_dir, study) = new_study();
    let new = visit_of(&study, "P1");
    add_form(&study, "0", 100, Some("P1"));
    add_form(&study, "B", 50, None);
    let suggested = || {
        let visits = study.visits_of(new.participant.unwrap()).unwrap();
        suggested_form(&study.readable_forms().unwrap(), &visits, &Default::default()).unwrap().name()
    };
    let mut given = Vec::new();
    for answered in [PICTURES, 5, PICTURES, PICTURES, PICTURES] {
        given.push(suggested());
        let session = study.start_session(NewSession { form: suggested(), ..new.clone() }).unwrap().key;
        study.submit(session, noes(0..answered)).unwrap();
    }
    assert_eq!(given, ["A", "B", "B", "A", "B"]);
}

#[test]
fn a_simulated_study_takes_rehearsals_but_no_real_answers() {
    let (_dir, study) = new_study();
    let mut table = TrialTable::default().with_simulated(true);
    table.push(Trial { participant: "sim", ..Trial::default() }, []).unwrap();
    study.import(table, false).unwrap();
    let rehearsal = NewSession { form: "A".into(), protocol: "clinical".into(), ..NewSession::default() };
    let as_simulated = study.start_session(NewSession { participant: Some(1), ..rehearsal.clone() });
    assert_eq!(reason(as_simulated), Declined::NotReal);
    assert_eq!(reason(study.add_participant("P1", "", Default::default())), Declined::NotReal);

    study.submit(study.start_session(rehearsal).unwrap().key, noes(0..PICTURES)).unwrap();
    assert!(study.trial_table().unwrap().iter().map(|trial| trial.participant).eq(["sim"]));
}

#[test]
fn an_adaptive_test_stops_where_its_model_does_and_an_undo_reopens_it() {
    let (_dir, study) = new_study();
    add_cohort(&study);
    let shortening = Some(Shortening { model: "short".into(), adaptive: true });
    let session = study.start_session(NewSession { shortening, ..visit_of(&study, "P1") }).unwrap().key;
    assert_eq!(study.session_progress(session).unwrap().due, [0]);
    let progress = study.submit(session, noes(0..PICTURES)).unwrap();

    let model = study.model("short").unwrap();
    let no = cohort::ItemAnswer::new(Response::No, None, None, None);
    let length = (1..=20).find(|&length| model.next_item(&vec![no; length]).is_none()).unwrap();
    assert!(length < 20);
    assert_eq!(progress.session.state, SessionState::Finished);
    assert_eq!(study.visit(session).unwrap().table.item.levels().collect::<Vec<_>>(), model.items[..length]);
    study.command(session, SessionCommand::Undo { position: length as u32, attempt: 0 }).unwrap();
    assert_eq!(study.session_progress(session).unwrap().due, [length as u32]);
}
