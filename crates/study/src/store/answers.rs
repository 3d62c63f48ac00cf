//! Answers, which are only ever appended. An undo or a correction marks the earlier one as superseded.

use super::{Db, Result, json_at, variant_at};
use jiff::Timestamp;
use pareido_core::geometry::Mark;
use pareido_core::scoring::{Response, Score};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

const COLUMNS: &str = "position, attempt, stimulus, trial, response, count, located, rating, rt_ms, marks, false_faces";

/// [`pareido_core::table::Trial`] documents the fields that it shares.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answer {
    /// From 0, practice included.
    pub position: u32,
    /// How many answers at this position came before.
    pub attempt: u32,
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

/// How an answer came about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Circumstances {
    /// Drawn by the page that sent the answer, so that sending it again adds nothing.
    pub id: String,
    /// When the server received it.
    pub received: Timestamp,
    pub by_examiner: bool,
    /// The picture had been shown before: there was a reload, a pause or an undo.
    pub shown_twice: bool,
    /// `touch`, `mouse`, `pen` or `key`.
    pub input: String,
    /// From the picture's first frame to the end of marking and rating.
    pub total_ms: Option<f64>,
    /// From when the picture was due to its first frame.
    pub onset_delay_ms: Option<f64>,
    /// How long the picture really stayed, if it was taken away.
    pub exposure_ms: Option<f64>,
    pub display: Option<Display>,
}

impl Circumstances {
    /// The columns of an export.
    pub const COLUMNS: [&str; 12] = [
        "shown_twice",
        "by_examiner",
        "input",
        "onset_delay_ms",
        "exposure_ms",
        "total_ms",
        "window_width",
        "window_height",
        "picture_width",
        "picture_height",
        "pixel_ratio",
        "picture_width_mm",
    ];

    /// Each column with its cell, which is empty for what was not recorded.
    pub fn columns(&self) -> impl Iterator<Item = (&'static str, String)> {
        let flag = |is_set| u8::from(is_set).to_string();
        let number =
            |value: Option<f64>| value.map(|value| ((value * 100.0).round() / 100.0).to_string()).unwrap_or_default();
        let display = |size: fn(Display) -> f64| number(self.display.map(size));
        Circumstances::COLUMNS.into_iter().zip([
            flag(self.shown_twice),
            flag(self.by_examiner),
            self.input.clone(),
            number(self.onset_delay_ms),
            number(self.exposure_ms),
            number(self.total_ms),
            display(|display| display.window_width),
            display(|display| display.window_height),
            display(|display| display.picture_width),
            display(|display| display.picture_height),
            display(|display| display.pixel_ratio),
            number(self.display.and_then(|display| display.picture_width_mm)),
        ])
    }

    /// From the cells that [`Circumstances::columns`] gave; `None` if a row has none.
    pub fn read<'a>(cell: impl Fn(&str) -> &'a str) -> Option<Circumstances> {
        let number = |name: &str| cell(name).parse().ok().filter(|number: &f64| number.is_finite());
        let display = || {
            Some(Display {
                window_width: number("window_width")?,
                window_height: number("window_height")?,
                picture_width: number("picture_width")?,
                picture_height: number("picture_height")?,
                pixel_ratio: number("pixel_ratio")?,
                picture_width_mm: number("picture_width_mm"),
            })
        };
        Some(Circumstances {
            shown_twice: number("shown_twice")? != 0.0,
            by_examiner: number("by_examiner")? != 0.0,
            input: cell("input").into(),
            onset_delay_ms: number("onset_delay_ms"),
            exposure_ms: number("exposure_ms"),
            total_ms: number("total_ms"),
            display: display(),
            ..Circumstances::default()
        })
    }
}

/// Sizes are in CSS pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Display {
    pub window_width: f64,
    pub window_height: f64,
    pub picture_width: f64,
    pub picture_height: f64,
    pub pixel_ratio: f64,
    /// Known once the screen has been matched to a bank card.
    pub picture_width_mm: Option<f64>,
}

fn read(row: &Row) -> Result<Answer> {
    Ok(Answer {
        position: row.get(0)?,
        attempt: row.get(1)?,
        stimulus: row.get(2)?,
        trial: row.get(3)?,
        response: variant_at(row, 4)?,
        score: Score { count: row.get(5)?, located: row.get(6)?, false_faces: row.get(10)? },
        rating: row.get(7)?,
        rt_ms: row.get(8)?,
        marks: json_at(row, 9)?,
        circumstances: json_at(row, 11)?,
    })
}

impl Db<'_> {
    pub fn add_answers(&self, session: i64, answers: &[Answer]) -> Result<()> {
        for answer in answers {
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
                (!answer.marks.is_empty()).then(|| serde_json::to_string(&answer.marks)).transpose()?,
                answer.circumstances.as_ref().map(serde_json::to_string).transpose()?,
                answer.score.false_faces,
            ];
            self.execute("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)?;
        }
        self.recount(session)
    }

    pub fn supersede(&self, session: i64, answer: &Answer) -> Result<()> {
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

    /// The answers that stand, by position, without their circumstances.
    pub fn answers(&self, session: i64) -> Result<Vec<Answer>> {
        self.standing_answers(session, "NULL")
    }

    pub fn answers_in_full(&self, session: i64) -> Result<Vec<Answer>> {
        self.standing_answers(session, "circumstances")
    }

    fn standing_answers(&self, session: i64, circumstances: &str) -> Result<Vec<Answer>> {
        let sql = format!(
            "SELECT {COLUMNS}, {circumstances} FROM answers WHERE session = ?1 AND (position, attempt) NOT IN
             (SELECT position, attempt FROM superseded WHERE session = ?1) ORDER BY position"
        );
        self.all(&sql, [session], read)
    }

    /// Every answer ever given at a position, in full, from first to latest.
    pub fn attempts(&self, session: i64, position: u32) -> Result<Vec<Answer>> {
        let sql =
            format!("SELECT {COLUMNS}, circumstances FROM answers WHERE session = ? AND position = ? ORDER BY attempt");
        self.all(&sql, params![session, position], read)
    }
}
