use super::*;
use crate::edit::Edit;
use crate::people::Record;
use pareido_analysis::cohort::Choice;
use pareido_core::NO_PROGRESS;
use pareido_core::geometry::{Ellipse, Mark, Point};
use pareido_core::language::Language;
use pareido_core::scoring::{Outcome, Response};
use pareido_core::table::{Trial, TrialTable};
use pareido_core::visit::Status;
use pareido_files::Existing;
use pareido_stimuli::form::{Draft, NewForm};
use pareido_stimuli::picture::{GrayImage, Luma};
use pareido_study::store::{Circumstances, Shortening};
use std::fs;
use std::path::Path;
use tempfile::TempDir;

const FACE: Mark = Mark::Point(Point { x: 10.0, y: 10.0 });
const ELSEWHERE: Mark = Mark::Point(Point { x: 30.0, y: 30.0 });
const PICTURES: u32 = 25;

/// One practice picture first. Every fourth picture, from that one, has a face.
fn add_form(study: &Study, name: &str, shade: u8, pattern_of: Option<&str>) {
    let draft = |index: usize| {
        let (picture, has_face) = (GrayImage::from_pixel(40, 40, Luma([shade + index as u8])), index.is_multiple_of(4));
        let regions = Vec::from_iter(has_face.then(|| Ellipse::upright(10.0, 10.0, 5.0, 5.0)));
        let draft = Draft::new(picture, if has_face { Truth::Signal } else { Truth::Noise });
        Ok(Draft { regions, practice: index == 0, pattern_of: pattern_of.map(String::from), ..draft })
    };
    let about = NewForm::new(if pattern_of.is_some() { "emulation" } else { "noise" }, None, &());
    let write = |folder: &Path| about.write(folder, Existing::Refuse, PICTURES as usize, NO_PROGRESS, draft);
    study.add_pattern_form(name, study.moment().unwrap(), write).unwrap();
}

fn new_study() -> (TempDir, Study) {
    let dir = TempDir::new().unwrap();
    let study = Study::create(dir.path(), Language::English, Existing::Refuse, |_| Ok(())).unwrap();
    add_form(&study, "A", 0, None);
    (dir, study)
}

fn visit_of(study: &Study, id: &str) -> NewSession {
    let participant = Some(study.add_participant(id, "", Default::default()).unwrap().key);
    NewSession { participant, form: "A".into(), protocol: "clinical".into(), ..NewSession::default() }
}

fn answer(id: &str, position: u32, marks: &[Mark]) -> Submission {
    let response = if marks.is_empty() { Response::No } else { Response::Yes };
    let circumstances = Circumstances { id: format!("{id}{position}"), ..Circumstances::default() };
    Submission {
        position,
        response,
        marks: marks.into(),
        rating: None,
        rt_ms: Some(900.0),
        age_ms: Some(0),
        circumstances,
    }
}

fn noes(positions: std::ops::Range<u32>) -> Vec<Submission> {
    positions.map(|position| answer("no", position, &[])).collect()
}

fn reason<T>(result: Result<T>) -> &'static str {
    match result {
        Err(Error::Declined(declined)) => declined.reason,
        _ => panic!("it was not declined"),
    }
}

#[test]
fn the_server_scores_marks_and_leaves_practice_and_rehearsals_out_of_the_table() {
    let (_dir, study) = new_study();
    let new = visit_of(&study, "P1");
    let rehearsal = study.start_session(NewSession { participant: None, ..new.clone() }).unwrap().key;
    study.submit(rehearsal, noes(0..PICTURES)).unwrap();
    let session = study.start_session(new).unwrap().key;
    let late = Submission { response: Response::Timeout, ..answer("a", 2, &[]) };
    let given = [answer("a", 0, &[FACE]), answer("a", 1, &[FACE, ELSEWHERE]), late, answer("a", 4, &[ELSEWHERE])];
    let standing = study.submit(session, given.into()).unwrap();
    assert_eq!(standing.due[..2], [3, 5]);
    assert!(matches!(study.feedback(&standing).unwrap()[..], [Feedback { position: 0, correct: true, .. }]));
    let table = study.trial_table().unwrap();
    assert_eq!([0, 1, 2].map(|row| table.outcome(row)), [Some(Outcome::FalseAlarm), None, Some(Outcome::Mislocated)]);
    assert_eq!((&table.count[..], &table.trial[..]), (&[Some(2), None, Some(1)][..], &[Some(1), Some(2), Some(4)][..]));
}

#[test]
fn an_answer_sent_again_adds_nothing_even_after_it_was_undone() {
    let (_dir, study) = new_study();
    let session = study.start_session(visit_of(&study, "P1")).unwrap().key;
    study.submit(session, noes(0..PICTURES)).unwrap();
    assert_eq!(study.submit(session, noes(0..PICTURES)).unwrap().session.state, State::Finished);
    let last = PICTURES - 1;
    for _double_click in 0..2 {
        study.command(session, Command::Undo { position: last, attempt: 0 }).unwrap();
    }
    let standing = study.submit(session, noes(0..PICTURES)).unwrap();
    assert_eq!((standing.session.state, standing.due), (State::Open, vec![last]));
    study.submit(session, vec![answer("again", last, &[FACE])]).unwrap();
    assert_eq!(study.store.read(|db| db.attempts(session, last)).unwrap().len(), 2);
    let visit = study.visit(session).unwrap();
    assert_eq!((visit.table.len(), visit.table.outcome(23), visit.shown_twice), (24, Some(Outcome::Hit), 1));
}

#[test]
fn what_the_protocol_does_not_allow_is_left_out_without_holding_up_the_rest() {
    let (_dir, study) = new_study();
    let session = study.start_session(visit_of(&study, "P1")).unwrap().key;
    let unsound = [
        Submission { rating: Some(50), ..answer("a", 0, &[FACE]) },
        Submission { response: Response::No, ..answer("a", 1, &[FACE]) },
        answer("a", 2, &[FACE; 101]),
        answer("a", 3, &[Mark::Ellipse(Ellipse::upright(1.0, 1.0, 0.0, 1.0))]),
        answer("a", u32::MAX, &[]),
    ];
    let standing = study.submit(session, [&unsound[..], &noes(4..5)].concat()).unwrap();
    assert_eq!(standing.answers.iter().map(|answer| answer.position).collect::<Vec<_>>(), [4]);
}

#[test]
fn the_examiner_s_answer_replaces_a_time_out_and_has_no_response_time() {
    let (_dir, study) = new_study();
    let session = study.start_session(visit_of(&study, "P1")).unwrap().key;
    study.submit(session, vec![Submission { response: Response::Timeout, ..answer("a", 4, &[]) }]).unwrap();
    study.enter_answer(session, answer("b", 4, &[FACE])).unwrap();
    study.submit(session, vec![answer("late", 4, &[])]).unwrap();
    let table = study.trial_table().unwrap();
    assert_eq!((table.len(), table.outcome(0), table.rt_ms[0]), (1, Some(Outcome::Hit), None));
}

#[test]
fn a_stopped_session_needs_a_reason_and_takes_only_answers_that_were_given_before_the_stop() {
    let (_dir, study) = new_study();
    let session = study.start_session(visit_of(&study, "P1")).unwrap().key;
    assert_eq!(reason(study.command(session, Command::Stop { reason: " ".into() })), "no-reason");
    study.command(session, Command::Stop { reason: "withdrew".into() }).unwrap();
    let a_minute_ago = Some(jiff::Timestamp::now() - jiff::SignedDuration::from_mins(1));
    let stopped = Session { closed: a_minute_ago, ..study.standing(session).unwrap().session };
    study.store.write(|db| db.update_session(&stopped)).unwrap();
    let aged = |position, age_ms| Submission { age_ms, ..answer("a", position, &[]) };
    let given = vec![aged(1, Some(90_000)), aged(2, Some(60_000)), aged(3, Some(30_000)), aged(4, None)];
    let standing = study.submit(session, given.clone()).unwrap();
    assert_eq!((standing.session.state, standing.scored()), (State::Stopped, (2, 24)));
    study.command(session, Command::Resume).unwrap();
    assert_eq!(study.submit(session, given).unwrap().scored(), (4, 24));
}

#[test]
fn a_changed_picture_is_refused_at_the_start_and_in_a_running_session() {
    let (_dir, study) = new_study();
    let new = visit_of(&study, "P1");
    let session = study.start_session(new.clone()).unwrap();
    let form = study.form("A").unwrap();
    let [first, second] = [0, 1].map(|index| form.folder.join(&form.manifest.items[index].file));
    fs::copy(first, second).unwrap();
    study.picture_at(&session, 0).unwrap();
    assert_eq!([reason(study.picture_at(&session, 1)), reason(study.start_session(new))], ["picture-changed"; 2]);
}

const NO: Option<PaperAnswer> = Some(PaperAnswer { response: Response::No, count: 1, located: true });

fn key_in(study: &Study, session: i64, date: &str, sheet: &[Option<PaperAnswer>]) -> Result<Standing> {
    study.key_in(session, Edit::to(date.into()), &sheet.iter().copied().map(Edit::to).collect::<Vec<_>>())
}

fn on_paper(study: &Study, new: &NewSession, date: &str) -> i64 {
    let session = study.start_session(NewSession { source: Source::Paper, ..new.clone() }).unwrap().key;
    key_in(study, session, date, &[NO; PICTURES as usize]).unwrap();
    session
}

#[test]
fn correcting_a_score_sheet_supersedes_only_the_lines_that_changed() {
    let (_dir, study) = new_study();
    let session = study.start_session(NewSession { source: Source::Paper, ..visit_of(&study, "P1") }).unwrap().key;
    let mut sheet = [NO; PICTURES as usize];
    assert_eq!(reason(key_in(&study, session, "9999-01-01", &sheet)), "date");
    assert_eq!(key_in(&study, session, "2020-02-29", &sheet).unwrap().session.state, State::Finished);
    sheet[4] = Some(PaperAnswer { response: Response::Yes, count: 2, located: false });
    sheet[5] = None;
    let standing = key_in(&study, session, "2020-02-29", &sheet).unwrap();
    assert_eq!((standing.session.date.unwrap().to_string().as_str(), &standing.due[..]), ("2020-02-29", &[5][..]));
    assert_eq!(standing.answers.iter().map(|answer| answer.attempt).sum::<u32>(), 1);
    let table = study.trial_table().unwrap();
    assert_eq!((table.outcome(3), table.false_faces_in(3)), (Some(Outcome::Mislocated), 2));
}

#[test]
fn a_sheet_with_every_scored_answer_is_complete_without_its_practice_and_after_a_stop() {
    let (_dir, study) = new_study();
    let session = study.start_session(NewSession { source: Source::Paper, ..visit_of(&study, "P1") }).unwrap().key;
    let mut sheet = [NO; PICTURES as usize];
    sheet[0] = None;
    key_in(&study, session, "2020-02-29", &sheet[..10]).unwrap();
    study.command(session, Command::Stop { reason: "lunch".into() }).unwrap();
    assert_eq!(study.visit(session).unwrap().record.status, Status::Incomplete);
    assert_eq!(key_in(&study, session, "2020-02-29", &sheet).unwrap().session.state, State::Finished);
    assert_eq!(study.visit(session).unwrap().record.status, Status::Complete);
    let report = study.participant_report(session, Language::English).unwrap();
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
        NewSession::suggested_form(&study.readable_forms().unwrap(), &visits, &Default::default()).unwrap().name()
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
fn visits_are_numbered_by_date_and_keep_their_ids_and_instances() {
    let (_dir, study) = new_study();
    let wrong = visit_of(&study, "wrong");
    let right = visit_of(&study, "right");
    let numbers = |new: &NewSession| {
        let visits = study.visits_of(new.participant.unwrap()).unwrap().into_iter();
        visits.map(|visit| (visit.session.key, visit.name, visit.session.instance.unwrap())).collect::<Vec<_>>()
    };
    let [june, march] = ["2020-06-01", "2020-03-01"].map(|date| on_paper(&study, &right, date));
    let moved = on_paper(&study, &wrong, "2020-01-01");
    let id = study.visit(moved).unwrap().record.session.id;
    assert_eq!(reason(study.move_visit(moved, None, "nobody")), "unknown-id");
    study.move_visit(moved, None, "right").unwrap();
    assert_eq!(numbers(&right), [(moved, "1".into(), 3), (march, "2".into(), 2), (june, "3".into(), 1)]);
    assert_eq!(study.visit(moved).unwrap().record.session.id, id);
    // The instance that the moved visit had may be in REDCap already.
    let next = on_paper(&study, &wrong, "2020-02-01");
    assert_eq!(numbers(&wrong), [(next, "1".into(), 2)]);

    assert_eq!(reason(study.void_visit(march, " ")), "no-void-reason");
    study.void_visit(march, "Wrong form").unwrap();
    assert_eq!(numbers(&right), [(moved, "1".into(), 3), (march, "".into(), 2), (june, "2".into(), 1)]);
    assert_eq!(study.trial_table().unwrap().len(), 3 * 24);
    study.restore_visit(march).unwrap();
    assert_eq!(study.trial_table().unwrap().len(), 4 * 24);
}

#[test]
fn a_visit_can_be_moved_unless_a_short_test_used_that_very_visit() {
    let (_dir, study) = new_study();
    add_cohort(&study);
    let person = study.store.read(|db| db.participant_called("ref3")).unwrap().unwrap().key;
    let used = study.visits_of(person).unwrap()[0].session.key;
    let later = study.start_session(NewSession { participant: Some(person), ..visit_of(&study, "P1") }).unwrap().key;
    study.submit(later, noes(0..PICTURES)).unwrap();
    study.move_visit(later, Some(person), "P1").unwrap();
    assert_eq!(reason(study.move_visit(used, Some(person), "P1")), "visit-in-use");
    study.delete_short_test("short").unwrap();
    study.move_visit(used, Some(person), "P1").unwrap();
}

#[test]
fn a_simulated_study_takes_rehearsals_but_no_real_answers() {
    let (_dir, study) = new_study();
    let mut table = TrialTable { simulated: true, ..TrialTable::default() };
    table.push(Trial { participant: "sim", ..Trial::default() }, []);
    study.import(&mut table, false).unwrap();
    let rehearsal = NewSession { form: "A".into(), protocol: "clinical".into(), ..NewSession::default() };
    let as_simulated = study.start_session(NewSession { participant: Some(1), ..rehearsal.clone() });
    assert_eq!([reason(as_simulated), reason(study.add_participant("P1", "", Default::default()))], ["not-real"; 2]);
    study.submit(study.start_session(rehearsal).unwrap().key, noes(0..PICTURES)).unwrap();
    assert!(study.trial_table().unwrap().iter().map(|trial| trial.participant).eq(["sim"]));
}

/// Twenty people, half of whom see faces in most noise, and the model `short` that is fitted on them.
fn add_cohort(study: &Study) {
    let mut table = TrialTable::default();
    for person in 0..20 {
        let (id, group) = (format!("ref{person}"), ["control", "dlb"][person % 2]);
        for (index, item) in study.form("A").unwrap().manifest.scored_items().enumerate() {
            let sees = item.truth == Truth::Signal || ((person + index).is_multiple_of(7) != (group == "dlb"));
            let (truth, response) = (Some(item.truth), if sees { Response::Yes } else { Response::No });
            table.push(
                Trial { participant: &id, group, form: "A", item: &item.id, truth, response, ..Trial::default() },
                [],
            );
        }
    }
    study.import(&mut table, false).unwrap();
    study.add_short_test("short", &Choice { positive: "dlb", form: Some("A") }, 20).unwrap();
}

#[test]
fn an_adaptive_test_stops_where_its_model_does_and_an_undo_reopens_it() {
    let (_dir, study) = new_study();
    add_cohort(&study);
    let shortening = Some(Shortening { model: "short".into(), adaptive: true });
    let session = study.start_session(NewSession { shortening, ..visit_of(&study, "P1") }).unwrap().key;
    assert_eq!(study.standing(session).unwrap().due, [0]);
    let standing = study.submit(session, noes(0..PICTURES)).unwrap();
    let (model, no) = (study.model("short").unwrap(), cohort::Answer::new(Response::No, None, None, None));
    let length = (1..=20).find(|&length| model.next_item(&vec![no; length]).is_none()).unwrap();
    assert!(length < 20 && standing.session.state == State::Finished);
    assert_eq!(study.visit(session).unwrap().table.item.levels().collect::<Vec<_>>(), model.items[..length]);
    study.command(session, Command::Undo { position: length as u32, attempt: 0 }).unwrap();
    assert_eq!(study.standing(session).unwrap().due, [length as u32]);
}

#[test]
fn erasure_follows_a_corrected_id_into_forms_and_models_and_spares_the_rest() {
    let (_dir, study) = new_study();
    add_cohort(&study);
    add_form(&study, "theirs", 50, Some("ref3"));
    add_form(&study, "another", 100, Some("ref4"));
    let person = study.store.read(|db| db.participant_called("ref3")).unwrap().unwrap();
    let called =
        |id: &str| Record { id: Edit::to(id.into()), group: Edit::to(person.group.clone()), ..Record::default() };
    assert_eq!(reason(study.update_participant(person.key, called("ref4"))), "id-taken");
    study.update_participant(person.key, called(" Ｐ００７ ")).unwrap();
    assert!(study.model("short").unwrap().participants().any(|id| id == "P007"));
    assert_eq!(study.form("theirs").unwrap().manifest.items[0].pattern_of.as_deref(), Some("P007"));
    let abandoned = study.folder.join(".pareido-left");
    fs::create_dir(&abandoned).unwrap();
    let in_use = study.scratch().unwrap();
    study.erase(person.key).unwrap();
    assert!(in_use.path().exists());
    assert!(!abandoned.exists());
    assert_eq!(
        (study.form_names().unwrap(), study.model_names().unwrap().len()),
        (vec!["A".into(), "another".into()], 0)
    );
    assert_eq!(study.trial_table().unwrap().participant.levels().len(), 19);
}

#[test]
fn what_was_worked_out_before_an_erasure_is_not_written_after_it() {
    let (_dir, study) = new_study();
    add_cohort(&study);
    let read_at = study.moment().unwrap();
    study.write_as_of(read_at, || Ok(())).unwrap();
    study.erase(1).unwrap();
    assert_eq!(reason(study.write_as_of(read_at, || Ok(()))), "people-changed");
}
