//! Brings an older store up to date, in one transaction.

use super::chores::Chore;
use super::columns::{RowReader, single};
use super::db::Db;
use super::error::Result;
use super::session::{Session, SessionSource, SessionState};
use crate::dates;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use pareido_core::geometry::Mark;
use pareido_core::protocol::Protocol;
use pareido_core::scoring::false_faces_among;
use pareido_core::visit::{self, Status, column};
use rusqlite::{Connection, Row, params};
use rusqlite_migration::{HookError, M, Migrations};
use std::collections::HashMap;

/// The version of `study.db` that this release writes.
pub const FORMAT: u32 = 2;

pub fn upgrade(connection: &mut Connection) -> Result<(), rusqlite_migration::Error> {
    let to_format_2 = M::up_with_hook(include_str!("2.sql"), |transaction: &rusqlite::Transaction| {
        fill_format_2(&Db(transaction)).map_err(|error| HookError::Hook(error.to_string()))
    });
    Migrations::new(vec![M::up(include_str!("1.sql")), to_format_2]).to_latest(connection)
}

/// Fills the columns that format 2 added.
fn fill_format_2(db: &Db) -> Result<()> {
    // The id that is drawn here stays only in a study with no session.
    db.execute("INSERT INTO study VALUES (?, 0, 0, NULL)", [format!("{:032x}", rand::random::<u128>())])?;

    // In this order, each visit gets the REDCap instance that format 1 exported it as.
    let keys: Vec<i64> = db.all("SELECT key FROM sessions ORDER BY started_ms, key", [], single)?;
    for (index, &key) in keys.iter().enumerate() {
        let Some(mut session) = db.session(key)? else { continue };
        let id = visit_id_of(&session);
        if index == 0 {
            let study_id = &id["v".len()..];
            db.execute("UPDATE study SET id = ?", [study_id])?;
        }
        db.execute("UPDATE sessions SET id = ? WHERE key = ?", params![id, key])?;

        if session.source == SessionSource::Table {
            describe_imported(db, &mut session)?;
        } else {
            describe_given(&mut session);
        }
        db.save_session(&session)?;
        db.recount(key)?;
    }

    count_false_faces(db)?;
    db.add_chore(&Chore::MakePrivate)
}

/// It is worked out and not drawn, so that a study and its backups agree on it whenever each is upgraded.
fn visit_id_of(session: &Session) -> String {
    // The seed and the time tell a session from those of other studies. A paper test's time changes with its date.
    let started = (session.source != SessionSource::Paper).then_some(session.started);
    let origin = (session.plan.seed, started);
    visit::id_from(format!("{} {} {origin:?}", session.key, session.form).as_bytes())
}

/// Format 1 kept what a table said of a visit among the conditions of its stimuli.
fn describe_imported(db: &Db, session: &mut Session) -> Result<()> {
    let conditions = match db.answers(session.key)?.first() {
        Some(answer) => db.stimulus(answer.stimulus)?.conditions,
        None => Default::default(),
    };
    let cell = |column: &str| conditions.get(column).map_or("", String::as_str);
    session.date = dates::date_in(cell(column::DATE), None).or_else(|| dates::date_in(&session.label, None));
    session.told_status = Status::named(cell(column::ENDING));
    session.state = SessionState::named(cell(column::ENDING));
    Ok(())
}

/// For a test that was given on a screen or on paper.
fn describe_given(session: &mut Session) {
    // Format 1 numbered these visits as they were entered. They are now numbered by date.
    session.label.clear();
    session.date = Some(session.started.to_zoned_datetime(TimeZone::system()).date());
    session.protocol = session.plan.protocol_name.clone();
    session.viewing = match session.source {
        SessionSource::Paper => Protocol::on_paper().viewing(),
        _ => session.plan.protocol.viewing(),
    };
    session.closed = (session.state == SessionState::Stopped).then(Timestamp::now);
}

/// An answer whose marks were held against a planted face.
struct MarkedAnswer {
    session: i64,
    position: i64,
    attempt: i64,
    stimulus: i64,
    located: bool,
    marks: Vec<Mark>,
}

fn read_marked(row: &Row) -> Result<MarkedAnswer> {
    let mut columns = RowReader::of(row);
    Ok(MarkedAnswer {
        session: columns.value()?,
        position: columns.value()?,
        attempt: columns.value()?,
        stimulus: columns.value()?,
        located: columns.value()?,
        marks: columns.json()?,
    })
}

/// Format 1 kept the marks and the faces' regions, so nothing has to be assumed.
fn count_false_faces(db: &Db) -> Result<()> {
    // The trigger that forbids changing an answer is put back at the end.
    let create_trigger: String = db.scalar("SELECT sql FROM sqlite_schema WHERE name = 'answers_never_change'")?;
    db.0.execute_batch("DROP TRIGGER answers_never_change")?;

    let sql = "SELECT session, position, attempt, stimulus, located, marks FROM answers
        WHERE marks IS NOT NULL AND located IS NOT NULL";
    let mut stimuli = HashMap::new();
    for answer in db.all(sql, [], read_marked)? {
        let shown = db.stimulus_among(&mut stimuli, answer.stimulus)?;
        if !shown.faces().is_empty() {
            let false_faces = false_faces_among(&answer.marks, shown.faces(), answer.located);
            let sql = "UPDATE answers SET false_faces = ? WHERE session = ? AND position = ? AND attempt = ?";
            db.execute(sql, params![false_faces, answer.session, answer.position, answer.attempt])?;
        }
    }

    Ok(db.0.execute_batch(&create_trigger)?)
}
