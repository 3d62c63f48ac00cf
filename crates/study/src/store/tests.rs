use super::*;
use pareido_core::geometry::{Mark, Point};
use pareido_core::manifest::Truth;
use pareido_core::scoring::Response;
use pareido_core::table::{Trial, TrialTable};
use pareido_core::visit::column;
use std::fs;
use std::path::Path;
use tempfile::TempDir;

fn new_store() -> (TempDir, Store) {
    let dir = TempDir::new().unwrap();
    let store = Store::create(&dir.path().join("study.db")).unwrap();
    (dir, store)
}

/// Two rows for each person: one with every column filled, and one with as few as may be.
fn table_of(people: &[&str], session: &str, response: Response) -> TrialTable {
    let mut table = TrialTable::default();
    for &participant in people {
        let full = Trial {
            participant,
            group: "dlb",
            form: "A",
            session,
            replicate: "3",
            item: "x",
            pattern_of: people[0],
            trial: Some(9),
            truth: Some(Truth::Signal),
            response,
            count: Some(2),
            located: Some(false),
            false_faces: Some(2),
            rating: Some(0.1),
            rt_ms: Some(812.25),
        };
        let row = table.push(full, [("power", "0.5"), ("town", &*format!("town of {participant}"))]).unwrap();
        table.add_marks(row, [Mark::Point(Point { x: 0.1, y: 7.0 })]).unwrap();
        let bare = Trial { participant, group: "dlb", form: "A", session, replicate: "3", ..Trial::default() };
        table.push(bare, []).unwrap();
    }
    table
}

fn import(store: &Store, table: &TrialTable) -> Result<Imported> {
    store.write(|db| db.import(&crate::tables::TableWithVisits::new(table.clone()), false))
}

/// The store's trials, without the columns that it adds about visits.
fn held(store: &Store) -> TrialTable {
    let mut table = store.read(|db| db.trial_table()).unwrap();
    table.retain_conditions(|name, _| !column::ALL.contains(&name));
    table
}

#[test]
fn every_column_survives_and_importing_twice_adds_nothing() {
    let (_dir, store) = new_store();
    let table = table_of(&["007", "7"], "1", Response::Yes).with_simulated(true).with_emulated(true);
    assert_eq!(
        import(&store, &table).unwrap(),
        Imported { participants: 2, sessions: 2, trials: 4, marks: 2, ..Imported::default() }
    );
    assert_eq!(import(&store, &table).unwrap(), Imported { sessions_known: 2, ..Imported::default() });
    assert_eq!(held(&store), table);
}

#[test]
fn other_answers_are_a_later_visit_unless_they_claim_the_same_session() {
    let (_dir, store) = new_store();
    import(&store, &table_of(&["a"], "1", Response::Yes)).unwrap();
    let refused = import(&store, &table_of(&["b", "a"], "1", Response::No));
    assert!(matches!(refused, Err(Error::OtherAnswers { .. })));
    import(&store, &table_of(&["a"], "", Response::No)).unwrap();
    let table = held(&store);
    assert_eq!(table.participant.levels().collect::<Vec<_>>(), ["a"]);
    assert_eq!(table.session.levels().collect::<Vec<_>>(), ["1", "2"]);
}

#[test]
fn real_and_simulated_people_are_never_mixed() {
    let (_dir, store) = new_store();
    import(&store, &table_of(&["a"], "", Response::Yes)).unwrap();
    let simulated = table_of(&["a"], "2", Response::Yes).with_simulated(true);
    assert!(matches!(import(&store, &simulated), Err(Error::Mixed { holds: Population::REAL, .. })));
}

#[test]
fn an_answer_cannot_be_changed_or_deleted_but_only_superseded() {
    let (_dir, store) = new_store();
    import(&store, &table_of(&["a"], "", Response::Yes)).unwrap();
    store.write(|db| db.execute("UPDATE answers SET response = 'no'", [])).unwrap_err();
    store.write(|db| db.execute("DELETE FROM answers", [])).unwrap_err();
    store.write(|db| db.supersede(1, &db.answers(1)?[0])).unwrap();
    assert_eq!(held(&store).response, [Response::Skipped]);
    assert_eq!(store.read(|db| db.attempts(1, 0)).unwrap().len(), 1);
}

fn any_file_holds(folder: &Path, text: &[u8]) -> bool {
    let mut files = fs::read_dir(folder).unwrap().map(|entry| fs::read(entry.unwrap().path()).unwrap());
    files.any(|bytes| bytes.windows(text.len()).any(|window| window == text))
}

#[test]
fn erasing_leaves_no_byte_of_the_participant_in_any_file() {
    let (dir, store) = new_store();
    import(&store, &table_of(&["WITHDRAWN", "stays"], "", Response::Yes)).unwrap();
    assert!(any_file_holds(dir.path(), b"WITHDRAWN"));

    store.write(|db| db.delete_participant(&db.participants()?[0])).unwrap();
    store.rebuild().unwrap();
    assert!(store.empty_log().unwrap());
    assert!(!any_file_holds(dir.path(), b"WITHDRAWN"));
    assert_eq!(held(&store).participant.levels().collect::<Vec<_>>(), ["stays"]);
}

/// Adds a participant in a write that then fails if it is told to, and checks that they are stored only if it did not.
fn check_one_write(store: &Store, id: &str, fails: bool) {
    let saved = store.write(|db| {
        db.add_participant(id, "", Population::REAL)?;
        if fails { Err(Error::NotSaved(String::new())) } else { Ok(()) }
    });
    let stored = store.read(|db| db.participant_called(id)).unwrap();
    assert_eq!(saved.is_ok(), !fails);
    assert_eq!(stored.is_some(), !fails);
}

#[test]
fn a_failed_write_takes_nothing_from_those_that_share_its_commit() {
    let (_dir, store) = new_store();
    std::thread::scope(|scope| {
        for thread in 0..40 {
            let store = &store;
            scope.spawn(move || check_one_write(store, &thread.to_string(), thread % 4 == 0));
        }
    });
}

fn limit_pages(store: &Store, pages: u32) {
    let sql = format!("PRAGMA max_page_count = {pages}");
    store.write(|db| db.all(&sql, [], |_| Ok(()))).unwrap();
}

#[test]
fn a_full_store_refuses_the_write_and_recovers_when_there_is_room() {
    let (_dir, store) = new_store();
    let ids: Vec<String> = (0..300).map(|id| id.to_string()).collect();
    let ids: Vec<&str> = ids.iter().map(String::as_str).collect();
    let table = table_of(&ids, "1", Response::Yes);

    limit_pages(&store, 1);
    assert!(matches!(import(&store, &table), Err(Error::NotSaved(_))));
    assert!(held(&store).is_empty());

    limit_pages(&store, 100_000);
    import(&store, &table).unwrap();
    assert_eq!(held(&store), table);
}

#[test]
fn a_missing_emptied_foreign_or_newer_file_is_refused() {
    let (dir, store) = new_store();
    store.write(|db| db.execute("PRAGMA user_version = 99", [])).unwrap();
    assert!(matches!(Store::open(&dir.path().join("study.db")), Err(Error::Newer(_))));
    let other = dir.path().join("other.db");
    assert!(matches!(Store::open(&other), Err(Error::Open { .. })));
    for bytes in [&b""[..], &[7; 5000]] {
        fs::write(&other, bytes).unwrap();
        assert!(matches!(Store::open(&other), Err(Error::Open { .. })));
    }
}
