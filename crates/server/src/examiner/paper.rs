//! The score sheet of a test that was given on paper.

use super::desk::Desk;
use super::fields::{AsLoaded, FieldValues, Posted};
use super::layout::{EditedForm, card};
use super::reply::Done;
use crate::failure::Result;
use axum::Json;
use axum::extract::Path;
use maud::{Markup, html};
use pareido_core::manifest::Truth;
use pareido_core::scoring::Response;
use pareido_study::store::Session;
use pareido_workflow::edit::Edit;
use pareido_workflow::sessions::{SessionProgress, SheetLine};
use serde::Deserialize;

/// One of the sheet's columns of radio buttons.
struct AnswerColumn {
    /// Its field's value, and the key that chooses it.
    key: &'static str,
    /// The id of a message.
    heading: &'static str,
    response: Response,
    /// It is false only for a yes that pointed away from the planted face.
    located: bool,
}

const ANSWER_COLUMNS: [AnswerColumn; 5] = [
    AnswerColumn { key: "n", heading: "common-no", response: Response::No, located: true },
    AnswerColumn { key: "y", heading: "common-yes", response: Response::Yes, located: true },
    AnswerColumn { key: "e", heading: "paper-elsewhere", response: Response::Yes, located: false },
    AnswerColumn { key: "t", heading: "common-timeout", response: Response::Timeout, located: true },
    AnswerColumn { key: "s", heading: "common-skipped", response: Response::Skipped, located: true },
];

fn answer_field(position: u32) -> String {
    format!("answer.{position}")
}

fn count_field(position: u32) -> String {
    format!("count.{position}")
}

/// What the sheet shows, by field.
fn sheet_values(progress: &SessionProgress) -> FieldValues {
    let mut values = FieldValues::new();
    values.insert("date".into(), progress.session.date.map(|date| date.to_string()).unwrap_or_default());
    for position in 0..progress.session.plan.stimuli.len() as u32 {
        let line = progress.answer_at(position).map(SheetLine::of);
        values.insert(answer_field(position), line.and_then(column_key).unwrap_or_default().into());
        values.insert(count_field(position), line.and_then(count_text).unwrap_or_default());
    }
    values
}

fn column_key(line: SheetLine) -> Option<&'static str> {
    let shows_line = |column: &AnswerColumn| column.response == line.response && column.located == line.located;
    Some(ANSWER_COLUMNS.into_iter().find(shows_line)?.key)
}

/// A count of one is left blank.
fn count_text(line: SheetLine) -> Option<String> {
    (line.count > 1).then(|| line.count.to_string())
}

/// The line that the fields give for a position; `None` if it is blank.
fn line_in(values: &FieldValues, position: u32) -> Option<SheetLine> {
    let key = values.get(&answer_field(position))?;
    let column = ANSWER_COLUMNS.into_iter().find(|column| column.key == key)?;
    let count = values.get(&count_field(position)).and_then(|count| count.parse().ok());
    Some(SheetLine { response: column.response, located: column.located, count: count.unwrap_or(1) })
}

pub fn sheet(desk: &Desk, progress: &SessionProgress) -> Result<Markup> {
    let session = &progress.session;
    let values = sheet_values(progress);

    let mut heads = vec!["log-picture"];
    heads.extend(ANSWER_COLUMNS.map(|column| column.heading));
    heads.push("paper-count");
    let rows = html! {
        @for position in 0..session.plan.stimuli.len() as u32 { (row(desk, session, position, &values)?) }
    };
    let fields = html! {
        div.fields {
            (desk.field("paper-date", html! { input type="date" name="date" required value=[session.date]; }))
        }
        p.note { (desk.say("paper-hint")) }
        (desk.table(&heads, rows))
        div.actions { (desk.submit("paper-save")) }
    };

    let action = format!("sessions/{}/sheet", session.key);
    let edited = EditedForm { action: &action, was: values, saves_on_leaving: false };
    Ok(html! {
        div #sheet { (card(&desk.say("paper-title"), edited.around(fields))) }
        script type="module" src="/assets/examiner/sheet.js" {}
    })
}

fn row(desk: &Desk, session: &Session, position: u32, values: &FieldValues) -> Result<Markup> {
    let stimulus = desk.study().store.read(|db| db.stimulus(session.plan.stimuli[position as usize]))?;
    let has_face = stimulus.truth == Some(Truth::Signal);
    let name = desk.picture_name(session, position);
    let answer_field = answer_field(position);
    let count_field = count_field(position);
    Ok(html! {
        tr {
            th scope="row" { (name) }
            @for column in ANSWER_COLUMNS {
                td {
                    // A picture with no face has no "elsewhere".
                    @if has_face || column.located {
                        label {
                            input type="radio" name=(answer_field) value=(column.key)
                                checked[values[&answer_field] == column.key]
                                aria-label={ (name) ": " (desk.say(column.heading)) };
                        }
                    }
                }
            }
            td {
                input type="number" name=(count_field) min="1" max="99" tabindex="-1" value=(values[&count_field])
                    aria-label={ (name) ": " (desk.say("paper-count")) };
            }
        }
    })
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SheetFields {
    date: String,
    /// Without it, every line is stored as it is sent.
    was: Option<AsLoaded>,
    /// An [`answer_field`] and a [`count_field`] for each position.
    #[serde(flatten)]
    lines: FieldValues,
}

impl SheetFields {
    fn line_edit(&self, position: u32) -> Edit<Option<SheetLine>> {
        let was = self.was.as_ref().map(|AsLoaded(values)| line_in(values, position));
        Edit { was, now: line_in(&self.lines, position) }
    }
}

pub async fn key_in(desk: Desk, Path(key): Path<i64>, Posted(fields): Posted<SheetFields>) -> Result<Json<Done>> {
    let session = desk.study().session_progress(key)?.session;
    let positions = 0..session.plan.stimuli.len() as u32;
    let lines: Vec<_> = positions.map(|position| fields.line_edit(position)).collect();
    let date = fields.was.unwrap_or_default().edit("date", fields.date);
    desk.study().key_in(key, date, &lines)?;
    Ok(Done::go(format!("sessions/{key}")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::examiner::fields::read;

    #[test]
    fn an_unknown_answer_is_a_blank_and_a_bad_count_is_one() {
        let fields: SheetFields = read("answer.0=e&count.0=3&answer.1=y&count.1=many&answer.2=x").unwrap();
        let yes = |count, located| Edit::to(Some(SheetLine { response: Response::Yes, count, located }));
        assert_eq!(fields.line_edit(0), yes(3, false));
        assert_eq!(fields.line_edit(1), yes(1, true));
        assert_eq!(fields.line_edit(2), Edit::to(None));
    }

    #[test]
    fn a_line_that_the_loaded_sheet_lacks_was_blank() {
        let fields: SheetFields = read("was={}").unwrap();
        assert_eq!(fields.line_edit(0), Edit { was: Some(None), now: None });
    }
}
