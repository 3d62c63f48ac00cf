//! Brings an older store up to date, in one transaction.

use super::{Chore, Db, Result, Session, Source, Stimulus, json_at};
use crate::dates;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use pareido_core::geometry::Mark;
use pareido_core::manifest::Truth;
use pareido_core::protocol::Protocol;
use pareido_core::scoring::false_faces_among;
use pareido_core::visit::{self, Status, column};
use rusqlite::{Connection, params};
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

/// Ids are worked out and not drawn, so that a study and its backups agree on them whenever each is upgraded.
fn fill_format_2(db: &Db) -> Result<()> {
    db.execute("INSERT INTO study VALUES (?, 0, 0, NULL)", [format!("{:032x}", rand::random::<u128>())])?;
    let sql = "SELECT key FROM sessions ORDER BY started_ms, key";
    let keys: Vec<i64> = db.all(sql, [], |row| Ok(row.get(0)?))?;
    for (index, &key) in keys.iter().enumerate() {
        let Some(session) = db.session(key)? else { continue };
        let id = visit::id_from(format!("{key} {} {:?}", session.form, birth_of(&session)).as_bytes());
        if index == 0 {
            db.execute("UPDATE study SET id = ?", [&id[1..]])?;
        }
        db.execute("UPDATE sessions SET id = ? WHERE key = ?", params![id, key])?;
        describe(db, session)?;
        // In this order, each visit gets the REDCap instance that format 1 exported it as.
        db.recount(key)?;
    }
    count_false_faces(db)?;
    db.add_chore(&Chore::MakePrivate)
}

/// What tells a session from those of other studies. A paper test's time changes with its date, but its seed does not.
fn birth_of(session: &Session) -> (u64, Option<Timestamp>) {
    (session.plan.seed, (session.source != Source::Paper).then_some(session.started))
}

fn describe(db: &Db, mut session: Session) -> Result<()> {
    if session.source == Source::Table {
        let first = db.answers(session.key)?.first().map(|answer| db.stimulus(answer.stimulus)).transpose()?;
        let conditions = first.unwrap_or_default().conditions;
        let told = |name: &str| conditions.get(name).map_or("", String::as_str);
        session.date = dates::date_in(told(column::DATE), None).or_else(|| dates::date_in(&session.label, None));
        session.told_status = Status::named(told(column::ENDING));
        session.state = super::State::named(told(column::ENDING));
    } else {
        // Format 1 numbered these visits as they were entered. They are now numbered by date.
        session.label.clear();
        session.date = Some(session.started.to_zoned_datetime(TimeZone::system()).date());
        session.protocol = session.plan.protocol_name.clone();
        let on_paper = Protocol::on_paper();
        session.viewing = if session.source == Source::Paper { &on_paper } else { &session.plan.protocol }.viewing();
        session.closed = (session.state == super::State::Stopped).then(Timestamp::now);
    }
    db.save_session(&session)
}

/// Format 1 kept the marks and the faces' regions, so nothing has to be assumed.
fn count_false_faces(db: &Db) -> Result<()> {
    let trigger = "SELECT sql FROM sqlite_schema WHERE name = 'answers_never_change'";
    let trigger: String = db.0.query_row(trigger, [], |row| row.get(0))?;
    db.0.execute_batch("DROP TRIGGER answers_never_change")?;
    let sql = "SELECT session, position, attempt, stimulus, located, marks FROM answers
        WHERE marks IS NOT NULL AND located IS NOT NULL";
    let marked = db.all(sql, [], |row| {
        let answer: [i64; 3] = [row.get(0)?, row.get(1)?, row.get(2)?];
        Ok((answer, row.get::<_, i64>(3)?, row.get::<_, bool>(4)?, json_at::<Vec<Mark>>(row, 5)?))
    })?;
    let mut stimuli = HashMap::<i64, Stimulus>::new();
    for ([session, position, attempt], stimulus, located, marks) in marked {
        let shown = db.stimulus_among(&mut stimuli, stimulus)?;
        if shown.truth == Some(Truth::Signal) && !shown.regions.is_empty() {
            let sql = "UPDATE answers SET false_faces = ? WHERE session = ? AND position = ? AND attempt = ?";
            db.execute(sql, params![false_faces_among(&marks, &shown.regions, located), session, position, attempt])?;
        }
    }
    Ok(db.0.execute_batch(&trigger)?)
}
