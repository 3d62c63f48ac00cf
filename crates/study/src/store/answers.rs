//! Answers, which are only ever appended. An undo or a correction marks the earlier one as superseded.

use super::circumstances::Circumstances;
use super::columns::RowReader;
use super::db::Db;
use super::error::Result;
use jiff::Timestamp;
use pareido_core::geometry::Mark;
use pareido_core::scoring::{Response, Score};
use rusqlite::{Row, params};

const COLUMNS: &str = "position, attempt, stimulus, trial, response, count, located, rating, rt_ms, marks, false_faces";

/// One answer of a session, with its score. [`pareido_core::table::Trial`] documents the fields that it shares.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoredAnswer {
    /// From 0, practice included.
    pub position: u32,
    /// How many answers at this position came before.
    pub attempt: u32,
    /// The key of what was shown.
    pub stimulus: i64,
    pub trial: Option<u32>,
    pub response: Response,
    pub score: Score,
    pub rating: Option<f64>,
    pub rt_ms: Option<f64>,
    pub marks: Vec<Mark>,
    /// An answer from another tool's table has none.
    pub circumstances: Option<Circumstances>,
}

/// The row has [`COLUMNS`], and then the circumstances or NULL.
fn read(row: &Row) -> Result<StoredAnswer> {
    let mut columns = RowReader::of(row);
    let position = columns.value()?;
    let attempt = columns.value()?;
    let stimulus = columns.value()?;
    let trial = columns.value()?;
    let response = columns.variant()?;
    let count = columns.value()?;
    let located = columns.value()?;
    let rating = columns.value()?;
    let rt_ms = columns.value()?;
    let marks = columns.json()?;
    let false_faces = columns.value()?;
    let circumstances = columns.json()?;

    let score = Score { count, located, false_faces };
    Ok(StoredAnswer { position, attempt, stimulus, trial, response, score, rating, rt_ms, marks, circumstances })
}

impl Db<'_> {
    pub fn add_answers(&self, session: i64, answers: &[StoredAnswer]) -> Result<()> {
        for answer in answers {
            let marks = if answer.marks.is_empty() { None } else { Some(serde_json::to_string(&answer.marks)?) };
            let circumstances = answer.circumstances.as_ref().map(serde_json::to_string).transpose()?;
            let values = params![
                session,
                answer.position,
                answer.attempt,
                answer.stimulus,
                answer.trial,
                answer.response.name(),
                answer.score.count,
                answer.score.located,
                answer.rating,
                answer.rt_ms,
                marks,
                circumstances,
                answer.score.false_faces,
            ];
            self.execute("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)?;
        }
        self.recount(session)
    }

    /// Takes an answer back. Its row stays, but no longer counts.
    pub fn supersede(&self, session: i64, answer: &StoredAnswer) -> Result<()> {
        let values = params![session, answer.position, answer.attempt, Timestamp::now().as_millisecond()];
        self.execute("INSERT INTO superseded VALUES (?, ?, ?, ?)", values)?;
        self.note_edit()?;
        self.recount(session)
    }

    /// Brings a session's counts up to date, and gives it its REDCap instance once it has a scored answer.
    pub(super) fn recount(&self, session: i64) -> Result<()> {
        let sql = "UPDATE sessions SET (recorded, skipped) = (
                SELECT count(*), count(*) FILTER (WHERE response = 'skipped') FROM answers
                WHERE session = ?1 AND position >= (SELECT coalesce(plan ->> 'practice', 0) FROM sessions WHERE key = ?1)
                AND (position, attempt) NOT IN (SELECT position, attempt FROM superseded WHERE session = ?1)
            ) WHERE key = ?1";
        self.execute(sql, [session])?;
        self.give_instance(session)
    }

    /// The answers that are not superseded, by position, without their circumstances.
    pub fn answers(&self, session: i64) -> Result<Vec<StoredAnswer>> {
        self.current_answers(session, "NULL")
    }

    /// As [`Db::answers`], with their circumstances.
    pub fn answers_in_full(&self, session: i64) -> Result<Vec<StoredAnswer>> {
        self.current_answers(session, "circumstances")
    }

    /// `last_column` is SQL: the column of circumstances, or NULL to save parsing them.
    fn current_answers(&self, session: i64, last_column: &str) -> Result<Vec<StoredAnswer>> {
        let sql = format!(
            "SELECT {COLUMNS}, {last_column} FROM answers WHERE session = ?1 AND (position, attempt) NOT IN
             (SELECT position, attempt FROM superseded WHERE session = ?1) ORDER BY position"
        );
        self.all(&sql, [session], read)
    }

    /// Every answer ever given at a position, in full, from first to latest.
    pub fn attempts(&self, session: i64, position: u32) -> Result<Vec<StoredAnswer>> {
        let sql =
            format!("SELECT {COLUMNS}, circumstances FROM answers WHERE session = ? AND position = ? ORDER BY attempt");
        self.all(&sql, params![session, position], read)
    }
}
