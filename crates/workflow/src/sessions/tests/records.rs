//! Moving and voiding visits, and correcting and erasing participants.

use super::support::*;
use crate::edit::Edit;
use crate::people::ParticipantEdits;
use crate::sessions::NewSession;
use crate::{Declined, Study};
use std::fs;

/// Each of the participant's visits in order, as its key, its name and its REDCap instance.
fn numbers(study: &Study, new: &NewSession) -> Vec<(i64, String, u32)> {
    let visits = study.visits_of(new.participant.unwrap()).unwrap();
    visits.into_iter().map(|visit| (visit.session.key, visit.name, visit.session.instance.unwrap())).collect()
}

#[test]
fn visits_are_numbered_by_date_and_keep_their_ids_and_instances() {
    let (_dir, study) = new_study();
    let wrong = visit_of(&study, "wrong");
    let right = visit_of(&study, "right");
    let june = on_paper(&study, &right, "2020-06-01");
    let march = on_paper(&study, &right, "2020-03-01");
    let moved = on_paper(&study, &wrong, "2020-01-01");
    let id = study.visit(moved).unwrap().record.session.id;
    assert_eq!(reason(study.move_visit(moved, None, "nobody")), Declined::UnknownId { id: "nobody".into() });
    study.move_visit(moved, None, "right").unwrap();
    assert_eq!(numbers(&study, &right), [(moved, "1".into(), 3), (march, "2".into(), 2), (june, "3".into(), 1)]);
    assert_eq!(study.visit(moved).unwrap().record.session.id, id);
    // The instance that the moved visit had may be in REDCap already.
    let next = on_paper(&study, &wrong, "2020-02-01");
    assert_eq!(numbers(&study, &wrong), [(next, "1".into(), 2)]);

    assert_eq!(reason(study.void_visit(march, " ")), Declined::NoVoidReason);
    study.void_visit(march, "Wrong form").unwrap();
    assert_eq!(numbers(&study, &right), [(moved, "1".into(), 3), (march, "".into(), 2), (june, "2".into(), 1)]);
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
    assert!(matches!(reason(study.move_visit(used, Some(person), "P1")), Declined::VisitInUse { .. }));
    study.delete_short_test("short").unwrap();
    study.move_visit(used, Some(person), "P1").unwrap();
}

#[test]
fn erasure_follows_a_corrected_id_into_forms_and_models_and_spares_the_rest() {
    let (_dir, study) = new_study();
    add_cohort(&study);
    add_form(&study, "theirs", 50, Some("ref3"));
    add_form(&study, "another", 100, Some("ref4"));
    let person = study.store.read(|db| db.participant_called("ref3")).unwrap().unwrap();
    let called = |id: &str| ParticipantEdits {
        id: Edit::to(id.into()),
        group: Edit::to(person.group.clone()),
        ..ParticipantEdits::default()
    };
    assert_eq!(reason(study.update_participant(person.key, called("ref4"))), Declined::IdTaken { id: "ref4".into() });
    study.update_participant(person.key, called(" Ｐ００７ ")).unwrap();
    assert!(study.model("short").unwrap().participants().any(|id| id == "P007"));
    assert_eq!(study.form("theirs").unwrap().manifest.items[0].pattern_of.as_deref(), Some("P007"));

    let abandoned = study.folder.join(".pareido-left");
    fs::create_dir(&abandoned).unwrap();
    let in_use = study.scratch().unwrap();
    study.erase(person.key).unwrap();
    assert!(in_use.path().exists());
    assert!(!abandoned.exists());
    assert_eq!(study.form_names().unwrap(), ["A", "another"]);
    assert!(study.model_names().unwrap().is_empty());
    assert_eq!(study.trial_table().unwrap().participant.levels().len(), 19);
}

#[test]
fn what_was_worked_out_before_an_erasure_is_not_written_after_it() {
    let (_dir, study) = new_study();
    add_cohort(&study);
    let read_at = study.moment().unwrap();
    study.write_as_of(read_at, || Ok(())).unwrap();
    study.erase(1).unwrap();
    assert_eq!(reason(study.write_as_of(read_at, || Ok(()))), Declined::PeopleChanged);
}
