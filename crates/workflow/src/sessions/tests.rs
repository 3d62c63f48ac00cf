use super::*;
use pareido_analysis::cohort::Choice;
use pareido_core::NO_PROGRESS;
use pareido_core::geometry::{Ellipse, Mark, Point};
use pareido_core::language::Language;
use pareido_core::scoring::{Outcome, Response};
use pareido_core::table::{Trial, TrialTable};
use pareido_files::Existing;
use pareido_stimuli::form::{Draft, NewForm};
use pareido_stimuli::picture::{GrayImage, Luma};
use pareido_study::store::{Circumstances, Participant, Shortening, Source};
use std::fs;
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
        Ok::<_, Error>(Draft { regions, practice: index == 0, pattern_of: pattern_of.map(String::from), ..draft })
    };
    let about = NewForm::new(if pattern_of.is_some() { "emulation" } else { "noise" }, None, &());
    about.write(&study.form_folder(name), Existing::Refuse, PICTURES as usize, NO_PROGRESS, draft).unwrap();
}

fn new_study() -> (TempDir, Study) {
    let dir = TempDir::new().unwrap();
    let study = Study::create(dir.path(), Language::English, Existing::Refuse, |_| Ok(())).unwrap();
    add_form(&study, "A", 0, None);
    (dir, study)
}

fn visit_of(study: &Study, id: &str) -> NewSession {
    let participant = Some(study.add_participant(id, "").unwrap().key);
    NewSession { participant, form: "A".into(), protocol: "clinical".into(), ..NewSession::default() }
}

fn answer(id: &str, position: u32, marks: &[Mark]) -> Submission {
    let response = if marks.is_empty() { Response::No } else { Response::Yes };
    let circumstances = Circumstances { id: format!("{id}{position}"), ..Circumstances::default() };
    Submission { position, response, marks: marks.into(), rating: None, rt_ms: Some(900.0), circumstances }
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
fn a_stopped_session_needs_a_reason_and_still_takes_answers_that_were_on_their_way() {
    let (_dir, study) = new_study();
    let session = study.start_session(visit_of(&study, "P1")).unwrap().key;
    assert_eq!(reason(study.command(session, Command::Stop { reason: " ".into() })), "no-reason");
    study.command(session, Command::Stop { reason: "tired".into() }).unwrap();
    let standing = study.submit(session, noes(0..3)).unwrap();
    assert_eq!((standing.session.state, standing.scored()), (State::Stopped, (2, 24)));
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

#[test]
fn correcting_a_score_sheet_supersedes_only_the_lines_that_changed() {
    let (_dir, study) = new_study();
    let session = study.start_session(NewSession { source: Source::Paper, ..visit_of(&study, "P1") }).unwrap().key;
    let mut sheet = [Some(PaperAnswer { response: Response::No, count: 1, located: true }); PICTURES as usize];
    assert_eq!(reason(study.key_in(session, "9999-01-01", &sheet)), "date");
    assert_eq!(study.key_in(session, "2020-02-29", &sheet).unwrap().session.state, State::Finished);
    (sheet[4], sheet[5]) = (Some(PaperAnswer { response: Response::Yes, count: 2, located: false }), None);
    let standing = study.key_in(session, "2020-02-29", &sheet).unwrap();
    assert_eq!((standing.session.date().unwrap().as_str(), &standing.due[..]), ("2020-02-29", &[5][..]));
    assert_eq!(standing.answers.iter().map(|answer| answer.attempt).sum::<u32>(), 1);
    assert_eq!(study.trial_table().unwrap().outcome(3), Some(Outcome::Mislocated));
}

#[test]
fn the_parallel_form_is_suggested_in_turn_and_an_emulation_form_is_not() {
    let (_dir, study) = new_study();
    add_form(&study, "0", 100, Some("P1"));
    add_form(&study, "B", 50, None);
    let (forms, mut visits) = (study.readable_forms().unwrap(), Vec::new());
    for _ in 0..4 {
        visits
            .push(Session { form: NewSession::suggested_form(&forms, &visits).unwrap().name(), ..Session::default() });
    }
    assert_eq!(visits.iter().map(|visit| &*visit.form).collect::<Vec<_>>(), ["A", "B", "A", "B"]);
}

#[test]
fn a_visit_can_be_moved_to_the_right_person_as_their_next_one() {
    let (_dir, study) = new_study();
    let sessions = ["wrong", "right"].map(|id| study.start_session(visit_of(&study, id)).unwrap().key);
    let moved_to = |id: &str| VisitNotes { participant: Some(id.into()), ..VisitNotes::default() };
    assert_eq!(reason(study.update_visit(sessions[0], moved_to("nobody"))), "unknown-id");
    study.update_visit(sessions[0], moved_to("right")).unwrap();
    let visit = study.visit(sessions[0]).unwrap();
    assert_eq!((visit.participant.unwrap().id.as_str(), visit.session.label.as_str()), ("right", "2"));
}

#[test]
fn a_simulated_study_takes_rehearsals_but_no_real_answers() {
    let (_dir, study) = new_study();
    let mut table = TrialTable { simulated: true, ..TrialTable::default() };
    table.push(Trial { participant: "sim", ..Trial::default() }, []);
    study.import(&table).unwrap();
    let rehearsal = NewSession { form: "A".into(), protocol: "clinical".into(), ..NewSession::default() };
    let as_simulated = study.start_session(NewSession { participant: Some(1), ..rehearsal.clone() });
    assert_eq!([reason(as_simulated), reason(study.add_participant("P1", ""))], ["not-real"; 2]);
    study.submit(study.start_session(rehearsal).unwrap().key, noes(0..PICTURES)).unwrap();
    assert_eq!(study.trial_table().unwrap(), table);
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
    study.import(&table).unwrap();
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
    assert_eq!(reason(study.update_participant(Participant { id: "ref4".into(), ..person.clone() })), "id-taken");
    study.update_participant(Participant { id: " Ｐ００７ ".into(), ..person.clone() }).unwrap();
    assert!(study.derived_from("ref3").unwrap().is_empty() && !study.derived_from("P007").unwrap().is_empty());
    let abandoned = study.scratch().unwrap().keep();
    study.erase(person.key).unwrap();
    assert!(!abandoned.exists());
    assert_eq!(
        (study.form_names().unwrap(), study.model_names().unwrap().len()),
        (vec!["A".into(), "another".into()], 0)
    );
    assert_eq!(study.trial_table().unwrap().participant.levels().len(), 19);
}
